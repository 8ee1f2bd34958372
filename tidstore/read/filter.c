/*-------------------------------------------------------------------------
 *
 * tidstore/read/filter.c
 *	  A bitmap that rules out most absent groups of a very sparse store.
 *
 * There nearly every lookup is for an absent group, and the tree takes three levels and an
 * unpredictable branch to say so.  The filter has a bit for each group number modulo its
 * size.  A bit is set before its group gets a container, and stays until the next rebuild.
 *
 * The filter takes a few bytes of the store's memory for each group that is there.  It
 * makes lookups in a sparse table of 3TB over twice as fast.
 *
 *-------------------------------------------------------------------------
 */

/* Lookups remember so many regions, which is enough for a table of 128GB. */
#define KNOWN_REGIONS 256

/* A store with fewer groups is in the first-level cache anyway. */
#define FILTER_MIN_GROUPS 256

/* Half as many by the next review, when one absent group in 16 gets through. */
#define BITS_FOR_GROUP 32

/*
 * The filter's own branch is mispredicted for each group that is there.  So it pays only
 * if at most one in so many is: the second where the search that it saves is a long one.
 */
#define SPARSITY_IF_KNOWN 16
#define SPARSITY_IF_UNKNOWN 3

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

/* Drop the filter, and make a new one if that pays.  An error leaves none. */
static void
filter_review(Filter *filter, Arena *arena, const Directory *directory,
			  GroupBounds bounds)
{
	uint32 ngroups = (uint32) directory_count(directory);
	uint32 span = bounds.highest - bounds.lowest + 1;
	uint32 nbits;
	uint32 size;
	uint64 *bitmap;
	DirectoryScan scan;
	uint32 group;

	if (filter->size != 0)
		arena_free(arena, filter->place, filter->size);
	*filter = (Filter){.ngroups = ngroups};
	if (span / ngroups < (regions_can_be_known(bounds) ? SPARSITY_IF_KNOWN :
														 SPARSITY_IF_UNKNOWN))
		return;

	/* In a load in order, the span will double too. */
	nbits = pg_nextpower2_32(
		Min(Min(ngroups * BITS_FOR_GROUP, 2 * span), LAST_GROUP + 1));
	size = nbits / 8;
	filter->place = arena_alloc_fixed(arena, &size);
	filter->size = size;
	filter->mask = nbits - 1;

	bitmap = memset(filter_bitmap(filter, arena), 0, nbits / 8);
	directory_scan(directory, 0, LAST_GROUP, &scan);
	while (directory_next(&scan, &group) != 0)
		set_bit(bitmap, group & filter->mask);
}
