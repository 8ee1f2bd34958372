/*-------------------------------------------------------------------------
 *
 * record.h
 *	  Every timed round of a benchmark call, kept until the connection's next one.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_HARNESS_RECORD_H
#define BENCH_HARNESS_RECORD_H

#include "nodes/pg_list.h"

#include "bench/harness/stopwatch.h"
#include "common/call.h"

/* One contender's part in one round. */
typedef struct Sample
{
	const char *contender;
	int build;
	int round; /* from 1 within its phase; those that share it ran side by side */
	Measurement measured;
	bool work_may_differ; /* from that of the others in its round, which had the same time */
} Sample;

typedef struct PhaseRecord
{
	const char *name;
	const char *baseline; /* the default one */
	List *contenders;	  /* those with samples, in the caller's order */
	List *samples;		  /* in the order of their builds */
	int nrounds;
} PhaseRecord;

/* The names in it must be constants. */
typedef struct Record
{
	MemoryContext context;
	List *phases;
} Record;

/*
 * For a benchmark, in place of bench_call_begin().  It forgets the latest record, and
 * makes a new one the call's on_success_arg.
 */
extern BenchCall *bench_call_begin_timed(FunctionCallInfo fcinfo);

/* The phases of the latest call that ended well, or NIL. */
extern List *record_latest(void);

#endif /* BENCH_HARNESS_RECORD_H */
