/*-------------------------------------------------------------------------
 *
 * heap_state.c
 *	  A heap state from a scan of the heap, and what all ways to make one share.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "optimizer/plancat.h"

#include "advice/heap_state.h"

/*
 * A miniature has at most so many, and over half of one of them.  The server's store then
 * takes some megabytes, which hides its fixed costs.
 */
#define MAX_MINIATURE_PAGES (512 * 1024)
#define MAX_MINIATURE_ITEMS (16 * 1024 * 1024)

typedef struct FullScan
{
	HeapState *state;
	uint32 npages;
} FullScan;

HeapTotals
heap_totals_scale(const HeapTotals *totals, double factor)
{
	return (HeapTotals){
		.pages = totals->pages * factor,
		.open_pages = totals->open_pages * factor,
		.scanned_pages = totals->scanned_pages * factor,
		.dead_pages = totals->dead_pages * factor,
		.dead_items = totals->dead_items * factor,
		.held_items = totals->held_items * factor,
		.rows = totals->rows * factor,
		.sample = totals->sample,
	};
}

int64
heap_totals_shrink(const HeapTotals *totals)
{
	int64 shrink = 1;

	while (totals->dead_pages / shrink > MAX_MINIATURE_PAGES ||
		   totals->dead_items / shrink > MAX_MINIATURE_ITEMS)
		shrink *= 2;
	return shrink;
}

/* The planner's estimate, which falls back on the columns' widths. */
double
estimate_rows_per_page(Relation heap)
{
	BlockNumber pages;
	double rows;
	double all_visible_share;

	estimate_rel_size(heap, NULL, &pages, &rows, &all_visible_share);
	return pages > 0 ? Min(rows / pages, MaxHeapTuplesPerPage) : 0;
}

void
heap_totals_add_page(HeapTotals *totals, const HeapPageReport *page)
{
	page_sample_add(&totals->sample, page);
	totals->dead_pages += page->noffsets > 0;
	totals->dead_items += page->noffsets;
	totals->held_items += page->held_items;
	totals->rows += page->kept_rows;
}

/* The totals cover all pages but the all-visible ones that were not read. */
void
heap_state_finish(HeapState *state, Relation heap, const Visibility *visibility,
				  double unread_pages, bool is_released)
{
	HeapTotals *totals = &state->totals;
	TableInfo *table = state->table;
	TableInfo for_notes = *table;

	totals->pages = visibility->pages;
	totals->open_pages = Max(visibility->open_pages, totals->dead_pages);
	totals->scanned_pages = Max(visibility->scanned_pages, totals->dead_pages);
	totals->rows += Max(unread_pages, 0) * estimate_rows_per_page(heap);

	for_notes.heap.dead_items = totals->dead_items;
	if (is_released)
		for_notes.heap.not_yet_removable = 0;
	table->notes = list_concat(table_info_notes(&for_notes, heap), table->notes);
	if (is_released && totals->held_items > 0)
	{
		table->notes = lappend(
			table->notes, psprintf("includes %.0f items that are held back now",
								   totals->held_items));
		totals->held_items = 0;
	}
}

static void
take_page(void *arg, const HeapPageReport *page)
{
	FullScan *scan = arg;

	scan->npages++;
	heap_totals_add_page(&scan->state->totals, page);
	table_info_store_block(scan->state->table, page->block, page->offsets,
						   page->noffsets);
}

HeapState
heap_state_read(Relation heap, TableInfo *table, const Visibility *visibility,
				const HeapSelection *selection)
{
	HeapState state = {table, .shrink = 1, .is_exact = true};
	FullScan scan = {&state};

	table->heap = heap_read_pages(heap, selection, take_page, &scan);
	state.purged_rows = table->heap.assumed_dead;
	heap_state_finish(&state, heap, visibility,
					  (double) visibility->pages - scan.npages,
					  selection->is_released);
	return state;
}
