/*-------------------------------------------------------------------------
 *
 * phases.h
 *	  The index and heap phases of a pass, timed and checked against the input.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_HARNESS_PHASES_H
#define BENCH_HARNESS_PHASES_H

#include "bench/harness/race.h"
#include "bench/harness/workload/input.h"

/* The phases of a pass in its race. */
enum
{
	PHASE_LOAD,
	PHASE_LOOKUP,
	PHASE_ITERATE,
};

/* The part of an input that a store holds: blocks[first .. end). */
typedef struct PassSlice
{
	const PassInput *input;
	uint64 first;
	uint64 end;
} PassSlice;

extern StoreParams store_params_for(const PassInput *input,
									size_t work_mem_bytes);

/* The rounds of a phase share its operations out: each has [start, next start). */
extern int rounds_for(uint64 operations);
extern uint64 round_start(uint64 operations, int round);
extern uint64 warm_up_length(size_t store_bytes, uint64 operations);
extern uint64 warm_up_deadline(uint64 length); /* by cpu_clock_ns() */

/* "watch" may be NULL. */
extern uint64 probe_range(const Store *store, const PassSlice *slice,
						  uint64 first, uint64 end, Stopwatch *watch);
extern void probe_to_warm_up(const Store *store, const PassInput *input,
							 uint64 before, uint64 count);
extern void probe_every_tid(const Store *store, const PassSlice *slice);
extern uint64 iterate_checked(Store *store, const PassSlice *slice);

#endif /* BENCH_HARNESS_PHASES_H */
