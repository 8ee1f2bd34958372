/*-------------------------------------------------------------------------
 *
 * key_ops.h
 *	  Maps from 64-bit keys to 64-bit values, behind one interface.
 *
 * The loops over keys are compiled with each map, so a key costs no indirect call.  A
 * key's value is its complement, so that a lookup can be checked.  A map lives in a
 * Store, whose expected_tids is the number of different keys if that is known.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_RIVALS_KEY_OPS_H
#define BENCH_RIVALS_KEY_OPS_H

#include "bench/rivals/store.h"

struct RadixTreeStats;

/* Both are included. */
typedef struct KeyRange
{
	uint64 first;
	uint64 last;
} KeyRange;

typedef struct KeyOps
{
	const StoreType *store_type;

	/* These return how many of the keys were new, and are there. */
	int (*set_keys)(Store *store, const uint64 *keys, int nkeys);
	int (*count_keys)(Store *store, const uint64 *keys, int nkeys);

	/* Returns how many of the keys had the right value. */
	int (*find_keys)(Store *store, const uint64 *keys, int nkeys);

	/* The rest are for those that can. */

	/* After the last set_keys.  Returns how many were not new after all. */
	uint64 (*seal_keys)(Store *store);

	/* These return how many of the keys were there. */
	int (*delete_keys)(Store *store, const uint64 *keys, int nkeys);
	int (*churn_keys)(Store *store, const uint64 *keys, int nkeys);

	/*
	 * Visit up to so many more keys in order.  Returns how many there were, or -1
	 * for one that is out of order or has the wrong value.
	 */
	int (*iterate_keys)(Store *store, int nkeys);

	/* Returns how many keys it has with the right value. */
	int (*scan_range)(Store *store, KeyRange range);

	void (*get_stats)(const Store *store, struct RadixTreeStats *stats);
} KeyOps;

extern const KeyOps dynahash_ops;
extern const KeyOps simplehash_ops;
extern const KeyOps sorted_array_ops;

#endif /* BENCH_RIVALS_KEY_OPS_H */
