/*-------------------------------------------------------------------------
 *
 * page_stream.c
 *	  The pages of a bitmap, pinned one after another, with the disk kept busy ahead.
 *
 * It reads as the server's own bitmap scan does: through a read stream from PostgreSQL 18
 * on, and before that with advice to the kernel, effective_io_concurrency pages ahead.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/xact.h"
#include "executor/instrument.h"
#include "miscadmin.h"
#include "storage/bufmgr.h"
#if PG_VERSION_NUM >= 180000
#include "storage/read_stream.h"
#endif
#include "utils/rel.h"
#include "utils/spccache.h"

#include "scan/page_stream.h"

#define MIN_QUEUE_LENGTH 4

struct PageStream
{
	Relation table;
	ArtTBMIterator *iterator;
	BlockNumber end; /* pages from here on are left out */
	bool is_exhausted;

	/*
	 * A ring of the pages that were taken from the bitmap, and not yet returned.  A read
	 * stream could keep them for us, but would then never take its fast path.
	 */
	ArtTBMIterateResult *queue;
	uint32 queue_length; /* a power of two */
	uint32 ntaken;
	uint32 nreturned;

#if PG_VERSION_NUM >= 180000
	ReadStream *reads;
#else
	uint32 distance;
	uint32 nhits; /* pages in a row that were in shared buffers */
#endif
};

static inline ArtTBMIterateResult *
queue_entry(const PageStream *stream, uint32 number)
{
	return &stream->queue[number & (stream->queue_length - 1)];
}

/* With two copies of the ring, every page is at its place in the longer one too. */
static pg_noinline void
grow_queue(PageStream *stream)
{
	Size size = stream->queue_length * sizeof(ArtTBMIterateResult);

	stream->queue = repalloc(stream->queue, 2 * size);
	memcpy(stream->queue + stream->queue_length, stream->queue, size);
	stream->queue_length *= 2;
}

/* Move the bitmap's next page to the queue.  InvalidBlockNumber if there is none. */
static BlockNumber
take_page(PageStream *stream)
{
	ArtTBMIterateResult *page;

	if (unlikely(stream->ntaken - stream->nreturned == stream->queue_length))
		grow_queue(stream);
	page = queue_entry(stream, stream->ntaken);

	/* Pages ascend, so the first that is past the end is the last that matters. */
	stream->is_exhausted = stream->is_exhausted ||
						   !art_tbm_iterate(stream->iterator, page) ||
						   page->blockno >= stream->end;
	if (stream->is_exhausted)
		return InvalidBlockNumber;
	stream->ntaken++;
	return page->blockno;
}

#if PG_VERSION_NUM >= 180000

static BlockNumber
next_block(ReadStream *reads, void *stream, void *per_buffer_data)
{
	return take_page(stream);
}

static void
begin_reads(PageStream *stream)
{
	stream->reads = read_stream_begin_relation(
		READ_STREAM_DEFAULT | READ_STREAM_USE_BATCHING, NULL, stream->table,
		MAIN_FORKNUM, next_block, stream, 0);
}

static Buffer
read_next(PageStream *stream)
{
	return read_stream_next_buffer(stream->reads, NULL);
}

#else

/* Advice costs a search of the shared buffers, so it stops after so many hits in a row. */
#define MAX_HITS 64

static void
begin_reads(PageStream *stream)
{
	stream->distance =
		get_tablespace_io_concurrency(stream->table->rd_rel->reltablespace);
	stream->nhits = MAX_HITS;
}

static int64
blocks_read(void)
{
	return pgBufferUsage.shared_blks_read + pgBufferUsage.local_blks_read;
}

static Buffer
read_next(PageStream *stream)
{
	int64 read_before = blocks_read();
	Buffer buffer;

	if (stream->ntaken == stream->nreturned &&
		take_page(stream) == InvalidBlockNumber)
		return InvalidBuffer;

	/* The distance grows by one a page, so that a scan that stops early wastes little. */
	for (int i = 0; i < 2 && stream->nhits < MAX_HITS &&
					stream->ntaken - stream->nreturned <= stream->distance;
		 i++)
	{
		BlockNumber blkno = take_page(stream);

		if (blkno != InvalidBlockNumber)
			PrefetchBuffer(stream->table, MAIN_FORKNUM, blkno);
	}

	buffer = ReadBuffer(stream->table,
						queue_entry(stream, stream->nreturned)->blockno);
	stream->nhits =
		blocks_read() > read_before ? 0 : Min(stream->nhits + 1, MAX_HITS);
	return buffer;
}

#endif

PageStream *
page_stream_create(Relation table, ArtTBMIterator *iterator)
{
	PageStream *stream = palloc0(sizeof(PageStream));

	stream->table = table;
	stream->iterator = iterator;
	stream->queue = palloc(MIN_QUEUE_LENGTH * sizeof(ArtTBMIterateResult));
	stream->queue_length = MIN_QUEUE_LENGTH;

	/*
	 * A page that is newer than the snapshot has no row for us.  But a serializable
	 * transaction must meet the rows that it cannot see, to know of its conflicts.
	 */
	stream->end = IsolationIsSerializable() ? InvalidBlockNumber :
											  RelationGetNumberOfBlocks(table);
	begin_reads(stream);
	return stream;
}

Buffer
page_stream_next(PageStream *stream, ArtTBMIterateResult *page)
{
	Buffer buffer = read_next(stream);

	if (BufferIsValid(buffer))
	{
		Assert(stream->nreturned != stream->ntaken);
		*page = *queue_entry(stream, stream->nreturned++);
		Assert(page->blockno == BufferGetBlockNumber(buffer));
	}
	return buffer;
}

void
page_stream_reset(PageStream *stream)
{
#if PG_VERSION_NUM >= 180000
	read_stream_reset(stream->reads);
#endif
	stream->ntaken = stream->nreturned = 0;
	stream->is_exhausted = false;
}

void
page_stream_free(PageStream *stream)
{
#if PG_VERSION_NUM >= 180000
	read_stream_end(stream->reads);
#endif
	pfree(stream->queue);
	pfree(stream);
}
