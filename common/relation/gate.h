/*-------------------------------------------------------------------------
 *
 * gate.h
 *	  The one place where a user's relation is locked, checked and opened.
 *
 * Every function here takes AccessShareLock and nothing stronger.
 *
 *-------------------------------------------------------------------------
 */
#ifndef RELATION_GATE_H
#define RELATION_GATE_H

#include "nodes/pg_list.h"
#include "utils/rel.h"

#include "common/relation/skipped.h"

/*
 * Open a table, materialized view or TOAST relation that is stored as a heap.
 * If it cannot be read here and by this user, raise an error that says why.
 */
extern Relation gate_open_heap(Oid relid);

/* The same, or a partitioned table, for a query that will check the rights itself. */
extern Relation gate_open_root(Oid root);

/*
 * The OIDs of the heaps under root: itself or its partitions, each followed
 * by its TOAST relation.  InvalidOid stands for the database.  Raises the
 * errors of gate_open_heap() for root, and leaves no lock.
 */
extern List *gate_list_heaps(Oid root);

/*
 * Open one of those, or return NULL if it is gone or cannot be read, and count
 * it in "skipped".  As in a query, the right to read root covers its partitions.
 */
extern Relation gate_open_listed_heap(Oid root, Oid relid,
									  SkippedTables *skipped);

/*
 * The OIDs of root, its partitions and its inheritance children, for a caller that reads
 * only the catalogs.  It needs no right, and waits for no lock.
 */
extern List *gate_peek_tables(Oid root);

/* A heap's storage parameters, or NULL if it has none.  Needs no lock either. */
extern const StdRdOptions *gate_peek_options(Oid relid);

/* The table that a TOAST relation belongs to.  Any other relation is its own. */
extern Oid gate_table_of(Oid relid);

/*
 * As gate_peek_tables, with InvalidOid for the database, and a way to open each of those
 * and their TOAST relations.  With "for_counts", a member of pg_monitor needs no right.
 */
extern List *gate_list_tables(Oid root, bool for_counts);
extern Relation gate_open_heap_under(Oid root, Oid relid, bool for_counts);

/* Raise ERRCODE_OBJECT_IN_USE if our lock on the heap keeps another process waiting. */
extern void gate_give_way(Relation heap);

/*
 * Raise an error if row security applies to the user.  Whatever takes or returns
 * a heap's TIDs must call this; counts for the whole table need not.
 */
extern void gate_require_every_row(Oid relid);

/* Open the indexes, of any type, that VACUUM would scan for an open heap. */
extern List *gate_open_indexes(Relation heap);

/* Open a valid B-tree index, whose table the user must be allowed to read whole. */
extern Relation gate_open_btree(Oid indexid);

/* Close what was opened above, and release its locks at once. */
extern void gate_close_heap(Relation heap);
extern void gate_close_indexes(List *indexes);
extern void gate_close_btree(Relation index);

#endif /* RELATION_GATE_H */
