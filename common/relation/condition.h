/*-------------------------------------------------------------------------
 *
 * condition.h
 *	  A user's query, or a condition on a table as the query that the user would write.
 *
 * Analyzing, planning and running a query can each run the user's code, so all of that
 * belongs inside read_only_run() or read_only_try().
 *
 *-------------------------------------------------------------------------
 */
#ifndef RELATION_CONDITION_H
#define RELATION_CONDITION_H

#include "executor/execdesc.h"
#include "nodes/parsenodes.h"
#include "nodes/plannodes.h"
#include "tcop/dest.h"
#include "utils/relcache.h"

/*
 * "SELECT columns FROM [ONLY] table WHERE condition", analyzed and rewritten.  Anything
 * but one expression raises an error.
 */
extern Query *condition_to_query(Relation table, bool with_children,
								 List *column_names, const char *condition);

/* The same for a whole query.  Anything but one read-only SELECT raises an error. */
extern Query *text_to_query(const char *text);

/* Raise an error unless the first table of a query that we wrote is the one that we meant. */
extern void condition_require_table(const Query *query, Relation table);

/* Only the second may give a parallel plan.  Both change the query. */
extern PlannedStmt *query_plan(Query *query, const char *text);
extern PlannedStmt *query_plan_freely(Query *query, const char *text);

/* Run a plan on the active snapshot, to its end or until the receiver has had enough. */
extern QueryDesc *query_start(PlannedStmt *plan, const char *text,
							  DestReceiver *receiver, int instrument_options);
extern void query_execute(QueryDesc *desc);
extern void query_end(QueryDesc *desc);

/* The same, for a query that names a relation of "env". */
extern QueryDesc *query_start_in(QueryEnvironment *env, PlannedStmt *plan,
								 const char *text, DestReceiver *receiver,
								 int instrument_options);

#endif /* RELATION_CONDITION_H */
