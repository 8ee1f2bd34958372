/*-------------------------------------------------------------------------
 *
 * purge.h
 *	  The rows that a user's DELETE would remove, found by a SELECT.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_ADVICE_PURGE_H
#define BENCH_ADVICE_PURGE_H

#include "nodes/plannodes.h"
#include "utils/relcache.h"

#include "tidstore.h"

typedef struct Purge Purge;

/*
 * Plan and run the condition on root and all tables under it, inside one read_only_try().
 * The errors are those of the user's own query.  The first takes the query's locks.  The
 * second returns NULL if the rows exceed memory_limit.
 */
extern PlannedStmt *purge_plan(Relation root, const char *condition);
extern Purge *purge_find(PlannedStmt *plan, const char *condition);

/* The rows of one of those tables, or of a TOAST relation whose chunks were added. */
extern ArtTidStore *purge_rows(const Purge *purge, Relation heap);

/* Find the chunks of the values of a table's rows.  They are in the current context. */
extern void purge_add_chunks(Purge *purge, Relation table);

/* Do those chunks tell only of columns that the user may read? */
extern bool purge_may_count_chunks(Oid root, Relation table);

#endif /* BENCH_ADVICE_PURGE_H */
