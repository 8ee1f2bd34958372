/*-------------------------------------------------------------------------
 *
 * advice.c
 *	  bench_vacuum_advice: the memory that VACUUM needs, store by store.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"

#include "advice/forecast.h"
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
add_forecast(const AdviceCall *advice, Forecaster *forecaster)
{
	Forecast forecast;
	int64 one_pass_kb;
	List *notes;

	if (forecaster->too_large && !forecaster->modelled)
	{
		row_nulls(advice->call, 4);
		return forecaster_notes(forecaster, 0);
	}

	forecast = forecast_at(forecaster, advice->setting_kb);
	one_pass_kb = forecast_one_pass_kb(forecaster);
	row_int8(advice->call, forecast.index_passes);
	row_bool(advice->call, forecast.bypassed);
	row_int8(advice->call, forecast.peak_bytes);
	if (one_pass_kb == NO_ONE_PASS_SETTING)
		row_nulls(advice->call, 1);
	else
		row_int8(advice->call, one_pass_kb);

	notes = forecaster_notes(forecaster, one_pass_kb);
	if (forecaster->store == ADVICE_ARRAY && advice->setting_kb < MIN_ARRAY_KB)
		notes =
			lappend(notes, "PostgreSQL 14 to 16 accept no setting under 1MB");
	return notes;
}

static void
add_advice_rows(const Survey *survey, void *arg)
{
	const AdviceCall *advice = arg;
	BenchCall *call = advice->call;
	int64 dead_items = survey_dead_items(survey);
	VacuumSettings session = session_vacuum_settings();
	AdviceStore current = advice_server_store(
		&session, survey_is_parallel(survey, survey->policy, &session));

	for (AdviceStore store = ADVICE_ARRAY; store <= ADVICE_CHECKED_SHARED;
		 store++)
	{
		Forecaster *forecaster;
		List *notes;

		if (store > ADVICE_TIDSTORE && store != current)
			continue;
		forecaster = forecaster_create(survey, store, advice->use_model);
		row_datum(call, REGCLASSOID, ObjectIdGetDatum(survey->relid));
		row_text(call, advice_store_name(store));
		row_bool(call, store == current);
		row_int8(call, dead_items);
		row_int8(call, dead_items > 0 ? survey->heap.dead_pages : 0);
		row_int8(call, survey->heap.not_yet_removable);
		notes = add_forecast(advice, forecaster);
		row_int8(call, survey->index_bytes);
		row_bool(call, forecaster->modelled);
		row_text(call, join_notes(survey->notes, notes));
		row_end(call);
	}
}

Datum
bench_vacuum_advice(PG_FUNCTION_ARGS)
{
	AdviceCall advice = {bench_call_begin(fcinfo)};
	size_t work_mem_bytes = arg_work_mem(fcinfo, 1);
	SurveyScope scope;

	advice.setting_kb = work_mem_bytes != 0 ? work_mem_bytes / 1024 :
											  (size_t) maintenance_work_mem;
	advice.use_model = arg_bool(fcinfo, 3, "use_model");
	scope = arg_survey_scope(fcinfo, 0, 2);
	scope.setting_kb = advice.setting_kb;

	survey_each_heap(&scope, add_advice_rows, &advice);
	return bench_call_end(advice.call);
}
