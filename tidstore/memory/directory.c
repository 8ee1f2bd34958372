/*-------------------------------------------------------------------------
 *
 * tidstore/memory/directory.c
 *	  The radix tree from a group's number to its container, local or shared.
 *
 *-------------------------------------------------------------------------
 */

#define RT_PREFIX local_groups
#define RT_SCOPE static
#define RT_DECLARE
#define RT_DEFINE
#define RT_VALUE_TYPE Container
#define RT_USE_DELETE
#include "../../radixtree.h"

#define RT_PREFIX shared_groups
#define RT_SCOPE static
#define RT_DECLARE
#define RT_DEFINE
#define RT_VALUE_TYPE Container
#define RT_USE_DELETE
#define RT_SHMEM
#include "../../radixtree.h"

typedef struct Directory
{
	/* Exactly one of the two is set. */
	local_groups_radix_tree *local;
	shared_groups_radix_tree *shared;

	ArtTree *tree; /* of either */
} Directory;

/* Groups may be put meanwhile: the next is always the lowest above the one before. */
typedef ArtCursor DirectoryScan;

static inline bool
directory_is_shared(const Directory *directory)
{
	return directory->shared != NULL;
}

static pg_always_inline const ArtLayout *
layout_of(bool shared)
{
	return shared ? &shared_groups_art_layout : &local_groups_art_layout;
}

static inline uint64
directory_count(const Directory *directory)
{
	return art_num_keys(directory->tree);
}

/*
 * Where the tree takes its memory.  The store does too, so that there is one sum.  Freeing
 * the tree, or detaching from it, deletes the context with all that is in it.
 */
static inline ArtSpace *
directory_space(const Directory *directory)
{
	return &directory->tree->space;
}

/* Call a function on whichever tree is set. */
#define ON_TREE(directory, function, ...) \
	((directory)->local ? \
		 local_groups_##function((directory)->local, ##__VA_ARGS__) : \
		 shared_groups_##function((directory)->shared, ##__VA_ARGS__))

/* "area" is NULL for a local one.  Local state goes in a child of the current context. */
static Directory
directory_create(dsa_area *area, int tranche_id)
{
	Directory directory = {0};

	if (area == NULL)
		directory.local = local_groups_create(CurrentMemoryContext);
	else
		directory.shared = shared_groups_create(area, tranche_id);
	directory.tree =
		area == NULL ? &directory.local->base : &directory.shared->base;

	/*
	 * This lets region_array work even in a small store.  It makes lookups in a
	 * table of 10,000 blocks twice as fast.
	 */
	directory.tree->ctl->favors_full = true;
	return directory;
}

static Directory
directory_attach(dsa_area *area, dsa_pointer handle)
{
	Directory directory = {.shared = shared_groups_attach(area, handle)};

	directory.tree = &directory.shared->base;
	return directory;
}

static bool
directory_try_lock_exclusive(const Directory *directory)
{
	return !directory_is_shared(directory) ||
		   LWLockConditionalAcquire(&directory->tree->ctl->lock, LW_EXCLUSIVE);
}

/* 0 stands for no container. */
static Container
directory_get(const Directory *directory, uint32 group)
{
	const Container *container = ON_TREE(directory, find, group);

	return container != NULL ? *container : 0;
}

/* Only putting a container where there was none can fail. */
static void
directory_put(const Directory *directory, uint32 group, Container container)
{
	Assert(group <= LAST_GROUP);
	if (container != 0)
		ON_TREE(directory, set, group, &container);
	else
		ON_TREE(directory, delete, group);
}

/* What is wrong with the tree, or NULL. */
static const char *
directory_check(const Directory *directory)
{
	return art_check_tree(directory->tree);
}

/* Both ends are included.  A scan takes no memory, and need not be ended. */
static void
directory_scan(const Directory *directory, uint32 first, uint32 last,
			   DirectoryScan *scan)
{
	uint64 first_key = first;
	uint64 last_key = last;

	art_cursor_init(scan, directory->tree, &first_key, &last_key, &art_one_word);
}

/* The next group's container, or 0 at the end. */
static pg_always_inline Container
directory_next(DirectoryScan *scan, uint32 *group)
{
	const Container *container = scan->tree->layout->shared ?
									 art_cursor_next(scan, layout_of(true)) :
									 art_cursor_next(scan, layout_of(false));

	*group = container != NULL ? (uint32) scan->latest[0] : 0;
	return container != NULL ? *container : 0;
}

/*
 * The rest is directory_get in two steps, for lookups, which pass "shared" as a constant.
 * As no container is 0, they need no branch on whether a group is there.
 */
#define REGION_SHIFT 8

/* Where the tree keeps 256 neighbouring groups.  It lasts until the next put. */
typedef ArtRef Region;

static pg_always_inline Region
directory_region(const Directory *directory, uint32 group, bool shared)
{
	uint64 key = group;

	Assert(shared == directory_is_shared(directory));
	art_begin_read(directory->tree, layout_of(shared));
	return art_descend(directory->tree, &key, layout_of(shared));
}

static pg_always_inline Container
region_get(const Directory *directory, Region region, uint32 group, bool shared)
{
	uint64 key = group;
	const Container *container;

	if (art_ref_kind(region) == ART_INDEXED)
		return art_indexed_fetch((ArtIndexedNode *) art_node_at(
									 directory->tree, region, layout_of(shared)),
								 (uint8) group);
	if (region == 0)
		return 0;
	container =
		art_bottom_cell(directory->tree, region, &key, layout_of(shared));
	return container != NULL ? *container : 0;
}

/* All of a region's containers, if it has so many that they are an array; or NULL. */
static pg_always_inline const Container *
region_array(const Directory *directory, Region region, bool shared)
{
	if (art_ref_kind(region) != ART_FULL_NODE)
		return NULL;
	return ((const ArtFullNode *) art_node_at(directory->tree, region,
											  layout_of(shared)))
		->slots;
}
