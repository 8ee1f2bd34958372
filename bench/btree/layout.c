/*-------------------------------------------------------------------------
 *
 * layout.c
 *	  Orders in which the tuple bodies of a B-tree page can be stored.
 *
 * The line pointers stay in key order, so the result is a valid B-tree page.
 * A binary search of 15 tuples follows this tree:
 *
 *                      8
 *            4                   12
 *       2         6        10          14
 *     1   3     5   7     9  11      13  15
 *
 * From low addresses to high, after the high key, the bodies are:
 *
 *     sequential   1 2 3 4 5 6 7 8 9 10 11 12 13 14 15
 *     eytzinger    8, 4 12, 2 6 10 14, 1 3 5 7 9 11 13 15
 *     veb          8 4 12, 2 1 3, 6 5 7, 10 9 11, 14 13 15
 *     paired       8, 4 12, 2 6, 1 3, 5 7, 10 14, 9 11, 13 15
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "bench/btree/descend.h"
#include "bench/btree/layout.h"

/* The offsets from low up to, but without, high: a subtree of the search. */
typedef struct Range
{
	int low;
	int high;
} Range;

typedef struct PageWriter
{
	Page source;
	Page target;
	Size next; /* where the next body goes */
} PageWriter;

static bool
is_empty(Range range)
{
	return range.low >= range.high;
}

/* Both halves of an empty range are empty. */
static Range
left_half(Range range)
{
	return (Range){range.low, search_midpoint(range.low, range.high)};
}

static Range
right_half(Range range)
{
	return (Range){search_midpoint(range.low, range.high) + 1, range.high};
}

static void
place_tuple(PageWriter *writer, OffsetNumber offset)
{
	ItemId item = PageGetItemId(writer->target, offset);

	memcpy(writer->target + writer->next, page_tuple(writer->source, offset),
		   ItemIdGetLength(item));
	item->lp_off = writer->next;
	writer->next += MAXALIGN(ItemIdGetLength(item));
}

static void
place_sequential(PageWriter *writer, Range range)
{
	for (int offset = range.low; offset < range.high; offset++)
		place_tuple(writer, offset);
}

/* Place the midpoints that a search compares at its step number depth. */
static void
place_level(PageWriter *writer, Range range, int depth)
{
	if (is_empty(range))
		return;

	if (depth == 0)
		place_tuple(writer, search_midpoint(range.low, range.high));
	else
	{
		place_level(writer, left_half(range), depth - 1);
		place_level(writer, right_half(range), depth - 1);
	}
}

static void
place_eytzinger(PageWriter *writer, Range range)
{
	for (int depth = 0; 1 << depth <= range.high - range.low; depth++)
		place_level(writer, range, depth);
}

static void
place_veb(PageWriter *writer, Range range)
{
	if (is_empty(range))
		return;

	place_level(writer, range, 0);
	place_level(writer, range, 1);
	place_veb(writer, left_half(left_half(range)));
	place_veb(writer, right_half(left_half(range)));
	place_veb(writer, left_half(right_half(range)));
	place_veb(writer, right_half(right_half(range)));
}

/* Place all but the range's own midpoint. */
static void
place_pairs(PageWriter *writer, Range range)
{
	if (is_empty(range))
		return;

	place_level(writer, range, 1);
	place_pairs(writer, left_half(range));
	place_pairs(writer, right_half(range));
}

static void
place_paired(PageWriter *writer, Range range)
{
	place_level(writer, range, 0);
	place_pairs(writer, range);
}

void
lay_out_page(Page source, Page target, PageLayout layout)
{
	static void (*const place[NUM_PAGE_LAYOUTS])(PageWriter *, Range) = {
		[LAYOUT_SEQUENTIAL] = place_sequential,
		[LAYOUT_EYTZINGER] = place_eytzinger,
		[LAYOUT_VEB] = place_veb,
		[LAYOUT_PAIRED] = place_paired,
	};
	BTPageOpaque opaque = btree_page_opaque(source);
	PageWriter writer = {source, target,
						 MAXALIGN(((PageHeader) source)->pd_upper)};

	memcpy(target, source, BLCKSZ);

	/* No search reads the tuples of a deleted or half-dead page. */
	if (layout == LAYOUT_AS_IS || P_IGNORE(opaque))
		return;

	if (!P_RIGHTMOST(opaque))
		place_tuple(&writer, P_HIKEY);
	place[layout](&writer, (Range){P_FIRSTDATAKEY(opaque),
								   PageGetMaxOffsetNumber(source) + 1});
}
