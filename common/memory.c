/*-------------------------------------------------------------------------
 *
 * memory.c
 *	  Keeping one call within bench_radix_tree.memory_limit.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "utils/guc.h"
#include "utils/memutils.h"

#include "common/memory.h"
#include "common/settings.h"

/*
 * A call's context is known by the address of its name.  That leaves no state
 * to reset after an error, and lets calls nest.
 */
static const char call_context_name[] = "bench_radix_tree call";

MemoryContext
memory_limit_create_context(MemoryContext parent)
{
	/* Small blocks, as the unused end of the last one counts too. */
	return AllocSetContextCreateInternal(parent, call_context_name, 0, 8 * 1024,
										 64 * 1024);
}

/* The bytes that the running call may still allocate. */
size_t
memory_limit_remaining(void)
{
	MemoryContext context = CurrentMemoryContext;
	size_t limit = (size_t) bench_memory_limit_kb * 1024;
	size_t held;

	while (context->name != call_context_name)
	{
		context = MemoryContextGetParent(context);
		if (context == NULL)
			elog(ERROR, "not inside a benchmark call");
	}
	held = MemoryContextMemAllocated(context, true);
	return held < limit ? limit - held : 0;
}

/* "bytes" is 0 where the need is not known. */
compat_noreturn static void
report_exceeded(const char *what, double bytes)
{
	ereport(
		ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
		errmsg("%s would exceed bench_radix_tree.memory_limit (%s)", what,
			   GetConfigOptionByName("bench_radix_tree.memory_limit", NULL,
									 false)),
		bytes > 0 ?
			errdetail("At least %.0f kB more are needed, and %zu kB are left.",
					  bytes / 1024, memory_limit_remaining() / 1024) :
			0,
		errhint(
			"Use a smaller input, or have a superuser raise bench_radix_tree.memory_limit."));
}

void
memory_limit_exceeded(const char *what)
{
	report_exceeded(what, 0);
}

/* Raise an error unless the call has room for that many more bytes. */
void
memory_limit_require(double bytes, const char *what)
{
	if (bytes > (double) memory_limit_remaining())
		report_exceeded(what, bytes);
}

/* Allocate an array, which may be over 1GB.  It is not zeroed. */
void *
memory_limit_alloc(uint64 count, size_t size, const char *what)
{
	memory_limit_require((double) count * size, what);
	return MemoryContextAllocHuge(CurrentMemoryContext, count * size);
}

/*
 * Make room for "needed" elements in an array of *capacity, which may be NULL
 * at first.  It doubles, unless that would take over half of what is left.
 */
void *
memory_limit_grow(void *array, uint64 *capacity, uint64 needed, size_t size,
				  const char *what)
{
	uint64 spare;

	if (needed <= *capacity)
		return array;

	memory_limit_require((double) (needed - *capacity) * size, what);
	spare = Min(*capacity, memory_limit_remaining() / size / 2);
	*capacity = Max(needed, *capacity + spare);
	if (array == NULL)
		return MemoryContextAllocHuge(CurrentMemoryContext, *capacity * size);
	return repalloc_huge(array, *capacity * size);
}
