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

#endif /* RELATION_HEAP_READER_H */
