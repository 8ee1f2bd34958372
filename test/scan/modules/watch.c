/*-------------------------------------------------------------------------
 *
 * watch.c
 *	  Logs each bitmap scan that runs, and whether it is ours or the server's.
 *
 * A node is logged when it is first asked for a row, so one that is only planned or
 * explained does not count.  Workers log nothing.
 *
 * It also stands for any other user of the planner's and the executor's hooks.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/parallel.h"
#include "executor/executor.h"
#include "fmgr.h"
#include "nodes/extensible.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "utils/guc.h"

PG_MODULE_MAGIC;

extern PGDLLEXPORT void _PG_init(void);

static ExecutorStart_hook_type next_start_hook;
static set_rel_pathlist_hook_type next_pathlist_hook;

/* All nodes of one type have the same function. */
static ExecProcNodeMtd custom_scan_function;
static ExecProcNodeMtd bitmap_scan_function;

static TupleTableSlot *
log_first_call(PlanState *node)
{
	bool ours = IsA(node, CustomScanState);

	node->ExecProcNodeReal = ours ? custom_scan_function : bitmap_scan_function;
	if (node->ExecProcNode == log_first_call)
		node->ExecProcNode = node->ExecProcNodeReal;

	/* With every kind of scan disabled, the planner may still take the server's. */
	if (ours || enable_bitmapscan)
		ereport(
			LOG_SERVER_ONLY,
			errmsg_internal("bitmap scan by %s", ours ? "radix_scan" : "core"),
			errhidestmt(true), errhidecontext(true));
	return node->ExecProcNodeReal(node);
}

static void
intercept(PlanState *node, ExecProcNodeMtd *original)
{
	/* The walk can reach a subplan twice. */
	if (node->ExecProcNodeReal == log_first_call)
		return;
	*original = node->ExecProcNodeReal;
	node->ExecProcNodeReal = log_first_call;
}

static bool
intercept_scans(PlanState *node, void *context)
{
	if (IsA(node, BitmapHeapScanState))
		intercept(node, &bitmap_scan_function);
	else if (IsA(node, CustomScanState) &&
			 strcmp(((CustomScanState *) node)->methods->CustomName,
					"RadixBitmapScan") == 0)
		intercept(node, &custom_scan_function);
	return planstate_tree_walker(node, intercept_scans, context);
}

static void
start_executor(QueryDesc *query, int eflags)
{
	if (next_start_hook != NULL)
		next_start_hook(query, eflags);
	else
		standard_ExecutorStart(query, eflags);
	if (!IsParallelWorker())
		intercept_scans(query->planstate, NULL);
}

/* With test.veto set, forbid all but sequential scans, as a module of hints might. */
static void
veto_paths(PlannerInfo *root, RelOptInfo *rel, Index rti, RangeTblEntry *rte)
{
	ListCell *cell;

	if (next_pathlist_hook != NULL)
		next_pathlist_hook(root, rel, rti, rte);
	if (rte->rtekind != RTE_RELATION ||
		GetConfigOption("test.veto", true, false) == NULL)
		return;

	foreach(cell, rel->pathlist)
	{
		if (IsA(lfirst(cell), CustomPath))
			elog(WARNING, "a custom path is vetoed");
	}
	rel->partial_pathlist = NIL;
	rel->pathlist = list_make1(create_seqscan_path(root, rel, NULL, 0));
}

void
_PG_init(void)
{
	next_start_hook = ExecutorStart_hook;
	ExecutorStart_hook = start_executor;
	next_pathlist_hook = set_rel_pathlist_hook;
	set_rel_pathlist_hook = veto_paths;
}
