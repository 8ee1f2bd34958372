/*-------------------------------------------------------------------------
 *
 * node.c
 *	  The executor's node: fill the bitmap, then return the rows on its pages.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "executor/executor.h"
#include "executor/instrument.h"
#include "miscadmin.h"
#include "utils/rel.h"

#include "scan/node.h"

static void
begin_scan(CustomScanState *node, EState *estate, int eflags)
{
	RadixScanState *scan = (RadixScanState *) node;
	PlanState *ps = &node->ss.ps;

	Assert(!(eflags & (EXEC_FLAG_BACKWARD | EXEC_FLAG_MARK)));

#if PG_VERSION_NUM < 160000

	/* The server has assumed a virtual slot, and compiled the expressions for that. */
	ps->subPlan = NIL;
	ExecInitScanTupleSlot(estate, &node->ss,
						  RelationGetDescr(node->ss.ss_currentRelation),
						  &TTSOpsBufferHeapTuple);
	ExecAssignScanProjectionInfo(&node->ss);
	ps->qual = ExecInitQual(ps->plan->qual, ps);
#endif

	scan->recheck = ExecInitQual(((CustomScan *) ps->plan)->custom_exprs, ps);
	outerPlanState(ps) = ExecInitNode(outerPlan(ps->plan), estate, eflags);
	if (!(eflags & EXEC_FLAG_EXPLAIN_ONLY))
		inputs_prepare(outerPlanState(ps), node->ss.ss_currentRelation);
}

static void
begin_reading(RadixScanState *scan)
{
	ScanState *ss = &scan->custom.ss;
	MemoryContext old_context =
		MemoryContextSwitchTo(ss->ps.state->es_query_cxt);

	Assert(scan->phase == SCAN_NOT_BEGUN && scan->bitmap == NULL);
	if (scan->shared != NULL)
		scan->iterator = shared_scan_begin_iterate(scan);
	else
	{
		scan->bitmap = inputs_collect(scan, NULL);
		scan->iterator =
			art_tbm_begin_iterate(scan->bitmap, NULL, InvalidDsaPointer);
		radix_scan_count_memory(scan, art_tbm_peak_memory(scan->bitmap));
	}
	if (scan->reader == NULL)
		scan->reader = row_reader_create(ss, &scan->iterator);
	scan->phase = SCAN_READING;
	MemoryContextSwitchTo(old_context);
}

/* This touches no shared memory, which may be gone, or in use for the next round. */
static void
end_reading(RadixScanState *scan)
{
	if (scan->phase == SCAN_READING)
	{
		row_reader_reset(scan->reader);
		art_tbm_end_iterate(&scan->iterator);
		if (scan->bitmap != NULL)
			art_tbm_free(scan->bitmap);
		scan->bitmap = NULL;
	}
	scan->phase = SCAN_ENDED;
}

/* Also for EvalPlanQual, which asks whether a newer version of a row still matches. */
static bool
recheck_row(ScanState *ss, TupleTableSlot *slot)
{
	ss->ps.ps_ExprContext->ecxt_scantuple = slot;
	return ExecQualAndReset(((RadixScanState *) ss)->recheck,
							ss->ps.ps_ExprContext);
}

/* False at the end.  The page may have no row for us. */
static pg_noinline bool
next_page(RadixScanState *scan)
{
	if (scan->phase == SCAN_NOT_BEGUN)
		begin_reading(scan);
	if (scan->phase == SCAN_READING && row_reader_next_page(scan->reader))
	{
		radix_scan_count_page(scan, scan->reader->page->lossy);
		return true;
	}
	end_reading(scan);
	return false;
}

static TupleTableSlot *
next_row(ScanState *ss)
{
	RadixScanState *scan = (RadixScanState *) ss;
	TupleTableSlot *slot = ss->ss_ScanTupleSlot;

	for (;;)
	{
		if (scan->phase != SCAN_READING ||
			!row_reader_next_row(scan->reader, slot))
		{
			if (!next_page(scan))
				return ExecClearTuple(slot);
		}
		else if (!scan->reader->page->recheck || recheck_row(ss, slot))
			return slot;
		else
			InstrCountFiltered2(ss, 1);
		CHECK_FOR_INTERRUPTS();
	}
}

static TupleTableSlot *
exec_scan(CustomScanState *node)
{
	return ExecScan(&node->ss, next_row, recheck_row);
}

static void
restart_scan(CustomScanState *node)
{
	RadixScanState *scan = (RadixScanState *) node;

	ExecScanReScan(&node->ss);
	end_reading(scan);
	scan->phase = SCAN_NOT_BEGUN;

	/* With changed parameters, an input restarts when it is next run. */
	if (outerPlanState(node)->chgParam == NULL)
		ExecReScan(outerPlanState(node));
}

/* The executor calls this each time that it stops: at the end, and after each FETCH. */
static void
pause_scan(CustomScanState *node)
{
	RadixScanState *scan = (RadixScanState *) node;

	if (scan->shared != NULL)
	{
		/* A parallel query never resumes, and its shared memory is about to go. */
		end_reading(scan);
		scan->shared = NULL;
	}
	else if (scan->phase == SCAN_READING)
		row_reader_pause(scan->reader);
}

static void
end_scan(CustomScanState *node)
{
	RadixScanState *scan = (RadixScanState *) node;

	end_reading(scan);
	if (scan->reader != NULL)
		row_reader_free(scan->reader);
	ExecEndNode(outerPlanState(node));
}

static const CustomExecMethods exec_methods = {
	.CustomName = RADIX_SCAN_NAME,
	.BeginCustomScan = begin_scan,
	.ExecCustomScan = exec_scan,
	.EndCustomScan = end_scan,
	.ReScanCustomScan = restart_scan,
	.EstimateDSMCustomScan = shared_scan_size,
	.InitializeDSMCustomScan = shared_scan_create,
	.ReInitializeDSMCustomScan = shared_scan_reset,
	.InitializeWorkerCustomScan = shared_scan_attach,
	.ShutdownCustomScan = pause_scan,
	.ExplainCustomScan = radix_scan_explain,
};

static Node *
create_state(CustomScan *plan)
{
	RadixScanState *scan = palloc0(sizeof(RadixScanState));

	NodeSetTag(scan, T_CustomScanState);
	scan->custom.methods = &exec_methods;
#if PG_VERSION_NUM >= 160000
	scan->custom.slotOps = &TTSOpsBufferHeapTuple;
#endif
	return (Node *) scan;
}

const CustomScanMethods radix_scan_plan_methods = {
	.CustomName = RADIX_SCAN_NAME, .CreateCustomScanState = create_state};

/* Both of our modules have the node, and either copy can run the other's plans. */
void
radix_scan_register(void)
{
	if (GetCustomScanMethods(RADIX_SCAN_NAME, true) == NULL)
		RegisterCustomScanMethods(&radix_scan_plan_methods);
}

bool
is_radix_scan(const Plan *plan)
{
	return IsA(plan, CustomScan) &&
		   strcmp(((const CustomScan *) plan)->methods->CustomName,
				  RADIX_SCAN_NAME) == 0;
}
