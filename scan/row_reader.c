/*-------------------------------------------------------------------------
 *
 * row_reader.c
 *	  The rows of a bitmap that a snapshot can see, a page at a time.
 *
 * With the table in memory, such a scan mostly waits for cache misses: on a page's header,
 * then on a line pointer, then on the row.  So a few pages are pinned ahead, and the CPU is
 * told to load their line pointers first, and their rows a little later.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/heapam.h"
#include "access/xact.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "storage/predicate.h"
#include "utils/snapmgr.h"

#include "radixtree/port.h"
#include "scan/row_reader.h"

/* How many pages ahead the line pointers are loaded, and the rows. */
#define PAGES_AHEAD 2
#define ROWS_AHEAD 1

/* A scan earns a page ahead with so many pages, so that a short one pins no more than it reads. */
#define PAGES_TO_EARN_ONE 4

/* Each session's share of the buffers should do for so many scans at once. */
#define SCANS_A_SESSION 16

#define CACHE_LINE_BYTES 64

StaticAssertDecl(PAGES_AHEAD < READER_PAGES, "the ring is too short");

/* Pins ahead must not make a query run out of buffers, where the server's scan would not. */
static uint32
pages_ahead_allowed(Relation table, const EState *estate)
{
	/* A cursor that can scroll does not tell us when it pauses. */
	if (estate->es_top_eflags & EXEC_FLAG_BACKWARD)
		return 0;

	/* A session may have as few as 100 buffers for its temporary tables. */
	if (RelationUsesLocalBuffers(table))
		return 0;
	return Min(NBuffers / MaxBackends / SCANS_A_SESSION, PAGES_AHEAD);
}

RowReader *
row_reader_create(ScanState *ss, ArtTBMIterator *iterator)
{
	const EState *estate = ss->ps.state;
	RowReader *reader = palloc(sizeof(RowReader));

	/* Any other could find several versions of a row, or a new row in a slot that was freed. */
	Assert(IsMVCCSnapshot(estate->es_snapshot));

	memset(reader, 0, offsetof(RowReader, pages));
	reader->table = ss->ss_currentRelation;
	reader->tuple.t_tableOid = RelationGetRelid(reader->table);
	reader->snapshot = estate->es_snapshot;
	reader->stream = page_stream_create(reader->table, iterator);
#if PG_VERSION_NUM >= 190000
	reader->is_read_only = ScanRelIsReadOnly(ss);
#endif

	/*
	 * On a standby, the flag of a page says what all of the primary's snapshots can see.  And a
	 * serializable transaction must lock each row that it reads.
	 */
	reader->trusts_all_visible =
		!reader->snapshot->takenDuringRecovery && !IsolationIsSerializable();

	reader->max_ahead = pages_ahead_allowed(reader->table, estate);
	return reader;
}

static inline ReaderPage *
page_numbered(RowReader *reader, uint32 number)
{
	return &reader->pages[number % READER_PAGES];
}

static void
prefetch_line_pointers(const ReaderPage *page)
{
	Page contents = BufferGetPage(page->buffer);

	art_prefetch(contents);
	for (int i = 0; i < page->noffsets; i++)
		art_prefetch(PageGetItemId(contents, page->offsets[i]));
}

/* With no lock, a line pointer may be wrong.  But to prefetch any address does no harm. */
static void
prefetch_rows(const ReaderPage *page)
{
	Page contents;

	if (!BufferIsValid(page->buffer))
		return;
	contents = BufferGetPage(page->buffer);
	for (int i = 0; i < page->noffsets; i++)
	{
		const char *row =
			(char *) contents +
			ItemIdGetOffset(PageGetItemId(contents, page->offsets[i])) % BLCKSZ;

		art_prefetch(row);
		art_prefetch(row + CACHE_LINE_BYTES - 1);
	}
}

/* False if the bitmap has no more. */
static bool
pin_another_page(RowReader *reader)
{
	ReaderPage *page = page_numbered(reader, reader->npinned);
	ArtTBMIterateResult entry;

	Assert(reader->npinned - reader->nvisited < READER_PAGES);
	page->buffer = page_stream_next(reader->stream, &entry);
	if (!BufferIsValid(page->buffer))
		return false;
	reader->npinned++;

	page->blkno = entry.blockno;
	page->lossy = entry.lossy;
	page->recheck = entry.recheck;
	page->noffsets = entry.lossy ?
						 0 :
						 art_tbm_extract_page_tuple(&entry, page->offsets,
													MaxHeapTuplesPerPage);
	Assert(page->noffsets <= MaxHeapTuplesPerPage);
	prefetch_line_pointers(page);
	return true;
}

/* Is there a row at this offset that is no later version of another? */
static inline bool
starts_chain(Page contents, OffsetNumber offset)
{
	ItemId item = PageGetItemId(contents, offset);

	return offset <= PageGetMaxOffsetNumber(contents) && ItemIdIsNormal(item) &&
		   !HeapTupleHeaderIsHeapOnly(
			   (HeapTupleHeader) PageGetItem(contents, item));
}

/* An index points to the start of a chain of versions, of which at most one is visible. */
static void
find_listed_rows(const RowReader *reader, ReaderPage *page, bool all_visible)
{
	int nvisible = 0;

	for (int i = 0; i < page->noffsets; i++)
	{
		ItemPointerData tid;
		HeapTupleData tuple;

		if (all_visible && starts_chain(reader->contents, page->offsets[i]))
		{
			page->offsets[nvisible++] = page->offsets[i];
			continue;
		}
		ItemPointerSet(&tid, page->blkno, page->offsets[i]);
		if (heap_hot_search_buffer(&tid, reader->table, page->buffer,
								   reader->snapshot, &tuple, NULL, true))
			page->offsets[nvisible++] = ItemPointerGetOffsetNumber(&tid);
	}
	page->noffsets = nvisible;
}

/* With all that a serializable transaction must record of the row. */
static bool
row_is_visible(const RowReader *reader, const ReaderPage *page,
			   OffsetNumber offset)
{
	ItemId item = PageGetItemId(reader->contents, offset);
	HeapTupleData tuple = {
		.t_len = ItemIdGetLength(item),
		.t_tableOid = RelationGetRelid(reader->table),
		.t_data = (HeapTupleHeader) PageGetItem(reader->contents, item)};
	bool visible;

	ItemPointerSet(&tuple.t_self, page->blkno, offset);
	visible =
		HeapTupleSatisfiesVisibility(&tuple, reader->snapshot, page->buffer);
	if (!IsolationIsSerializable())
		return visible;

	HeapCheckForSerializableConflictOut(visible, reader->table, &tuple,
										page->buffer, reader->snapshot);
	if (visible)
		PredicateLockTID(reader->table, &tuple.t_self, reader->snapshot,
						 HeapTupleHeaderGetXmin(tuple.t_data));
	return visible;
}

static void
find_all_rows(const RowReader *reader, ReaderPage *page, bool all_visible)
{
	OffsetNumber last = PageGetMaxOffsetNumber(reader->contents);

	if (unlikely(last > MaxHeapTuplesPerPage))
		ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED),
				errmsg("block %u of relation \"%s\" has too many line pointers",
					   page->blkno, RelationGetRelationName(reader->table)));

	Assert(page->noffsets == 0);
	for (OffsetNumber offset = FirstOffsetNumber; offset <= last; offset++)
		if (ItemIdIsNormal(PageGetItemId(reader->contents, offset)) &&
			(all_visible || row_is_visible(reader, page, offset)))
			page->offsets[page->noffsets++] = offset;
}

static void
visit_page(RowReader *reader, ReaderPage *page)
{
	bool all_visible;

	if (!BufferIsValid(page->buffer))
		page->buffer = ReadBuffer(reader->table, page->blkno);
	reader->page = page;
	reader->contents = BufferGetPage(page->buffer);
	reader->next_row = 0;

#if PG_VERSION_NUM >= 190000
	heap_page_prune_opt(reader->table, page->buffer, &reader->map_buffer,
						reader->is_read_only);
#else
	heap_page_prune_opt(reader->table, page->buffer);
#endif

	LockBuffer(page->buffer, BUFFER_LOCK_SHARE);
#if PG_VERSION_NUM < 170000
	TestForOldSnapshot(reader->snapshot, reader->table, reader->contents);
#endif
	all_visible =
		reader->trusts_all_visible && PageIsAllVisible(reader->contents);
	if (page->lossy)
		find_all_rows(reader, page, all_visible);
	else
		find_listed_rows(reader, page, all_visible);
	LockBuffer(page->buffer, BUFFER_LOCK_UNLOCK);
}

static void
release_buffer(Buffer *buffer)
{
	if (BufferIsValid(*buffer))
		ReleaseBuffer(*buffer);
	*buffer = InvalidBuffer;
}

static void
leave_page(RowReader *reader)
{
	if (reader->page != NULL)
		release_buffer(&reader->page->buffer);
	reader->page = NULL;
}

bool
row_reader_next_page(RowReader *reader)
{
	uint32 ahead =
		Min((reader->nvisited - reader->visited_at_pause) / PAGES_TO_EARN_ONE,
			reader->max_ahead);

	leave_page(reader);
	while (reader->npinned - reader->nvisited <= ahead &&
		   pin_another_page(reader))
		;
	if (reader->npinned == reader->nvisited)
		return false;

	if (reader->npinned - reader->nvisited > ROWS_AHEAD)
		prefetch_rows(page_numbered(reader, reader->nvisited + ROWS_AHEAD));
	visit_page(reader, page_numbered(reader, reader->nvisited++));
	return true;
}

/* A pin keeps VACUUM from cleaning its page, and a cursor can be idle for hours. */
void
row_reader_pause(RowReader *reader)
{
	for (uint32 number = reader->nvisited; number != reader->npinned; number++)
		release_buffer(&page_numbered(reader, number)->buffer);
	reader->visited_at_pause = reader->nvisited;
}

void
row_reader_reset(RowReader *reader)
{
	leave_page(reader);
	row_reader_pause(reader);
	release_buffer(&reader->map_buffer);
	reader->nvisited = reader->npinned = reader->visited_at_pause = 0;
	page_stream_reset(reader->stream);
}

void
row_reader_free(RowReader *reader)
{
	Assert(reader->page == NULL && reader->npinned == 0);
	page_stream_free(reader->stream);
	pfree(reader);
}
