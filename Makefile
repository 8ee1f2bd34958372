# bench_radix_tree
#
#   make && make install && make installcheck
#
# PG_CONFIG picks the server.  DESTDIR, CC and COPT have their usual meaning.
# WITH_ROARING=no leaves CRoaring out even where pkg-config finds it, and
# WITH_JUDY=no does the same for Judy.

MODULE_big = bench_radix_tree
MODULES = scan/radix_scan
EXTENSION = bench_radix_tree
PGFILEDESC = "bench_radix_tree - measure dead-TID stores and radix trees"

# The build may be in another folder.  PGXS sets srcdir too late for these lists.
SOURCE := $(or $(VPATH),$(dir $(firstword $(MAKEFILE_LIST))))
SOURCE := $(SOURCE:%/=%)
# conda-forge's PGXS has lost the line that sets this.
VPATH := $(filter-out .,$(SOURCE))
sources = $(sort $(patsubst $(SOURCE)/%,%,$(wildcard $(addprefix $(SOURCE)/,$(1)))))

# Both modules have the scan, and the libraries below it.
SCAN_OBJS := $(filter-out $(MODULES).o,$(patsubst %.c,%.o,$(call sources,tidstore.c tidbitmap.c scan/*.c)))
OBJS := $(SCAN_OBJS) $(patsubst %.c,%.o,$(call sources,$(EXTENSION).c \
	$(addsuffix /*.c,advice advice/purge bench/* bench/harness/workload common common/relation)))

# The maps of bench_wide_keys, once more for each width: see bench/rivals/map_key.h.
KEY_WIDTHS = 2 4 8
WIDE_MAPS = $(addprefix bench/rivals/,radix_tree key_array key_dynahash key_judy key_simplehash)
OBJS += $(foreach words,$(KEY_WIDTHS),$(WIDE_MAPS:%=%.w$(words).o))

# For scripts/bench: the sources of the user's stores, and a changed copy of the
# server's lib/radixtree.h.  The race of that copy is built only with one.
OBJS := $(filter-out $(if $(PATCHED_HEADER),,bench/patch/%),$(OBJS)) $(USER_STORES:.c=.o)

# The script of the coming release gets the checkup added.
NEWEST_SCRIPT = $(EXTENSION)--1.1--2.0.sql
DATA := $(filter-out $(NEWEST_SCRIPT),$(call sources,$(EXTENSION)--*.sql))
DATA_built = build/$(NEWEST_SCRIPT)
EXTRA_CLEAN = build $(OBJS:.o=.d) $(MODULES).d

# All that another extension needs to use the tree, the TidStore and the bitmap.
EMBEDDABLE := $(call sources,radixtree.h radixtree/*.h tidstore.[ch] tidstore/*.h tidstore/*/*.[ch] \
	tidbitmap.[ch] tidbitmap/*.[ch])

REGRESS := $(basename $(notdir $(call sources,sql/*.sql)))
REGRESS_OPTS = --load-extension=$(EXTENSION)
ISOLATION := $(basename $(notdir $(call sources,test/isolation/specs/*.spec)))
ISOLATION_OPTS = --load-extension=$(EXTENSION) --inputdir=$(SOURCE)/test/isolation

PG_CONFIG ?= pg_config
SERVER_VERSION := $(word 2,$(shell $(PG_CONFIG) --version))
ifneq ($(filter 8.% 9.% 10% 11% 12% 13%,$(SERVER_VERSION)),)
$(error $(PG_CONFIG) is from PostgreSQL $(SERVER_VERSION), and $(EXTENSION) needs 14 or later: \
	set PG_CONFIG to the pg_config of a newer server)
endif
PGXS := $(shell $(PG_CONFIG) --pgxs)
# Debian's client package has PGXS, and not the headers.
ifneq ($(words $(wildcard $(PGXS) $(shell $(PG_CONFIG) --includedir-server)/postgres.h)),2)
$(error $(PG_CONFIG) has no PGXS or no server headers: install the server's development files \
	(on Debian or Ubuntu: postgresql-server-dev-NN), or set PG_CONFIG)
endif

# CRoaring can shrink a 64-bit bitmap from 4.3 on.  Look beside the server too.
PKG_CONFIG ?= pkg-config
roaring_config = $(shell PKG_CONFIG_PATH="$(PKG_CONFIG_PATH):`$(PG_CONFIG) --libdir`/pkgconfig" \
	$(PKG_CONFIG) $(1) 'roaring >= 4.3' 2>/dev/null)
ROARING_LIBS := $(if $(filter no,$(WITH_ROARING)),,$(call roaring_config,--libs))
ifneq ($(ROARING_LIBS),)
PG_CPPFLAGS += -DHAVE_ROARING $(patsubst -I%,-isystem %,$(call roaring_config,--cflags))
# conda-forge's roaring.pc names a libdir that does not exist.
ROARING_LIBDIR := $(filter-out /usr/lib%,$(firstword $(wildcard \
	$(call roaring_config,--variable=libdir) $(call roaring_config,--variable=prefix)/lib)))
SHLIB_LINK += $(foreach d,$(ROARING_LIBDIR),-L$(d) -Wl,-rpath,$(d)) $(ROARING_LIBS)
# See bench/rivals/roaring.c.  A static copy is private once it is not exported.
ROARING_LINUX_LINK = -ldl -Wl,--exclude-libs,libroaring.a
endif

# PGXS would overwrite a CC from the environment.
ENV_CC := $(if $(filter environment%,$(origin CC)),$(CC))
# Bitcode lets the JIT inline functions, which none of ours would gain from.
override with_llvm = no

include $(PGXS)
include $(SOURCE)/toolchain.mk

# Before 16 every symbol is exported, and the server's wins a clash of names.
ifeq ($(PORTNAME),linux)
SHLIB_LINK += -Wl,-Bsymbolic $(ROARING_LINUX_LINK)
endif

# Judy has no pkg-config file.  JudyL holds our keys only where a word has 64 bits.
judy_probe = echo '_Static_assert(sizeof(Word_t) == 8, "");' | \
	$(CC) $(CPPFLAGS) -include Judy.h -fsyntax-only -x c - 2>/dev/null && echo yes
ifneq ($(if $(filter no,$(WITH_JUDY)),,$(shell $(judy_probe))),)
override CPPFLAGS += -DHAVE_JUDY
SHLIB_LINK += -lJudy
endif

define wide_map_rule
%.w$(1).o: %.c
	$$(COMPILE.c) -DKEY_WORDS=$(1) -o $$@ $$<
endef
$(foreach words,$(KEY_WIDTHS),$(eval $(call wide_map_rule,$(words))))

# PGXS links such a module from one object, so the others go in as flags.  The two
# modules must not see each other's copy of those.
$(MODULES)$(DLSUFFIX): $(SCAN_OBJS)
$(MODULES)$(DLSUFFIX): private LDFLAGS_SL += $(SCAN_OBJS)
$(SCAN_OBJS): private override CFLAGS += -fvisibility=hidden

# A user's store includes "rivals/store.h".
$(USER_STORES:.c=.o): override CPPFLAGS += -I$(SOURCE)/bench

# So that a change to one function leaves the others' alignment as it was.  And a
# twin starts a page only if the linker gets its code as one section.
bench/patch/%.o: override CFLAGS += -falign-functions=64 -fno-function-sections -fno-lto
bench/patch/%.o: override CFLAGS += -DPATCHED_HEADER='"$(PATCHED_HEADER)"'

# Rebuild when a header changes, or the server, the compiler or a flag does.
override CPPFLAGS += -MMD -MP
-include $(OBJS:.o=.d) $(MODULES).d
$(OBJS) $(MODULES).o: build/flags
build/flags: export BUILD_FLAGS := $(VERSION) $(CC) $(CFLAGS) $(CPPFLAGS) $(SHLIB_LINK)
build/flags: FORCE
	@$(MKDIR_P) $(@D) $(sort $(dir $(OBJS)))
	@echo "$$BUILD_FLAGS" | cmp -s - $@ || echo "$$BUILD_FLAGS" >$@

# An extension must not take over a function that somebody else has made.
checkup_script = sed 's/^CREATE OR REPLACE /CREATE /' $(SOURCE)/advice/checkup.sql | cat $(SOURCE)/$(NEWEST_SCRIPT) -
$(DATA_built): advice/checkup.sql FORCE
	@$(MKDIR_P) $(@D)
	@$(checkup_script) | cmp -s - $@ || $(checkup_script) >$@

# PGXS's HEADERS would flatten the folders.  An earlier release's files go first,
# or a user's wildcard would find them.
embeddable_dir = $(DESTDIR)$(includedir_server)/extension/$(MODULE_big)

install: install-embeddable
install-embeddable: uninstall-embeddable
	$(MKDIR_P) $(foreach d,$(sort $(dir $(EMBEDDABLE))),'$(embeddable_dir)/$(d)')
	@for f in $(EMBEDDABLE); do $(INSTALL_DATA) $(SOURCE)/$$f '$(embeddable_dir)'/$$f || exit; done

uninstall: uninstall-embeddable uninstall-scan
uninstall-embeddable:
	rm -rf '$(embeddable_dir)'

# PGXS looks for it in a folder scan/.
uninstall-scan:
	rm -f '$(DESTDIR)$(pkglibdir)/$(notdir $(MODULES))$(DLSUFFIX)'

# An archive of the last commit, as PGXN takes it.
DIST = $(EXTENSION)-$(shell sed -n 's/^  "version": "\(.*\)",/\1/p' $(SOURCE)/META.json)
dist:
	git -C $(SOURCE) archive --format=zip --prefix=$(DIST)/ --output='$(CURDIR)/$(DIST).zip' HEAD

.PHONY: FORCE dist install-embeddable uninstall-embeddable uninstall-scan
