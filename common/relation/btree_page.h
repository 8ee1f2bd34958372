/*-------------------------------------------------------------------------
 *
 * btree_page.h
 *	  Private, validated copies of B-tree pages.
 *
 *-------------------------------------------------------------------------
 */
#ifndef RELATION_BTREE_PAGE_H
#define RELATION_BTREE_PAGE_H

#include "access/nbtree.h"

#include "common/relation/page.h"

/* Reads one index, which came through the gate. */
typedef struct BTreeReader
{
	Relation index;
	BufferAccessStrategy strategy;
	BTMetaPageData meta; /* as it was when the reader began */
	BlockNumber nblocks; /* taken after meta, so it covers the root */
	bool check_keys;
} BTreeReader;

/*
 * Read and check the metapage.  A caller that will look at key values sets
 * check_keys, and then every attribute is known to lie within its tuple.
 */
extern void btree_reader_begin(BTreeReader *reader, Relation index,
							   bool check_keys);
extern void btree_reader_end(BTreeReader *reader);

/*
 * Copy a block, from 1 on, to BLCKSZ aligned bytes and check the copy.  Links
 * to other pages are not checked, and after a split may exceed nblocks.
 * Returns whether it is a leaf that is neither deleted nor being deleted.
 */
extern bool btree_read_page(BTreeReader *reader, BlockNumber blkno, Page copy);

/* The same, for a copy that the caller has made. */
extern bool btree_check_page(const BTreeReader *reader, const PageVisit *visit,
							 Page copy);

/*
 * Store a checked leaf's heap TIDs, posting lists included, and return their
 * number, which is at most MaxTIDsPerBTreePage.
 */
extern int btree_leaf_heap_tids(Page leaf, ItemPointerData *tids);

static inline BTPageOpaque
btree_page_opaque(Page page)
{
	return (BTPageOpaque) PageGetSpecialPointer(page);
}

static inline IndexTuple
page_tuple(Page page, OffsetNumber offset)
{
	return (IndexTuple) PageGetItem(page, PageGetItemId(page, offset));
}

/* The number of heap TIDs in a leaf's tuple. */
static inline int
tuple_entry_count(IndexTuple tuple)
{
	return BTreeTupleIsPosting(tuple) ? BTreeTupleGetNPosting(tuple) : 1;
}

#endif /* RELATION_BTREE_PAGE_H */
