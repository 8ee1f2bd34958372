/*-------------------------------------------------------------------------
 *
 * tidstore/memory/directory.h
 *	  The radix tree from a group's number to its container, local or shared.
 *
 * This is the TidStore's only user of the tree.
 *
 *-------------------------------------------------------------------------
 */
#ifndef ART_TIDSTORE_DIRECTORY_H
#define ART_TIDSTORE_DIRECTORY_H

#include "../containers/kind.h"

#ifdef __GNUC__
#pragma GCC visibility push(hidden)
#endif

#define RT_PREFIX art_local_groups
#define RT_SCOPE extern
#define RT_DECLARE
#define RT_VALUE_TYPE Container
#define RT_USE_DELETE
#define RT_DEBUG
#include "../../radixtree.h"

#define RT_PREFIX art_shared_groups
#define RT_SCOPE extern
#define RT_DECLARE
#define RT_VALUE_TYPE Container
#define RT_USE_DELETE
#define RT_DEBUG
#define RT_SHMEM
#include "../../radixtree.h"

#ifdef __GNUC__
#pragma GCC visibility pop
#endif

typedef struct Directory
{
	/* Exactly one of the two is set. */
	art_local_groups_radix_tree *local;
	art_shared_groups_radix_tree *shared;

	ArtTree *tree; /* of either */
} Directory;

/* Groups may be put meanwhile: the next is always the lowest above the one before. */
typedef struct DirectoryScan
{
	ArtCursor cursor;
	bool shared;
} DirectoryScan;

/* "area" is NULL for a local one.  Local state goes in a child of the current context. */
art_internal Directory art_directory_create(dsa_area *area, int tranche_id);
art_internal Directory art_directory_attach(dsa_area *area, dsa_pointer handle);
art_internal dsa_pointer art_directory_handle(const Directory *directory);

/* Both free the context of directory_space, with all that others have put in it. */
art_internal void art_directory_detach(const Directory *directory);
art_internal void art_directory_destroy(const Directory *directory);

art_internal void art_directory_lock(const Directory *directory,
									 LWLockMode mode);
art_internal bool
art_directory_try_lock(const Directory *directory); /* exclusively */
art_internal void art_directory_unlock(const Directory *directory);

/* 0 stands for no container.  Only putting one where there was none can fail. */
art_internal Container art_directory_get(const Directory *directory,
										 uint32 group);
art_internal void art_directory_put(const Directory *directory, uint32 group,
									Container container);

art_internal bool art_directory_verify(const Directory *directory,
									   const char **reason);

/* Both ends are included.  A scan takes no memory, and need not be ended. */
art_internal void art_directory_scan(const Directory *directory, uint32 first,
									 uint32 last, DirectoryScan *scan);

static inline bool
directory_is_shared(const Directory *directory)
{
	return directory->shared != NULL;
}

static inline uint64
directory_count(const Directory *directory)
{
	return art_num_keys(directory->tree);
}

/* Where the tree takes its memory.  The store does too, so that there is one sum. */
static inline ArtSpace *
directory_space(const Directory *directory)
{
	return art_tree_space(directory->tree);
}

/* The next group's container, or 0 at the end. */
static inline Container
directory_next(DirectoryScan *scan, uint32 *group)
{
	uint64 key = 0;
	const Container *container =
		art_cursor_next(&scan->cursor, &key, sizeof(Container), scan->shared);

	*group = (uint32) key;
	return container != NULL ? *container : 0;
}

/*
 * The rest is art_directory_get in two steps, for lookups, which pass "shared" as a
 * constant.  A region is 256 groups, and what stands for one lasts until the next put.
 */
#define REGION_SHIFT 8

typedef ArtNeighbours Region;

static pg_always_inline Region
directory_region(const Directory *directory, uint32 group, bool shared)
{
	Assert(shared == directory_is_shared(directory));
	return art_find_neighbours(directory->tree, group, shared);
}

static pg_always_inline Container
region_get(const Directory *directory, Region region, uint32 group, bool shared)
{
	return art_fetch_word(directory->tree, region, group, shared);
}

/* All of a region's containers, if it has so many that they are an array; or NULL. */
static pg_always_inline const Container *
region_array(const Directory *directory, Region region, bool shared)
{
	return art_neighbours_array(directory->tree, region, shared);
}

#endif /* ART_TIDSTORE_DIRECTORY_H */
