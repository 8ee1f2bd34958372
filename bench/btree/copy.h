/*-------------------------------------------------------------------------
 *
 * copy.h
 *	  A private copy of a B-tree that can be searched without checks.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BTREE_COPY_H
#define BTREE_COPY_H

#include "bench/btree/shape.h"
#include "common/compat.h"
#include "common/relation/btree_page.h"

/*
 * Every link leads to a validated page of the right level, and every chain of
 * right links ends.  That the keys are in order is not known.
 */
typedef struct IndexCopy
{
	Relation index; /* stays open, for _bt_compare() */
	KeyFormat format;
	Page *pages; /* by block number; NULL where no link leads */
	BlockNumber nblocks;
	BlockNumber root;		/* P_NONE if there is none yet */
	BlockNumber first_leaf; /* likewise */
	uint64 nentries;		/* heap TIDs on the leaves */
	double mean_key_bytes;	/* of the tuples, after decompression */
} IndexCopy;

/* Where a key is, or where it would be inserted. */
typedef struct LeafPosition
{
	BlockNumber block;
	OffsetNumber offset;
} LeafPosition;

/* Raise an error for keys that are not where the operator class puts them. */
compat_noreturn extern void
report_disorder(const IndexCopy *copy, BlockNumber block, const char *detail);

extern IndexCopy *index_copy_create(Relation index);

/* A copy of the same tree whose pages have room, but no contents yet. */
extern IndexCopy *index_copy_blank(const IndexCopy *copy);

static inline BlockNumber
right_sibling(const IndexCopy *copy, BlockNumber block)
{
	return btree_page_opaque(copy->pages[block])->btpo_next;
}

/* The last offset that a search may read. */
static inline OffsetNumber
page_last_offset(Page page)
{
	return P_IGNORE(btree_page_opaque(page)) ? InvalidOffsetNumber :
											   PageGetMaxOffsetNumber(page);
}

/* The size of a tuple without its posting list. */
static inline Size
tuple_key_size(IndexTuple tuple)
{
	return BTreeTupleIsPosting(tuple) ? BTreeTupleGetPostingOffset(tuple) :
										IndexTupleSize(tuple);
}

#endif /* BTREE_COPY_H */
