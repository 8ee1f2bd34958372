/*-------------------------------------------------------------------------
 *
 * conditions.c
 *	  A plan in which each of a user's conditions is one input of a bitmap scan.
 *
 * Given "a AND b", the planner may well use one index and test the rest on each row.  So we
 * give it "true = ALL (ARRAY[a, b])", or ANY for an OR, which means the same and which it
 * cannot take apart.  By the time that it makes a table's paths, it has simplified each
 * element and translated it for that table.  There we ask it for the best bitmap of each,
 * as if that were the only condition, and combine those.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_operator.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/restrictinfo.h"
#include "storage/bufmgr.h"
#include "utils/fmgroids.h"
#include "utils/guc.h"
#include "utils/rel.h"

#include "bench/bitmap/conditions.h"
#include "bench/bitmap/trial.h"
#include "common/relation/condition.h"

/* We know our array by this place in the text, which no parser gives. */
#define BUNDLE_LOCATION (-21)

static set_rel_pathlist_hook_type next_pathlist_hook;

/* Those that are being planned, or NULL. */
static const Conditions *planning;

static void
restrict_table(PlannerInfo *root, RelOptInfo *rel, List *clauses)
{
	ListCell *cell;

	rel->baserestrictinfo = clauses;
	foreach(cell, rel->indexlist)
		lfirst_node(IndexOptInfo, cell)->predOK = false;
	check_index_predicates(root, rel);
	set_baserel_size_estimates(root, rel);
}

static List *
make_clauses(PlannerInfo *root, Expr *condition)
{
	List *parts = make_ands_implicit(canonicalize_qual(condition, false));
	List *clauses = NIL;
	ListCell *cell;

	foreach(cell, parts)
		clauses = lappend(clauses, make_simple_restrictinfo(root, lfirst(cell)));
	return clauses;
}

/* NULL if no index serves them.  This leaves the table with other paths and clauses. */
static Path *
best_bitmap(PlannerInfo *root, RelOptInfo *rel, List *clauses)
{
	ListCell *cell;

	restrict_table(root, rel, clauses);
	rel->pathlist = NIL;
	create_index_paths(root, rel);
	foreach(cell, rel->pathlist)
	{
		if (IsA(lfirst(cell), BitmapHeapPath))
			return lfirst_node(BitmapHeapPath, cell)->bitmapqual;
	}
	return NULL;
}

/* The elements of our array that can be true in this table, or NIL if the whole cannot. */
static List *
live_conditions(const ScalarArrayOpExpr *bundle, Oid relid)
{
	List *live = NIL;
	ListCell *cell;

	foreach(cell, lsecond_node(ArrayExpr, bundle->args)->elements)
	{
		if (list_member_oid(
				list_nth(planning->tables, foreach_current_index(cell)), relid))
			live = lappend(live, lfirst(cell));
		else if (!planning->is_or)
			return NIL;
	}
	return live;
}

/* Returns the clauses that the table's one new path stands for, or NIL if it got none. */
static List *
combine_bitmaps(PlannerInfo *root, RelOptInfo *rel, List *conditions)
{
	List *old_clauses = rel->baserestrictinfo;
	List *old_paths = rel->pathlist;
	List *bitmaps = NIL;
	List *clauses = NIL;
	Path *combined;
	ListCell *cell;

	foreach(cell, conditions)
	{
		List *own = make_clauses(root, lfirst(cell));

		bitmaps = lappend(bitmaps, best_bitmap(root, rel, own));
		clauses = list_concat(clauses, own);
	}
	restrict_table(root, rel, old_clauses);
	rel->pathlist = old_paths;
	if (list_member_ptr(bitmaps, NULL))
		return NIL;

	if (list_length(bitmaps) == 1)
		combined = linitial(bitmaps);
	else if (!planning->is_or)
		combined = (Path *) create_bitmap_and_path(root, rel, bitmaps);
	else
	{
		combined = (Path *) create_bitmap_or_path(root, rel, bitmaps);
		clauses =
			make_clauses(root, (Expr *) eval_const_expressions(
								   root, (Node *) make_orclause(conditions)));
	}
	rel->pathlist =
		list_make1(create_bitmap_heap_path(root, rel, combined, NULL, 1, 0));
	return clauses;
}

static void
add_paths(PlannerInfo *root, RelOptInfo *rel, Index rti, RangeTblEntry *rte)
{
	List *clauses = NIL;

	if (planning != NULL && !rte->inh && rel->baserestrictinfo != NIL)
	{
		Expr *first = linitial_node(RestrictInfo, rel->baserestrictinfo)->clause;
		ScalarArrayOpExpr *bundle = (ScalarArrayOpExpr *) first;

		if (IsA(first, ScalarArrayOpExpr) && bundle->location == BUNDLE_LOCATION)
		{
			List *live = live_conditions(bundle, rte->relid);

			if (live == NIL)
				mark_dummy_rel(rel);
			else
				clauses = combine_bitmaps(root, rel, live);
		}
	}

	/* Our scan would find other bitmaps for the real clauses, so it sees only the array. */
	next_pathlist_hook(root, rel, rti, rte);
	if (clauses != NIL)
		rel->baserestrictinfo = clauses;
}

void
conditions_init(void)
{
	Assert(set_rel_pathlist_hook != NULL);
	next_pathlist_hook = set_rel_pathlist_hook;
	set_rel_pathlist_hook = add_paths;
}

QueryDesc *
conditions_start(const Conditions *conditions, DestReceiver *receiver,
				 int instrument_options)
{
	static const char *const other_ways[] = {
		"enable_seqscan", "enable_indexscan", "enable_indexonlyscan",
		"enable_tidscan", "jit"};
	const Conditions *outer = planning;
	int nest_level = NewGUCNestLevel();
	PlannedStmt *volatile plan = NULL;

	for (int i = 0; i < lengthof(other_ways); i++)
		set_config_option(other_ways[i], "off", PGC_USERSET, PGC_S_SESSION,
						  GUC_ACTION_SAVE, true, 0, false);
	set_config_option("enable_bitmapscan", "on", PGC_USERSET, PGC_S_SESSION,
					  GUC_ACTION_SAVE, true, 0, false);

	/* The planner can run the user's functions, and so come here again. */
	planning = conditions;
	PG_TRY();
	{
		plan = query_plan(copyObject(conditions->query), conditions->text);
	}
	PG_FINALLY();
	{
		planning = outer;
	}
	PG_END_TRY();
	AtEOXact_GUC(true, nest_level);
	return query_start(plan, conditions->text, receiver, instrument_options);
}

/* The top node, or the children of an Append less those that were pruned. */
static List *
top_nodes(QueryDesc *desc)
{
	AppendState *append = (AppendState *) desc->planstate;
	List *nodes = NIL;

	if (!IsA(append, AppendState))
		return list_make1(desc->planstate);
	for (int i = 0; i < append->as_nplans; i++)
		nodes = lappend(nodes, append->appendplans[i]);
	return nodes;
}

List *
conditions_scans(QueryDesc *desc)
{
	List *scans = top_nodes(desc);
	ListCell *cell;

	foreach(cell, scans)
	{
		if (!is_bitmap_scan(lfirst(cell)))
			scans = foreach_delete_current(scans, cell);
	}
	return scans;
}

/* The OIDs of the tables that the plan reads, which must be by bitmap scans. */
static List *
served_tables(const Conditions *conditions, Relation table, bool may_be_none)
{
	QueryDesc *desc = conditions_start(conditions, None_Receiver, 0);
	List *nodes = top_nodes(desc);
	Relation unserved =
		conditions_scans(desc) != NIL || may_be_none ? NULL : table;
	List *oids = NIL;
	ListCell *cell;

	foreach(cell, nodes)
	{
		ScanState *scan = lfirst(cell);

		if (is_bitmap_scan(&scan->ps) || IsA(scan, SeqScanState))
			oids = lappend_oid(oids, RelationGetRelid(scan->ss_currentRelation));
		else if (!may_be_none)
			unserved = table;

		/* The parent of inheritance children often has no row, and no index. */
		if (IsA(scan, SeqScanState) &&
			RelationGetNumberOfBlocks(scan->ss_currentRelation) > 0)
			unserved = scan->ss_currentRelation;
	}
	if (unserved != NULL)
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("no index of \"%s\" serves condition \"%s\"",
				   RelationGetRelationName(unserved), conditions->text),
			errhint(
				"It must be one for which the server can make a plain bitmap scan: not constant in whole or part, and not a join."));
	query_end(desc);
	return oids;
}

static Node *
make_bundle(List *elements, bool is_or)
{
	ArrayExpr *array = makeNode(ArrayExpr);
	ScalarArrayOpExpr *bundle = makeNode(ScalarArrayOpExpr);

	array->array_typeid = BOOLARRAYOID;
	array->element_typeid = BOOLOID;
	array->elements = elements;
	array->location = -1;

	bundle->opno = BooleanEqualOperator;
	bundle->opfuncid = F_BOOLEQ;
	bundle->useOr = is_or;
	bundle->args = list_make2(makeBoolConst(true, false), array);
	bundle->location = BUNDLE_LOCATION;
	return (Node *) bundle;
}

Conditions *
conditions_prepare(Relation table, List *texts, bool is_or)
{
	Conditions *all = palloc0(sizeof(Conditions));
	List *elements = NIL;
	bool has_sublinks = false;
	ListCell *cell;

	foreach(cell, texts)
	{
		Conditions one = {.text = lfirst(cell)};

		one.query = condition_to_query(
			table, true, list_make2("tableoid", "ctid"), one.text);
		all->tables = lappend(all->tables, served_tables(&one, table, false));
		all->query = one.query;
		all->text =
			all->text == NULL ?
				one.text :
				psprintf("%s %s %s", all->text, is_or ? "OR" : "AND", one.text);
		elements = lappend(elements, one.query->jointree->quals);
		has_sublinks |= one.query->hasSubLinks;
	}
	all->is_or = is_or;

	/* With several tables, the array also keeps the executor from pruning any later on. */
	if (list_length(texts) > 1 || list_length(linitial(all->tables)) > 1)
	{
		all->query->jointree->quals = make_bundle(elements, is_or);
		all->query->hasSubLinks = has_sublinks;
		served_tables(all, table, true);
	}
	return all;
}
