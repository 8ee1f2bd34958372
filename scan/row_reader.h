/*-------------------------------------------------------------------------
 *
 * row_reader.h
 *	  The rows of a bitmap that a snapshot can see, a page at a time.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SCAN_ROW_READER_H
#define SCAN_ROW_READER_H

#include "executor/tuptable.h"
#include "nodes/execnodes.h"
#include "pgstat.h"
#include "storage/bufmgr.h"
#include "utils/rel.h"

#include "scan/page_stream.h"

/* The page whose rows are being returned, and those that are pinned ahead of it. */
#define READER_PAGES 4

typedef struct ReaderPage
{
	Buffer buffer; /* invalid if it was released for a pause */
	BlockNumber blkno;
	bool lossy;
	bool recheck;

	/* At first the bitmap's offsets, and once the page is current those of the visible rows. */
	int noffsets;
	OffsetNumber offsets[MaxHeapTuplesPerPage];
} ReaderPage;

typedef struct RowReader
{
	ReaderPage *page;	 /* the current one, or NULL */
	Page contents;		 /* of that */
	int next_row;		 /* within its offsets */
	HeapTupleData tuple; /* the slot points to this */

	Relation table;
	Snapshot snapshot;
	PageStream *stream;
	bool trusts_all_visible;
	Buffer map_buffer; /* for pruning, from PostgreSQL 19 on */
	bool is_read_only; /* likewise: the query does not change the table */

	/* A ring.  Pages are numbered from the start of the scan. */
	uint32 nvisited;
	uint32 npinned;
	uint32 visited_at_pause;
	uint32 max_ahead;
	ReaderPage pages[READER_PAGES];
} RowReader;

extern RowReader *row_reader_create(ScanState *ss, ArtTBMIterator *iterator);

/* False at the end. */
extern bool row_reader_next_page(RowReader *reader);

/* Release the pages that are pinned ahead.  The scan can go on later. */
extern void row_reader_pause(RowReader *reader);

/* Release all pages.  The iterator can then be ended, and begun anew. */
extern void row_reader_reset(RowReader *reader);
extern void row_reader_free(RowReader *reader);

/* False if the current page has no more rows, or there is none. */
static inline bool
row_reader_next_row(RowReader *reader, TupleTableSlot *slot)
{
	const ReaderPage *page = reader->page;
	OffsetNumber offset;
	ItemId item;

	if (page == NULL || reader->next_row == page->noffsets)
		return false;

	/* A visible row stays in its place for as long as we have a pin. */
	offset = page->offsets[reader->next_row++];
	item = PageGetItemId(reader->contents, offset);
	Assert(ItemIdIsNormal(item));
	reader->tuple.t_data = (HeapTupleHeader) PageGetItem(reader->contents, item);
	reader->tuple.t_len = ItemIdGetLength(item);
	ItemPointerSet(&reader->tuple.t_self, page->blkno, offset);

	pgstat_count_heap_fetch(reader->table);
	ExecStoreBufferHeapTuple(&reader->tuple, slot, page->buffer);
	return true;
}

#endif /* SCAN_ROW_READER_H */
