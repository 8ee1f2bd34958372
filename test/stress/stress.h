/*-------------------------------------------------------------------------
 *
 * stress.h
 *	  Several processes on one shared structure, checked against a model.
 *
 * The model is a plain array in shared memory, with a version for each item: 0
 * if it is absent, and otherwise the number from which its contents follow.
 * The structure's own lock protects the model too.
 *
 *-------------------------------------------------------------------------
 */
#ifndef ART_STRESS_H
#define ART_STRESS_H

#include "access/parallel.h"
#include "fmgr.h"
#include "utils/dsa.h"

#define NUM_ITEMS 6000

typedef struct StressShared
{
	dsa_handle area;
	dsa_pointer handles[2];
	int seed;
	int wanted_writes;

	int writes;
	int last_writer;
	int handovers; /* writes that followed another process's */
	uint32 versions[NUM_ITEMS];
} StressShared;

typedef struct StressOps
{
	void (*lock)(void *state, bool exclusive);
	void (*unlock)(void *state);
	void (*write)(void *state, int item, uint32 old_version, uint32 version);
	void (*check_item)(void *state, int item, uint32 version);
	void (*check_range)(void *state, int first, int last,
						const uint32 *versions);
} StressOps;

/* A permutation of the 64-bit numbers: MurmurHash3's finalizer. */
static inline uint64
scramble(uint64 x)
{
	x = (x ^ (x >> 33)) * UINT64CONST(0xff51afd7ed558ccd);
	x = (x ^ (x >> 33)) * UINT64CONST(0xc4ceb9fe1a85ec53);
	return x ^ (x >> 33);
}

#define EXPECT(condition) \
	do \
	{ \
		if (!(condition)) \
			elog(ERROR, "%s:%d: expected %s", __FILE__, __LINE__, #condition); \
	} while (0)

/* resources.c */
extern PGDLLEXPORT Datum hold_segments(PG_FUNCTION_ARGS);
extern PGDLLEXPORT Datum release_segments(PG_FUNCTION_ARGS);

extern int stress_lead(FunctionCallInfo fcinfo, const char *worker_function,
					   StressShared *initial, const StressOps *ops, void *state);
extern StressShared *stress_find_shared(shm_toc *toc);
extern void stress_work(StressShared *shared, const StressOps *ops, void *state);

#endif /* ART_STRESS_H */
