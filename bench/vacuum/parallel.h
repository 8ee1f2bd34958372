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

#include "harness/stopwatch.h"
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

typedef enum TurnKind
{
	TURN_LOAD, /* attach to the store, and fill it */
	TURN_LOOKUP,
	TURN_READ_BACK, /* one participant does, to see that nothing was lost */
	TURN_DETACH,
	TURN_EXIT,
} TurnKind;

/* What all participants do together with one store. */
typedef struct Turn
{
	TurnKind kind;
	int lane;
	char store_name[NAMEDATALEN];
	char contender[NAMEDATALEN];
	StoreHandle handle;
	size_t memory_limit;
	uint64 first_probe;
	uint64 end_probe;
	uint64 warm_up;
} Turn;

typedef struct TurnResult
{
	/* From the first participant's start to the last one's end. */
	uint64 start_ns;
	uint64 end_ns;
	Measurement measured; /* the sum of theirs */
	uint64 ntids;		  /* found, or read back */
} TurnResult;

typedef struct ParallelShared
{
	PassInput input; /* its pointers are the leader's */
	int nlanes;

	/* Leader and workers meet here before and after each turn. */
	Barrier with_leader;

	/* Participants are the workers, or the leader if there is none. */
	Barrier participants;

	/* The leader sets the rest up for each turn. */
	Turn turn;
	pg_atomic_uint64 next; /* block or probe */
	pg_atomic_uint32 over_limit;
	slock_t mutex; /* for the result */
	TurnResult result;
} ParallelShared;

extern void parallel_take_turn(ParallelShared *shared, const PassInput *input,
							   Store *store);
extern PGDLLEXPORT void bench_vacuum_parallel_main(dsm_segment *segment,
												   shm_toc *toc);

#endif /* BENCH_VACUUM_PARALLEL_H */
