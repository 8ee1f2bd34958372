/*-------------------------------------------------------------------------
 *
 * tree_table.c
 *	  Buffer mapping with our tree, whose readers take no lock.
 *
 * The key is the whole tag, with its fields in the order of their size, so that a
 * relation's pages are neighbours:
 *
 * 		| tablespace | database | file | fork | block |
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "port/pg_bswap.h"

#include "bench/buffers/tags.h"

typedef struct TagKey
{
	uint32 fields[5]; /* big-endian */
} TagKey;

#define RT_PREFIX rt
#define RT_SCOPE static inline
#define RT_DECLARE
#define RT_DEFINE
#define RT_SHMEM
#define RT_CONCURRENT
#define RT_USE_DELETE
#define RT_USE_EXTENDED
#define RT_KEY_SIZE sizeof(TagKey)
#define RT_VALUE_TYPE uint32
#include "radixtree.h"

static inline TagKey
make_key(const PageTag *tag)
{
	return (TagKey){{pg_hton32(tag->relation.tablespace),
					 pg_hton32(tag->relation.database), pg_hton32(tag->relation.file),
					 pg_hton32(tag->fork), pg_hton32(tag->block)}};
}

static void *
tree_create(Store *store)
{
	rt_radix_tree *tree = store->attached ? rt_attach(store->area, store->root) :
											rt_create(store->area, store_tranche_id());

	store->root = rt_get_handle(tree);
	return tree;
}

static size_t
tree_size(const Store *store)
{
	return rt_memory_usage(store->state);
}

static bool
tree_find(void *tree, const void *tag, uint64 *buffer)
{
	TagKey key = make_key(tag);
	uint32 value;

	if (!rt_read(tree, &key, &value))
		return false;
	*buffer = value;
	return true;
}

/* The area has no limit.  Were it full, the caller would notice a wrong answer. */
static bool
tree_set(void *tree, const void *tag, uint64 buffer)
{
	TagKey key = make_key(tag);
	uint32 value = buffer;

	return rt_write(tree, &key, &value) != ART_ADDED;
}

static bool
tree_remove(void *tree, const void *tag)
{
	TagKey key = make_key(tag);

	return rt_erase(tree, &key);
}

static int
tree_drop(void *tree, const Pool *pool, const RelationName *dropped)
{
	TagKey first = make_key(&(PageTag){*dropped, 0, 0});
	TagKey last = make_key(&(PageTag){*dropped, MAX_FORKNUM, MaxBlockNumber});
	const uint32 *buffer;
	rt_iter *iter;
	TagKey key;
	int count;

	rt_lock_exclusive(tree);
	iter = rt_begin_iterate_range(tree, &first, &last);
	while ((buffer = rt_iterate_next(iter, &key)) != NULL)
		pool->descriptors[*buffer].is_valid = false;
	rt_end_iterate(iter);
	count = rt_delete_range(tree, &first, &last);
	rt_unlock(tree);
	return count;
}

const MapType tag_tree_map = {
	.store.name = "radix_tree",
	.store.create = tree_create,
	.store.size = tree_size,
	.store.has_area = true,
	.find = tree_find,
	.set = tree_set,
	.remove = tree_remove,
	.find_afresh = tree_find,
	.drop_relation = tree_drop,
};
