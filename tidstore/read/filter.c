/*-------------------------------------------------------------------------
 *
 * tidstore/read/filter.c
 *	  Deciding whether a store has a filter, and building it.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "filter.h"

/* Half as many by the next review, when one absent group in 16 gets through. */
#define BITS_FOR_GROUP 32

/*
 * The filter's own branch is mispredicted for each group that is there.  So it pays only
 * if at most one in so many is: the second where the search that it saves is a long one.
 */
#define SPARSITY_IF_KNOWN 16
#define SPARSITY_IF_UNKNOWN 3

/* Drop the filter, and make a new one if that pays.  An error leaves none. */
void
art_filter_review(Filter *filter, Arena *arena, const Directory *directory,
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
		art_arena_free(arena, filter->place, filter->size);
	*filter = (Filter){.ngroups = ngroups};
	if (span / ngroups < (regions_can_be_known(bounds) ? SPARSITY_IF_KNOWN :
														 SPARSITY_IF_UNKNOWN))
		return;

	/* In a load in order, the span will double too. */
	nbits = pg_nextpower2_32(
		Min(Min(ngroups * BITS_FOR_GROUP, 2 * span), LAST_GROUP + 1));
	size = nbits / 8;
	filter->place = art_arena_alloc_fixed(arena, &size);
	filter->size = size;
	filter->mask = nbits - 1;

	bitmap = memset(filter_bitmap(filter, arena), 0, nbits / 8);
	art_directory_scan(directory, 0, LAST_GROUP, &scan);
	while (directory_next(&scan, &group) != 0)
		set_bit(bitmap, group & filter->mask);
}
