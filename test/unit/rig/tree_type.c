/*-------------------------------------------------------------------------
 *
 * test/unit/rig/tree_type.c
 *	  One instance of the template, and its TreeType.
 *
 * The Makefile compiles this once for each, with -DPLACE_local, -DPLACE_shared or
 * -DPLACE_concurrent, one of the -DVALUE_ flags below, and its name as TYPE_NAME.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "fake.h"
#include "tree_types.h"

#if defined(VALUE_small)
typedef uint16 Value;
#elif defined(VALUE_word)
typedef uint64 Value;
#elif defined(VALUE_large)
typedef struct Value
{
	uint32 words[5];
} Value;
#else
typedef Varlen Value;
#define RT_VARLEN_VALUE_SIZE(value) varlen_size(value)
#define VALUE_SIZE 0
#endif

#ifndef VALUE_SIZE
#define FIXED_SIZE
#define VALUE_SIZE sizeof(Value)
#endif
#ifdef VALUE_embeddable
#define RT_RUNTIME_EMBEDDABLE_VALUE
#endif
#ifdef PLACE_concurrent
#define PLACE_shared
#define RT_CONCURRENT
#endif
#ifdef PLACE_shared
#define RT_SHMEM
#endif
#define RT_PREFIX rt
#define RT_SCOPE static
#define RT_DECLARE
#define RT_DEFINE
#define RT_VALUE_TYPE Value
#define RT_USE_DELETE
#define RT_USE_EXTENDED
#define RT_DEBUG
#include "radixtree.h"

#define TRANCHE_ID 77
#define QUOTE(name) #name
#define EXPAND_AND_QUOTE(name) QUOTE(name)

static void *
any_create(dsa_area *area)
{
#ifdef PLACE_shared
	return rt_create(area, TRANCHE_ID);
#else
	return rt_create(CurrentMemoryContext);
#endif
}

static void
any_destroy(void *tree)
{
	rt_free(tree);
}

static bool
any_set(void *tree, uint64 key, void *value)
{
	return rt_set(tree, key, value);
}

static bool
any_remove(void *tree, uint64 key)
{
	return rt_delete(tree, key);
}

static void *
any_find(void *tree, uint64 key)
{
	return rt_find(tree, key);
}

static void
any_find_batch(void *tree, const uint64 *keys, int n, void **values)
{
	rt_find_batch(tree, keys, n, (Value **) values);
}

#ifdef FIXED_SIZE
static void *
any_find_or_insert(void *tree, uint64 key, bool *found)
{
	return rt_find_or_insert(tree, key, found);
}
#endif

static void *
any_find_nearest(void *tree, uint64 key, bool upward, uint64 *found_key)
{
	return upward ? rt_find_ge(tree, key, found_key) :
					rt_find_le(tree, key, found_key);
}

static uint64
any_remove_range(void *tree, uint64 first, uint64 last)
{
	return rt_delete_range(tree, first, last);
}

#ifdef PLACE_concurrent
static bool
any_read(void *tree, uint64 key, void *value)
{
	return rt_read(tree, key, value);
}
#endif

static void *
any_begin_iterate(void *tree, uint64 first, uint64 last)
{
	if (first == 0 && last == PG_UINT64_MAX)
		return IN_CONTEXT(TopMemoryContext, rt_begin_iterate(tree));
	return IN_CONTEXT(TopMemoryContext,
					  rt_begin_iterate_range(tree, first, last));
}

static void *
any_iterate_next(void *iter, uint64 *key)
{
	return rt_iterate_next(iter, key);
}

static void
any_end_iterate(void *iter)
{
	rt_end_iterate(iter);
}

static uint64
any_num_keys(void *tree)
{
	return rt_num_keys(tree);
}

static uint64
any_memory_usage(void *tree)
{
	return rt_memory_usage(tree);
}

static TreeShape
any_shape(void *tree)
{
	RadixTreeStats stats;
	TreeShape shape;

	rt_get_stats(tree, &stats);
	shape = (TreeShape){.height = stats.height,
						.leaves = stats.num_leaves,
						.largest_class = -1,
						.num_classes = stats.num_classes};
	for (int i = 0; i < stats.num_classes; i++)
	{
		shape.nodes += stats.classes[i].count;
		if (stats.classes[i].count > 0)
			shape.largest_class = i;
	}
	return shape;
}

static bool
any_verify(void *tree, const char **reason)
{
	return rt_verify(tree, reason);
}

#ifdef PLACE_shared
static dsa_pointer
any_get_handle(void *tree)
{
	return rt_get_handle(tree);
}

static void *
any_attach(dsa_area *area, dsa_pointer handle)
{
	return rt_attach(area, handle);
}

static void
any_detach(void *tree)
{
	rt_detach(tree);
}

static void
any_lock(void *tree, bool exclusive)
{
	if (exclusive)
		rt_lock_exclusive(tree);
	else
		rt_lock_share(tree);
}

static void
any_unlock(void *tree)
{
	rt_unlock(tree);
}
#endif

const TreeType TYPE_NAME = {
	.name = EXPAND_AND_QUOTE(TYPE_NAME),
	.value_size = VALUE_SIZE,
#ifdef VALUE_embeddable
	.embeddable = true,
#endif
	.create = any_create,
	.destroy = any_destroy,
	.set = any_set,
	.remove = any_remove,
	.find = any_find,
	.find_batch = any_find_batch,
#ifdef FIXED_SIZE
	.find_or_insert = any_find_or_insert,
#endif
	.find_nearest = any_find_nearest,
	.remove_range = any_remove_range,
#ifdef PLACE_concurrent
	.concurrent = true,
	.read = any_read,
#endif
	.begin_iterate = any_begin_iterate,
	.iterate_next = any_iterate_next,
	.end_iterate = any_end_iterate,
	.num_keys = any_num_keys,
	.memory_usage = any_memory_usage,
	.shape = any_shape,
	.verify = any_verify,
#ifdef PLACE_shared
	.shared = true,
	.get_handle = any_get_handle,
	.attach = any_attach,
	.detach = any_detach,
	.lock = any_lock,
	.unlock = any_unlock,
#endif
};
