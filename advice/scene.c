/*-------------------------------------------------------------------------
 *
 * scene.c
 *	  A scene from a scan of the heap, and what all ways to make one share.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "optimizer/plancat.h"

#include "advice/scene.h"
#include "common/relation/give_way.h"

/* About a millisecond of cached pages, and well under a second of slow reads. */
#define PAGES_PER_GIVE_WAY 64

/*
 * A miniature has at most so many, and over half of one of them.  The server's store then
 * takes some megabytes, which hides its fixed costs.
 */
#define MAX_MINIATURE_PAGES (512 * 1024)
#define MAX_MINIATURE_ITEMS (16 * 1024 * 1024)

typedef struct FullScan
{
	Relation heap;
	Scene *scene;
	uint32 npages;
} FullScan;

SceneTotals
scene_scale_totals(const SceneTotals *totals, double factor)
{
	return (SceneTotals){
		.pages = totals->pages * factor,
		.scanned_pages = totals->scanned_pages * factor,
		.dirtied_pages = totals->dirtied_pages * factor,
		.dead_pages = totals->dead_pages * factor,
		.touched_pages = totals->touched_pages * factor,
		.dead_items = totals->dead_items * factor,
		.held_items = totals->held_items * factor,
		.rows = totals->rows * factor,
	};
}

int64
scene_shrink_for(const SceneTotals *totals)
{
	int64 shrink = 1;

	while (totals->dead_pages / shrink > MAX_MINIATURE_PAGES ||
		   totals->dead_items / shrink > MAX_MINIATURE_ITEMS)
		shrink *= 2;
	return shrink;
}

/* The planner's estimate, which falls back on the columns' widths. */
double
scene_rows_per_page(Relation heap)
{
	BlockNumber pages;
	double rows;
	double all_visible_share;

	estimate_rel_size(heap, NULL, &pages, &rows, &all_visible_share);
	return pages > 0 ? Min(rows / pages, MaxHeapTuplesPerPage) : 0;
}

/* "number" counts the pages that were read before this one. */
void
scene_count_page(Relation heap, SceneTotals *totals, uint32 number,
				 const HeapPageReport *page)
{
	if (number % PAGES_PER_GIVE_WAY == PAGES_PER_GIVE_WAY - 1)
		give_way_to_waiter(heap);
	totals->dirtied_pages += page->is_dirtied;
	totals->dead_pages += page->noffsets > 0;
	totals->touched_pages += page->is_dirtied || page->noffsets > 0;
	totals->dead_items += page->noffsets;
	totals->held_items += page->held_items;
	totals->rows += page->kept_rows;
}

/* The totals cover all pages but the all-visible ones that were not read. */
void
scene_finish(Scene *scene, Relation heap, const Visibility *visibility,
			 double unread_pages, bool is_released)
{
	SceneTotals *totals = &scene->totals;
	Survey *survey = scene->survey;
	Survey for_notes = *survey;

	totals->pages = visibility->pages;
	totals->scanned_pages =
		Max(visibility->scanned_pages, totals->touched_pages);
	totals->rows += Max(unread_pages, 0) * scene_rows_per_page(heap);

	for_notes.heap.dead_items = totals->dead_items;
	if (is_released)
		for_notes.heap.not_yet_removable = 0;
	survey->notes = list_concat(survey_notes(&for_notes, heap), survey->notes);
	if (is_released && totals->held_items > 0)
	{
		survey->notes =
			lappend(survey->notes,
					psprintf("includes %.0f items that are held back now",
							 totals->held_items));
		totals->held_items = 0;
	}
}

static void
take_page(void *arg, const HeapPageReport *page)
{
	FullScan *scan = arg;

	scene_count_page(scan->heap, &scan->scene->totals, scan->npages++, page);
	survey_store_block(scan->scene->survey, page->block, page->offsets,
					   page->noffsets);
}

Scene
scene_read(Relation heap, Survey *survey, const Visibility *visibility,
		   const HeapSelection *selection)
{
	Scene scene = {survey, .shrink = 1, .is_exact = true};
	FullScan scan = {heap, &scene};

	survey->heap = heap_read_pages(heap, selection, take_page, &scan);
	scene_finish(&scene, heap, visibility,
				 (double) visibility->pages - scan.npages,
				 selection->is_released);
	return scene;
}
