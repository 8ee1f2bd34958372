/*-------------------------------------------------------------------------
 *
 * sort.h
 *	  Checked sorts of an index's tuples, for any key shape.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BTREE_SORT_H
#define BTREE_SORT_H

#include "bench/btree/sample.h"
#include "bench/harness/stopwatch.h"

typedef struct TupleSorter TupleSorter;

/* The sample must not be empty. */
extern TupleSorter *sorter_create(const IndexCopy *copy,
								  const EntrySample *sample);

/*
 * Sort the sample, and raise an error unless the result is in the index's
 * order.  The number of compares is per tuple.
 */
extern void sort_timed(TupleSorter *sorter, KeyShape shape, Stopwatch *watch);
extern double sort_column_compares(TupleSorter *sorter, KeyShape shape);

#endif /* BTREE_SORT_H */
