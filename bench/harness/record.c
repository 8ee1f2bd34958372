/*-------------------------------------------------------------------------
 *
 * record.c
 *	  Every timed round of a benchmark call, kept until the connection's next one.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "bench/harness/record.h"

static Record *latest = NULL;

static void
forget_latest(void)
{
	if (latest != NULL)
		MemoryContextDelete(latest->context);
	latest = NULL;
}

Record *
record_begin(MemoryContext parent)
{
	MemoryContext context;
	Record *record;

	forget_latest();
	context = AllocSetContextCreate(parent, "bench_radix_tree samples",
									ALLOCSET_START_SMALL_SIZES);
	record = MemoryContextAllocZero(context, sizeof(Record));
	record->context = context;
	return record;
}

void
record_keep(Record *record)
{
	/* A user's comparison function may have made a call within this one. */
	forget_latest();
	MemoryContextSetParent(record->context, TopMemoryContext);
	latest = record;
}

List *
record_latest(void)
{
	return latest != NULL ? latest->phases : NIL;
}
