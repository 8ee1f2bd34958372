/*-------------------------------------------------------------------------
 *
 * tree_impl.h
 *	  One radix tree as a store and a KeyOps.
 *
 * All trees are driven by this same code.  Before including it, define
 * TREE_NAME, and TREE_STORE and TREE_OPS as the names of the two variables.
 * Define TREE_CORE for the server's tree, and TREE_SHARED for one in DSA.
 * TREE_HEADER names a changed copy of the server's header.
 *
 * A TID's key is its number without the low six bits, which pick a bit in the
 * value.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_RIVALS_TREE_IMPL_H
#define BENCH_RIVALS_TREE_IMPL_H

#include "miscadmin.h"
#include "storage/lwlock.h"

#include "bench/rivals/tree.h"
#include "bench/rivals/types.h"

#define RT_PREFIX rt
#define RT_SCOPE static inline
#define RT_DECLARE
#define RT_DEFINE
#define RT_USE_DELETE
#define RT_VALUE_TYPE uint64
#ifdef TREE_SHARED
#define RT_SHMEM
#endif
#if defined(TREE_HEADER)
#include TREE_HEADER
#elif defined(TREE_CORE)
#include "lib/radixtree.h"
#else
#include "radixtree.h"
#endif

#define BITS_PER_VALUE 64

typedef struct TreeState
{
	rt_radix_tree *tree;
	int offset_bits;
	rt_iter *iter; /* of tree_iterate_keys, while it is under way */
	uint64 latest_key;
#ifdef TREE_SHARED
	dsa_area *area;
#endif
} TreeState;

static void *
tree_create(Store *store)
{
	TreeState *state = palloc0(sizeof(TreeState));

	state->offset_bits = tid_offset_bits(store->params.max_offset);
#ifndef TREE_SHARED
	state->tree = rt_create(store->context);
#else
	state->area = dsa_create(store_tranche_id());
#if defined(TREE_CORE) && PG_VERSION_NUM < 180000
	state->tree = rt_create(store->context, state->area, store_tranche_id());
#else
	state->tree = rt_create(state->area, store_tranche_id());
#endif
#endif
	return state;
}

#ifdef TREE_SHARED
static void
tree_destroy(Store *store)
{
	dsa_detach(((TreeState *) store->state)->area);
}

static size_t
tree_size(const Store *store)
{
	const TreeState *state = store->state;

#ifdef HAVE_DSA_TOTAL_SIZE
	return dsa_get_total_size(state->area);
#else
	return rt_memory_usage(state->tree);
#endif
}
#endif /* TREE_SHARED */

static void
tree_add_block(Store *store, BlockNumber block, OffsetNumber *offsets,
			   int noffsets)
{
	const TreeState *state = store->state;
	uint64 first_key = tid_number(block, 0, state->offset_bits) / BITS_PER_VALUE;

	for (int i = 0; i < noffsets;)
	{
		int word = offsets[i] / BITS_PER_VALUE;
		uint64 bits = 0;
		uint64 value;

		for (; i < noffsets && offsets[i] / BITS_PER_VALUE == word; i++)
			bits |= UINT64CONST(1) << (offsets[i] % BITS_PER_VALUE);

		/* Passing &bits would keep it out of a register. */
		value = bits;
		rt_set(state->tree, first_key + word, &value);
	}
}

static bool
tree_contains(void *arg, ItemPointer tid)
{
	const TreeState *state = arg;
	uint64 number = tid_to_number(tid, state->offset_bits);
	const uint64 *bits = rt_find(state->tree, number / BITS_PER_VALUE);

	return bits != NULL && (*bits >> (number % BITS_PER_VALUE)) & 1;
}

static void
tree_iterate(Store *store, BlockVisitor visit, void *arg)
{
	const TreeState *state = store->state;
	rt_iter *iter = rt_begin_iterate(state->tree);
	const uint64 *bits;
	uint64 key;
	BlockGatherer gatherer;

	gather_begin(&gatherer, visit, arg);
	while ((bits = rt_iterate_next(iter, &key)) != NULL)
	{
		uint64 number = key * BITS_PER_VALUE;

		gather_bits(&gatherer, number >> state->offset_bits,
					number & ((1 << state->offset_bits) - 1), *bits);
	}
	gather_flush(&gatherer);
	rt_end_iterate(iter);
}

static int
tree_set_keys(Store *store, const uint64 *keys, int nkeys)
{
	rt_radix_tree *tree = ((TreeState *) store->state)->tree;
	int added = 0;

	for (int i = 0; i < nkeys; i++)
	{
		uint64 value = ~keys[i];

		added += !rt_set(tree, keys[i], &value);
	}
	return added;
}

static int
tree_find_keys(Store *store, const uint64 *keys, int nkeys)
{
	rt_radix_tree *tree = ((TreeState *) store->state)->tree;
	int right = 0;

	for (int i = 0; i < nkeys; i++)
	{
		const uint64 *value = rt_find(tree, keys[i]);

		right += value != NULL && *value == ~keys[i];
	}
	return right;
}

/* Delete each key and put it back. */
static int
tree_churn_keys(Store *store, const uint64 *keys, int nkeys)
{
	rt_radix_tree *tree = ((TreeState *) store->state)->tree;
	int right = 0;

	for (int i = 0; i < nkeys; i++)
	{
		uint64 value = ~keys[i];

		right += rt_delete(tree, keys[i]) && !rt_set(tree, keys[i], &value);
	}
	return right;
}

static int
tree_delete_keys(Store *store, const uint64 *keys, int nkeys)
{
	rt_radix_tree *tree = ((TreeState *) store->state)->tree;
	int deleted = 0;

	for (int i = 0; i < nkeys; i++)
		deleted += rt_delete(tree, keys[i]);
	return deleted;
}

static int
tree_count_keys(Store *store, const uint64 *keys, int nkeys)
{
	rt_radix_tree *tree = ((TreeState *) store->state)->tree;
	int present = 0;

	for (int i = 0; i < nkeys; i++)
		present += rt_find(tree, keys[i]) != NULL;
	return present;
}

static int
tree_iterate_keys(Store *store, int nkeys)
{
	TreeState *state = store->state;
	bool is_first = state->iter == NULL;
	rt_iter *iter = is_first ? rt_begin_iterate(state->tree) : state->iter;
	uint64 latest = state->latest_key;

	state->iter = iter;
	for (int i = 0; i < nkeys; i++, is_first = false)
	{
		uint64 key;
		const uint64 *value = rt_iterate_next(iter, &key);

		if (value == NULL)
		{
			rt_end_iterate(iter);
			state->iter = NULL;
			return i;
		}
		if (*value != ~key || (key <= latest && !is_first))
			return -1;
		latest = key;
	}
	state->latest_key = latest;
	return nkeys;
}

#ifndef TREE_CORE
static int
tree_scan_range(Store *store, KeyRange range)
{
	rt_iter *iter = rt_begin_iterate_range(((TreeState *) store->state)->tree,
										   range.first, range.last);
	const uint64 *value;
	uint64 key;
	int right = 0;

	while ((value = rt_iterate_next(iter, &key)) != NULL)
		right += *value == ~key;
	rt_end_iterate(iter);
	return right;
}

static void
tree_get_stats(const Store *store, RadixTreeStats *stats)
{
	rt_get_stats(((TreeState *) store->state)->tree, stats);
}
#endif

const StoreType TREE_STORE = {
	.name = TREE_NAME,
	.description =
		"a radix tree from a TID's upper bits to a map of its low six",
	.any_order = true,
	.create = tree_create,
	.add_block = tree_add_block,
	.contains = tree_contains,
	.iterate = tree_iterate,
#ifdef TREE_SHARED
	.size = tree_size,
	.destroy = tree_destroy,
#endif
};

const KeyOps TREE_OPS = {
	.store_type = &TREE_STORE,
	.set_keys = tree_set_keys,
	.delete_keys = tree_delete_keys,
	.count_keys = tree_count_keys,
	.iterate_keys = tree_iterate_keys,
	.find_keys = tree_find_keys,
	.churn_keys = tree_churn_keys,
#ifndef TREE_CORE
	.scan_range = tree_scan_range,
	.get_stats = tree_get_stats,
#endif
};

#endif /* BENCH_RIVALS_TREE_IMPL_H */
