/*-------------------------------------------------------------------------
 *
 * test/unit/rig/bitmap_load.h
 *	  Filling a bitmap with some rows of a large table, and watching its memory.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BITMAP_LOAD_H
#define BITMAP_LOAD_H

#include "bitmap_rig.h"

typedef enum Order
{
	ORDER_SHUFFLED,
	ORDER_RUNS, /* as from an index scan of a few dozen keys */
	ORDER_HEAP,
} Order;

#define NUM_ORDERS (ORDER_HEAP + 1)

typedef struct Load
{
	Size maxbytes;
	uint32 pages;
	uint32 rows; /* of a page */
	uint32 ntids;
	Order order;
	bool shared;
	bool as_union;	   /* of two bitmaps with half of the TIDs each */
	bool some_recheck; /* every other batch */
	uint64 seed;
} Load;

typedef struct Outcome
{
	Size peak; /* by the count of the fake server, at every allocation */
	uint32 pages;
	uint32 lossy_pages;
} Outcome;

/* Checks that the bitmap has just those pages, no row less, and knows its own peak. */
extern Outcome bitmap_load(Load load);

#endif /* BITMAP_LOAD_H */
