/*-------------------------------------------------------------------------
 *
 * array_ranges.c
 *	  The store "array_ranges": the array behind ranges of clean blocks.
 *
 * The widest gaps between dirty blocks cut the array into segments.  A TID in
 * a gap needs no search, and any other needs only its segment's.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "lib/binaryheap.h"

#include "bench/rivals/array.h"
#include "bench/rivals/types.h"

/* Two of the clean ranges lie before and after the array. */
#define MAX_CLEAN_RANGES 1024
#define MAX_GAPS (MAX_CLEAN_RANGES - 2)

typedef struct Segment
{
	BlockNumber first_block;
	BlockNumber last_block;
	uint64 start;
} Segment;

typedef struct RangedArray
{
	TidArray array;
	binaryheap *gaps;  /* while loading; each is the index of the next TID */
	Segment *segments; /* once sealed; an extra one marks the end */
	int nsegments;
} RangedArray;

static BlockNumber
block_at(const RangedArray *ranged, uint64 i)
{
	return ItemPointerGetBlockNumberNoCheck(&ranged->array.tids[i]);
}

static BlockNumber
gap_width(const RangedArray *ranged, Datum gap)
{
	return block_at(ranged, gap) - block_at(ranged, gap - 1) - 1;
}

/* The narrowest gap comes first, ready to be replaced. */
static int
compare_gaps(Datum a, Datum b, void *ranged)
{
	BlockNumber width_a = gap_width(ranged, a);
	BlockNumber width_b = gap_width(ranged, b);

	return (width_a < width_b) - (width_a > width_b);
}

static void *
ranges_create(Store *store)
{
	RangedArray *ranged = tid_array_allocate(store, sizeof(RangedArray));

	ranged->gaps = binaryheap_allocate(MAX_GAPS, compare_gaps, ranged);
	return ranged;
}

static void
ranges_add_block(Store *store, BlockNumber block, OffsetNumber *offsets,
				 int noffsets)
{
	RangedArray *ranged = store->state;
	Datum gap = (Datum) ranged->array.ntids;

	tid_array_add_block(store, block, offsets, noffsets);
	if (store->over_limit || gap == 0 || gap_width(ranged, gap) == 0)
		return;

	if (ranged->gaps->bh_size < MAX_GAPS)
		binaryheap_add(ranged->gaps, gap);
	else if (compare_gaps(gap, binaryheap_first(ranged->gaps), ranged) < 0)
		binaryheap_replace_first(ranged->gaps, gap);
}

static void
ranges_seal(Store *store)
{
	RangedArray *ranged = store->state;
	uint64 starts[MAX_GAPS + 2] = {0};
	int n = 1;

	if (ranged->array.ntids == 0)
		return;

	while (!binaryheap_empty(ranged->gaps))
		starts[n++] = binaryheap_remove_first(ranged->gaps);
	sort_tid_numbers(starts, n);
	starts[n] = ranged->array.ntids;

	ranged->nsegments = n;
	ranged->array.added_bytes = n * sizeof(Segment);
	ranged->segments = MemoryContextAllocZero(ranged->array.context,
											  sizeof(Segment) * (n + 1));
	for (int i = 0; i < n; i++)
	{
		ranged->segments[i].first_block = block_at(ranged, starts[i]);
		ranged->segments[i].last_block = block_at(ranged, starts[i + 1] - 1);
		ranged->segments[i + 1].start = starts[i + 1];
	}
}

static bool
ranges_contains(void *state, ItemPointer tid)
{
	const RangedArray *ranged = state;
	const Segment *segment = ranged->segments;
	BlockNumber block = ItemPointerGetBlockNumberNoCheck(tid);
	int n = ranged->nsegments;

	if (n == 0)
		return false;
	while (n > 1)
	{
		int half = n / 2;

		segment += segment[half].first_block <= block ? half : 0;
		n -= half;
	}
	if (block < segment->first_block || block > segment->last_block)
		return false;
	return tid_array_search(&ranged->array.tids[segment->start],
							segment[1].start - segment->start, tid);
}

const StoreType array_ranges_store = {
	.name = "array_ranges",
	.description =
		"the array behind at most 1,024 block ranges known to hold no dead TID",
	.create = ranges_create,
	.add_block = ranges_add_block,
	.seal = ranges_seal,
	.contains = ranges_contains,
	.iterate = tid_array_iterate,
	.size = tid_array_size,
	.is_full = tid_array_is_full,
};
