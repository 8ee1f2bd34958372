/*-------------------------------------------------------------------------
 *
 * summary.c
 *	  A plan in one line.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "nodes/extensible.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "bench/bitmap/summary.h"
#include "bench/bitmap/trial.h"

#define MAX_SCANS_NAMED 4

/* NULL unless it reads a table. */
static const char *
scan_name(const PlanState *node)
{
	switch (nodeTag(node))
	{
		case T_SeqScanState:
			return "Seq Scan";
		case T_SampleScanState:
			return "Sample Scan";
		case T_IndexScanState:
			return "Index Scan";
		case T_IndexOnlyScanState:
			return "Index Only Scan";
		case T_BitmapHeapScanState:
			return "Bitmap Heap Scan";
		case T_TidScanState:
			return "Tid Scan";
		case T_TidRangeScanState:
			return "Tid Range Scan";
		case T_ForeignScanState:
			return "Foreign Scan";
		case T_CustomScanState:
			return psprintf("Custom Scan (%s)",
							((CustomScan *) node->plan)->methods->CustomName);
		default:
			return NULL;
	}
}

static const char *
quoted_name(Oid relid)
{
	return quote_identifier(get_rel_name(relid));
}

static void
append_indexes(StringInfo out, const Plan *plan, bool is_nested)
{
	bool is_and = IsA(plan, BitmapAnd);
	List *inputs;
	ListCell *cell;

	if (IsA(plan, BitmapIndexScan))
	{
		appendStringInfoString(
			out, quoted_name(((BitmapIndexScan *) plan)->indexid));
		return;
	}

	inputs = is_and ? ((BitmapAnd *) plan)->bitmapplans :
					  ((BitmapOr *) plan)->bitmapplans;
	appendStringInfoString(out, is_nested ? "(" : "");
	foreach(cell, inputs)
	{
		if (foreach_current_index(cell) > 0)
			appendStringInfoString(out, is_and ? " AND " : " OR ");
		append_indexes(out, lfirst(cell), true);
	}
	appendStringInfoString(out, is_nested ? ")" : "");
}

static void
append_scan(StringInfo out, const PlanState *node)
{
	Relation table = ((ScanState *) node)->ss_currentRelation;
	const Plan *plan = node->plan;

	appendStringInfo(out, "%s%s%s", out->len > 0 ? "; " : "",
					 plan->parallel_aware ? "Parallel " : "", scan_name(node));
	if (table != NULL)
		appendStringInfo(out, " on %s", quoted_name(RelationGetRelid(table)));

	if (IsA(plan, IndexScan))
		appendStringInfo(out, " using %s",
						 quoted_name(((IndexScan *) plan)->indexid));
	else if (IsA(plan, IndexOnlyScan))
		appendStringInfo(out, " using %s",
						 quoted_name(((IndexOnlyScan *) plan)->indexid));
	else if (is_bitmap_scan(node))
	{
		appendStringInfoString(out, " using ");
		append_indexes(out, outerPlan(plan), false);
	}
}

char *
summarize_scans(List *nodes)
{
	List *scans = NIL;
	List *others = NIL;
	StringInfoData out;
	ListCell *cell;

	/* The bitmap scans come first, so that they are the last to be left out. */
	foreach(cell, nodes)
	{
		if (is_bitmap_scan(lfirst(cell)))
			scans = lappend(scans, lfirst(cell));
		else if (scan_name(lfirst(cell)) != NULL)
			others = lappend(others, lfirst(cell));
	}
	scans = list_concat(scans, others);
	if (scans == NIL)
		return pstrdup("no scan of a table");

	initStringInfo(&out);
	for (int i = 0; i < Min(list_length(scans), MAX_SCANS_NAMED); i++)
		append_scan(&out, list_nth(scans, i));
	if (list_length(scans) > MAX_SCANS_NAMED)
		appendStringInfo(&out, "; and %d more",
						 list_length(scans) - MAX_SCANS_NAMED);
	return out.data;
}
