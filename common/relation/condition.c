/*-------------------------------------------------------------------------
 *
 * condition.c
 *	  A user's condition on a table, as the query that the user would write.
 *
 * The condition is parsed as a WHERE clause by itself, so it cannot reach into the rest of
 * the query.  From there on the server does all, as for any SELECT of that role: names,
 * rights, partitions and inheritance children.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/xact.h"
#include "executor/executor.h"
#include "nodes/makefuncs.h"
#include "parser/parser.h"
#include "tcop/tcopprot.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "common/compat.h"
#include "common/relation/condition.h"

/* An error's position is within the clause, and not within the user's query. */
static void
report_clause(void *clause)
{
	int position = geterrposition();

	if (position > 0)
	{
		errposition(0);
		internalerrposition(position);
		internalerrquery(clause);
	}
	else
		errcontext("condition \"%s\"", (const char *) clause);
}

/*
 * In this mode the parser takes what would follow SELECT, of which all is optional.  An
 * expression alone would be taken for a target list, where "*" and "ALL x" are valid.
 */
static RawStmt *
parse_clause(const char *clause)
{
	RawStmt *raw =
		linitial_node(RawStmt, raw_parser(clause, RAW_PARSE_PLPGSQL_EXPR));
	SelectStmt *bare = makeNode(SelectStmt);

	bare->whereClause = castNode(SelectStmt, raw->stmt)->whereClause;
	if (!equal(raw->stmt, bare))
		ereport(
			ERROR, errcode(ERRCODE_SYNTAX_ERROR),
			errmsg("a condition must be one expression"),
			errhint(
				"Give only what would follow WHERE, such as \"price < 100\"."));
	return raw;
}

static List *
make_targets(List *column_names)
{
	List *targets = NIL;
	ListCell *cell;

	foreach(cell, column_names)
	{
		ResTarget *target = makeNode(ResTarget);
		ColumnRef *column = makeNode(ColumnRef);

		column->fields = list_make1(makeString(lfirst(cell)));
		column->location = target->location = -1;
		target->val = (Node *) column;
		targets = lappend(targets, target);
	}
	return targets;
}

Query *
condition_to_query(Relation table, bool with_children, List *column_names,
				   const char *condition)
{
	char *clause = psprintf("WHERE %s", condition);
	ErrorContextCallback context = {error_context_stack, report_clause, clause};
	RangeVar *name =
		makeRangeVar(get_namespace_name(RelationGetNamespace(table)),
					 pstrdup(RelationGetRelationName(table)), -1);
	RawStmt *raw;
	SelectStmt *select;
	Query *query;

	Assert(XactReadOnly && IsSubTransaction());
	name->inh = with_children;

	error_context_stack = &context;
	raw = parse_clause(clause);
	select = castNode(SelectStmt, raw->stmt);
	select->targetList = make_targets(column_names);
	select->fromClause = list_make1(name);
	query = linitial_node(
		Query, compat_analyze_and_rewrite(raw, clause, NULL, 0, NULL));
	error_context_stack = context.previous;

	/* The caller's lock keeps the table's name, but not its schema's. */
	if (linitial_node(RangeTblEntry, query->rtable)->relid !=
		RelationGetRelid(table))
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_TABLE),
				errmsg("the schema of \"%s\" was renamed meanwhile",
					   name->relname));
	return query;
}

PlannedStmt *
query_plan(Query *query, const char *text)
{
	Assert(XactReadOnly && IsSubTransaction());
#if PG_VERSION_NUM >= 190000
	return pg_plan_query(query, text, 0, NULL, NULL);
#else
	return pg_plan_query(query, text, 0, NULL);
#endif
}

void
query_run(PlannedStmt *plan, const char *text, DestReceiver *receiver)
{
	QueryDesc *desc;

	Assert(XactReadOnly && IsSubTransaction());

	/* To an older snapshot, a table that was rewritten while we waited for it is empty. */
	PushActiveSnapshot(GetTransactionSnapshot());
	desc = CreateQueryDesc(plan, text, GetActiveSnapshot(), InvalidSnapshot,
						   receiver, NULL, NULL, 0);
	ExecutorStart(desc, 0);
#if PG_VERSION_NUM >= 180000
	ExecutorRun(desc, ForwardScanDirection, 0);
#else
	ExecutorRun(desc, ForwardScanDirection, 0, true);
#endif
	ExecutorFinish(desc);
	ExecutorEnd(desc);
	FreeQueryDesc(desc);
	PopActiveSnapshot();
}
