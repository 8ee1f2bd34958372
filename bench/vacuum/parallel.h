/*-------------------------------------------------------------------------
 *
 * parallel.h
 *	  What the leader and the workers of a parallel vacuum pass share.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_VACUUM_PARALLEL_H
#define BENCH_VACUUM_PARALLEL_H

#include "port/atomics.h"
#include "storage/barrier.h"
#include "storage/dsm.h"
#include "storage/shm_toc.h"
#include "storage/spin.h"

#include "harness/workload/input.h"
#include "rivals/store.h"

/* Keys in the parallel context's table of contents. */
enum
{
	KEY_SHARED = 1,
	KEY_BLOCKS,
	KEY_OFFSETS,
	KEY_PROBES,
	KEY_PROBE_IS_DEAD,
};

/* From the first participant's start to the last one's end. */
typedef struct PhaseSpan
{
	double start_ms;
	double end_ms;
} PhaseSpan;

/* One store's run.  The leader sets it up before each launch. */
typedef struct ParallelShared
{
	PassInput input; /* its pointers are the leader's */
	char store_name[NAMEDATALEN];
	StoreHandle handle;
	size_t memory_limit;

	Barrier barrier;
	pg_atomic_uint64 next_block;
	pg_atomic_uint64 next_probe;
	pg_atomic_uint32 over_limit;

	slock_t mutex; /* for the rest */
	PhaseSpan load;
	PhaseSpan lookup;
	uint64 matches;
	uint64 iterated_tids;
} ParallelShared;

extern void parallel_pass_participate(ParallelShared *shared,
									  const PassInput *input, Store *store);
extern PGDLLEXPORT void bench_vacuum_parallel_main(dsm_segment *segment,
												   shm_toc *toc);

#endif /* BENCH_VACUUM_PARALLEL_H */
