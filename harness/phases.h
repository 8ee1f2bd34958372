/*-------------------------------------------------------------------------
 *
 * phases.h
 *	  The index and heap phases of a pass, timed and checked against the input.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_HARNESS_PHASES_H
#define BENCH_HARNESS_PHASES_H

#include "harness/timing.h"
#include "harness/workload/input.h"
#include "rivals/store.h"

/* Probes between two checks: milliseconds' worth at most, and cache-sized. */
#define PROBE_CHUNK 8192

/* The part of an input that a store holds: blocks[first .. end). */
typedef struct PassSlice
{
	const PassInput *input;
	uint64 first;
	uint64 end;
} PassSlice;

extern StoreParams store_params_for(const PassInput *input,
									size_t work_mem_bytes);
extern uint64 probe_chunk(const Store *store, const PassSlice *slice,
						  uint64 first_probe, Stopwatch *watch);
extern uint64 iterate_checked(Store *store, const PassSlice *slice);

#endif /* BENCH_HARNESS_PHASES_H */
