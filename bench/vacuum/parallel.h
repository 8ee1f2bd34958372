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

#include "bench/harness/crew.h"
#include "bench/harness/workload/input.h"
#include "bench/rivals/store.h"

/* The crew's parts. */
enum
{
	KEY_SHARED,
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

typedef struct ParallelShared
{
	PassInput input; /* its pointers are the leader's */
	int nlanes;

	/* The leader sets the rest up for each turn. */
	Turn turn;
	pg_atomic_uint64 next; /* block or probe */
	pg_atomic_uint32 over_limit;
	Tally result; /* it counts the TIDs found, or read back */
} ParallelShared;

extern void parallel_take_turn(Crew *crew, ParallelShared *shared,
							   const PassInput *input, Store *store);
extern PGDLLEXPORT void bench_vacuum_parallel_main(dsm_segment *segment,
												   shm_toc *toc);

#endif /* BENCH_VACUUM_PARALLEL_H */
