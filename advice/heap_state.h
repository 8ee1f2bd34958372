/*-------------------------------------------------------------------------
 *
 * heap_state.h
 *	  The dead TIDs that a VACUUM will meet: as they are, or as we expect them.
 *
 * A heap state of a large table is a miniature: its TableInfo has the same mix of pages, but only
 * one in "shrink" of them.  So any table can be replayed in a fraction of a second.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_ADVICE_HEAP_STATE_H
#define BENCH_ADVICE_HEAP_STATE_H

#include "advice/page_sample.h"
#include "advice/table_info.h"
#include "common/relation/visibility.h"

/* For the whole table.  Doubles, as a scaled one can outgrow any integer. */
typedef struct HeapTotals
{
	double pages;
	double open_pages;	  /* that are not all-visible */
	double scanned_pages; /* that VACUUM's first phase reads */
	double dead_pages;
	double dead_items;
	double held_items;
	double rows;		/* that are kept */
	PageSample *sample; /* of the pages that were read, or NULL */
} HeapTotals;

typedef struct HeapState
{
	TableInfo *table;
	int64 shrink; /* a power of two */
	HeapTotals totals;
	double purged_rows; /* of the dead items, those that a purge has yet to delete */
	bool is_exact;
} HeapState;

/* heap_state.c: from every page that VACUUM would prune. */
extern HeapState heap_state_read(Relation heap, TableInfo *table,
								 const Visibility *visibility,
								 const HeapSelection *selection);

/* For the other ways to make one. */
extern void heap_totals_add_page(HeapTotals *totals, const HeapPageReport *page);
extern void heap_state_finish(HeapState *state, Relation heap,
							  const Visibility *visibility, double unread_pages,
							  bool is_released);
extern double estimate_rows_per_page(Relation heap);
extern HeapTotals heap_totals_scale(const HeapTotals *totals, double factor);
extern int64 heap_totals_shrink(const HeapTotals *totals);

/* heap_sample.c: from fewer pages than are open, or from a count of dead items alone. */
extern HeapState heap_state_sample(Relation heap, TableInfo *table,
								   const Visibility *visibility,
								   const HeapSelection *rules, uint32 npages);
extern HeapState heap_state_guess(Relation heap, TableInfo *table,
								  const Visibility *visibility,
								  double dead_items);

/* heap_sample.c: the blocks that such a sample reads, if all "pages" are open. */
extern BlockNumber *heap_sample_blocks(BlockNumber pages, uint32 npages,
									   uint32 *count);

/* heap_projection.c: "scale" times the table, in which that share of the kept rows dies. */
extern HeapState heap_state_project(const HeapState *state, double scale,
									double dying_share);

/* heap_projection.c: only the dead items from block "first" up to "end". */
extern HeapState heap_state_slice(const HeapState *state, BlockNumber first,
								  BlockNumber end);

/* autovacuum_threshold.c: such as "it is turned off for this table", or NULL. */
extern const char *why_autovacuum_will_not_run(Relation heap);

/*
 * autovacuum_threshold.c: the share of the kept rows that will become dead items before autovacuum starts,
 * if the table is "scale" times the heap state.  Adds a note that says why.
 */
extern double share_dying_before_autovacuum(Relation heap,
											const HeapState *state,
											double scale, List **notes);

#endif /* BENCH_ADVICE_HEAP_STATE_H */
