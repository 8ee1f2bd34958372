/*-------------------------------------------------------------------------
 *
 * test/unit/fake/error.c
 *	  Errors, by longjmp, and allocations that fail on demand.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <stdarg.h>

#include "fake.h"
#include "miscadmin.h"

#define MAX_ORDINARY_ALLOCATION 0x3FFFFFFF

char fake_activity[200];
int fake_error_code;
char fake_error_message[200];
jmp_buf *fake_error_handler;
Size fake_largest_request;
uintptr_t fake_stack_limit;

static int successes_left = -1; /* negative for no limit */
static bool allocation_failed;

void
fake_panic(const char *format, ...)
{
	va_list args;

	fflush(stdout);
	fprintf(stderr, "FAILED: ");
	va_start(args, format);
	vfprintf(stderr, format, args);
	va_end(args);
	fprintf(stderr, "\n  in %s\n", fake_activity);
	abort();
}

void
errcode(int code)
{
	fake_error_code = code;
}

void
errmsg(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(fake_error_message, sizeof(fake_error_message), format, args);
	va_end(args);
}

void
fake_throw(void)
{
	if (fake_error_handler == NULL)
		fake_panic("unexpected error: %s", fake_error_message);
	longjmp(*fake_error_handler, 1);
}

void
check_stack_depth(void)
{
	if ((uintptr_t) __builtin_frame_address(0) < fake_stack_limit)
		ereport(ERROR, errcode(ERRCODE_STATEMENT_TOO_COMPLEX),
				errmsg("stack depth limit exceeded"));
}

void
fake_limit_memory(int successes)
{
	successes_left = successes;
	allocation_failed = false;
}

bool
fake_restore_memory(void)
{
	successes_left = -1;
	return allocation_failed;
}

bool
fake_memory_is_limited(void)
{
	return successes_left >= 0;
}

bool
fake_may_allocate(Size size, int flags)
{
	if (size > MAX_ORDINARY_ALLOCATION && (flags & MCXT_ALLOC_HUGE) == 0)
		elog(ERROR, "invalid request for %zu bytes", size);
	fake_largest_request = Max(fake_largest_request, size);
	if (successes_left != 0)
	{
		successes_left -= successes_left > 0;
		return true;
	}
	allocation_failed = true;
	if ((flags & MCXT_ALLOC_NO_OOM) == 0)
		ereport(ERROR, errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory"));
	return false;
}

void *
fake_realloc(void *pointer, Size size)
{
	void *moved = realloc(pointer, Max(size, 1));

	if (moved == NULL)
		fake_panic("the test itself is out of memory");
	return moved;
}

void *
fake_zalloc(Size size)
{
	return memset(fake_realloc(NULL, size), 0, size);
}
