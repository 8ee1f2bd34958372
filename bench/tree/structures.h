/*-------------------------------------------------------------------------
 *
 * structures.h
 *	  What bench_keys() and bench_wide_keys() have in common.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_TREE_STRUCTURES_H
#define BENCH_TREE_STRUCTURES_H

#include "bench/harness/key_race.h"

/* The chosen ones, for keys that are numbers or else wide. */
extern List *arg_structures(FunctionCallInfo fcinfo, int argno, bool is_wide);

/* The place of a key among different, ascending ones; -1 if it is absent. */
extern int64 find_sorted_key(const KeySet *sorted, const uint64 *key);

/*
 * Race the structures on "set", and return their rows.  "sorted" has its different keys,
 * and is freed.  "misses" has an absent key for each probe.
 */
extern Datum race_structures(BenchCall *call, List *structures, KeySet set,
							 KeySet sorted, const uint64 *misses);

#endif /* BENCH_TREE_STRUCTURES_H */
