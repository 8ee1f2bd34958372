/*-------------------------------------------------------------------------
 *
 * contest.h
 *	  Racing the two bitmaps through the steps of a bitmap scan.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_BITMAP_CONTEST_H
#define BENCH_BITMAP_CONTEST_H

#include "bench/bitmap/bitmap.h"
#include "bench/harness/record.h"

#define MAX_BITMAP_INPUTS 100

/* What one bitmap made of the inputs. */
typedef struct BitmapCounts
{
	uint64 input_tids;
	uint64 pages;
	uint64 lossy_pages;
	uint64 rows_visited;
	uint64 rows_returned;
} BitmapCounts;

/* A bitmap that is being filled. */
typedef struct Feeding Feeding;

typedef struct BitmapContest
{
	int ninputs;
	bool is_or;
	size_t work_mem_bytes;
	uint64 table_blocks;
	bool visits_heap;

	/* Give the bitmap one input, through the functions below.  This is timed. */
	void (*feed)(void *arg, int input, Feeding *feeding);

	/* Gets the result's pages, and last an empty batch.  Timed if it visits the heap. */
	void (*consume)(void *arg, const PageBatch *batch, const char *name,
					BitmapCounts *counts);
	void *arg;
} BitmapContest;

extern void feed_tids(Feeding *feeding, const ItemPointerData *tids,
					  uint64 ntids);
extern bool feeding_takes_bitmap_scan(const Feeding *feeding);
extern void feed_scan(Feeding *feeding, IndexScanDesc scan);

/* Of the arguments that both SQL functions have. */
extern bool arg_operation_is_or(FunctionCallInfo fcinfo, int argno);
extern size_t arg_bitmap_work_mem(FunctionCallInfo fcinfo, int argno);
extern void check_bitmap_inputs(const char *name, int count);

/* Adds a row for each bitmap to the call. */
extern void bitmap_contest_run(BenchCall *call, const BitmapContest *contest);

#endif /* BENCH_BITMAP_CONTEST_H */
