/*-------------------------------------------------------------------------
 *
 * vacuum_advice.c
 *	  bench_vacuum_advice: the memory that VACUUM needs, store by store.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"

#include "advice/plan.h"
#include "common/args.h"
#include "common/call.h"

PG_FUNCTION_INFO_V1(bench_vacuum_advice);

typedef struct AdviceCall
{
	BenchCall *call;
	int64 setting_kb;
	bool use_model;
} AdviceCall;

/* Adds index_passes, bypassed, peak_bytes and one_pass_kb.  Returns notes. */
static List *
add_simulation(const AdviceCall *advice, Simulator *simulator)
{
	Simulation simulation;
	int64 one_pass_kb;
	List *notes;

	if (simulator->too_large && !simulator->modelled)
	{
		row_nulls(advice->call, 4);
		return simulator_notes(simulator, 0);
	}

	simulation = simulate_at(simulator, advice->setting_kb);
	one_pass_kb = simulate_one_pass_kb(simulator);
	row_int8(advice->call, simulation.index_passes);
	row_bool(advice->call, simulation.bypassed);
	row_int8(advice->call, simulation.peak_bytes);
	if (one_pass_kb == NO_ONE_PASS_SETTING)
		row_nulls(advice->call, 1);
	else
		row_int8(advice->call, one_pass_kb);

	notes = simulator_notes(simulator, one_pass_kb);
	if (simulator->store == ADVICE_ARRAY && advice->setting_kb < MIN_ARRAY_KB)
		notes =
			lappend(notes, "PostgreSQL 14 to 16 accept no setting under 1MB");
	return notes;
}

static void
add_advice_rows(const HeapPlan *plan, void *arg)
{
	const TableInfo *table = plan->table;
	const AdviceCall *advice = arg;
	BenchCall *call = advice->call;
	int64 dead_items = reported_dead_items(table);
	VacuumSettings session = session_vacuum_settings();
	int heap_workers =
		vacuum_heap_workers(table, table->policy, plan->open_pages, &session);
	AdviceStore current = advice_server_store(
		&session, heap_workers > 0 ||
					  vacuum_shares_indexes(table, table->policy, &session));

	for (AdviceStore store = ADVICE_ARRAY; store <= ADVICE_CHECKED_SHARED;
		 store++)
	{
		Simulator *simulator;
		List *notes;

		if (store > ADVICE_TIDSTORE && store != current)
			continue;
		simulator =
			simulator_create(table, store, store == current ? heap_workers : 0,
							 advice->use_model);
		row_datum(call, REGCLASSOID, ObjectIdGetDatum(table->relid));
		row_text(call, advice_store_name(store));
		row_bool(call, store == current);
		row_int8(call, dead_items);
		row_int8(call, dead_items > 0 ? table->heap.dead_pages : 0);
		row_int8(call, table->heap.not_yet_removable);
		notes = add_simulation(advice, simulator);
		row_int8(call, table->index_bytes);
		row_bool(call, simulator->modelled);
		row_text(call, join_notes(table->notes, notes));
		row_end(call);
	}
}

Datum
bench_vacuum_advice(PG_FUNCTION_ARGS)
{
	AdviceCall advice = {bench_call_begin(fcinfo)};
	size_t work_mem_bytes = arg_work_mem(fcinfo, 1);
	PlanRequest request;

	advice.setting_kb = work_mem_bytes != 0 ? work_mem_bytes / 1024 :
											  (size_t) maintenance_work_mem;
	advice.use_model = arg_bool(fcinfo, 3, "use_model");
	request = plan_request_like_select(fcinfo, 0, 2);
	request.goal = GOAL_DEAD_ITEMS;
	request.work_mem_kb = advice.setting_kb;

	plan_each_heap(&request, add_advice_rows, &advice);
	return bench_call_end(advice.call);
}
