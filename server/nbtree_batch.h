/*-------------------------------------------------------------------------
 *
 * nbtree_batch.h
 *	  The dead entries of a B-tree leaf, from one lookup of all its TIDs.
 *
 *-------------------------------------------------------------------------
 */
#ifndef NBTREE_BATCH_H
#define NBTREE_BATCH_H

#include "access/nbtree.h"
#include "access/tidstore.h"

/*
 * For a scan whose callback is TidStoreBatchCallback.  Gives the arrays that
 * _bt_delitems_vacuum takes, and counts the leaf's dead and live TIDs.
 */
extern void art_btree_find_dead(BTVacState *vstate, Buffer leaf,
								OffsetNumber *deletable, int *ndeletable,
								BTVacuumPosting *updatable, int *nupdatable,
								int *ndead, int *nlive);

#endif /* NBTREE_BATCH_H */
