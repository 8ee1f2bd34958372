# scripts/patch-postgres puts this in src/backend/access/art, as its Makefile.

subdir = src/backend/access/art
top_builddir = ../../../..
include $(top_builddir)/src/Makefile.global

OBJS = $(sort $(patsubst $(srcdir)/%.c,%.o,$(wildcard $(srcdir)/*.c)))

include $(top_srcdir)/src/backend/common.mk

# So that a newer copy of the store is rebuilt, even without --enable-depend.
$(OBJS): $(wildcard $(srcdir)/*.h $(srcdir)/*/*.h $(srcdir)/tidstore/*/*.[ch])
