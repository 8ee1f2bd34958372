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
 * Numbers are never used twice.  So one that a reader has just read, or remembers, can
 * only lead to no page.  A relation keeps its number until it is dropped, and a place
 * for good, so each process remembers its latest place.  The lock of "pages" is for all
 * three trees.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "bench/buffers/table.h"
#include "rivals/store.h"

#define RT_PREFIX rt
#define RT_SCOPE static pg_attribute_always_inline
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

typedef struct TreeTable
{
	dsa_area *area;
	TreeTableRoot *root;
	rt_radix_tree *trees[NUM_TREES];
	uint64 latest_place_key;
	uint32 latest_place;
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

static size_t
tree_least_bytes(int nbuffers)
{
	return (size_t) nbuffers * sizeof(uint64);
}

static void *
tree_create(TableHandle *handle, int lane)
{
	TreeTable *table = palloc0(sizeof(TreeTable));

	table->area = dsa_create(store_tranche_id());
	handle->memory = dsa_get_handle(table->area);
	handle->root = dsa_allocate0(table->area, sizeof(TreeTableRoot));
	table->root = dsa_get_address(table->area, handle->root);
	for (int i = 0; i < NUM_TREES; i++)
	{
		table->trees[i] = rt_create(table->area, store_tranche_id());
		table->root->trees[i] = rt_get_handle(table->trees[i]);
	}
	return table;
}

static void *
tree_attach(const TableHandle *handle)
{
	TreeTable *table = palloc0(sizeof(TreeTable));

	table->area = dsa_attach(handle->memory);
	table->root = dsa_get_address(table->area, handle->root);
	for (int i = 0; i < NUM_TREES; i++)
		table->trees[i] = rt_attach(table->area, table->root->trees[i]);
	return table;
}

static void
tree_detach(void *arg)
{
	dsa_detach(((TreeTable *) arg)->area);
}

static size_t
tree_bytes(void *arg)
{
	const TreeTable *table = arg;
	size_t bytes = sizeof(TreeTableRoot);

	for (int i = 0; i < NUM_TREES; i++)
		bytes += rt_memory_usage(table->trees[i]);
	return bytes;
}

static pg_noinline void
enter_place(TreeTable *table, uint64 key)
{
	table->latest_place_key = key;
	table->latest_place = NO_NUMBER;
	rt_read(table->trees[PLACES], key, &table->latest_place);
}

/* Leaves the relation's place, or NO_NUMBER, in latest_place. */
static pg_attribute_always_inline uint32
find_relation(TreeTable *table, RelationName name)
{
	uint32 number = NO_NUMBER;

	if (unlikely(place_key(name) != table->latest_place_key ||
				 table->latest_place == NO_NUMBER))
		enter_place(table, place_key(name));
	rt_read(table->trees[RELATIONS], relation_key(table->latest_place, name),
			&number);
	return number;
}

static pg_attribute_always_inline int
find_page(const TreeTable *table, uint32 relation, const PageTag *tag)
{
	uint32 buffer;

	if (!rt_read(table->trees[PAGES], page_key(relation, tag->fork, tag->block),
				 &buffer))
		return NO_BUFFER;
	return buffer;
}

static int
tree_look_up(void *table, const PageTag *tag)
{
	return find_page(table, find_relation(table, tag->relation), tag);
}

static pg_noinline uint32
tree_remember(void *table, RelationName relation)
{
	return find_relation(table, relation);
}

static int
tree_look_up_remembered(void *table, uint32 remembered, const PageTag *tag)
{
	return find_page(table, remembered, tag);
}

static pg_noinline uint32
give_number(TreeTable *table, int tree, uint64 key)
{
	uint32 number = table->root->latest_number + 1;

	if (number > MAX_NUMBER)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("out of numbers for relations"));
	table->root->latest_number = number;
	rt_set(table->trees[tree], key, &number);
	return number;
}

static bool
tree_insert(void *arg, const PageTag *tag, int buffer)
{
	TreeTable *table = arg;
	uint32 value = buffer;
	uint32 relation;
	bool found;

	rt_lock_exclusive(table->trees[PAGES]);
	relation = tree_remember(table, tag->relation);
	if (relation == NO_NUMBER)
	{
		if (table->latest_place == NO_NUMBER)
			table->latest_place =
				give_number(table, PLACES, table->latest_place_key);
		relation = give_number(
			table, RELATIONS, relation_key(table->latest_place, tag->relation));
	}
	found = rt_set(table->trees[PAGES],
				   page_key(relation, tag->fork, tag->block), &value);
	rt_unlock(table->trees[PAGES]);
	return found;
}

static bool
tree_remove(void *arg, const PageTag *tag)
{
	TreeTable *table = arg;
	uint64 key =
		page_key(tree_remember(table, tag->relation), tag->fork, tag->block);
	bool found;

	rt_lock_exclusive(table->trees[PAGES]);
	found = rt_delete(table->trees[PAGES], key);
	rt_unlock(table->trees[PAGES]);
	return found;
}

static int
tree_drop(void *arg, RelationName name, const Pool *pool)
{
	TreeTable *table = arg;
	rt_radix_tree *pages = table->trees[PAGES];
	uint32 relation = tree_remember(table, name);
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
	rt_delete(table->trees[RELATIONS], relation_key(table->latest_place, name));
	rt_unlock(pages);
	return count;
}

const TableType tree_table = {
	.name = "radix_tree",
	.least_bytes = tree_least_bytes,
	.create = tree_create,
	.attach = tree_attach,
	.detach = tree_detach,
	.bytes = tree_bytes,
	.look_up = tree_look_up,
	.remember = tree_remember,
	.look_up_remembered = tree_look_up_remembered,
	.insert = tree_insert,
	.remove = tree_remove,
	.drop = tree_drop,
};
