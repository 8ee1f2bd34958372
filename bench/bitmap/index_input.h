/*-------------------------------------------------------------------------
 *
 * index_input.h
 *	  One condition of bench_bitmap_scan: its index scans, and its tests of a row.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_BITMAP_INDEX_INPUT_H
#define BENCH_BITMAP_INDEX_INPUT_H

#include "executor/execdesc.h"

#include "bench/bitmap/contest.h"

typedef struct IndexInput
{
	const char *condition;
	PlannedStmt *plan;
	QueryDesc *query;
	Relation heap;
	BitmapHeapScanState *heap_scan;
	List *index_scans; /* BitmapIndexScanStates, whose TIDs together cover the condition */

	bool needs_test; /* even a row that an exact bitmap has may fail the condition */
	bool is_volatile; /* and then need not fail it the next time */
} IndexInput;

/*
 * One of these raises an error unless an index that gives TIDs one by one serves the
 * condition.  The first takes its locks, and the second the active snapshot.
 */
extern IndexInput *index_input_plan(Relation heap, const char *condition);
extern void index_input_start(IndexInput *input);
extern void index_input_close(IndexInput *input);

extern void index_input_feed(IndexInput *input, Feeding *feeding);

/* Unless "recheck", the row is known to be among those that the index scans gave. */
extern bool index_input_matches(IndexInput *input, TupleTableSlot *row,
								bool recheck);

#endif /* BENCH_BITMAP_INDEX_INPUT_H */
