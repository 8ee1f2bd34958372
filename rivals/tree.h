/*-------------------------------------------------------------------------
 *
 * tree.h
 *	  Our radix tree and the server's, behind one interface.
 *
 * Each is a store of TIDs, and can also take plain keys.  The loops over keys
 * are compiled with each tree, so a key costs no indirect call.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_RIVALS_TREE_H
#define BENCH_RIVALS_TREE_H

#include "compat.h"
#include "rivals/store.h"

struct RadixTreeStats;

typedef struct TreeOps
{
	const StoreType *store_type;

	/* These return how many of the keys were new, were there, and are there. */
	int (*set_keys)(Store *store, const uint64 *keys, int nkeys);
	int (*delete_keys)(Store *store, const uint64 *keys, int nkeys);
	int (*count_keys)(Store *store, const uint64 *keys, int nkeys);

	/* These return how many of the keys got the right answer. */
	int (*find_keys)(Store *store, const uint64 *keys, int nkeys);
	int (*churn_keys)(Store *store, const uint64 *keys, int nkeys);

	/*
	 * Visit up to so many more keys in order.  Returns how many there were, or -1
	 * for one that is out of order or has the wrong value.
	 */
	int (*iterate_keys)(Store *store, int nkeys);

	/* Only ours has this. */
	void (*get_stats)(const Store *store, struct RadixTreeStats *stats);
} TreeOps;

extern const TreeOps radix_tree_ops;
extern const TreeOps radix_tree_shared_ops;
#ifdef HAVE_CORE_RADIX_TREE
extern const TreeOps core_radix_tree_ops;
extern const TreeOps core_radix_tree_shared_ops;
#endif

extern const char *radix_tree_vector_instructions(void);

#endif /* BENCH_RIVALS_TREE_H */
