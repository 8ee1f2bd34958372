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
#include "bench/harness/stopwatch.h"

typedef struct SearchKeys SearchKeys;

typedef struct Searcher
{
	const char *name;
	const IndexCopy *copy; /* the keys' own, in any layout */
	DescendFunction descend;
} Searcher;

/* Also finds, with _bt_compare(), the place that each search must reach. */
extern SearchKeys *search_keys_create(const IndexCopy *copy,
									  const EntrySample *sample);

/* The number of searches in a timed run.  What follows needs at least one. */
extern uint64 search_count(const SearchKeys *keys);

/* A timed run is so many batches. */
extern uint64 search_batches(const SearchKeys *keys);

/* The next three raise an error if a search ends in the wrong place. */
extern void search_timed(SearchKeys *keys, const Searcher *searcher,
						 uint64 batch, Stopwatch *watch);

/* The calls of comparison functions in a search. */
extern double search_column_compares(SearchKeys *keys, const Searcher *searcher);

extern void search_check_edge_keys(SearchKeys *keys, const Searcher *searcher);

/* The cache lines of tuple bodies that a search compares. */
extern double search_cache_lines(SearchKeys *keys, const IndexCopy *copy);

#endif /* BTREE_SEARCH_H */
