/*-------------------------------------------------------------------------
 *
 * search.h
 *	  Search keys drawn from an index, and checked runs of searches for them.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BTREE_SEARCH_H
#define BTREE_SEARCH_H

#include "bench/btree/descend.h"
#include "bench/btree/sample.h"
#include "harness/timing.h"

typedef struct SearchKeys SearchKeys;

typedef struct Searcher
{
	const char *name;
	const IndexCopy *copy; /* the keys' own, in any layout */
	DescendFunction descend;
	Samples *times;
} Searcher;

#define MAX_SEARCHERS 4

/* Also finds, with _bt_compare(), the place that each search must reach. */
extern SearchKeys *search_keys_create(const IndexCopy *copy,
									  const EntrySample *sample);

/* The number of searches in a timed run.  What follows needs at least one. */
extern uint64 search_count(const SearchKeys *keys);

/*
 * The next three raise an error if a search ends in the wrong place.
 *
 * Make one timed run of each searcher, and add its nanoseconds a search to
 * its times.
 */
extern void search_timed(SearchKeys *keys, const Searcher *searchers,
						 int nsearchers);

/* The calls of comparison functions in a search. */
extern double search_column_compares(SearchKeys *keys, const Searcher *searcher);

extern void search_check_edge_keys(SearchKeys *keys, const Searcher *searcher);

/* The cache lines of tuple bodies that a search compares. */
extern double search_cache_lines(SearchKeys *keys, const IndexCopy *copy);

#endif /* BTREE_SEARCH_H */
