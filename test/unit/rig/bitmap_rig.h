/*-------------------------------------------------------------------------
 *
 * test/unit/rig/bitmap_rig.h
 *	  A bitmap beside a model of it.
 *
 * A bitmap that is short of memory may say less than it was told.  So the model has bounds
 * that hold in any case, and besides what the server's bitmap would have with ample memory.
 *
 * If an operation raises an error, these functions check that no row has been lost, restore
 * memory, and do it again.  bitmap_errors counts those times.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BITMAP_RIG_H
#define BITMAP_RIG_H

#include "check.h"
#include "dice.h"
#include "tidbitmap.h"

#define KB ((Size) 1024)
#define AMPLE (64 * 1024 * KB)

#define MAX_ROWS MaxHeapTuplesPerPage

/* The model has so many pages, which a layout spreads over the block numbers. */
#define NUM_SLOTS 2048

typedef enum Layout
{
	LAYOUT_DENSE,
	LAYOUT_AT_THE_TOP,
	LAYOUT_EVERY_THIRD,
	LAYOUT_SPARSE, /* too much so for 64kB, even if all is lossy */
	LAYOUT_CLUSTERS,
} Layout;

#define NUM_LAYOUTS (LAYOUT_CLUSTERS + 1)

typedef struct RowSet
{
	uint64 words[MAX_ROWS / 64 + 1]; /* by offset */
} RowSet;

typedef struct ModelPage
{
	bool may_exist;
	RowSet needed; /* must be reported */
	RowSet sure;   /* may be reported with no recheck */

	/* With ample memory. */
	bool lossy;
	bool recheck;
	RowSet rows;
} ModelPage;

typedef struct BitmapRig
{
	ArtTIDBitmap *tbm;
	MemoryContext context;
	dsa_area *area; /* or NULL */
	Size maxbytes;
	Layout layout;
	bool is_ample; /* and so were all that it was combined with */
	ModelPage pages[NUM_SLOTS];
} BitmapRig;

typedef struct ModelTid
{
	uint16 slot;
	OffsetNumber offset;
} ModelTid;

extern int bitmap_errors;

extern BlockNumber slot_block(Layout layout, uint32 slot);

extern BitmapRig *bitmap_open(Size maxbytes, bool shared, Layout layout);

/* Checks all pages by iteration, and that freeing the bitmap leaves nothing. */
extern void bitmap_close(BitmapRig *rig);

/* In calls of "batch" TIDs. */
extern void bitmap_add(BitmapRig *rig, const ModelTid *tids, int n, int batch,
					   bool recheck);
extern void bitmap_add_page(BitmapRig *rig, uint32 slot);

/* Both must have the same layout. */
extern void bitmap_union(BitmapRig *rig, const BitmapRig *other);
extern void bitmap_intersect(BitmapRig *rig, const BitmapRig *other);

/* A union, through a bitmap of the server's that has what "other" would with ample memory. */
extern void bitmap_take_in(BitmapRig *rig, const BitmapRig *other);

/* Tests these TIDs, singly and as a batch, and asks if it is empty. */
extern void bitmap_probe(BitmapRig *rig, const ModelTid *tids, int n);

/* Iterates, and returns the number of lossy pages.  Only once if it is shared. */
extern int bitmap_scan(BitmapRig *rig);

/* A bitmap's whole life, as the dice choose; bitmap_random.c. */
extern BitmapRig *bitmap_random_open(Dice *dice, Layout layout);
extern void bitmap_random_step(BitmapRig *rig, Dice *dice);

#endif /* BITMAP_RIG_H */
