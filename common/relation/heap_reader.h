/*-------------------------------------------------------------------------
 *
 * heap_reader.h
 *	  One read-only scan of a heap for the TIDs that VACUUM would collect.
 *
 *-------------------------------------------------------------------------
 */
#ifndef RELATION_HEAP_READER_H
#define RELATION_HEAP_READER_H

#include "storage/itemptr.h"
#include "utils/relcache.h"

#include "common/relation/heap_page.h"
#include "tidstore.h"

typedef struct HeapCensus
{
	BlockNumber rel_pages; /* when the scan began */
	BlockNumber scan_end;  /* just past the last page that VACUUM would visit */
	int64 dead_items;
	int64 dead_pages;
	int64 not_yet_removable;
	int64 assumed_dead; /* those of "assumed" that were rows */
} HeapCensus;

/* What the cost of vacuuming a page depends on, beside its dead items. */
typedef struct HeapPageFacts
{
	HeapPageRows rows; /* before any is assumed dead or released */
	int16 assumed_rows;
	bool is_released;
	bool is_all_visible;
	bool is_dirty;
	uint16 header_bytes; /* with the line pointers; 0 if it was never initialized */
	uint16 row_bytes;
	XLogRecPtr lsn;
} HeapPageFacts;

/* One page, as a VACUUM would find it. */
typedef struct HeapPageReport
{
	BlockNumber block;
	OffsetNumber *offsets; /* of its dead items */
	int noffsets;

	/* If the selection wants details. */
	int held_items; /* that would be dead items if nothing held them back */
	int kept_rows;
	const HeapPageFacts *facts; /* NULL if no real page was read */
} HeapPageReport;

/* Called with no page locked, in block order, for every page that is read. */
typedef void (*HeapPageCallback)(void *arg, const HeapPageReport *page);

typedef struct HeapSelection
{
	ArtTidStore *assumed; /* rows that count as deleted long ago, or NULL */
	bool wants_details;	  /* for which every row is judged twice */
	bool is_released; /* held items are among the dead ones as well; needs those */
	bool gives_way; /* see give_way_to_waiter() */

	/* Ascending.  NULL is all that are not all-visible, or have an assumed row. */
	const BlockNumber *blocks;
	uint32 nblocks;

	/* If valid, rows that were deleted by this transaction or a later one are held. */
	TransactionId cutoff;
} HeapSelection;

/* Scan a heap that came through the gate. */
extern HeapCensus heap_read_pages(Relation heap, const HeapSelection *selection,
								  HeapPageCallback callback, void *arg);

#endif /* RELATION_HEAP_READER_H */
