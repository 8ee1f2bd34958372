/*-------------------------------------------------------------------------
 *
 * bitmap.h
 *	  The interface to the two bitmaps of a bitmap scan: the server's, and ours.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_BITMAP_BITMAP_H
#define BENCH_BITMAP_BITMAP_H

#include "access/htup_details.h"

#define BATCH_PAGES 4096
#define BATCH_OFFSETS 65536

/* In place of a page's number of offsets: any row of it may match. */
#define LOSSY_PAGE (-1)

typedef struct BitmapPage
{
	BlockNumber blkno;
	int16 noffsets; /* or LOSSY_PAGE */
	bool recheck;	/* some of its rows may not match */
	const OffsetNumber *offsets;
} BitmapPage;

/* Pages are read back many at a time, so that what is done with them is timed apart. */
typedef struct PageBatch
{
	int npages;
	int noffsets;
	BitmapPage pages[BATCH_PAGES];
	OffsetNumber offsets[BATCH_OFFSETS + MaxOffsetNumber];
} PageBatch;

typedef struct BitmapType
{
	const char *name;

	/* All its memory is under the current context, and goes with that. */
	void *(*create)(size_t work_mem_bytes);

	/* One TID a call, as an index gives them. */
	void (*add_tids)(void *bitmap, const ItemPointerData *tids, int ntids);

	/* Leaves the result in the first, and frees the other. */
	void (*intersect)(void *bitmap, void *other);

	/* Append the next pages, ascending, to an empty batch.  "cursor" is NULL at first. */
	void (*read)(void *bitmap, void **cursor, PageBatch *batch);

	/* Optional: the bytes that it holds now and has held at most, by its own count. */
	size_t (*usage)(const void *bitmap);
	size_t (*peak)(const void *bitmap);
} BitmapType;

extern const BitmapType tidbitmap_bitmap;
extern const BitmapType tidstore_bitmap;

static inline bool
batch_has_room(const PageBatch *batch)
{
	return batch->npages < BATCH_PAGES && batch->noffsets < BATCH_OFFSETS;
}

/* Where the next page's offsets go: there is room for MaxOffsetNumber. */
static inline OffsetNumber *
batch_next_offsets(PageBatch *batch)
{
	return &batch->offsets[batch->noffsets];
}

static inline void
batch_add_page(PageBatch *batch, BlockNumber blkno, int noffsets, bool recheck)
{
	Assert(batch_has_room(batch) && noffsets <= MaxHeapTuplesPerPage);
	batch->pages[batch->npages++] =
		(BitmapPage){blkno, noffsets, recheck, batch_next_offsets(batch)};
	batch->noffsets += Max(noffsets, 0);
}

#endif /* BENCH_BITMAP_BITMAP_H */
