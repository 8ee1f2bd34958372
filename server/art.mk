# scripts/patch-postgres puts this in src/backend/access/art, as its Makefile.

subdir = src/backend/access/art
top_builddir = ../../../..
include $(top_builddir)/src/Makefile.global

OBJS = $(sort $(patsubst $(srcdir)/%.c,%.o,$(wildcard $(srcdir)/*.c)))

include $(top_srcdir)/src/backend/common.mk

# So that a newer copy, or a further patch, takes effect even without --enable-depend.
$(OBJS): $(wildcard $(srcdir)/*.h $(srcdir)/*/*.[ch] $(srcdir)/*/*/*.[ch])
settings.o: $(addprefix $(top_srcdir)/src/include/,access/tidstore.h commands/vacuum.h nodes/tidbitmap.h)
