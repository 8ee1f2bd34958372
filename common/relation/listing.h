/*-------------------------------------------------------------------------
 *
 * listing.h
 *	  The heaps that a call on a table, or on the database, visits.
 *
 * The lists are of OIDs, and hold no lock.  An invalid root stands for the database.
 *
 *-------------------------------------------------------------------------
 */
#ifndef RELATION_LISTING_H
#define RELATION_LISTING_H

#include "nodes/pg_list.h"
#include "utils/relcache.h"

typedef enum SkipReason
{
	SKIPPED_SILENTLY,
	SKIPPED_FOR_RIGHTS,
	SKIPPED_NOT_HEAP,
	SKIPPED_UNLOGGED, /* on a standby */
} SkipReason;

#define NUM_SKIP_REASONS (SKIPPED_UNLOGGED + 1)

/* Start it zeroed. */
typedef struct SkippedTables
{
	int count[NUM_SKIP_REASONS];
	Oid example[NUM_SKIP_REASONS];
} SkippedTables;

/*
 * Root and its partitions, and if asked its inheritance children, for
 * gate_open_heap_under().
 */
extern List *listing_of_tables(Oid root, bool for_counts, bool with_children);

/* Open one of those, or count it in "skipped" and return NULL. */
extern Relation listing_open_heap(Oid root, Oid relid, SkippedTables *skipped);

/* One warning for each reason, however many tables it holds for. */
extern void listing_warn_of_skipped(const SkippedTables *skipped);

#endif /* RELATION_LISTING_H */
