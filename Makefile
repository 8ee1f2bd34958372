# bench_radix_tree
#
#   make && make install && make installcheck
#
# PG_CONFIG picks the server.  DESTDIR, CC and COPT have their usual meaning.
# WITH_ROARING=no leaves CRoaring out even where pkg-config finds it.

MODULE_big = bench_radix_tree
EXTENSION = bench_radix_tree
PGFILEDESC = "bench_radix_tree - measure dead-TID stores and radix trees"

SOURCE_DIRS = advice bench/btree bench/tree bench/vacuum harness harness/workload relation rivals tidstore
OBJS := $(patsubst %.c,%.o,$(sort $(wildcard *.c $(SOURCE_DIRS:%=%/*.c))))
DATA = $(wildcard $(EXTENSION)--*.sql)
EXTRA_CLEAN = build $(OBJS:.o=.d)

# All that another extension needs to use the tree and the TidStore.
EMBEDDABLE := $(wildcard compat.h radixtree.h radixtree/*.h tidstore.[ch] tidstore/*.[ch])

REGRESS := $(sort $(basename $(notdir $(wildcard sql/*.sql))))
REGRESS_OPTS = --load-extension=$(EXTENSION)
ISOLATION := $(sort $(basename $(notdir $(wildcard test/isolation/specs/*.spec))))
ISOLATION_OPTS = --load-extension=$(EXTENSION) --inputdir=test/isolation

PG_CONFIG ?= pg_config
PGXS := $(shell $(PG_CONFIG) --pgxs)
ifeq ($(wildcard $(PGXS)),)
$(error $(PG_CONFIG) has no PGXS: install the server's development files, or set PG_CONFIG)
endif

# CRoaring has 64-bit bitmaps from version 4.  Look beside the server too.
PKG_CONFIG ?= pkg-config
roaring_config = $(shell PKG_CONFIG_PATH="$(PKG_CONFIG_PATH):`$(PG_CONFIG) --libdir`/pkgconfig" \
	$(PKG_CONFIG) $(1) 'roaring >= 4' 2>/dev/null)
ROARING_LIBS := $(if $(filter no,$(WITH_ROARING)),,$(call roaring_config,--libs))
ifneq ($(ROARING_LIBS),)
PG_CPPFLAGS += -DHAVE_ROARING $(patsubst -I%,-isystem %,$(call roaring_config,--cflags))
# conda-forge's roaring.pc names a libdir that does not exist.
ROARING_LIBDIR := $(filter-out /usr/lib%,$(firstword $(wildcard \
	$(call roaring_config,--variable=libdir) $(call roaring_config,--variable=prefix)/lib)))
SHLIB_LINK += $(foreach d,$(ROARING_LIBDIR),-L$(d) -Wl,-rpath,$(d)) $(ROARING_LIBS)
endif

# PGXS would overwrite a CC from the environment.
ENV_CC := $(if $(filter environment%,$(origin CC)),$(CC))
# Bitcode lets the JIT inline functions, which none of ours would gain from.
override with_llvm = no

include $(PGXS)
include toolchain.mk

# Before 16 every symbol is exported, and the server's wins a clash of names.
ifeq ($(PORTNAME),linux)
SHLIB_LINK += -Wl,-Bsymbolic
endif

# Rebuild when a header changes, or the server, the compiler or a flag does.
override CPPFLAGS += -MMD -MP
-include $(OBJS:.o=.d)
$(OBJS): build/flags
build/flags: export BUILD_FLAGS := $(VERSION) $(CC) $(CFLAGS) $(CPPFLAGS) $(SHLIB_LINK)
build/flags: FORCE
	@$(MKDIR_P) $(@D)
	@echo "$$BUILD_FLAGS" | cmp -s - $@ || echo "$$BUILD_FLAGS" >$@

# PGXS's HEADERS would flatten the folders.  An earlier release's files go first,
# or a user's wildcard would find them.
embeddable_dir = $(DESTDIR)$(includedir_server)/extension/$(MODULE_big)

install: install-embeddable
install-embeddable: uninstall-embeddable
	$(MKDIR_P) $(foreach d,$(sort $(dir $(EMBEDDABLE))),'$(embeddable_dir)/$(d)')
	@for f in $(EMBEDDABLE); do $(INSTALL_DATA) $$f '$(embeddable_dir)'/$$f || exit; done

uninstall: uninstall-embeddable
uninstall-embeddable:
	rm -rf '$(embeddable_dir)'

# An archive of the last commit, as PGXN takes it.
DIST = $(EXTENSION)-$(shell sed -n 's/^  "version": "\(.*\)",/\1/p' META.json)
dist:
	git archive --format=zip --prefix=$(DIST)/ --output=$(DIST).zip HEAD

.PHONY: FORCE dist install-embeddable uninstall-embeddable
