/*-------------------------------------------------------------------------
 *
 * gin_page.h
 *	  The heap TIDs on a GIN index's pages, and the keys in its pending list.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_COMMON_RELATION_GIN_PAGE_H
#define BENCH_COMMON_RELATION_GIN_PAGE_H

#include "storage/itemptr.h"

#include "common/relation/page.h"

/* A compressed TID takes a byte at least. */
#define MAX_GIN_PAGE_TIDS BLCKSZ

/* The figures are for the whole list, even if only its start was read. */
typedef struct GinPendingList
{
	double pages;
	double dirty_share;
	double items;	   /* one for each key of each row */
	double keys;	   /* that differ */
	double key_bytes;  /* of an item, on average */
	double key_growth; /* the keys grow with this power of the length */

	/* Private: the keys that were read, in order. */
	struct GinKeyPrint *prints;
	int nprints;
} GinPendingList;

/* All zero for a page that is no leaf. */
typedef struct GinLeaf
{
	int ntids;
	bool is_posting_tree;
	bool ends_posting_tree;

	bool has_entries;
	int nkeys;
	bool gets_pending_key; /* as far as we can tell the order of keys */
	int pending_keys;	   /* those of its own that are in the pending list */
	int pending_trees;	   /* those of them that have a posting tree */
} GinLeaf;

/* Reads the metapage and up to "max_pages" more.  It gives way to DDL on the heap. */
extern GinPendingList gin_read_pending_list(Relation index, Relation heap,
											BufferAccessStrategy strategy,
											int64 max_pages);

/* Checks a private copy of a page, and stores its heap TIDs. */
extern GinLeaf gin_read_leaf(const PageVisit *visit, Page page,
							 const GinPendingList *pending,
							 ItemPointerData *tids);

#endif /* BENCH_COMMON_RELATION_GIN_PAGE_H */
