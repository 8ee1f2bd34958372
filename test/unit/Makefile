# Tests of the libraries and the statistics that need no server: the real
# source, over the headers in fake/.
#
#   make check       under ASan and UBSan, with vectors on and off
#   make cross       on other CPUs under qemu-user, and with 32kB pages
#   make fuzz        libFuzzer, briefly; FUZZ_SECONDS=n for longer
#   make coverage    fails under 95% of the lines
#   make run-BUILD   one build of those named below
#
# ONLY=text runs the tests whose names contain it.  SEED=n and ROUNDS=n vary and
# lengthen the random ones.
#
# To add a test, write TEST(name) in any .c file of this folder.  TREE_TEST(name)
# runs on each type of tree, and STORE_TEST(name) on a local and a shared store.
# If a library starts to use another function of the server, that needs a stand-in
# in fake/, with the limits of the real one.

TOP = ../..
CC = gcc
SEED ?= 1

INCLUDES = -Ifake -Irig -I$(TOP)
WARNINGS = -Wall -Wvla -Wmissing-prototypes -Wdeclaration-after-statement \
	-Wpointer-arith -Wshadow $(COPT)
# The two -f flags are the server's.
COMMON = -std=gnu11 -g1 -fno-strict-aliasing -fwrapv $(INCLUDES) $(WARNINGS)
SANITIZE = -fsanitize=address,undefined -fno-sanitize-recover=all -DFAKE_FEW_INLINES
EMULATED = -O2 -static -DFAKE_FEW_INLINES
simd = -DEXPECTED_SIMD='"$1"'

# A build has NAME_FLAGS, and may have NAME_CC, NAME_RUN to go before its program,
# and NAME_TESTS.  Its files go in build/NAME.

CHECK_BUILDS = vector portable work statistics stepped
vector_FLAGS = -Og $(SANITIZE)
portable_FLAGS = -Og $(SANITIZE) -DART_NO_SIMD $(call simd,none) \
	-DPG_VERSION_NUM=140000
work_FLAGS = -O1 -Wl,--wrap=memcpy,--wrap=memmove
work_TESTS = rig/main.c rig/bitmap_load.c $(wildcard fake/*.c work/*.c)
build/work/product/%.o: COMMON += -fsanitize-coverage=trace-pc
statistics_FLAGS = -O1 $(SANITIZE)
statistics_TESTS = rig/main.c $(wildcard fake/*.c statistics/*.c) product/bench/harness/statistics.c
stepped_FLAGS = -O1
stepped_TESTS = rig/main.c $(wildcard fake/*.c stepped/*.c) $(CONCURRENT_TYPES:%=types/%.c)
build/stepped/types/%.o: COMMON += -fsanitize=thread --param=tsan-instrument-func-entry-exit=0 \
	-U_FORTIFY_SOURCE $(foreach f,memcpy memmove memset,-D$f=stepped_$f)

# qemu does not reorder memory as real aarch64 does.  For that, see test/model/.
CROSS_BUILDS = aarch64 i686 sse2 s390x pages32k
aarch64_CC = aarch64-linux-gnu-gcc
aarch64_FLAGS = $(EMULATED) $(call simd,NEON)
aarch64_RUN = qemu-aarch64
i686_CC = i686-linux-gnu-gcc
# UBSan with no run-time library: a finding is a trap.
i686_FLAGS = $(EMULATED) -fsanitize=undefined -fsanitize-undefined-trap-on-error
i686_RUN = qemu-i386
sse2_CC = x86_64-linux-gnu-gcc
sse2_FLAGS = $(EMULATED) $(call simd,SSE2)
sse2_RUN = qemu-x86_64 -cpu qemu64,-pni,-cx16,-lahf-lm,-svm
s390x_CC = s390x-linux-gnu-gcc
s390x_FLAGS = $(EMULATED)
s390x_RUN = qemu-s390x
pages32k_FLAGS = -Og $(SANITIZE) -DBLCKSZ=32768

# Functions that nothing calls must count as not covered.
COVERAGE_BUILDS = gcov-vector gcov-portable
gcov-vector_FLAGS = -O0 --coverage -fkeep-inline-functions -DFAKE_FEW_INLINES
gcov-portable_FLAGS = $(gcov-vector_FLAGS) -DART_NO_SIMD

# Only the code under test, and the choice of operations, guide the fuzzer.
FUZZERS = tree store bitmap
fuzz_CC = clang
fuzz_FLAGS = -O1 $(SANITIZE)
build/fuzz/product/%.o build/fuzz/types/%.o build/fuzz/rig/%_random.o: \
	COMMON += -fsanitize=fuzzer-no-link

CONCURRENT_TYPES = $(addprefix concurrent_,small word large word_20)
TREE_TYPES = $(foreach place,local shared,\
	$(addprefix $(place)_,small word large varlen embeddable)) $(CONCURRENT_TYPES) \
	local_word_16 shared_embeddable_64
RIG = $(TREE_TYPES:%=types/%.c) \
	$(filter-out rig/main.c rig/tree_type.c,$(wildcard fake/*.c rig/*.c))
TESTS = $(RIG) rig/main.c $(sort $(wildcard *.c))

# $(call objects,BUILD,SOURCES): theirs, the bitmap's, and the TidStore's unless damage.c includes that.
objects = $(patsubst %.c,build/$1/%.o,$(if $(filter damage.c,$2),,product/tidstore.c) product/tidbitmap.c $2)
compiler = $(or $($1_CC),$(CC)) $(COMMON) $($1_FLAGS)
compile = mkdir -p $(@D) && $(call compiler,$1) -MMD -MP -c $< -o $@
type_flags = -DTYPE_NAME=$1 $(filter-out %=,$(join -DPLACE_ -DVALUE_ -DKEY_SIZE=,$(subst _, ,$1)))

define build_rules
build/$1/product/%.o: $$(TOP)/%.c Makefile
	$$(call compile,$1)
$$(TREE_TYPES:%=build/$1/types/%.o): build/$1/types/%.o: rig/tree_type.c Makefile
	$$(call compile,$1) $$(call type_flags,$$*)
build/$1/%.o: %.c Makefile
	$$(call compile,$1)
build/$1/tests: $$(call objects,$1,$$(or $$($1_TESTS),$$(TESTS)))
	$$(call compiler,$1) $$^ -lm -o $$@
endef

TEST_BUILDS = $(CHECK_BUILDS) $(CROSS_BUILDS) $(COVERAGE_BUILDS)

check: $(if $(ONLY),run-vector run-portable,$(CHECK_BUILDS:%=run-%) standalone)
cross: $(CROSS_BUILDS:%=run-%)
fuzz: $(FUZZERS:%=fuzz-%)

$(foreach build,$(TEST_BUILDS) fuzz,$(eval $(call build_rules,$(build))))

$(TEST_BUILDS:%=run-%): run-%: build/%/tests
	find build/$* -name '*.gcda' -delete
	$($*_RUN) $< $(ONLY) >$<.log || { echo "$*: $$(tail -n 1 $<.log)"; exit 1; }
	echo "$*: $$(grep -c ^ok $<.log) tests passed"

standalone:
	CC='$(CC)' prove --exec bash standalone.sh

coverage: $(COVERAGE_BUILDS:%=run-%)
	find $(COVERAGE_BUILDS:%=build/%) -name '*.gcda' | xargs gcov --stdout | \
		awk -v top=$(TOP)/ -v minimum=95 -f coverage.awk

$(FUZZERS:%=build/fuzz/%): build/fuzz/%: ../fuzz/%.c $(call objects,fuzz,$(RIG))
	$(call compiler,fuzz) -fsanitize=fuzzer $^ -lm -o $@

# A brief run starts from nothing, so that it repeats.  Longer ones build on a
# corpus.  An input that fails is kept as build/fuzz/FUZZER-crash-HASH, and
# "build/fuzz/FUZZER FILE" replays it.
FUZZ_RUNS = 5000
fuzz-bitmap: FUZZ_RUNS = 1000
FUZZ_LENGTH = $(if $(FUZZ_SECONDS),-max_total_time=$(FUZZ_SECONDS) $<-corpus,\
	-runs=$(FUZZ_RUNS))

$(FUZZERS:%=fuzz-%): fuzz-%: build/fuzz/%
	mkdir -p $<-corpus
	$< -seed=$(SEED) -max_len=1024 -len_control=0 -timeout=60 \
		-artifact_prefix=$<- $(FUZZ_LENGTH) 2>$<.log || { tail -n 60 $<.log; exit 1; }
	echo "$@: $$(tail -n 1 $<.log)"

clean:
	rm -rf build

.PHONY: check cross fuzz coverage standalone clean
.PHONY: $(TEST_BUILDS:%=run-%) $(FUZZERS:%=fuzz-%)
.DELETE_ON_ERROR:
-include $(wildcard build/*/*.d build/*/*/*.d build/*/*/*/*.d)
