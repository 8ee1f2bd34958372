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

#include "tidstore.h"

/* Called with no page locked, in block order, with at least one offset. */
typedef void (*DeadBlockCallback)(void *arg, BlockNumber block,
								  OffsetNumber *offsets, int noffsets);

typedef struct HeapCensus
{
	BlockNumber rel_pages; /* when the scan began */
	BlockNumber scan_end;  /* just past the last page that VACUUM would visit */
	int64 dead_items;
	int64 dead_pages;
	int64 not_yet_removable;
	int64 assumed_dead; /* the distinct TIDs of "assumed" that were rows */
} HeapCensus;

/*
 * Scan a heap that came through the gate.  The rows at "assumed", which is in
 * block order, count as deleted long ago.
 */
extern HeapCensus heap_read_dead_tids(Relation heap,
									  const ItemPointerData *assumed,
									  int nassumed, DeadBlockCallback callback,
									  void *arg);

/* One page, as a VACUUM would find it. */
typedef struct HeapPageReport
{
	BlockNumber block;
	OffsetNumber *offsets; /* of its dead items */
	int noffsets;
	int held_items; /* that would be dead items if nothing held them back */
	int kept_rows;
	bool is_dirtied; /* by VACUUM's first visit */
} HeapPageReport;

/* Called with no page locked, in block order, for every page that is read. */
typedef void (*HeapPageCallback)(void *arg, const HeapPageReport *page);

typedef struct HeapSelection
{
	ArtTidStore *assumed; /* rows that count as deleted long ago, or NULL */
	bool is_released;	  /* held items are among the dead ones as well */

	/* Ascending.  NULL is all that are not all-visible, or have an assumed row. */
	const BlockNumber *blocks;
	uint32 nblocks;
} HeapSelection;

/* The same scan in more detail, which judges every row twice. */
extern HeapCensus heap_read_pages(Relation heap, const HeapSelection *selection,
								  HeapPageCallback callback, void *arg);

#endif /* RELATION_HEAP_READER_H */
