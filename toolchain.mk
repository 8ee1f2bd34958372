# toolchain.mk
#
# PGXS describes the machine that built the server.  This file, read after it,
# adapts it to a machine with another compiler or C library, as with
# conda-forge's packages.  It suits any extension:
#
#   make -f Makefile -f path/to/toolchain.mk with_llvm=no

ifneq ($(ENV_CC),)
CC = $(ENV_CC)
else ifeq ($(shell command -v $(firstword $(CC))),)
CC = cc
endif

# Drop the server's warning and code generation flags that this compiler lacks.
cc_accepts = $(shell $(CC) -Werror $(1) -S -o /dev/null -x c /dev/null 2>/dev/null && echo yes)
ifeq ($(call cc_accepts,$(CFLAGS)),)
override CFLAGS := $(filter-out $(foreach flag,$(filter-out $(COPT),$(filter -W% -f%,$(CFLAGS))), \
	$(if $(call cc_accepts,-Wformat $(flag)),,$(flag))),$(CFLAGS))
endif

# c.h may include xlocale.h, which glibc has dropped.  A real one comes first.
override CPPFLAGS += -idirafter build/include
$(OBJS) $(MODULES:%=%.o): | xlocale-stub
# Phony, or a VPATH build would make do with the file of a build in the source.
.PHONY: xlocale-stub
xlocale-stub:
	@$(MKDIR_P) build/include && : >>build/include/xlocale.h
