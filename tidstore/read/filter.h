/*-------------------------------------------------------------------------
 *
 * tidstore/read/filter.h
 *	  A bitmap that rules out most absent groups of a very sparse store.
 *
 * There nearly every lookup is for an absent group, and the tree takes three levels and an
 * unpredictable branch to say so.  The filter has a bit for each group number modulo its
 * size.  A bit is set before its group gets a container, and stays until the next rebuild.
 *
 *-------------------------------------------------------------------------
 */
#ifndef ART_TIDSTORE_FILTER_H
#define ART_TIDSTORE_FILTER_H

#include "../memory/arena.h"
#include "../memory/directory.h"

/* Lookups remember so many regions, which is enough for a table of 128GB. */
#define KNOWN_REGIONS 256

typedef struct Filter
{
	uint64 place;
	uint32 size; /* in the arena; 0 if there is no filter */
	uint32 mask;
	uint32 ngroups; /* at the last review */
} Filter;

/* No group outside these has ever had a container. */
typedef struct GroupBounds
{
	uint32 lowest;
	uint32 highest;
} GroupBounds;

/* A store with fewer groups is in the first-level cache anyway. */
#define FILTER_MIN_GROUPS 256

art_internal void art_filter_review(Filter *filter, Arena *arena,
									const Directory *directory,
									GroupBounds bounds);

static inline bool
regions_can_be_known(GroupBounds bounds)
{
	return bounds.highest >> REGION_SHIFT <
		   (bounds.lowest >> REGION_SHIFT) + KNOWN_REGIONS;
}

/* Each time that the store has doubled. */
static inline bool
filter_needs_review(const Filter *filter, uint64 ngroups)
{
	return ngroups >= Max(2 * filter->ngroups, FILTER_MIN_GROUPS);
}

/* NULL if there is no filter. */
static inline uint64 *
filter_bitmap(const Filter *filter, const Arena *arena)
{
	return filter->size != 0 ? arena_address(arena, filter->place) : NULL;
}

#endif /* ART_TIDSTORE_FILTER_H */
