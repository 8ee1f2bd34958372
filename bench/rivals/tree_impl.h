/*-------------------------------------------------------------------------
 *
 * tree_impl.h
 *	  One radix tree as a map, and as a store of TIDs.
 *
 * All trees are driven by this same code.  Before including it, define TREE_NAME, and
 * TREE_MAP as the variable's name.  Define TREE_CORE for the server's tree, and
 * TREE_SHARED for one in DSA.  With TREE_CONCURRENT as well, nobody takes the tree's lock.
 * Such a tree is only a map, and so is one with wide keys.
 *  TREE_HEADER names a changed copy of the server's header.
 *
 * A TID's key is its number without the low six bits, which pick a bit in the
 * value.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_RIVALS_TREE_IMPL_H
#define BENCH_RIVALS_TREE_IMPL_H

#include "lib/stringinfo.h"
#include "miscadmin.h"
#include "storage/lwlock.h"

#include "bench/rivals/map_key.h"

#if KEY_WORDS > 1
#define RT_KEY_SIZE sizeof(MapKey)
#define TREE_KEY(key) (key)
#else
#define TREE_KEY(key) (*(const uint64 *) (key))
#endif

#if KEY_WORDS == 1 && !defined(TREE_CONCURRENT)
#define TREE_HOLDS_TIDS
#endif

#define RT_PREFIX rt
#define RT_SCOPE static inline
#define RT_DECLARE
#define RT_DEFINE
#define RT_USE_DELETE
#define RT_VALUE_TYPE uint64
#ifdef TREE_SHARED
#define RT_SHMEM
#endif
#ifdef TREE_CONCURRENT
#define RT_CONCURRENT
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
	MapKey latest_key;
} TreeState;

static void *
tree_create(Store *store)
{
	TreeState *state = palloc0(sizeof(TreeState));

	state->offset_bits = tid_offset_bits(store->params.max_offset);
#ifndef TREE_SHARED
	state->tree = rt_create(store->context);
#else
	if (store->attached)
		state->tree = rt_attach(store->area, store->root);
	else
#if defined(TREE_CORE) && PG_VERSION_NUM < 180000
		state->tree = rt_create(store->context, store->area, store_tranche_id());
#else
		state->tree = rt_create(store->area, store_tranche_id());
#endif
	store->root = rt_get_handle(state->tree);
#endif
	return state;
}

#ifdef TREE_SHARED
static size_t
tree_usage(const Store *store)
{
	return rt_memory_usage(((TreeState *) store->state)->tree);
}
#else
/* A tree in local memory has no lock. */
#define rt_lock_share(tree) ((void) 0)
#define rt_lock_exclusive(tree) ((void) 0)
#define rt_unlock(tree) ((void) 0)
#endif

static pg_always_inline bool
map_find(void *state, const void *key, uint64 *value)
{
	rt_radix_tree *tree = ((TreeState *) state)->tree;
#ifdef TREE_CONCURRENT
	return rt_read(tree, TREE_KEY(key), value);
#else
	const uint64 *found;

	rt_lock_share(tree);
	found = rt_find(tree, TREE_KEY(key));
	if (found != NULL)
		*value = *found;
	rt_unlock(tree);
	return found != NULL;
#endif
}

static pg_always_inline bool
map_set(void *state, const void *key, uint64 value)
{
	rt_radix_tree *tree = ((TreeState *) state)->tree;
#ifdef TREE_CONCURRENT
	ArtWriteResult result = rt_write(tree, TREE_KEY(key), &value);

	if (result == ART_FULL)
		elog(ERROR, "an area with no limit is full");
	return result == ART_REPLACED;
#else
	bool found;

	rt_lock_exclusive(tree);
	found = rt_set(tree, TREE_KEY(key), &value);
	rt_unlock(tree);
	return found;
#endif
}

static pg_always_inline bool
map_remove(void *state, const void *key)
{
	rt_radix_tree *tree = ((TreeState *) state)->tree;
#ifdef TREE_CONCURRENT
	return rt_erase(tree, TREE_KEY(key));
#else
	bool found;

	rt_lock_exclusive(tree);
	found = rt_delete(tree, TREE_KEY(key));
	rt_unlock(tree);
	return found;
#endif
}

/* One process has a store of TIDs to itself, and so takes no lock. */
#ifdef TREE_HOLDS_TIDS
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

#ifndef TREE_CORE
static void
tree_inspect(const Store *store, void *facts)
{
	RadixTreeStats stats;
	StringInfo json = makeStringInfo();

	rt_get_stats(((TreeState *) store->state)->tree, &stats);
	appendStringInfoChar(json, '{');
	for (int i = 0; i < stats.num_classes; i++)
		appendStringInfo(json, "%s\"%s\": " UINT64_FORMAT, i > 0 ? ", " : "",
						 stats.classes[i].name, stats.classes[i].count);
	appendStringInfoChar(json, '}');
	*(MapFacts *) facts =
		(MapFacts){.height = stats.height, .node_counts = json->data};
}
#endif
#endif /* TREE_HOLDS_TIDS */

#ifndef TREE_SHARED
#include "bench/rivals/map_loop.h"

static int
tree_iterate_keys(Store *store, int nkeys)
{
	TreeState *state = store->state;
	bool is_first = state->iter == NULL;
	rt_iter *iter = is_first ? rt_begin_iterate(state->tree) : state->iter;
	MapKey latest = state->latest_key;

	state->iter = iter;
	for (int i = 0; i < nkeys; i++, is_first = false)
	{
		MapKey key = {{0}};
		const uint64 *value = rt_iterate_next(iter, key.words);

		if (value == NULL)
		{
			rt_end_iterate(iter);
			state->iter = NULL;
			return i;
		}
		if (*value != key_value(&key) ||
			(!key_is_below(&latest, &key) && !is_first))
			return -1;
		latest = key;
	}
	state->latest_key = latest;
	return nkeys;
}

#ifndef TREE_CORE
static int
tree_scan_range(Store *store, const uint64 *range)
{
	rt_iter *iter =
		rt_begin_iterate_range(((TreeState *) store->state)->tree,
							   TREE_KEY(range), TREE_KEY(range + KEY_WORDS));
	const uint64 *value;
	MapKey key;
	int right = 0;

	while ((value = rt_iterate_next(iter, key.words)) != NULL)
		right += *value == key_value(&key);
	rt_end_iterate(iter);
	return right;
}
#endif
#endif /* TREE_SHARED */

const MapType TREE_MAP = {
	.store.name = TREE_NAME,
	.store.create = tree_create,
	.find = map_find,
	.set = map_set,
	.remove = map_remove,
#ifdef TREE_HOLDS_TIDS
	.store.description =
		"a radix tree from a TID's upper bits to a map of its low six",
	.store.any_order = true,
	.store.add_block = tree_add_block,
	.store.contains = tree_contains,
	.store.iterate = tree_iterate,
#ifndef TREE_CORE
	.inspect = tree_inspect,
#endif
#endif
#ifdef TREE_SHARED
	.store.usage = tree_usage,
	.store.has_area = true,
#else
	.loop = map_loop,
	.iterate_keys = tree_iterate_keys,
#ifndef TREE_CORE
	.scan_range = tree_scan_range,
#endif
#endif
};

#endif /* BENCH_RIVALS_TREE_IMPL_H */
