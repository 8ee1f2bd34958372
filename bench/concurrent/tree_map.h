/*-------------------------------------------------------------------------
 *
 * tree_map.h
 *	  One shared radix tree as a SharedMapType.
 *
 * Before including it, define MAP_NAME, and MAP_TYPE as the variable's name.  Define
 * MAP_CORE for the server's tree, or MAP_CONCURRENT for ours with no lock to read.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_CONCURRENT_TREE_MAP_H
#define BENCH_CONCURRENT_TREE_MAP_H

#include "miscadmin.h"
#include "storage/lwlock.h"

#include "bench/concurrent/map.h"
#include "bench/rivals/store.h"

#define RT_PREFIX rt
#define RT_SCOPE static inline
#define RT_DECLARE
#define RT_DEFINE
#define RT_SHMEM
#define RT_USE_DELETE
#define RT_VALUE_TYPE uint64
#ifdef MAP_CONCURRENT
#define RT_CONCURRENT
#endif
#ifdef MAP_CORE
#include "lib/radixtree.h"
#else
#include "radixtree.h"
#endif

static void *
tree_map_create(dsa_area *area, dsa_pointer *handle)
{
#if defined(MAP_CORE) && PG_VERSION_NUM < 180000
	rt_radix_tree *tree =
		rt_create(CurrentMemoryContext, area, store_tranche_id());
#else
	rt_radix_tree *tree = rt_create(area, store_tranche_id());
#endif

	*handle = rt_get_handle(tree);
	return tree;
}

static void *
tree_map_attach(dsa_area *area, dsa_pointer handle)
{
	return rt_attach(area, handle);
}

static bool
tree_map_read(void *tree, uint64 key, uint64 *value)
{
#ifdef MAP_CONCURRENT
	return rt_read(tree, key, value);
#else
	const uint64 *found;

	rt_lock_share(tree);
	found = rt_find(tree, key);
	if (found != NULL)
		*value = *found;
	rt_unlock(tree);
	return found != NULL;
#endif
}

static bool
tree_map_set(void *tree, uint64 key, uint64 value)
{
	bool found;

	rt_lock_exclusive(tree);
	found = rt_set(tree, key, &value);
	rt_unlock(tree);
	return found;
}

static bool
tree_map_remove(void *tree, uint64 key)
{
	bool found;

	rt_lock_exclusive(tree);
	found = rt_delete(tree, key);
	rt_unlock(tree);
	return found;
}

static size_t
tree_map_bytes(void *tree, uint64 nkeys)
{
	return rt_memory_usage(tree);
}

const SharedMapType MAP_TYPE = {
	.name = MAP_NAME,
	.create = tree_map_create,
	.attach = tree_map_attach,
	.read = tree_map_read,
	.set = tree_map_set,
	.remove = tree_map_remove,
	.bytes = tree_map_bytes,
};

#endif /* BENCH_CONCURRENT_TREE_MAP_H */
