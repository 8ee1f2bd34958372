/*-------------------------------------------------------------------------
 *
 * condition.h
 *	  A user's condition on a table, as a query that can only read.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_RELATION_CONDITION_H
#define BENCH_RELATION_CONDITION_H

#include "nodes/parsenodes.h"
#include "utils/relcache.h"

/*
 * "SELECT FROM ONLY heap WHERE condition", analyzed and rewritten.  The text is parsed by
 * itself, and anything but one expression raises an error.
 */
extern Query *condition_to_query(Relation heap, const char *condition);

/*
 * The same for root or a table under it, with these columns.  The condition is written for
 * root, and as in a query of root, the caller's rights on another table do not count.
 */
extern Query *condition_to_query_under(Oid root, Oid relid, List *column_names,
									   const char *condition);

/*
 * Forbid writes, for as long as a condition is planned or run.  Returns what
 * read_only_end takes; the abort after an error ends it too.
 */
extern bool read_only_begin(void);
extern void read_only_end(bool was_read_only);

#endif /* BENCH_RELATION_CONDITION_H */
