/*-------------------------------------------------------------------------
 *
 * key_race.h
 *	  Trees on plain 64-bit keys: load, lookup, iteration and delete, all checked.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_HARNESS_KEY_RACE_H
#define BENCH_HARNESS_KEY_RACE_H

#include "harness/call.h"
#include "harness/workload/keys.h"
#include "rivals/tree.h"

typedef struct TreeFigures
{
	/* Set by the caller. */
	const TreeOps *ops;
	void (*inspect)(const Store *store, void *arg); /* sees it loaded */
	void *inspect_arg;

	size_t bytes;
	double load_ms;
	double work_ms; /* of one search of the probes, or of the churn */
} TreeFigures;

typedef struct KeyRace
{
	KeySet set;

	/* If set, these are deleted and put back, in place of the phases after the load. */
	const uint64 *churn_keys;
	int nchurn_keys;

	TreeFigures *trees;
	int ntrees;
} KeyRace;

/* Returns the number of different keys.  A tree that does not fit is an error. */
extern uint64 key_race_run(BenchCall *call, const KeyRace *race);

#endif /* BENCH_HARNESS_KEY_RACE_H */
