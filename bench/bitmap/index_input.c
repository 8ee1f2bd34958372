/*-------------------------------------------------------------------------
 *
 * index_input.c
 *	  One condition of bench_bitmap_scan: its index scans, and its tests of a row.
 *
 * The planner chooses the index, and the executor checks the rights and prepares the keys
 * and the expressions, all as for the plain query.  We then run those parts ourselves.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/amapi.h"
#include "commands/defrem.h"
#include "executor/executor.h"
#include "executor/nodeIndexscan.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/plancat.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "bench/bitmap/index_input.h"
#include "common/compat.h"
#include "common/relation/condition.h"

static const char *const other_ways[] = {"enable_seqscan", "enable_indexscan",
										 "enable_indexonlyscan",
										 "enable_tidscan", "jit"};

/* The hook that may edit a relation's list of indexes. */
#if PG_VERSION_NUM >= 190000
#define relation_hook build_simple_rel_hook
#define HOOK_PARAMETERS PlannerInfo *root, RelOptInfo *rel, RangeTblEntry *rte
#define HOOK_ARGUMENTS root, rel, rte
#else
#define relation_hook get_relation_info_hook
#define HOOK_PARAMETERS \
	PlannerInfo *root, Oid relid, bool inherited, RelOptInfo *rel
#define HOOK_ARGUMENTS root, relid, inherited, rel
#endif

typedef void (*RelationHook)(HOOK_PARAMETERS);

static RelationHook outer_hook;

/* A column may have a B-tree beside its BRIN index, and then that is the one we need. */
static void
hide_bitmap_only_indexes(HOOK_PARAMETERS)
{
	ListCell *cell;

	if (outer_hook != NULL)
		outer_hook(HOOK_ARGUMENTS);
	if (root->query_level > 1)
		return;
	foreach(cell, rel->indexlist)
	{
		if (!lfirst_node(IndexOptInfo, cell)->amhasgettuple)
			rel->indexlist = foreach_delete_current(rel->indexlist, cell);
	}
}

/* The planner can run the user's functions, and so come here again. */
static PlannedStmt *
plan_bitmap_scan(Query *query, const char *condition, bool with_any_index)
{
	RelationHook hook_before = relation_hook;
	int nest_level = NewGUCNestLevel();
	PlannedStmt *volatile plan = NULL;

	for (int i = 0; i < lengthof(other_ways); i++)
		set_config_option(other_ways[i], "off", PGC_USERSET, PGC_S_SESSION,
						  GUC_ACTION_SAVE, true, 0, false);
	set_config_option("enable_bitmapscan", "on", PGC_USERSET, PGC_S_SESSION,
					  GUC_ACTION_SAVE, true, 0, false);
	if (!with_any_index && hook_before != hide_bitmap_only_indexes)
	{
		outer_hook = hook_before;
		relation_hook = hide_bitmap_only_indexes;
	}
	PG_TRY();
	{
		plan = query_plan(copyObject(query), condition);
	}
	PG_FINALLY();
	{
		relation_hook = hook_before;
	}
	PG_END_TRY();
	AtEOXact_GUC(true, nest_level);
	return plan;
}

/* Of a BitmapAnd we take one input, and test each row for the rest. */
static void
collect_index_scans(IndexInput *input, PlanState *node)
{
	if (IsA(node, BitmapOrState))
	{
		for (int i = 0; i < castNode(BitmapOrState, node)->nplans; i++)
			collect_index_scans(input,
								castNode(BitmapOrState, node)->bitmapplans[i]);
	}
	else if (IsA(node, BitmapAndState))
	{
		input->needs_test = true;
		collect_index_scans(input,
							castNode(BitmapAndState, node)->bitmapplans[0]);
	}
	else
		input->index_scans =
			lappend(input->index_scans, castNode(BitmapIndexScanState, node));
}

static void
require_tids_one_by_one(const IndexInput *input)
{
	ListCell *cell;

	foreach(cell, input->index_scans)
	{
		Relation index =
			lfirst_node(BitmapIndexScanState, cell)->biss_RelationDesc;

		if (index->rd_indam->amgettuple == NULL)
			ereport(
				ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg(
					"condition \"%s\" needs the %s index \"%s\", which cannot fill a TidStore",
					input->condition, get_am_name(index->rd_rel->relam),
					RelationGetRelationName(index)),
				errdetail(
					"Indexes such as GIN and BRIN give their TIDs only to the server's own bitmap."),
				errhint(
					"Use a condition that a B-tree, hash, GiST or SP-GiST index serves."));
	}
}

IndexInput *
index_input_plan(Relation heap, const char *condition)
{
	IndexInput *input = palloc0(sizeof(IndexInput));
	Query *query = condition_to_query(heap, false, NIL, condition);

	input->heap = heap;
	input->is_volatile = contain_volatile_functions((Node *) query);
	input->condition = condition;
	input->plan = plan_bitmap_scan(query, condition, false);
	if (!IsA(input->plan->planTree, BitmapHeapScan))
		input->plan = plan_bitmap_scan(query, condition, true);
	if (!IsA(input->plan->planTree, BitmapHeapScan))
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("no index of \"%s\" serves condition \"%s\"",
				   RelationGetRelationName(heap), condition),
			errhint(
				"It must be one for which the server can make a plain bitmap scan: not constant in whole or part, and not a join."));
	return input;
}

void
index_input_start(IndexInput *input)
{
	input->query =
		CreateQueryDesc(input->plan, input->condition, GetActiveSnapshot(),
						InvalidSnapshot, None_Receiver, NULL, NULL, 0);
	ExecutorStart(input->query, EXEC_FLAG_SKIP_TRIGGERS);
	input->heap_scan = castNode(BitmapHeapScanState, input->query->planstate);
	input->needs_test = input->plan->planTree->qual != NIL;
	collect_index_scans(input, outerPlanState(input->heap_scan));
	require_tids_one_by_one(input);
}

void
index_input_close(IndexInput *input)
{
	ExecutorFinish(input->query);
	ExecutorEnd(input->query);
	FreeQueryDesc(input->query);
}

/* An index that cannot search for an array is scanned once for each element. */
static void
feed_one_scan(const IndexInput *input, BitmapIndexScanState *node,
			  Feeding *feeding)
{
	Snapshot snapshot = input->query->snapshot;
	IndexScanDesc scan;

	/* This works out the keys that are not constants. */
	ExecReScan(&node->ss.ps);
	if (!node->biss_RuntimeKeysReady)
		return;

	if (feeding_takes_bitmap_scan(feeding))
		scan = compat_index_beginscan_bitmap(node->biss_RelationDesc, snapshot,
											 node->biss_NumScanKeys);
	else
		scan = compat_index_beginscan(input->heap, node->biss_RelationDesc,
									  snapshot, node->biss_NumScanKeys);
	do
	{
		index_rescan(scan, node->biss_ScanKeys, node->biss_NumScanKeys, NULL, 0);
		feed_scan(feeding, scan);
	} while (ExecIndexAdvanceArrayKeys(node->biss_ArrayKeys,
									   node->biss_NumArrayKeys));
	index_endscan(scan);
}

void
index_input_feed(IndexInput *input, Feeding *feeding)
{
	ListCell *cell;

	foreach(cell, input->index_scans)
		feed_one_scan(input, lfirst_node(BitmapIndexScanState, cell), feeding);
}

bool
index_input_matches(IndexInput *input, TupleTableSlot *row, bool recheck)
{
	BitmapHeapScanState *node = input->heap_scan;
	ExprContext *econtext = node->ss.ps.ps_ExprContext;

	if (!recheck && !input->needs_test)
		return true;
	econtext->ecxt_scantuple = row;
	return ExecQualAndReset(node->bitmapqualorig, econtext) &&
		   ExecQualAndReset(node->ss.ps.qual, econtext);
}
