/*-------------------------------------------------------------------------
 *
 * planner.c
 *	  Where the planner may use our scan, and what that costs.
 *
 * Our path wraps one of the server's bitmap heap paths.  So the server decides which
 * indexes serve which conditions, and what must be rechecked, with all its rules for row
 * security and partial indexes.  The cost is the server's too, less what that charges for
 * rows on lossy pages that we will not have to visit.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/table.h"
#include "access/tableam.h"
#include "miscadmin.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "utils/rel.h"

#include "scan/lost_paths.h"
#include "scan/node.h"
#include "tidbitmap.h"

/* With fewer TIDs from the indexes, our scan gains too little to be sure of it. */
#define MIN_TIDS 1000

/* What it costs to put a TID into our bitmap, and what more if that must keep making room. */
#define OPERATORS_A_TID 2
#define OPERATORS_IF_LOSSY 8

/*
 * Where the planner knows nothing of a bound, it expects a third of the rows.  The truth may
 * be all of them, so from about there on we do not draw a query away from a sequential scan.
 */
#define MOST_SELECTIVITY 0.3

static Plan *make_plan(PlannerInfo *root, RelOptInfo *rel, CustomPath *path,
					   List *tlist, List *clauses, List *child_plans);

static const CustomPathMethods path_methods = {.CustomName = RADIX_SCAN_NAME,
											   .PlanCustomPath = make_plan};

/* What the index scans below a bitmap heap path are expected to give. */
typedef struct Inputs
{
	double direct_tids; /* those that go straight into our bitmap */
	bool is_lossy; /* some other input outgrows the server's bitmap on its way to us */
} Inputs;

/* Our scan against the server's, where that would be lossy. */
typedef struct Savings
{
	double lossy_share; /* of our pages */
	Cost filling;		/* what we add before the first row */
	Cost net;			/* what we save in all; may be negative */
} Savings;

/* What holds for all paths of a table. */
typedef struct Planning
{
	PlannerInfo *root;
	const RangeTblEntry *rte;
	RadixScanMode mode;
	bool may_be_cheaper; /* or else we only take the place of paths that have won */
	List *cheaper;		 /* our paths that must compete anew */
} Planning;

/* The rows that a bitmap heap scan visits if no page is lossy. */
static double
exact_rows(RelOptInfo *rel, Path *bitmapqual)
{
	Cost cost;
	Selectivity selectivity;

	cost_bitmap_tree_node(bitmapqual, &cost, &selectivity);
	return clamp_row_est(selectivity * rel->tuples);
}

/* The rows that the server expects to visit with its own bitmap. */
static double
server_rows(PlannerInfo *root, RelOptInfo *rel, Path *bitmapqual)
{
	double rows;

	compute_bitmap_pages(root, rel, bitmapqual, 1, NULL, &rows);
	return rows;
}

static void
survey_inputs(PlannerInfo *root, RelOptInfo *rel, Path *input, Inputs *inputs)
{
	ListCell *cell;

	if (!IsA(input, IndexPath))
	{
		check_stack_depth();
		foreach(cell, IsA(input, BitmapAndPath) ?
						  ((BitmapAndPath *) input)->bitmapquals :
						  castNode(BitmapOrPath, input)->bitmapquals)
			survey_inputs(root, rel, lfirst(cell), inputs);
	}
	else if (((IndexPath *) input)->indexinfo->amhasgettuple)
		inputs->direct_tids += exact_rows(rel, input);
	else if (server_rows(root, rel, input) > exact_rows(rel, input))
		inputs->is_lossy = true;
}

/* What cost_bitmap_heap_scan has charged this path for each row that it visits. */
static Cost
cost_of_row(PlannerInfo *root, const Path *path)
{
	Cost cost = cpu_tuple_cost + path->parent->baserestrictcost.per_tuple;
	double nprocesses = Max(path->parallel_workers, 1);

	if (path->param_info != NULL)
	{
		QualCost join_cost;

		cost_qual_eval(&join_cost, path->param_info->ppi_clauses, root);
		cost += join_cost.per_tuple;
	}

	/* The planner takes each worker to occupy 30% of the leader. */
	if (path->parallel_workers > 0 && parallel_leader_participation)
		nprocesses += Max(1.0 - 0.3 * path->parallel_workers, 0);
	return cost / nprocesses;
}

/* In the server's own model of lossy pages. */
static Savings
estimate_savings(PlannerInfo *root, const BitmapHeapPath *theirs,
				 const Inputs *inputs)
{
	RelOptInfo *rel = theirs->path.parent;
	double exact = exact_rows(rel, theirs->bitmapqual);
	double their_rows = server_rows(root, rel, theirs->bitmapqual);
	Savings savings = {0};
	double our_rows;

	if (their_rows <= exact || inputs->is_lossy)
		return savings;
	savings.lossy_share = art_tbm_estimate_lossy_share(
		(Size) work_mem * 1024, exact, rel->pages, rel->tuples);
	our_rows = exact + savings.lossy_share * (rel->tuples - exact);

	/*
	 * The server charges next to nothing for filling a bitmap, which only one process does.  At
	 * that price our scan would beat a parallel sequential scan that is in fact faster.
	 */
	savings.filling =
		inputs->direct_tids * cpu_operator_cost *
		(OPERATORS_A_TID + OPERATORS_IF_LOSSY * savings.lossy_share);
	savings.net = (their_rows - our_rows) * cost_of_row(root, &theirs->path) -
				  savings.filling;
	if (exact > rel->tuples * MOST_SELECTIVITY)
		savings.net = Min(savings.net, 0);
	return savings;
}

static bool
is_heap(const RangeTblEntry *rte)
{
	/* The planner holds a lock already. */
	Relation table = table_open(rte->relid, NoLock);
	bool result = table->rd_tableam == GetHeapamTableAmRoutine();

	table_close(table, NoLock);
	return result;
}

/*
 * A nested loop for EXISTS is priced far lower if its inner side is one of the server's
 * own index or bitmap scans.  With ours there, the planner might give up a good join.
 */
static bool
may_be_inner_of_semijoin(const PlannerInfo *root, const Path *path)
{
	Relids relids = IS_OTHER_REL(path->parent) ?
						path->parent->top_parent_relids :
						path->parent->relids;
	ListCell *cell;

	if (path->param_info == NULL)
		return false;
	foreach(cell, root->join_info_list)
	{
		const SpecialJoinInfo *join = lfirst(cell);

		if ((join->jointype == JOIN_SEMI || join->jointype == JOIN_ANTI) &&
			bms_overlap(relids, join->syn_righthand))
			return true;
	}
	return false;
}

/* The planner frees a path that loses, and may change one that wins. */
static BitmapHeapPath *
copy_path(const BitmapHeapPath *path)
{
	return memcpy(palloc(sizeof(BitmapHeapPath)), path, sizeof(BitmapHeapPath));
}

/* Our counterpart of any path, or NULL if it should stay as it is. */
static Path *
make_path(const Planning *planning, Path *theirs)
{
	PlannerInfo *root = planning->root;
	bool only_for_gain = planning->mode == RADIX_SCAN_AUTO;
	Inputs inputs = {0};
	Savings savings;
	BitmapHeapPath *child;
	CustomPath *ours;

	if (!IsA(theirs, BitmapHeapPath))
		return NULL;
	survey_inputs(root, theirs->parent, ((BitmapHeapPath *) theirs)->bitmapqual,
				  &inputs);
	if (only_for_gain && (inputs.direct_tids < MIN_TIDS ||
						  may_be_inner_of_semijoin(root, theirs)))
		return NULL;
	savings = estimate_savings(root, (BitmapHeapPath *) theirs, &inputs);
	if (only_for_gain && savings.lossy_share > 0 && savings.net <= 0)
		return NULL;
	if (!is_heap(planning->rte))
		return NULL;

	/* Only our bitmap is ever shared, so its inputs are planned as for a serial scan. */
	child = copy_path((BitmapHeapPath *) theirs);
	child->path.parallel_aware = false;

	ours = makeNode(CustomPath);
	ours->path = *theirs;
	ours->path.type = T_CustomPath;
	ours->path.pathtype = T_CustomScan;
	ours->custom_paths = list_make1(child);
	ours->methods = &path_methods;
#if PG_VERSION_NUM >= 150000
	ours->flags = CUSTOMPATH_SUPPORT_PROJECTION;
#endif
	if (planning->may_be_cheaper && savings.net > 0)
	{
		ours->path.startup_cost += savings.filling;
		ours->path.total_cost -= savings.net;
	}
	return &ours->path;
}

/* Returns the list with ours in the place of the server's, but for those that are cheaper. */
static List *
replace_paths(Planning *planning, List *paths)
{
	ListCell *cell;

	foreach(cell, paths)
	{
		Path *theirs = lfirst(cell);
		Path *ours = make_path(planning, theirs);

		if (ours == NULL)
			continue;
		if (ours->total_cost < theirs->total_cost)
		{
			planning->cheaper = lappend(planning->cheaper, ours);
			paths = foreach_delete_current(paths, cell);
		}
		else
			lfirst(cell) = ours;
	}
	return paths;
}

/*
 * Can a scan of this table stop at the query's LIMIT?  A bitmap scan cannot, so it would be
 * many times slower if the matches come sooner than the planner expects.
 */
static bool
can_stop_at_limit(const PlannerInfo *root, const RelOptInfo *rel)
{
	ListCell *cell;

	if (root->limit_tuples <= 0)
		return false;
	foreach(cell, rel->pathlist)
		if (pathkeys_contained_in(root->query_pathkeys,
								  ((Path *) lfirst(cell))->pathkeys))
			return true;
	return false;
}

/*
 * To put a parent on the inner side of a nested loop, the planner adds the join's conditions
 * to some path of each child.  It cannot do that to a custom path, and ours may be the only
 * one left.  So the server's stays too, at the end of the list, where it loses every tie.
 */
static void
keep_paths_for_joins(RelOptInfo *rel)
{
	List *theirs = NIL;
	ListCell *cell;

	foreach(cell, rel->pathlist)
	{
		const CustomPath *path = lfirst(cell);

		if (IsA(path, CustomPath) && path->methods == &path_methods &&
			bms_equal(PATH_REQ_OUTER(&path->path), rel->lateral_relids))
			theirs = lappend(theirs, copy_path(linitial(path->custom_paths)));
	}
	rel->pathlist = list_concat(rel->pathlist, theirs);
}

void
radix_scan_add_paths(PlannerInfo *root, RelOptInfo *rel, RangeTblEntry *rte,
					 RadixScanMode mode)
{
	Planning planning = {root, rte, mode};
	ListCell *cell;

	/* A parent, a sample and a table that is known to be empty get no index paths. */
	if (mode == RADIX_SCAN_OFF || !enable_bitmapscan || rel->indexlist == NIL ||
		rte->inh || rte->tablesample != NULL || IS_DUMMY_REL(rel))
		return;
	Assert(rte->rtekind == RTE_RELATION);

	planning.may_be_cheaper = !can_stop_at_limit(root, rel);
	if (planning.may_be_cheaper)
		replace_paths(&planning, remake_lost_paths(root, rel));
	rel->pathlist = replace_paths(&planning, rel->pathlist);
	rel->partial_pathlist = replace_paths(&planning, rel->partial_pathlist);

	foreach(cell, planning.cheaper)
	{
		Path *path = lfirst(cell);

		if (path->parallel_aware)
			add_partial_path(rel, path);
		else
			add_path(rel, path);
	}
	if (IS_OTHER_REL(rel) && (rel->joininfo != NIL || rel->has_eclass_joins))
		keep_paths_for_joins(rel);
}

/* The server has planned its own scan as our child.  We take that apart, and its place. */
static Plan *
make_plan(PlannerInfo *root, RelOptInfo *rel, CustomPath *path, List *tlist,
		  List *clauses, List *child_plans)
{
	Plan *child = linitial(child_plans);
	CustomScan *ours = makeNode(CustomScan);
	BitmapHeapScan *theirs;

	/* A Result tests conditions that need no row.  We will get such a one too. */
	theirs =
		castNode(BitmapHeapScan, IsA(child, Result) ? outerPlan(child) : child);

	ours->scan.scanrelid = theirs->scan.scanrelid;
	ours->scan.plan.targetlist = tlist;
	ours->scan.plan.qual = theirs->scan.plan.qual;
	outerPlan(ours) = outerPlan(theirs);
	ours->custom_exprs = theirs->bitmapqualorig;
	ours->flags = path->flags;
	ours->methods = &radix_scan_plan_methods;
	return &ours->scan.plan;
}
