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

#include "common/relation/skipped.h"

/* Root, its partitions and its inheritance children, for gate_open_heap_under(). */
extern List *listing_of_tables(Oid root, bool for_counts);

/*
 * Root or its partitions, each followed by its TOAST relation.  Raises the errors of
 * gate_open_heap() for root.
 */
extern List *listing_of_heaps(Oid root);

/* Open one of those, or count it in "skipped" and return NULL. */
extern Relation listing_open_heap(Oid root, Oid relid, SkippedTables *skipped);

#endif /* RELATION_LISTING_H */
