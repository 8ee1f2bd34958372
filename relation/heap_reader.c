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

#include "access/visibilitymap.h"
#include "miscadmin.h"
#if PG_VERSION_NUM >= 170000
#include "storage/read_stream.h"
#endif
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "relation/heap_page.h"
#include "relation/heap_reader.h"
#include "relation/horizon.h"

/* The TIDs assumed dead, from some block on. */
typedef struct TidCursor
{
	const ItemPointerData *tids;
	int ntids;
} TidCursor;

typedef struct HeapReader
{
	Relation heap;
	BlockNumber rel_pages;
	BufferAccessStrategy strategy;

	/* For choosing blocks, which may run ahead of judging them. */
	BlockNumber next_block;
	Buffer vm_buffer;
	TidCursor assumed_ahead;
#if PG_VERSION_NUM >= 170000
	ReadStream *stream;
#endif
} HeapReader;

/* Move the cursor past the TIDs of a block, and return those. */
static TidCursor
take_tids(TidCursor *cursor, BlockNumber block)
{
	TidCursor taken = {cursor->tids, 0};

	while (cursor->ntids > 0 &&
		   ItemPointerGetBlockNumberNoCheck(cursor->tids) == block)
	{
		cursor->tids++;
		cursor->ntids--;
		taken.ntids++;
	}
	return taken;
}

static BlockNumber
choose_block(HeapReader *reader)
{
	while (reader->next_block < reader->rel_pages)
	{
		BlockNumber block = reader->next_block++;

		CHECK_FOR_INTERRUPTS();
		if (take_tids(&reader->assumed_ahead, block).ntids > 0 ||
			!VM_ALL_VISIBLE(reader->heap, block, &reader->vm_buffer))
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

static void
begin_reading(HeapReader *reader)
{
	reader->stream = read_stream_begin_relation(
		READ_STREAM_MAINTENANCE, reader->strategy, reader->heap, MAIN_FORKNUM,
		stream_choose_block, reader, 0);
}

/* Pin and share-lock the next page, and put its number in the visit. */
static Buffer
lock_next_page(HeapReader *reader, PageVisit *visit)
{
	Buffer buffer = read_stream_next_buffer(reader->stream, NULL);

	if (BufferIsValid(buffer))
	{
		visit->blkno = BufferGetBlockNumber(buffer);
		LockBuffer(buffer, BUFFER_LOCK_SHARE);
	}
	return buffer;
}

static void
end_reading(HeapReader *reader)
{
	read_stream_end(reader->stream);
}

#else /* no read streams */

#define begin_reading(reader) ((void) 0)
#define end_reading(reader) ((void) 0)

static Buffer
lock_next_page(HeapReader *reader, PageVisit *visit)
{
	visit->blkno = choose_block(reader);
	if (visit->blkno == InvalidBlockNumber)
		return InvalidBuffer;
	return page_lock(visit, reader->strategy);
}

#endif

/* Judge the next page.  Returns InvalidBlockNumber at the end. */
static BlockNumber
judge_next_page(HeapReader *reader, HeapJudge *judge, TidCursor *assumed,
				OffsetNumber *offsets, int *noffsets)
{
	PageVisit visit;
	Buffer buffer;

	page_enter(&visit, reader->heap, InvalidBlockNumber);
	buffer = lock_next_page(reader, &visit);
	if (BufferIsValid(buffer))
	{
		TidCursor here = take_tids(assumed, visit.blkno);

		*noffsets = heap_page_dead_offsets(judge, &visit, BufferGetPage(buffer),
										   here.tids, here.ntids, offsets);
		UnlockReleaseBuffer(buffer);
	}
	page_leave(&visit);
	return visit.blkno;
}

/*
 * From 15 on VACUUM always visits the last page.  14 passes over a long
 * all-visible end too, unless it hopes to truncate the table.
 */
static BlockNumber
vacuum_scan_end(const HeapReader *reader, const HeapJudge *judge,
				BlockNumber read_end)
{
#if PG_VERSION_NUM < 150000
	const BlockNumber shortest_skip = 32;
	const StdRdOptions *options =
		(const StdRdOptions *) reader->heap->rd_options;
	BlockNumber freeable = reader->rel_pages - judge->nonempty_pages;
	bool may_truncate = (options == NULL || options->vacuum_truncate) &&
						!OldSnapshotThresholdActive() &&
						freeable >= Min(1000, reader->rel_pages / 16);

	if (reader->rel_pages - read_end >= shortest_skip && !may_truncate)
		return read_end;
#endif
	return reader->rel_pages;
}

HeapCensus
heap_read_dead_tids(Relation heap, const ItemPointerData *assumed, int nassumed,
					DeadBlockCallback callback, void *arg)
{
	HeapJudge judge = {.horizon = vacuum_horizon(heap)};
	HeapCensus census = {.rel_pages = RelationGetNumberOfBlocks(heap)};
	TidCursor cursor = {assumed, nassumed};
	HeapReader reader = {.heap = heap,
						 .rel_pages = census.rel_pages,
						 .strategy = GetAccessStrategy(BAS_BULKREAD),
						 .assumed_ahead = cursor};
	OffsetNumber offsets[MaxHeapTuplesPerPage];
	int noffsets = 0;
	BlockNumber read_end = 0;
	BlockNumber block;

	begin_reading(&reader);
	while ((block = judge_next_page(&reader, &judge, &cursor, offsets,
									&noffsets)) != InvalidBlockNumber)
	{
		read_end = block + 1;
		if (noffsets == 0)
			continue;
		census.dead_items += noffsets;
		census.dead_pages++;
		callback(arg, block, offsets, noffsets);
	}
	end_reading(&reader);

	if (BufferIsValid(reader.vm_buffer))
		ReleaseBuffer(reader.vm_buffer);
	FreeAccessStrategy(reader.strategy);

	census.scan_end = vacuum_scan_end(&reader, &judge, read_end);
	census.not_yet_removable = judge.not_yet_removable;
	census.assumed_dead = judge.assumed_dead;
	return census;
}
