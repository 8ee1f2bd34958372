/*-------------------------------------------------------------------------
 *
 * descend.h
 *	  Descents from the root of a copied B-tree to a place on a leaf.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BTREE_DESCEND_H
#define BTREE_DESCEND_H

#include "bench/btree/copy.h"

typedef LeafPosition (*DescendFunction)(const IndexCopy *copy, BTScanInsert key);

/*
 * The tuple that a binary search of the offsets from low up to, but without,
 * high compares next.  The page layouts depend on this choice.
 */
static inline int
search_midpoint(int low, int high)
{
	return (int) ((unsigned) (low + high) / 2);
}

/* With SHAPE_GENERIC and no prefix, this is the descent with _bt_compare(). */
extern DescendFunction choose_descent(KeyShape shape, bool skip_prefix);

/* The descent with _bt_compare(), prefetching both next midpoints. */
extern LeafPosition descend_prefetching(const IndexCopy *copy, BTScanInsert key);

/* The descent with _bt_compare(), counting the tuples' cache lines. */
extern int count_cache_lines(const IndexCopy *copy, BTScanInsert key);

#endif /* BTREE_DESCEND_H */
