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
#include "bench/bitmap/meter.h"
#include "bench/harness/record.h"

#define MAX_BITMAP_INPUTS 100

#define NOTE_LOSSY "lossy for want of work_mem"
#define NOTE_BRIN "BRIN's pages are always lossy"

typedef enum BitmapPhase
{
	PHASE_BUILD,
	PHASE_COMBINE,
	PHASE_READ,
	PHASE_HEAP,
	PHASE_TOTAL, /* the contest adds it up */
} BitmapPhase;

/* What one bitmap made of the inputs. */
typedef struct BitmapCounts
{
	uint64 input_tids;
	uint64 pages;
	uint64 lossy_pages;
	uint64 rows_visited;
	uint64 rows_returned;
	size_t peak_bytes;
	bool has_lossy_index; /* whose pages no work_mem would make exact */
} BitmapCounts;

/* One bitmap's way through all the steps. */
typedef struct BitmapTurn
{
	const BitmapType *type;
	Stopwatch *watches[PHASE_TOTAL];
	Meter *meter; /* the bitmaps go in its context */
	PageBatch *batch;
	BitmapCounts counts; /* zero at first */
} BitmapTurn;

typedef struct BitmapContest
{
	bool visits_heap;

	/* If the meter raises its error, this must have released all but memory. */
	void (*take_turn)(void *arg, BitmapTurn *turn);
	void *arg;
} BitmapContest;

/* Read a bitmap's next pages into the turn's batch, and count them.  False after the last. */
extern bool turn_read_pages(BitmapTurn *turn, void *bitmap, void **cursor);

/* Of the arguments that the SQL functions share. */
extern bool arg_operation_is_or(FunctionCallInfo fcinfo, int argno);
extern size_t arg_bitmap_work_mem(FunctionCallInfo fcinfo, int argno);
extern void check_bitmap_inputs(const char *name, int count);

/* Adds a row for each bitmap to the call. */
extern void bitmap_contest_run(BenchCall *call, const BitmapContest *contest);

#endif /* BENCH_BITMAP_CONTEST_H */
