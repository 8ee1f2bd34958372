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

static void
keep_record(void *record)
{
	/* A user's comparison function may have made a call within this one. */
	forget_latest();
	latest = record;
	MemoryContextSetParent(latest->context, TopMemoryContext);
}

BenchCall *
bench_call_begin_timed(FunctionCallInfo fcinfo)
{
	BenchCall *call = bench_call_begin(fcinfo);
	MemoryContext context = AllocSetContextCreate(
		call->frame, "bench_radix_tree samples", ALLOCSET_START_SMALL_SIZES);
	Record *record = MemoryContextAllocZero(context, sizeof(Record));

	forget_latest();
	record->context = context;
	call->on_success = keep_record;
	call->on_success_arg = record;
	stopwatch_prepare(call->frame);
	return call;
}

List *
record_latest(void)
{
	return latest != NULL ? latest->phases : NIL;
}
