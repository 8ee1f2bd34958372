/*-------------------------------------------------------------------------
 *
 * lost_paths.c
 *	  Bitmap heap paths that the planner dropped because it priced them as lossy.
 *
 * They are gone before our hook runs, so we have them made again.  That adds up to 8% to the
 * time of a short query.  So we first look for a sign that the query will be one.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "miscadmin.h"
#include "nodes/tidbitmap.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "utils/spccache.h"

#include "scan/lost_paths.h"

/* The most times that a nested loop would run this path. */
static double
loops_of(const PlannerInfo *root, const Path *path)
{
	double nloops = 1;
	int relid = -1;

	/* An outer join has a number too, but no entry. */
	while ((relid = bms_next_member(PATH_REQ_OUTER(path), relid)) >= 0)
		if (root->simple_rel_array[relid] != NULL)
			nloops *= root->simple_rel_array[relid]->rows;
	return nloops;
}

/* The planner has priced min() and max() through an index before it comes to the table. */
static bool
has_cheap_aggregate(const PlannerInfo *root, Cost cheap)
{
	const RelOptInfo *grouped;

	if (root->upper_rels[UPPERREL_GROUP_AGG] == NIL)
		return false;
	grouped = linitial(root->upper_rels[UPPERREL_GROUP_AGG]);
	return grouped->pathlist != NIL &&
		   ((Path *) linitial(grouped->pathlist))->total_cost < cheap;
}

/*
 * A path that is priced as lossy reads more pages than the server's bitmap has entries.  Is
 * there a way that costs less than that?
 */
static bool
has_cheaper_way(PlannerInfo *root, const RelOptInfo *rel, double npages)
{
	Cost least_total;
	double random_cost;
	double sequential_cost;
	ListCell *cell;

	get_tablespace_page_costs(rel->reltablespace, &random_cost,
							  &sequential_cost);
	least_total = npages * Min(random_cost, sequential_cost);

	foreach(cell, rel->pathlist)
	{
		const Path *path = lfirst(cell);

		if (path->total_cost * loops_of(root, path) < least_total)
			return true;
	}
	return has_cheap_aggregate(root, least_total);
}

/*
 * The one function that makes these paths also makes plain index paths, and keeps only the best
 * of all.  So for a moment we hide the other paths, the joins, and the indexes' ability to
 * do plain scans.  An error needs no cleanup, as it ends the planning.
 */
static List *
make_bitmap_paths(PlannerInfo *root, RelOptInfo *rel)
{
	RelOptInfo saved_rel = *rel;
	IndexOptInfo *saved_indexes =
		palloc(list_length(rel->indexlist) * sizeof(IndexOptInfo));
	List *paths;
	ListCell *cell;

	foreach(cell, rel->indexlist)
	{
		IndexOptInfo *index = lfirst(cell);

		saved_indexes[foreach_current_index(cell)] = *index;
		index->amhasgettuple = index->amcanparallel = false;
	}
	rel->pathlist = rel->partial_pathlist = rel->joininfo = NIL;
	rel->has_eclass_joins = false;

	create_index_paths(root, rel);
	paths = list_concat(rel->pathlist, rel->partial_pathlist);

	rel->pathlist = saved_rel.pathlist;
	rel->partial_pathlist = saved_rel.partial_pathlist;
	rel->joininfo = saved_rel.joininfo;
	rel->has_eclass_joins = saved_rel.has_eclass_joins;
	foreach(cell, rel->indexlist)
		*(IndexOptInfo *) lfirst(cell) =
			saved_indexes[foreach_current_index(cell)];
	return paths;
}

List *
remake_lost_paths(PlannerInfo *root, RelOptInfo *rel)
{
	double npages = tbm_calculate_entries((Size) work_mem * 1024);

	if (rel->pages <= npages || rel->baserestrictinfo == NIL ||
		has_cheaper_way(root, rel, npages))
		return NIL;
	return make_bitmap_paths(root, rel);
}
