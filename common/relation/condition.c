/*-------------------------------------------------------------------------
 *
 * condition.c
 *	  A user's query, or a condition on a table as the query that the user would write.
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
#include "nodes/nodeFuncs.h"
#include "parser/parser.h"
#include "tcop/tcopprot.h"
#include "tcop/utility.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "common/compat.h"
#include "common/relation/condition.h"

/* An error's position is within our argument, and not within the statement that called us. */
static bool
relocate_error(const char *text)
{
	int position = geterrposition();

	if (position > 0)
	{
		errposition(0);
		internalerrposition(position);
		internalerrquery(text);
	}
	return position > 0;
}

static void
report_clause(void *clause)
{
	if (!relocate_error(clause))
		errcontext("condition \"%s\"", (const char *) clause);
}

static void
report_query(void *text)
{
	if (!relocate_error(text))
		errcontext("query \"%s\"", (const char *) text);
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

/* The caller's lock keeps the table's name, but not its schema's. */
void
condition_require_table(const Query *query, Relation table)
{
	if (linitial_node(RangeTblEntry, query->rtable)->relid !=
		RelationGetRelid(table))
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_TABLE),
				errmsg("the schema of \"%s\" was renamed meanwhile",
					   RelationGetRelationName(table)));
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

	condition_require_table(query, table);
	return query;
}

/* The executor would allow these for a temporary table. */
static bool
writes_or_locks(Node *node, void *context)
{
	Query *query = (Query *) node;

	if (node == NULL)
		return false;
	if (!IsA(node, Query))
		return expression_tree_walker(node, writes_or_locks, context);
	return query->commandType != CMD_SELECT || query->rowMarks != NIL ||
		   query_tree_walker(query, writes_or_locks, context, 0);
}

Query *
text_to_query(const char *text)
{
	ErrorContextCallback context = {error_context_stack, report_query,
									unconstify(char *, text)};
	List *statements;
	RawStmt *raw;
	List *queries = NIL;

	Assert(XactReadOnly && IsSubTransaction());
	error_context_stack = &context;
	statements = raw_parser(text, RAW_PARSE_DEFAULT);
	if (list_length(statements) != 1)
		ereport(ERROR, errcode(ERRCODE_SYNTAX_ERROR),
				errmsg("the query must be one statement, not %d",
					   list_length(statements)));

	raw = linitial_node(RawStmt, statements);
	if (IsA(raw->stmt, SelectStmt))
		queries = compat_analyze_and_rewrite(raw, text, NULL, 0, NULL);
	else if (GetCommandLogLevel(raw->stmt) == LOGSTMT_ALL)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("%s is not a query", CreateCommandName(raw->stmt)),
				errhint("Give one SELECT, TABLE or VALUES statement."));

	if (list_length(queries) != 1 || writes_or_locks(linitial(queries), NULL))
		ereport(
			ERROR, errcode(ERRCODE_READ_ONLY_SQL_TRANSACTION),
			errmsg("the query must be read-only"),
			errhint(
				"Give a SELECT without INTO, FOR UPDATE or FOR SHARE, and with no WITH query that changes data."));
	error_context_stack = context.previous;
	return linitial_node(Query, queries);
}

static PlannedStmt *
plan_with_options(Query *query, const char *text, int cursor_options)
{
	Assert(XactReadOnly && IsSubTransaction());
#if PG_VERSION_NUM >= 190000
	return pg_plan_query(query, text, cursor_options, NULL, NULL);
#else
	return pg_plan_query(query, text, cursor_options, NULL);
#endif
}

PlannedStmt *
query_plan(Query *query, const char *text)
{
	return plan_with_options(query, text, 0);
}

PlannedStmt *
query_plan_freely(Query *query, const char *text)
{
	return plan_with_options(query, text, CURSOR_OPT_PARALLEL_OK);
}

QueryDesc *
query_start_in(QueryEnvironment *env, PlannedStmt *plan, const char *text,
			   DestReceiver *receiver, int instrument_options)
{
	QueryDesc *desc =
		CreateQueryDesc(plan, text, GetActiveSnapshot(), InvalidSnapshot,
						receiver, NULL, env, instrument_options);

	Assert(XactReadOnly && IsSubTransaction());
	ExecutorStart(desc, 0);
	return desc;
}

QueryDesc *
query_start(PlannedStmt *plan, const char *text, DestReceiver *receiver,
			int instrument_options)
{
	return query_start_in(NULL, plan, text, receiver, instrument_options);
}

void
query_execute(QueryDesc *desc)
{
#if PG_VERSION_NUM >= 180000
	ExecutorRun(desc, ForwardScanDirection, 0);
#else
	ExecutorRun(desc, ForwardScanDirection, 0, true);
#endif
}

void
query_end(QueryDesc *desc)
{
	ExecutorFinish(desc);
	ExecutorEnd(desc);
	FreeQueryDesc(desc);
}
