/*-------------------------------------------------------------------------
 *
 * sample.h
 *	  A random sample of an index's entries.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BTREE_SAMPLE_H
#define BTREE_SAMPLE_H

#include "bench/btree/copy.h"

/* One heap TID with its key values.  A posting list holds several. */
typedef struct IndexEntry
{
	IndexTuple tuple; /* a plain tuple, outside the copied pages */
	uint64 rank;	  /* its place in the sample, in index order */
	LeafPosition position;
	uint16 posting_index;
} IndexEntry;

/* Different entries, in random order. */
typedef struct EntrySample
{
	IndexEntry *entries;
	uint64 count;
} EntrySample;

/* The most searches, or tuples to sort, that one run may have. */
extern uint64 operation_limit(const IndexCopy *copy);

extern EntrySample sample_entries(const IndexCopy *copy);

#endif /* BTREE_SAMPLE_H */
