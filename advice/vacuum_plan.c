/*-------------------------------------------------------------------------
 *
 * vacuum_plan.c
 *	  bench_vacuum_plan: what each kind of VACUUM will take, the worst heap first.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <math.h>

#include "catalog/pg_type.h"
#include "miscadmin.h"

#include "advice/plan.h"
#include "common/args.h"
#include "common/call.h"

PG_FUNCTION_INFO_V1(bench_vacuum_plan);

enum
{
	ARG_REL,
	ARG_WORK_MEM,
	ARG_MOMENT,
	ARG_DELETE_WHERE,
	ARG_DEAD_FRACTION,
	ARG_SCALE,
	ARG_SAMPLE_PAGES
};

/* A row of the result, while it waits to be sorted. */
typedef struct Row
{
	/* The same in all rows of a heap. */
	Oid relid;
	bool is_skipped;
	bool knows_held_items;
	double extra_index_pages; /* that are read after the first pass */
	double dead_or_held_items;

	RunPlan run; /* with its own copy of the note, and no lists */
} Row;

typedef struct Result
{
	MemoryContext context;
	List *rows;
} Result;

static void
keep_rows(const HeapPlan *plan, void *arg)
{
	Result *result = arg;
	MemoryContext old_context = MemoryContextSwitchTo(result->context);
	int64 extra_passes = 0;
	ListCell *cell;

	foreach(cell, plan->runs)
		extra_passes +=
			Max(((RunPlan *) lfirst(cell))->passes.index_passes - 1, 0);
	foreach(cell, plan->runs)
	{
		const RunPlan *run = lfirst(cell);
		const char *note =
			plan->skip_reason != NULL ? plan->skip_reason : run->note;
		Row *row = palloc(sizeof(Row));

		*row = (Row){
			.relid = plan->relid,
			.is_skipped = plan->skip_reason != NULL,
			.knows_held_items = plan->knows_held_items,
			.extra_index_pages = extra_passes * plan->index_pages,
			.dead_or_held_items = plan->dead_or_held_items,
			.run = *run,
		};
		row->run.passes.notes = row->run.passes.store_notes = NIL;
		row->run.cost = (CostEstimate){run->cost.total};
		row->run.note = note != NULL ? pstrdup(note) : NULL;
		result->rows = lappend(result->rows, row);
	}
	MemoryContextSwitchTo(old_context);
}

static int
compare_rows(const ListCell *cell_a, const ListCell *cell_b)
{
	const Row *a = lfirst(cell_a);
	const Row *b = lfirst(cell_b);

	if (a->is_skipped != b->is_skipped)
		return a->is_skipped ? 1 : -1;
	if (a->extra_index_pages != b->extra_index_pages)
		return a->extra_index_pages > b->extra_index_pages ? -1 : 1;
	if (a->dead_or_held_items != b->dead_or_held_items)
		return a->dead_or_held_items > b->dead_or_held_items ? -1 : 1;
	if (a->relid != b->relid)
		return a->relid < b->relid ? -1 : 1;
	return (int) a->run.kind - (int) b->run.kind;
}

/* The largest table, in the least memory, makes more visits than an int8 can count. */
void
row_count(BenchCall *call, double count)
{
	row_int8(call, FLOAT8_FITS_IN_INT64(count) ? llround(count) : PG_INT64_MAX);
}

static void
add_figures(BenchCall *call, const Row *row)
{
	const RunPlan *run = &row->run;

	row_int8(call, llround(run->dead_items));
	if (row->knows_held_items)
		row_int8(call, llround(run->held_items));
	else
		row_nulls(call, 1);
	row_int8(call, run->how.setting_kb);
	row_int8(call, run->passes.index_passes);
	if (run->passes.one_pass_kb == NO_ONE_PASS_SETTING)
		row_nulls(call, 1);
	else
		row_int8(call, run->passes.one_pass_kb);
	row_int8(call, run->passes.shared_bytes);
	row_count(call, run->cost.total.pages_read);
	row_count(call, run->cost.total.pages_dirtied);
	row_float8(call, run->cost.total.seconds);
}

const char *
run_name(RunKind kind)
{
	static const char *const names[] = {
		[RUN_RUNNING] = "running",
		[RUN_AUTOVACUUM] = "autovacuum",
		[RUN_MANUAL] = "manual",
	};

	return names[kind];
}

static void
add_row(BenchCall *call, const Row *row)
{
	row_datum(call, REGCLASSOID, ObjectIdGetDatum(row->relid));
	row_text(call, run_name(row->run.kind));
	row_text(call, row->is_skipped	 ? "skipped" :
				   row->run.is_exact ? "exact" :
									   "estimated");
	if (row->is_skipped)
		row_nulls(call, 9);
	else
		add_figures(call, row);
	row_text(call, row->run.note);
	row_end(call);
}

static void
refuse_if(bool contradicts, const char *message, const char *detail)
{
	if (contradicts)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("%s", message), errdetail("%s", detail));
}

PlanRequest
plan_read_arguments(FunctionCallInfo fcinfo)
{
	PlanRequest request =
		plan_request_begin(fcinfo, ARG_MOMENT, ARG_SCALE, ARG_SAMPLE_PAGES);

	request.root = arg_root_table(fcinfo, ARG_REL);
	request.work_mem_kb = arg_work_mem(fcinfo, ARG_WORK_MEM) / 1024;
	if (!PG_ARGISNULL(ARG_DEAD_FRACTION))
	{
		request.dead_fraction =
			arg_float8(fcinfo, ARG_DEAD_FRACTION, "dead_fraction", 0, 1);
		refuse_if(request.moment == MOMENT_THRESHOLD,
				  "\"dead_fraction\" cannot be used with moment \"threshold\"",
				  "Each of them decides how many rows are dead.");
	}
	if (!PG_ARGISNULL(ARG_DELETE_WHERE))
	{
		request.delete_where =
			arg_text(fcinfo, ARG_DELETE_WHERE, "delete_where");
		refuse_if(!OidIsValid(request.root),
				  "\"delete_where\" cannot be used without \"rel\"",
				  "A condition is about the columns of one table.");
	}
	return request;
}

Datum
bench_vacuum_plan(PG_FUNCTION_ARGS)
{
	BenchCall *call = bench_call_begin(fcinfo);
	PlanRequest request = plan_read_arguments(fcinfo);

	/* The rows are the result, so they must not use up the next heap's memory_limit. */
	Result result = {bench_call_frame(call)};
	ListCell *cell;

	plan_each_heap(&request, keep_rows, &result);
	list_sort(result.rows, compare_rows);
	foreach(cell, result.rows)
	{
		CHECK_FOR_INTERRUPTS();
		add_row(call, lfirst(cell));
	}
	return bench_call_end(call);
}
