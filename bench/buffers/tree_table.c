/*-------------------------------------------------------------------------
 *
 * tree_table.c
 *	  Buffer mapping with our tree, whose readers take no lock.
 *
 * A tag has more than 64 bits, so three trees take it in steps:
 *
 * 		places		| tablespace | database |		-> a place's number
 * 		relations	| place | file |				-> a relation's number
 * 		pages		| relation | fork | block |		-> a buffer
 *
 * Pages come and go with write and erase.  The lock of "relations" is for the first two.
 *
 * Each process remembers the numbers of some relations.  No number is used twice, so a stale
 * one can only lead to no page, and the trees are then asked again.  That is why one tree
 * with the whole tag as its key was slower: it has to pass those levels in each lookup.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "bench/buffers/tags.h"

#define RT_PREFIX rt
#define RT_SCOPE static inline
#define RT_DECLARE
#define RT_DEFINE
#define RT_SHMEM
#define RT_CONCURRENT
#define RT_USE_DELETE
#define RT_USE_EXTENDED
#define RT_VALUE_TYPE uint32
#include "radixtree.h"

#define FORK_BITS 2
#define MAX_NUMBER (PG_UINT32_MAX >> FORK_BITS)
#define NO_NUMBER 0

/* 16 kB in each process. */
#define REMEMBERED_BITS 10

StaticAssertDecl(MAX_FORKNUM < 1 << FORK_BITS, "a key has no room for the fork");

enum
{
	PLACES,
	RELATIONS,
	PAGES,
	NUM_TREES,
};

typedef struct TreeTableRoot
{
	dsa_pointer trees[NUM_TREES];
	uint32 latest_number;
} TreeTableRoot;

typedef struct Remembered
{
	RelationName name;
	uint32 number;
} Remembered;

typedef struct TreeTable
{
	TreeTableRoot *root;
	rt_radix_tree *trees[NUM_TREES];
	Remembered remembered[1 << REMEMBERED_BITS];
} TreeTable;

static inline uint64
place_key(RelationName name)
{
	return (uint64) name.tablespace << 32 | name.database;
}

static inline uint64
relation_key(uint32 place, RelationName name)
{
	return (uint64) place << 32 | name.file;
}

static inline uint64
page_key(uint32 relation, ForkNumber fork, BlockNumber block)
{
	return (uint64) (relation << FORK_BITS | fork) << 32 | block;
}

static void *
tree_create(Store *store)
{
	TreeTable *table = palloc0(sizeof(TreeTable));

	if (!store->attached)
		store->root = dsa_allocate0(store->area, sizeof(TreeTableRoot));
	table->root = dsa_get_address(store->area, store->root);
	for (int i = 0; i < NUM_TREES; i++)
	{
		if (store->attached)
			table->trees[i] = rt_attach(store->area, table->root->trees[i]);
		else
		{
			table->trees[i] = rt_create(store->area, store_tranche_id());
			table->root->trees[i] = rt_get_handle(table->trees[i]);
		}
	}
	return table;
}

static size_t
tree_size(const Store *store)
{
	const TreeTable *table = store->state;
	size_t bytes = sizeof(TreeTableRoot);

	for (int i = 0; i < NUM_TREES; i++)
		bytes += rt_memory_usage(table->trees[i]);
	return bytes;
}

static uint32
read_number(const TreeTable *table, int tree, uint64 key)
{
	uint32 number = NO_NUMBER;

	rt_read(table->trees[tree], key, &number);
	return number;
}

static uint32
find_relation(const TreeTable *table, RelationName name)
{
	return read_number(
		table, RELATIONS,
		relation_key(read_number(table, PLACES, place_key(name)), name));
}

static inline bool
find_page(const TreeTable *table, uint32 relation, const PageTag *tag,
		  uint64 *buffer)
{
	uint32 value;

	if (!rt_read(table->trees[PAGES], page_key(relation, tag->fork, tag->block),
				 &value))
		return false;
	*buffer = value;
	return true;
}

static bool
tree_find_afresh(void *table, const void *key, uint64 *buffer)
{
	const PageTag *tag = key;

	return find_page(table, find_relation(table, tag->relation), tag, buffer);
}

/* Files have nearly consecutive numbers, so their low bits spread well. */
static inline Remembered *
where_remembered(TreeTable *table, const RelationName *name)
{
	return &table->remembered[(name->file + name->database) %
							  lengthof(table->remembered)];
}

static pg_noinline bool
find_and_remember(TreeTable *table, const PageTag *tag, uint32 tried,
				  uint64 *buffer)
{
	uint32 number = find_relation(table, tag->relation);

	*where_remembered(table, &tag->relation) =
		(Remembered){tag->relation, number};
	return number != tried && find_page(table, number, tag, buffer);
}

static bool
tree_find(void *table, const void *key, uint64 *buffer)
{
	const PageTag *tag = key;
	const Remembered *remembered = where_remembered(table, &tag->relation);

	if (unlikely(!same_relation(remembered->name, tag->relation)))
		return find_and_remember(table, tag, NO_NUMBER, buffer);
	return find_page(table, remembered->number, tag, buffer) ||
		   find_and_remember(table, tag, remembered->number, buffer);
}

/* Gives the key a number if it has none.  The caller holds the lock. */
static uint32
need_number(TreeTable *table, int tree, uint64 key)
{
	uint32 number = read_number(table, tree, key);

	if (number != NO_NUMBER)
		return number;
	if (table->root->latest_number == MAX_NUMBER)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("out of numbers for relations"));
	number = ++table->root->latest_number;
	rt_set(table->trees[tree], key, &number);
	return number;
}

static bool
tree_set(void *arg, const void *key, uint64 buffer)
{
	TreeTable *table = arg;
	const PageTag *tag = key;
	uint32 value = buffer;
	uint32 relation = find_relation(table, tag->relation);

	if (relation == NO_NUMBER)
	{
		rt_lock_exclusive(table->trees[RELATIONS]);
		relation = need_number(
			table, RELATIONS,
			relation_key(need_number(table, PLACES, place_key(tag->relation)),
						 tag->relation));
		rt_unlock(table->trees[RELATIONS]);
	}

	/* The area has no limit.  Were it full, the caller would notice a wrong answer. */
	return rt_write(table->trees[PAGES],
					page_key(relation, tag->fork, tag->block),
					&value) != ART_ADDED;
}

static bool
tree_remove(void *arg, const void *key)
{
	TreeTable *table = arg;
	const PageTag *tag = key;

	return rt_erase(
		table->trees[PAGES],
		page_key(find_relation(table, tag->relation), tag->fork, tag->block));
}

static int
tree_drop(void *arg, const Pool *pool, const RelationName *dropped)
{
	TreeTable *table = arg;
	RelationName name = *dropped;
	rt_radix_tree *pages = table->trees[PAGES];
	uint32 relation = find_relation(table, name);
	uint64 first = page_key(relation, 0, 0);
	uint64 last = page_key(relation, MAX_FORKNUM, MaxBlockNumber);
	const uint32 *buffer;
	rt_iter *iter;
	uint64 key;
	int count;

	rt_lock_exclusive(pages);
	iter = rt_begin_iterate_range(pages, first, last);
	while ((buffer = rt_iterate_next(iter, &key)) != NULL)
		pool->descriptors[*buffer].is_valid = false;
	rt_end_iterate(iter);
	count = rt_delete_range(pages, first, last);
	rt_unlock(pages);

	rt_lock_exclusive(table->trees[RELATIONS]);
	rt_delete(table->trees[RELATIONS],
			  relation_key(read_number(table, PLACES, place_key(name)), name));
	rt_unlock(table->trees[RELATIONS]);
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
	.find_afresh = tree_find_afresh,
	.drop_relation = tree_drop,
};
