# shellcheck shell=bash
# For the tests that need a little C in the server.  Read lib/vacuum.sh first.

# build_module NAME [MAKE_ARGUMENT]...: makes $work/NAME.so of a suite's modules/NAME.c.
build_module() { build_source test/*/modules/"$1.c" "${@:2}"; }

# build_source FILE [MAKE_ARGUMENT]...: the same for any file.
# shellcheck disable=SC2154 # lib/vacuum.sh sets work
build_source() {
	local name
	name=$(basename "$1" .c)

	cp "$1" "$work"
	make -s -C "$work" -f "$(pg_config --pgxs)" -f "$PWD/toolchain.mk" PGXS="$(pg_config --pgxs)" \
		MODULE_big="$name" OBJS="$name.o" with_llvm=no srcdir=. ${CC:+"CC=$CC"} "${@:2}" >&2 || exit
}
