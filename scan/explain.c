/*-------------------------------------------------------------------------
 *
 * explain.c
 *	  What our scan counts, and how EXPLAIN shows it.
 *
 * A custom scan gets shared memory only if it is parallel-aware, yet workers also run scans
 * that are not, as on the inner side of a join.  So the counts travel in the server's own
 * instrumentation, which it sums over all workers, in fields that these nodes do not use:
 *
 *   our node      ntuples2     exact pages
 *   its input     ntuples2     lossy pages
 *                 nfiltered1   a worker's peak memory
 *                 nfiltered2   1 for each run of a worker that had a bitmap
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/parallel.h"
#include "commands/explain.h"
#if PG_VERSION_NUM >= 180000
#include "commands/explain_format.h"
#include "commands/explain_state.h"
#endif
#include "executor/instrument.h"
#include "nodes/makefuncs.h"
#include "utils/ruleutils.h"

#include "scan/node.h"

void
radix_scan_count_page(RadixScanState *scan, bool lossy)
{
	PlanState *node = lossy ? outerPlanState(scan) : &scan->custom.ss.ps;

	InstrCountTuples2(node, 1);
}

void
radix_scan_count_memory(RadixScanState *scan, Size bytes)
{
	const PlanState *input = outerPlanState(scan);

	scan->peak_bytes = Max(scan->peak_bytes, bytes);
	if (input->instrument != NULL)
	{
		input->instrument->nfiltered1 = scan->peak_bytes;
		input->instrument->nfiltered2 = 1;
	}
}

RadixScanCounts
radix_scan_counts(const PlanState *node)
{
	const PlanState *input = outerPlanState(node);
	RadixScanCounts counts = {.peak_bytes =
								  ((const RadixScanState *) node)->peak_bytes};

	Assert(is_radix_scan(node->plan));
	if (node->instrument == NULL)
		return counts;
	counts.exact_pages = node->instrument->ntuples2;
	counts.lossy_pages = input->instrument->ntuples2;

	/* A Gather that is rescanned starts its workers anew.  Of those peaks we have the mean. */
	if (input->worker_instrument != NULL)
		for (int i = 0; i < input->worker_instrument->num_workers; i++)
		{
			double sum = input->worker_instrument->instrument[i].nfiltered1;
			double nruns = input->worker_instrument->instrument[i].nfiltered2;

			if (nruns > 0)
				counts.peak_bytes =
					Max(counts.peak_bytes, (uint64) (sum / nruns));
		}
	return counts;
}

void
radix_scan_explain(CustomScanState *node, List *ancestors, ExplainState *es)
{
	const PlanState *ps = &node->ss.ps;
	List *recheck = ((CustomScan *) ps->plan)->custom_exprs;
	RadixScanCounts counts;

	if (recheck != NIL)
		ExplainPropertyText(
			"Recheck Cond",
			deparse_expression(
				(Node *) make_ands_explicit(recheck),
				set_deparse_context_plan(es->deparse_cxt, ps->plan, ancestors),
				es->verbose, false),
			es);
	if (!es->analyze || ps->instrument == NULL)
		return;

	/* As in the server's scan, rows are the mean of a loop, and blocks the sum of all. */
	counts = radix_scan_counts(ps);
	ExplainPropertyFloat(
		"Rows Removed by Index Recheck", NULL,
		ps->instrument->nfiltered2 / Max(ps->instrument->nloops, 1), 0, es);
	ExplainPropertyUInteger("Exact Heap Blocks", NULL, counts.exact_pages, es);
	ExplainPropertyUInteger("Lossy Heap Blocks", NULL, counts.lossy_pages, es);
	ExplainPropertyUInteger("Bitmap Memory", "kB",
							(counts.peak_bytes + 1023) / 1024, es);
}
