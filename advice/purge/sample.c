/*-------------------------------------------------------------------------
 *
 * sample.c
 *	  Testing the condition of a purge on a sample of each heap.
 *
 * It must stay one query, and read just the pages that heap_sample.c will read.  TABLESAMPLE
 * gives every partition a scan that takes its blocks from a sampling method.  But the server's
 * methods take one percentage for all, and a new one would need an entry in the catalogs.  So
 * we plan with SYSTEM (100), and put our own method in its place before the scans begin.
 *
 * The condition's subqueries are not sampled, and read all that they need.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/tsmapi.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/fmgroids.h"

#include "advice/heap_state.h"
#include "advice/purge/state.h"

/* Tells our scans from those of a TABLESAMPLE within the condition. */
#define OUR_LOCATION (-2)

typedef struct SampleCursor
{
	Purge *purge;
	bool has_begun;
	const BlockNumber *blocks; /* NULL for all */
	uint32 nblocks;
	uint32 next;
	OffsetNumber offset;
} SampleCursor;

void
purge_sample_query(Query *query)
{
	TableSampleClause *clause = makeNode(TableSampleClause);
	Const *percent = makeConst(FLOAT4OID, -1, InvalidOid, sizeof(float4),
							   Float4GetDatum(100), false, true);

	percent->location = OUR_LOCATION;
	clause->tsmhandler = F_SYSTEM;
	clause->args = list_make1(percent);

	/* The planner must know that a second scan gives the same rows. */
	clause->repeatable =
		(Expr *) makeConst(FLOAT8OID, -1, InvalidOid, sizeof(float8),
						   Float8GetDatum(0), false, FLOAT8PASSBYVAL);
	linitial_node(RangeTblEntry, query->rtable)->tablesample = clause;
}

static void
begin_scan(SampleScanState *node, Datum *params, int nparams, uint32 seed)
{
	((SampleCursor *) node->tsm_state)->next = 0;
}

static void
choose_blocks(SampleCursor *cursor, Relation table, BlockNumber pages)
{
	Purge *purge = cursor->purge;
	PurgedTable *entry;
	MemoryContext old_context;

	cursor->has_begun = true;
	if (pages <= purge->sample_pages)
	{
		cursor->nblocks = pages;
		return;
	}
	entry = purge_meet_table(purge, RelationGetRelid(table));
	if (entry == NULL)
		return;
	old_context = MemoryContextSwitchTo(GetMemoryChunkContext(cursor));
	cursor->blocks =
		heap_sample_blocks(pages, purge->sample_pages, &cursor->nblocks);
	MemoryContextSwitchTo(old_context);
	entry->sampled_from = pages;
	entry->sampled_pages = cursor->nblocks;
}

static BlockNumber
next_block(SampleScanState *node, BlockNumber pages)
{
	SampleCursor *cursor = node->tsm_state;
	uint32 number = cursor->next++;

	if (!cursor->has_begun)
		choose_blocks(cursor, node->ss.ss_currentRelation, pages);
	cursor->offset = InvalidOffsetNumber;
	if (number >= cursor->nblocks)
		return InvalidBlockNumber;
	return cursor->blocks != NULL ? cursor->blocks[number] : number;
}

static OffsetNumber
next_row(SampleScanState *node, BlockNumber block, OffsetNumber last)
{
	SampleCursor *cursor = node->tsm_state;

	return cursor->offset < last ? ++cursor->offset : InvalidOffsetNumber;
}

static bool
find_our_scans(PlanState *node, void *scans)
{
	if (IsA(node, SampleScanState))
	{
		Node *percent = linitial(((SampleScan *) node->plan)->tablesample->args);

		if (IsA(percent, Const) && ((Const *) percent)->location == OUR_LOCATION)
			*(List **) scans = lappend(*(List **) scans, node);
	}
	return planstate_tree_walker(node, find_our_scans, scans);
}

/* A join with a subquery comes after the scans, so they only share out the query's rows. */
static void
take_estimates(Purge *purge, List *scans, double rows)
{
	double scanned = 0;
	ListCell *cell;

	foreach(cell, scans)
		scanned += ((PlanState *) lfirst(cell))->plan->plan_rows;
	foreach(cell, scans)
	{
		const ScanState *scan = lfirst(cell);
		PurgedTable *entry =
			purge_meet_table(purge, RelationGetRelid(scan->ss_currentRelation));

		if (entry != NULL)
			entry->unplaced = scan->ps.plan->plan_rows * Min(rows / scanned, 1);
	}
}

void
purge_sample_scans(Purge *purge, QueryDesc *desc)
{
	static TsmRoutine routine = {
		.type = T_TsmRoutine,
		.BeginSampleScan = begin_scan,
		.NextSampleBlock = next_block,
		.NextSampleTuple = next_row,
	};
	List *scans = NIL;
	ListCell *cell;

	find_our_scans(desc->planstate, &scans);
	if (purge->sample_pages == 0)
		take_estimates(purge, scans, desc->planstate->plan->plan_rows);
	foreach(cell, scans)
	{
		SampleScanState *scan = lfirst(cell);
		SampleCursor *cursor = palloc0(sizeof(SampleCursor));

		Assert(!scan->begun);
		cursor->purge = purge;
		scan->tsmroutine = &routine;
		scan->tsm_state = cursor;
	}
}
