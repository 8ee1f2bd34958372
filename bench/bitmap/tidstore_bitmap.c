/*-------------------------------------------------------------------------
 *
 * tidstore_bitmap.c
 *	  The bitmap "tidstore": our TidStore, kept within work_mem.
 *
 * The store has the TIDs of the blocks below a boundary.  When it would outgrow work_mem,
 * the boundary comes down.  From there on a page is lossy, and has only a bit in the page
 * map.  If that map would be too large as well, each of its bits stands for several pages.
 *
 * The map also has a bit for each page below the boundary.  It is set, unless an intersection
 * with a bitmap that was lossy there has ruled the page out.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "bench/bitmap/bitmap.h"
#include "tidstore.h"

#define KB ((size_t) 1024)

/* The shares of work_mem for the page map, and for the writer's buffer. */
#define MAP_SHARE 8
#define BUFFER_SHARE 16
#define MIN_BUFFER_BYTES (8 * KB)
#define MAX_BUFFER_BYTES (2048 * KB)

/* A TID with no neighbour takes the most. */
#define MOST_BYTES_A_TID 32.0

/* Memory is checked once for so many TIDs. */
#define CHECK_INTERVAL 128

typedef struct StoreBitmap
{
	MemoryContext context;
	ArtTidStore *store;
	ArtTidStoreWriter *writer; /* NULL once it is finished */

	uint64 table_blocks;
	uint64 boundary;	 /* table_blocks while nothing is lossy */
	uint64 recheck_from; /* the first block whose TIDs may not all match */
	int map_shift;		 /* a bit stands for 2^map_shift pages */
	size_t map_bytes;
	uint8 *map; /* NULL while nothing has been lossy */

	size_t work_mem_bytes;
	size_t buffer_bytes;
	OffsetNumber widest; /* offset so far */
	uint64 nwritten; /* the store's TIDs at the last flush, and those given since */
	double bytes_a_tid; /* of the store, at the last flush */
} StoreBitmap;

typedef struct Cursor
{
	ArtTidStoreIter *iter; /* NULL once the store has been read */
	uint64 next_lossy;
} Cursor;

static void *
create(size_t work_mem_bytes, uint64 table_blocks)
{
	MemoryContext context = AllocSetContextCreate(
		CurrentMemoryContext, "tidstore bitmap", ALLOCSET_SMALL_SIZES);
	MemoryContext old_context = MemoryContextSwitchTo(context);
	StoreBitmap *bitmap = palloc0(sizeof(StoreBitmap));

	bitmap->context = context;
	bitmap->table_blocks = bitmap->boundary = bitmap->recheck_from =
		table_blocks;
	while ((table_blocks >> bitmap->map_shift) / BITS_PER_BYTE >
		   work_mem_bytes / MAP_SHARE)
		bitmap->map_shift++;
	bitmap->map_bytes = (table_blocks >> bitmap->map_shift) / BITS_PER_BYTE + 1;
	bitmap->work_mem_bytes = work_mem_bytes;
	bitmap->buffer_bytes = Max(
		Min(work_mem_bytes / BUFFER_SHARE, MAX_BUFFER_BYTES), MIN_BUFFER_BYTES);
	bitmap->bytes_a_tid = MOST_BYTES_A_TID;

	/* With this hint it is compact long before it is full. */
	bitmap->store = ArtTidStoreCreateLocal(work_mem_bytes / 4, true);
	bitmap->writer = ArtTidStoreBeginWrite(bitmap->store, bitmap->buffer_bytes);
	MemoryContextSwitchTo(old_context);
	return bitmap;
}

/* An iterator counts towards the bitmap's memory. */
static ArtTidStoreIter *
begin_iterate(const StoreBitmap *bitmap)
{
	MemoryContext old_context = MemoryContextSwitchTo(bitmap->context);
	ArtTidStoreIter *iter = ArtTidStoreBeginIterate(bitmap->store);

	MemoryContextSwitchTo(old_context);
	return iter;
}

static inline bool
map_has(const StoreBitmap *bitmap, uint64 blkno)
{
	uint64 bit = blkno >> bitmap->map_shift;

	return bitmap->map[bit / BITS_PER_BYTE] >> bit % BITS_PER_BYTE & 1;
}

static inline void
map_add(StoreBitmap *bitmap, uint64 blkno)
{
	uint64 bit = blkno >> bitmap->map_shift;

	bitmap->map[bit / BITS_PER_BYTE] |= 1 << bit % BITS_PER_BYTE;
}

/* The byte of the map that has a block.  A boundary is at the start of one. */
static inline size_t
map_byte(const StoreBitmap *bitmap, uint64 blkno)
{
	return (blkno >> bitmap->map_shift) / BITS_PER_BYTE;
}

/* Where the boundary must be for the store to keep at most two thirds of its TIDs. */
static uint64
choose_boundary(const StoreBitmap *bitmap)
{
	ArtTidStoreIter *iter = begin_iterate(bitmap);
	uint64 wanted = ArtTidStoreNumTids(bitmap->store) / 3 * 2;
	uint64 blkno = 0;
	ArtTidStoreIterResult *block;

	for (uint64 ntids = 0;
		 ntids <= wanted && (block = ArtTidStoreIterateNext(iter)) != NULL;)
	{
		CHECK_FOR_INTERRUPTS();
		blkno = block->blkno;
		ntids += ArtTidStoreGetBlockOffsets(block, NULL, 0);
	}
	ArtTidStoreEndIterate(iter);
	return (uint64) map_byte(bitmap, blkno) * BITS_PER_BYTE << bitmap->map_shift;
}

static void
lower_boundary(StoreBitmap *bitmap)
{
	uint64 boundary = choose_boundary(bitmap);
	size_t first_byte = map_byte(bitmap, boundary);
	ArtTidStoreIter *iter;
	const ArtTidStoreIterResult *block;

	Assert(boundary < bitmap->boundary);
	if (bitmap->map == NULL)
	{
		bitmap->map =
			MemoryContextAllocExtended(bitmap->context, bitmap->map_bytes,
									   MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO);
		memset(bitmap->map, 0xFF, first_byte);
	}
	else
		memset(bitmap->map + first_byte, 0,
			   map_byte(bitmap, bitmap->boundary) - first_byte);

	iter = begin_iterate(bitmap);
	while ((block = ArtTidStoreIterateNext(iter)) != NULL)
	{
		CHECK_FOR_INTERRUPTS();
		map_add(bitmap, block->blkno);
	}
	ArtTidStoreEndIterate(iter);
	ArtTidStoreRemoveBlocks(bitmap->store, boundary, MaxBlockNumber);
	bitmap->boundary = boundary;
	bitmap->recheck_from = Min(bitmap->recheck_from, boundary);
}

/* What the store takes to rewrite one group: see docs/embedding.md. */
static size_t
builder_bytes(const StoreBitmap *bitmap)
{
	return 2 * KB * (1 + (bitmap->widest + 63) / 64);
}

/*
 * Is there room for the store to take "more" bytes?  On the way it can have holes of a
 * third of its size, a spill, and a second builder.  And the map must fit beside it.
 */
static bool
has_room(const StoreBitmap *bitmap, double more)
{
	double bytes = MemoryContextMemAllocated(bitmap->context, true) + more;

	bytes += ArtTidStoreNumTids(bitmap->store) * bitmap->bytes_a_tid / 3;
	bytes += bitmap->buffer_bytes / 2 + builder_bytes(bitmap);
	return bytes + (bitmap->map == NULL ? bitmap->map_bytes : 0) <=
		   bitmap->work_mem_bytes;
}

/*
 * The writer may merge all that it holds at any call, so there must always be room for
 * that.  A store's further TIDs take no more bytes each than those that it has.
 */
static pg_noinline void
keep_within_work_mem(StoreBitmap *bitmap)
{
	uint64 nwaiting = bitmap->nwritten - ArtTidStoreNumTids(bitmap->store);

	CHECK_FOR_INTERRUPTS();
	if (has_room(bitmap, (nwaiting + CHECK_INTERVAL) * bitmap->bytes_a_tid))
		return;

	ArtTidStoreFlush(bitmap->writer);
	while ((bitmap->nwritten = ArtTidStoreNumTids(bitmap->store)) > 0)
	{
		bitmap->bytes_a_tid = Min(
			(double) ArtTidStoreMemoryUsage(bitmap->store) / bitmap->nwritten,
			MOST_BYTES_A_TID);

		/* With room for less than a few buffers, it would do little else but flush. */
		if (has_room(bitmap, bitmap->buffer_bytes + builder_bytes(bitmap) +
								 bitmap->work_mem_bytes / BUFFER_SHARE))
			break;
		lower_boundary(bitmap);
	}
}

static inline void
add_tid(StoreBitmap *bitmap, const ItemPointerData *tid)
{
	BlockNumber blkno = ItemPointerGetBlockNumberNoCheck(tid);

	if (likely(blkno < bitmap->boundary))
	{
		ArtTidStoreWriteTids(bitmap->writer, tid, 1);
		bitmap->widest =
			Max(bitmap->widest, ItemPointerGetOffsetNumberNoCheck(tid));
		if (unlikely(++bitmap->nwritten % CHECK_INTERVAL == 0))
			keep_within_work_mem(bitmap);
	}
	else if (blkno < bitmap->table_blocks)
		map_add(bitmap, blkno);
}

static void
add_tids(void *bitmap, const ItemPointerData *tids, int ntids)
{
	for (int i = 0; i < ntids; i++)
		add_tid(bitmap, &tids[i]);
}

/* A block that the table has gained since its size was taken has no row for our snapshot. */
static uint64
add_scan(void *state, IndexScanDesc scan)
{
	StoreBitmap *bitmap = state;
	const ItemPointerData *tid;
	uint64 ntids = 0;

	for (; (tid = index_getnext_tid(scan, ForwardScanDirection)) != NULL;
		 ntids++)
	{
		CHECK_FOR_INTERRUPTS();

		/* Only a damaged index has one, and the server's bitmap refuses it too. */
		if (unlikely(ItemPointerGetOffsetNumberNoCheck(tid) >
					 MaxHeapTuplesPerPage))
			ereport(ERROR, errcode(ERRCODE_INDEX_CORRUPTED),
					errmsg("tuple offset out of range: %u",
						   ItemPointerGetOffsetNumberNoCheck(tid)));
		if (scan->xs_recheck)
			bitmap->recheck_from = 0;
		add_tid(bitmap, tid);
	}
	return ntids;
}

static void
finish(void *state)
{
	StoreBitmap *bitmap = state;

	ArtTidStoreEndWrite(bitmap->writer);
	bitmap->writer = NULL;
}

/* Where only one of the two is lossy, the other's TIDs stay, to be rechecked. */
static void *
intersect(void *a, void *b)
{
	bool a_is_finer =
		((StoreBitmap *) a)->boundary >= ((StoreBitmap *) b)->boundary;
	StoreBitmap *fine = a_is_finer ? a : b;
	StoreBitmap *coarse = a_is_finer ? b : a;

	if (fine->boundary == coarse->boundary)
		ArtTidStoreIntersect(fine->store, coarse->store);
	else if (coarse->boundary > 0)
	{
		ArtTidStoreIntersect(coarse->store, fine->store);
		ArtTidStoreRemoveBlocks(fine->store, 0, coarse->boundary - 1);
		ArtTidStoreUnion(fine->store, coarse->store);
	}

	if (coarse->map != NULL && fine->map == NULL)
		fine->map =
			memcpy(MemoryContextAllocHuge(fine->context, fine->map_bytes),
				   coarse->map, fine->map_bytes);
	else if (coarse->map != NULL)
		for (size_t i = 0; i < fine->map_bytes; i++)
			fine->map[i] &= coarse->map[i];
	if (coarse->recheck_from < fine->recheck_from)
		fine->recheck_from = coarse->recheck_from;
	MemoryContextDelete(coarse->context);
	return fine;
}

static void
read_pages(void *state, void **opaque, PageBatch *batch)
{
	const StoreBitmap *bitmap = state;
	Cursor *cursor = *opaque;

	if (cursor == NULL)
	{
		*opaque = cursor = MemoryContextAlloc(bitmap->context, sizeof(Cursor));
		*cursor = (Cursor){begin_iterate(bitmap), bitmap->boundary};
	}

	while (cursor->iter != NULL && batch_has_room(batch))
	{
		ArtTidStoreIterResult *block = ArtTidStoreIterateNext(cursor->iter);

		if (block == NULL)
		{
			ArtTidStoreEndIterate(cursor->iter);
			cursor->iter = NULL;
		}
		else if (bitmap->map == NULL || map_has(bitmap, block->blkno))
			batch_add_page(batch, block->blkno,
						   ArtTidStoreGetBlockOffsets(block,
													  batch_next_offsets(batch),
													  MaxOffsetNumber),
						   block->blkno >= bitmap->recheck_from);
	}

	for (; cursor->next_lossy < bitmap->table_blocks && batch_has_room(batch);
		 cursor->next_lossy++)
	{
		CHECK_FOR_INTERRUPTS();
		if (map_has(bitmap, cursor->next_lossy))
			batch_add_page(batch, cursor->next_lossy, LOSSY_PAGE, true);
		else
			cursor->next_lossy |= (UINT64CONST(1) << bitmap->map_shift) - 1;
	}
}

static char *
describe_loss(void *state)
{
	const StoreBitmap *bitmap = state;

	if (bitmap->map == NULL)
		return NULL;
	if (bitmap->boundary == bitmap->table_blocks)
		return pstrdup(
			"one input went lossy for want of work_mem, so rows are rechecked");
	return psprintf(
		"lossy for want of work_mem from block %llu on%s",
		(unsigned long long) bitmap->boundary,
		bitmap->map_shift == 0 ?
			"" :
			psprintf(", in stretches of %d pages", 1 << bitmap->map_shift));
}

const BitmapType tidstore_bitmap = {
	.name = "tidstore",
	.create = create,
	.add_tids = add_tids,
	.add_scan = add_scan,
	.finish = finish,
	.intersect = intersect,
	.read = read_pages,
	.describe_loss = describe_loss,
};
