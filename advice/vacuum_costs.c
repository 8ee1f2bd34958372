/*-------------------------------------------------------------------------
 *
 * vacuum_costs.c
 *	  bench_vacuum_costs: the plan's pages and time by phase and index, with the WAL.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <math.h>

#include "catalog/pg_type.h"

#include "advice/plan.h"

PG_FUNCTION_INFO_V1(bench_vacuum_costs);

static void
add_skipped(BenchCall *call, const HeapPlan *plan, const RunPlan *run)
{
	row_datum(call, REGCLASSOID, ObjectIdGetDatum(plan->relid));
	row_text(call, run_name(run->kind));
	row_nulls(call, 6);
	row_text(call, plan->skip_reason);
	row_end(call);
}

/*
 * The plan rounds its seconds.  These are rounded at the same digit, each with what was
 * left over from those before it, so that they add up to the plan's.
 */
static void
add_seconds(BenchCall *call, double before, double seconds, double total)
{
	double per_second;
	double stretch;

	if (isnan(total) || total == 0)
	{
		row_float8(call, total);
		return;
	}
	per_second = pow(10, FIGURE_DIGITS - 1 - floor(log10(total)));
	stretch = round_figure(total) / total * per_second;
	row_float8(call,
			   (rint((before + seconds) * stretch) - rint(before * stretch)) /
				   per_second);
}

static void
add_parts(BenchCall *call, const HeapPlan *plan, const RunPlan *run)
{
	static const char *const phase_names[] = {
		[COST_SCAN_HEAP] = "scan_heap",
		[COST_VACUUM_INDEX] = "vacuum_index",
		[COST_VACUUM_HEAP] = "vacuum_heap",
	};
	List *run_notes = run->note != NULL ? list_make1(run->note) : NIL;
	double seconds = 0;
	ListCell *cell;

	foreach(cell, run->cost.parts)
	{
		const CostPart *part = lfirst(cell);

		row_datum(call, REGCLASSOID, ObjectIdGetDatum(plan->relid));
		row_text(call, run_name(run->kind));
		row_text(call, phase_names[part->phase]);
		if (OidIsValid(part->index))
			row_datum(call, REGCLASSOID, ObjectIdGetDatum(part->index));
		else
			row_nulls(call, 1);
		row_count(call, part->cost.pages_read);
		row_count(call, part->cost.pages_dirtied);
		row_count(call, part->cost.wal_bytes);
		add_seconds(call, seconds, part->cost.seconds, run->cost.total.seconds);
		row_text(call, join_notes(part->notes, run_notes));
		row_end(call);
		seconds += part->cost.seconds;
	}
}

static void
add_rows(const HeapPlan *plan, void *call)
{
	ListCell *cell;

	foreach(cell, plan->runs)
	{
		if (plan->skip_reason != NULL)
			add_skipped(call, plan, lfirst(cell));
		else
			add_parts(call, plan, lfirst(cell));
	}
}

Datum
bench_vacuum_costs(PG_FUNCTION_ARGS)
{
	BenchCall *call = bench_call_begin(fcinfo);
	PlanRequest request = plan_read_arguments(fcinfo);

	plan_each_heap(&request, add_rows, call);
	return bench_call_end(call);
}
