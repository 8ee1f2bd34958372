/*-------------------------------------------------------------------------
 *
 * condition.c
 *	  A user's condition on a table, as a query that can only read.
 *
 * The condition never becomes part of a longer text.  Its parse tree goes into that of a
 * SELECT, which the server then treats like any other: with the caller's rights.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/xact.h"
#include "catalog/pg_authid.h"
#include "nodes/makefuncs.h"
#include "parser/parse_relation.h"
#include "parser/parser.h"
#include "tcop/tcopprot.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "compat.h"
#include "relation/condition.h"

/* An error's position is within the condition, and not within the user's query. */
static void
report_condition(void *arg)
{
	int position = geterrposition();

	if (position > 0)
	{
		errposition(0);
		internalerrposition(position);
		internalerrquery(arg);
	}
	else
		errcontext("condition \"%s\"", (const char *) arg);
}

/* The parser's mode for an expression also takes the other clauses of a SELECT. */
static Node *
parse_expression(const char *condition)
{
	RawStmt *raw =
		linitial_node(RawStmt, raw_parser(condition, RAW_PARSE_PLPGSQL_EXPR));
	SelectStmt *select = castNode(SelectStmt, raw->stmt);
	SelectStmt *bare = makeNode(SelectStmt);

	bare->targetList = select->targetList;
	if (list_length(select->targetList) != 1 ||
		linitial_node(ResTarget, select->targetList)->name != NULL ||
		!equal(select, bare))
		ereport(
			ERROR, errcode(ERRCODE_SYNTAX_ERROR),
			errmsg("a condition must be one expression"),
			errhint(
				"Give only what would follow WHERE, such as \"price < 100\"."));
	return linitial_node(ResTarget, select->targetList)->val;
}

static RangeVar *
name_table(Oid root, Oid relid)
{
	char *schema = get_namespace_name(get_rel_namespace(relid));
	char *name = get_rel_name(relid);
	char *root_name = get_rel_name(root);
	RangeVar *table;

	if (schema == NULL || name == NULL || root_name == NULL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_TABLE),
				errmsg("relation with OID %u was dropped meanwhile", relid));
	table = makeRangeVar(schema, name, -1);
	table->inh = false;
	if (relid != root)
		table->alias = makeAlias(root_name, NIL);
	return table;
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
condition_to_query_under(Oid root, Oid relid, List *column_names,
						 const char *condition)
{
	ErrorContextCallback context = {error_context_stack, report_condition,
									unconstify(char *, condition)};
	RangeVar *table = name_table(root, relid);
	SelectStmt *select = makeNode(SelectStmt);
	RawStmt *raw = makeNode(RawStmt);
	RangeTblEntry *entry;
	List *queries;
	Query *query;

	error_context_stack = &context;
	select->targetList = make_targets(column_names);
	select->fromClause = list_make1(table);
	select->whereClause = parse_expression(condition);
	raw->stmt = (Node *) select;
	queries = compat_analyze_and_rewrite(raw, condition, NULL, 0, NULL);
	error_context_stack = context.previous;

	/* A lock keeps the table's name, but not its schema's. */
	query = linitial_node(Query, queries);
	entry = linitial_node(RangeTblEntry, query->rtable);
	if (entry->relid != relid)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_TABLE),
				errmsg("the schema of \"%s\" was renamed meanwhile",
					   table->relname));

	/* The gate has checked root.  A subquery on the same table has an entry of its own. */
	if (relid != root)
	{
#if PG_VERSION_NUM >= 160000
		getRTEPermissionInfo(query->rteperminfos, entry)->checkAsUser =
			BOOTSTRAP_SUPERUSERID;
#else
		entry->checkAsUser = BOOTSTRAP_SUPERUSERID;
#endif
	}
	return query;
}

Query *
condition_to_query(Relation heap, const char *condition)
{
	return condition_to_query_under(RelationGetRelid(heap),
									RelationGetRelid(heap), NIL, condition);
}

/* From 16 on, the setting cannot be changed for the length of a function. */
bool
read_only_begin(void)
{
	bool was_read_only = XactReadOnly;

	XactReadOnly = true;
	return was_read_only;
}

void
read_only_end(bool was_read_only)
{
	XactReadOnly = was_read_only;
}
