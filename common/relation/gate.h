/*-------------------------------------------------------------------------
 *
 * gate.h
 *	  The one place where a user's relation is locked and opened.
 *
 * Every function here takes AccessShareLock and nothing stronger.
 *
 *-------------------------------------------------------------------------
 */
#ifndef RELATION_GATE_H
#define RELATION_GATE_H

#include "nodes/pg_list.h"
#include "utils/rel.h"

/*
 * Open a table, materialized view or TOAST relation that is stored as a heap.
 * If it cannot be read here and by this user, raise an error that says why.
 */
extern Relation gate_open_heap(Oid relid);

/* The same, or a partitioned table, for a query that will check the rights itself. */
extern Relation gate_open_root(Oid root);

/*
 * Open a heap under root, or any heap if root is invalid.  As in a query, the right to read
 * root covers those under it.  With "for_counts", a member of pg_monitor needs no right.
 */
extern Relation gate_open_heap_under(Oid root, Oid relid, bool for_counts);

/* The same, but NULL in place of an error, except for root itself. */
extern Relation gate_try_open_heap(Oid root, Oid relid);

/* Open the indexes, of any type, that VACUUM would scan for an open heap. */
extern List *gate_open_indexes(Relation heap);

/* Open a valid B-tree index, whose table the user must be allowed to read whole. */
extern Relation gate_open_btree(Oid indexid);

/* Close what was opened above, and release its locks at once. */
extern void gate_close_heap(Relation heap);
extern void gate_close_indexes(List *indexes);
extern void gate_close_btree(Relation index);

#endif /* RELATION_GATE_H */
