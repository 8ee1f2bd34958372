/*-------------------------------------------------------------------------
 *
 * pass.h
 *	  The simulated vacuum pass.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_HARNESS_PASS_H
#define BENCH_HARNESS_PASS_H

#include "bench/harness/race.h"
#include "bench/harness/workload/input.h"

/* Why a store has no figures, unless it is NOTE_OVER_LIMIT. */
#define NOTE_ORDER "takes blocks only in ascending order"

/* One store's part in a comparison.  Times are sums over all passes. */
typedef struct PassFigures
{
	/* Set by the caller. */
	const StoreType *type;
	void (*inspect)(const Store *store, void *arg); /* sees it loaded */
	void *inspect_arg;
	bool probe_every_tid; /* once, and untimed: for code that our tests have not seen */

	bool over_limit; /* then nothing below is valid */
	uint64 passes;
	uint64 matches;
	size_t peak_bytes;
	double load_ms;
	double lookup_ns; /* of one */
	double lookup_spread;
	double iterate_ms;
} PassFigures;

/* work_mem_bytes (from arg_work_mem) is 0 for one pass. */
extern void vacuum_pass_measure(BenchCall *call, const PassInput *input,
								PassFigures *figures, int nstores,
								size_t work_mem_bytes);

/*
 * Measure each of "types" (from arg_store_types) on a finished input, and add
 * a bench_vacuum_result row for each to the call.
 */
extern void vacuum_pass_run(BenchCall *call, const PassInput *input,
							List *types, size_t work_mem_bytes);

#endif /* BENCH_HARNESS_PASS_H */
