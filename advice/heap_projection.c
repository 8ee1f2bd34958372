/*-------------------------------------------------------------------------
 *
 * heap_projection.c
 *	  One heap state from another: a larger table, more dead rows, or a part of it.
 *
 * A larger table is copies of the real one, end to end.  A part of a copy takes whole groups
 * of pages from all over it, so that the mix of pages and their clustering stay the same.
 *
 * Further rows die at random all over the table, because that is the worst case for memory.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <math.h>

#include "access/htup_details.h"
#include "miscadmin.h"

#include "advice/heap_state.h"
#include "common/random.h"

/* Beyond the slots of any table. */
#define NO_SLOT 1e15

/*
 * Adds blocks to a TableInfo, and rows that die at random among and between them.  The
 * places for rows, "slots", are numbered through the table, with as many on every page.
 */
typedef struct Painter
{
	TableInfo *table;
	Rng rng;
	double dying_share;
	int slots_per_page;
	int64 next_slot; /* that dies */
} Painter;

/* The gaps are geometric, so this takes no time for the rows that live. */
static void
find_next_death(Painter *painter)
{
	double gap = NO_SLOT;

	if (painter->dying_share > 0)
		gap = log1p(-rng_fraction(&painter->rng)) / log1p(-painter->dying_share);
	painter->next_slot += 1 + (int64) Min(gap, NO_SLOT);
}

static int64
next_dying_block(const Painter *painter)
{
	return painter->next_slot / painter->slots_per_page;
}

static void
paint_block(Painter *painter, BlockNumber block, const OffsetNumber *dead,
			int ndead)
{
	int64 first_slot = (int64) block * painter->slots_per_page;
	OffsetNumber merged[MaxHeapTuplesPerPage];
	int count = 0;
	int i = 0;

	CHECK_FOR_INTERRUPTS();
	for (; painter->next_slot < first_slot + painter->slots_per_page;
		 find_next_death(painter))
	{
		OffsetNumber dying = painter->next_slot - first_slot + FirstOffsetNumber;

		while (i < ndead && dead[i] < dying)
			merged[count++] = dead[i++];
		if (i == ndead || dead[i] != dying)
			merged[count++] = dying;
	}
	while (i < ndead)
		merged[count++] = dead[i++];
	table_info_add_block(painter->table, block, merged, count);
}

static void
paint_up_to(Painter *painter, BlockNumber block)
{
	while (next_dying_block(painter) < block)
		paint_block(painter, next_dying_block(painter), NULL, 0);
}

/* Paint that share of the groups of "source", up to all, from block "start" on. */
static void
paint_copy(Painter *painter, const TableInfo *source, uint64 start, double share)
{
	ArtTidStoreIter *iter = ArtTidStoreBeginIterate(source->dead);
	ArtTidStoreIterResult *page;

	while ((page = ArtTidStoreIterateNext(iter)) != NULL)
	{
		uint32 group = page->blkno / GROUP_PAGES;
		uint64 place = group * share + 0.5;
		uint64 block = start + place * GROUP_PAGES + page->blkno % GROUP_PAGES;
		OffsetNumber offsets[MaxHeapTuplesPerPage];

		if ((uint64) ((group + 1) * share + 0.5) == place ||
			block >= painter->table->heap.rel_pages)
			continue;
		paint_up_to(painter, block);
		paint_block(painter, block, offsets,
					ArtTidStoreGetBlockOffsets(page, offsets, lengthof(offsets)));
	}
	ArtTidStoreEndIterate(iter);
}

/* "count" of all pages have some property, and that share of the others gain it. */
static void
spread(double *count, double pages, double share)
{
	*count += Max(pages - *count, 0) * share;
}

static void
add_deaths(HeapTotals *totals, double dying_share, double slots_per_page)
{
	double hit = 1 - pow(1 - dying_share, slots_per_page);

	/* The chance that a page lies in a stretch of others that VACUUM can skip. */
	double skipped =
		pow(1 - hit, SHORTEST_SKIP) * (1 + (SHORTEST_SKIP - 1) * hit);

	spread(&totals->scanned_pages, totals->pages, 1 - skipped);
	spread(&totals->dead_pages, totals->pages, hit);
	totals->dead_items += totals->rows * dying_share;
	totals->rows *= 1 - dying_share;
}

HeapState
heap_state_project(const HeapState *state, double scale, double dying_share)
{
	const TableInfo *source = state->table;
	const HeapTotals *real = &state->totals;
	double slots = (real->rows + real->dead_items + real->held_items) /
				   Max(real->pages, 1);
	HeapState future = {table_info_begin_like(source)};
	Painter painter = {
		.table = future.table,
		.rng = rng_start(STREAM_PLAN_DEATHS),
		.slots_per_page = Min(Max(ceil(slots), 1), MaxHeapTuplesPerPage),
		.next_slot = -1,
	};
	double copies;

	Assert(source->heap.dead_pages <= source->heap.rel_pages);
	Assert(scale > 0 && dying_share >= 0 && dying_share <= 1);
	future.totals = heap_totals_scale(real, scale);
	if (future.totals.pages > MaxBlockNumber)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("at this scale it has more pages than a table can have"));
	add_deaths(&future.totals, dying_share, slots);
	future.shrink = heap_totals_shrink(&future.totals);
	future.table->heap.rel_pages = future.table->heap.scan_end =
		ceil(future.totals.pages / future.shrink);
	if (source->policy == INDEXES_NONE)
		return future;

	/* Rounding up has added slots that hold no row. */
	painter.dying_share = dying_share * Min(slots / painter.slots_per_page, 1);
	find_next_death(&painter);

	copies =
		source->heap.dead_pages > 0 ? scale * state->shrink / future.shrink : 0;
	for (uint64 copy = 0; copy < copies; copy++)
		paint_copy(&painter, source, copy * source->heap.rel_pages,
				   Min(copies - copy, 1));
	paint_up_to(&painter, future.table->heap.rel_pages);
	return future;
}

HeapState
heap_state_slice(const HeapState *state, BlockNumber first, BlockNumber end)
{
	ArtTidStoreIter *iter = ArtTidStoreBeginIterate(state->table->dead);
	ArtTidStoreIterResult *page;
	HeapState slice = {table_info_begin_like(state->table), state->shrink,
					   state->totals};
	HeapCensus *census = &slice.table->heap;

	census->rel_pages = state->table->heap.rel_pages;
	census->scan_end = state->table->heap.scan_end;
	while ((page = ArtTidStoreIterateNext(iter)) != NULL)
	{
		uint64 real_block = (uint64) page->blkno * state->shrink;
		OffsetNumber offsets[MaxHeapTuplesPerPage];

		CHECK_FOR_INTERRUPTS();
		if (real_block >= first && real_block < end)
			table_info_add_block(
				slice.table, page->blkno, offsets,
				ArtTidStoreGetBlockOffsets(page, offsets, lengthof(offsets)));
	}
	ArtTidStoreEndIterate(iter);

	slice.totals.dead_items = census->dead_items * slice.shrink;
	slice.totals.dead_pages = census->dead_pages * slice.shrink;
	return slice;
}
