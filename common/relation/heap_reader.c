/*-------------------------------------------------------------------------
 *
 * heap_reader.c
 *	  One read-only scan of a heap for the TIDs that VACUUM would collect.
 *
 * Like VACUUM, we ignore pages added after the start and pass over those that
 * the visibility map calls all-visible.  Our lock on the relation keeps it
 * from being truncated.  Pages go through a ring of buffers, so that a large
 * table does not push others out of the cache.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/transam.h"
#include "access/visibilitymap.h"
#include "miscadmin.h"
#if PG_VERSION_NUM >= 170000
#include "storage/read_stream.h"
#endif
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "common/relation/cache.h"
#include "common/relation/give_way.h"
#include "common/relation/heap_reader.h"
#include "common/relation/horizon.h"
#include "common/relation/visibility.h"

/* About a millisecond of cached pages, and well under a second of slow reads. */
#define PAGES_PER_GIVE_WAY 64

typedef struct HeapReader
{
	Relation heap;
	BlockNumber rel_pages;
	BufferAccessStrategy strategy;
	HeapJudge judge;
	const HeapSelection *selection;
	HeapPageFacts facts; /* of the page that was judged last */

	/* For choosing blocks, which may run ahead of judging them. */
	BlockNumber next_block;
	uint32 next_selected;
	Buffer vm_buffer;
#if PG_VERSION_NUM >= 170000
	ReadStream *stream;
#endif
} HeapReader;

/* Returns how many rows of the block the selection assumes dead. */
static int
get_assumed(const HeapSelection *selection, BlockNumber block,
			OffsetNumber *offsets)
{
	int count;

	if (selection->assumed == NULL)
		return 0;
	count = ArtTidStoreGetBlock(selection->assumed, block, offsets,
								MaxHeapTuplesPerPage);
	return Min(count, MaxHeapTuplesPerPage);
}

static BlockNumber
choose_block(HeapReader *reader)
{
	const HeapSelection *selection = reader->selection;
	OffsetNumber offsets[MaxHeapTuplesPerPage];

	if (selection->blocks != NULL)
		return reader->next_selected < selection->nblocks ?
				   selection->blocks[reader->next_selected++] :
				   InvalidBlockNumber;

	while (reader->next_block < reader->rel_pages)
	{
		BlockNumber block = reader->next_block++;

		CHECK_FOR_INTERRUPTS();
		if (!VM_ALL_VISIBLE(reader->heap, block, &reader->vm_buffer) ||
			get_assumed(selection, block, offsets) > 0)
			return block;
	}
	return InvalidBlockNumber;
}

#if PG_VERSION_NUM >= 170000
static BlockNumber
stream_choose_block(ReadStream *stream, void *reader, void *per_buffer_data)
{
	return choose_block(reader);
}
#endif

/* Pin and share-lock the next page, and put its number in the visit. */
static Buffer
lock_next_page(HeapReader *reader, PageVisit *visit)
{
#if PG_VERSION_NUM >= 170000
	Buffer buffer = read_stream_next_buffer(reader->stream, NULL);

	if (BufferIsValid(buffer))
	{
		visit->blkno = BufferGetBlockNumber(buffer);
		LockBuffer(buffer, BUFFER_LOCK_SHARE);
	}
	return buffer;
#else
	visit->blkno = choose_block(reader);
	if (visit->blkno == InvalidBlockNumber)
		return InvalidBuffer;
	return page_lock(visit, reader->strategy);
#endif
}

/* Judge the page again, as if no transaction or slot were older than this moment. */
static void
find_held_items(HeapReader *reader, const PageVisit *visit, Page page,
				const OffsetNumber *assumed, int nassumed,
				HeapPageReport *report)
{
	HeapJudge *judge = &reader->judge;
	TransactionId horizon = judge->horizon;
	int64 not_yet_removable = judge->not_yet_removable;
	OffsetNumber offsets[MaxHeapTuplesPerPage];
	int noffsets;

	judge->horizon = ReadNextTransactionId();
	noffsets =
		heap_page_dead_offsets(judge, visit, page, assumed, nassumed, offsets);
	judge->horizon = horizon;
	judge->not_yet_removable = not_yet_removable;

	report->held_items = Max(noffsets - report->noffsets, 0);
	if (reader->selection->is_released)
	{
		memcpy(report->offsets, offsets, noffsets * sizeof(OffsetNumber));
		report->noffsets = noffsets;
	}
}

static void
describe_page(HeapReader *reader, const PageVisit *visit, Buffer buffer,
			  HeapPageReport *report)
{
	Page page = BufferGetPage(buffer);
	PageHeader header = (PageHeader) page;
	HeapJudge *judge = &reader->judge;
	int64 not_yet_removable = judge->not_yet_removable;
	OffsetNumber assumed[MaxHeapTuplesPerPage];
	int nassumed = get_assumed(reader->selection, visit->blkno, assumed);

	report->block = visit->blkno;
	report->noffsets = heap_page_dead_offsets(judge, visit, page, assumed,
											  nassumed, report->offsets);
	if (!reader->selection->wants_details)
		return;

	reader->facts = (HeapPageFacts){
		.rows = heap_page_rows(judge, visit, page),
		.assumed_rows = nassumed,
		.is_released = reader->selection->is_released,
		.is_all_visible = PageIsAllVisible(page),
		.is_dirty = cache_is_dirty(buffer),
		.header_bytes = header->pd_lower,
		.row_bytes = header->pd_special - header->pd_upper,
		.lsn = BufferGetLSNAtomic(buffer),
	};
	report->facts = &reader->facts;
	report->kept_rows = Max(reader->facts.rows.kept - nassumed, 0);
	report->held_items = 0;
	if (judge->not_yet_removable > not_yet_removable)
		find_held_items(reader, visit, page, assumed, nassumed, report);
}

/* Returns false at the end. */
static bool
judge_next_page(HeapReader *reader, HeapPageReport *report)
{
	PageVisit visit;
	Buffer buffer;

	page_enter(&visit, reader->heap, InvalidBlockNumber);
	buffer = lock_next_page(reader, &visit);
	if (BufferIsValid(buffer))
	{
		describe_page(reader, &visit, buffer, report);
		UnlockReleaseBuffer(buffer);
	}
	page_leave(&visit);
	return BufferIsValid(buffer);
}

/*
 * From 15 on VACUUM always visits the last page.  14 passes over a long
 * all-visible end too, unless it hopes to truncate the table.
 */
static BlockNumber
vacuum_scan_end(const HeapReader *reader, BlockNumber read_end)
{
#if PG_VERSION_NUM < 150000
	const StdRdOptions *options =
		(const StdRdOptions *) reader->heap->rd_options;
	BlockNumber freeable = reader->rel_pages - reader->judge.nonempty_pages;
	bool may_truncate = (options == NULL || options->vacuum_truncate) &&
						!OldSnapshotThresholdActive() &&
						freeable >= Min(1000, reader->rel_pages / 16);

	if (reader->rel_pages - read_end >= SHORTEST_SKIP && !may_truncate)
		return read_end;
#endif
	return reader->rel_pages;
}

HeapCensus
heap_read_pages(Relation heap, const HeapSelection *selection,
				HeapPageCallback callback, void *arg)
{
	HeapReader reader = {.heap = heap, .selection = selection};
	OffsetNumber offsets[MaxHeapTuplesPerPage];
	HeapPageReport page = {.offsets = offsets};
	HeapCensus census = {0};
	BlockNumber read_end = 0;
	uint32 npages = 0;

	Assert(selection->wants_details || !selection->is_released);
	reader.judge.horizon = vacuum_horizon(heap);
	reader.judge.horizon =
		TransactionIdOlder(reader.judge.horizon, selection->cutoff);
	reader.rel_pages = RelationGetNumberOfBlocks(heap);
	reader.strategy = GetAccessStrategy(BAS_BULKREAD);
#if PG_VERSION_NUM >= 170000
	reader.stream = read_stream_begin_relation(
		READ_STREAM_MAINTENANCE, reader.strategy, heap, MAIN_FORKNUM,
		stream_choose_block, &reader, 0);
#endif

	while (judge_next_page(&reader, &page))
	{
		if (selection->gives_way && ++npages % PAGES_PER_GIVE_WAY == 0)
			give_way_to_waiter(heap);
		read_end = page.block + 1;
		census.dead_items += page.noffsets;
		census.dead_pages += page.noffsets > 0;
		callback(arg, &page);
	}

#if PG_VERSION_NUM >= 170000
	read_stream_end(reader.stream);
#endif
	if (BufferIsValid(reader.vm_buffer))
		ReleaseBuffer(reader.vm_buffer);
	FreeAccessStrategy(reader.strategy);

	census.rel_pages = reader.rel_pages;
	census.scan_end = vacuum_scan_end(&reader, read_end);
	census.not_yet_removable = reader.judge.not_yet_removable;
	census.assumed_dead = reader.judge.assumed_dead;
	return census;
}
