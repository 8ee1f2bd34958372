# shellcheck shell=bash
# For the tests that need a little C in the server.  Read lib/vacuum.sh first.

# build_module NAME [MAKE_ARGUMENT]...: makes $work/NAME.so of a suite's modules/NAME.c.
# shellcheck disable=SC2154 # lib/vacuum.sh sets work
build_module() {
	cp test/*/modules/"$1.c" "$work"
	make -s -C "$work" -f "$(pg_config --pgxs)" -f "$PWD/toolchain.mk" PGXS="$(pg_config --pgxs)" \
		MODULE_big="$1" OBJS="$1.o" with_llvm=no srcdir=. ${CC:+"CC=$CC"} "${@:2}" >&2 || exit
}
