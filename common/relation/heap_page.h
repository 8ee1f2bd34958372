/*-------------------------------------------------------------------------
 *
 * heap_page.h
 *	  Which items of a heap page VACUUM would collect.
 *
 *-------------------------------------------------------------------------
 */
#ifndef RELATION_HEAP_PAGE_H
#define RELATION_HEAP_PAGE_H

#include "access/htup_details.h"

#include "common/relation/page.h"

#define XID_CACHE_SIZE 256

/* What judging rows needs, and remembers from page to page. */
typedef struct HeapJudge
{
	TransactionId horizon;

	/* These stand in for the hint bits that we do not set. */
	TransactionId cached_xid[XID_CACHE_SIZE];
	uint8 cached_outcome[XID_CACHE_SIZE];

	/* Totals over the pages so far. */
	int64 not_yet_removable;
	int64 assumed_dead;			/* those of "assumed" that were rows */
	BlockNumber nonempty_pages; /* up to the last that keeps a row; 14 only */
} HeapJudge;

/*
 * Store, in ascending order, the offsets that would be LP_DEAD once VACUUM had
 * pruned the page, and return their number.  The rows at "assumed" count as
 * deleted long ago.  The caller holds a share lock on the page.
 */
extern int heap_page_dead_offsets(HeapJudge *judge, const PageVisit *visit,
								  Page page, const OffsetNumber *assumed,
								  int nassumed, OffsetNumber *offsets);

/* What a plan needs beyond the dead offsets. */
typedef struct HeapPageRows
{
	int16 stored; /* dead or not */
	int16 kept;	  /* live, or being inserted or deleted */
	int16 recently_dead;
	bool lacks_hint;  /* VACUUM has a hint bit to set */
	bool has_new_row; /* a kept one, which some snapshot may not see as it is */

	/* Of the kept and the recently dead rows.  The IDs are invalid if there is none. */
	int16 unfrozen;
	TransactionId oldest_xid;
	MultiXactId oldest_multixact;
} HeapPageRows;

/* For a page that has just passed the function above. */
extern HeapPageRows heap_page_rows(HeapJudge *judge, const PageVisit *visit,
								   Page page);

#endif /* RELATION_HEAP_PAGE_H */
