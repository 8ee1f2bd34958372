/*-------------------------------------------------------------------------
 *
 * contest.c
 *	  Racing the two bitmaps through the steps of a bitmap scan.
 *
 * A turn goes through all the steps and frees what it took, so each bitmap has all of memory_limit.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "bench/bitmap/contest.h"
#include "bench/harness/race.h"
#include "common/args.h"

/* A build has as many rounds as stay within so many TIDs. */
#define TIDS_IN_BUILD 2000000
#define MAX_ROUNDS 8

static const BitmapType *const bitmap_types[] = {&tidbitmap_bitmap,
												 &tidstore_bitmap};

#define NUM_TYPES lengthof(bitmap_types)

typedef struct ContestRun
{
	const BitmapContest *contest;
	PageBatch *batch;
	BitmapCounts counts[NUM_TYPES];
} ContestRun;

bool
turn_read_pages(BitmapTurn *turn, void *bitmap, void **cursor)
{
	MemoryContext old_context = MemoryContextSwitchTo(turn->meter->context);
	PageBatch *batch = turn->batch;

	batch->npages = batch->noffsets = 0;
	stopwatch_start(turn->watches[PHASE_READ]);
	turn->type->read(bitmap, cursor, batch);
	stopwatch_stop(turn->watches[PHASE_READ], 0);
	MemoryContextSwitchTo(old_context);

	CHECK_FOR_INTERRUPTS();
	turn->counts.pages += batch->npages;
	for (int i = 0; i < batch->npages; i++)
		turn->counts.lossy_pages += batch->pages[i].noffsets == LOSSY_PAGE;
	return !batch_has_room(batch);
}

/* An operation is one TID of the input, so that the phases add up to the total. */
static void
count_operations(Runner *runner, int round, uint64 ntids)
{
	Measurement *total = &runner_watch(runner, PHASE_TOTAL, round)->total;

	for (int phase = 0; phase < PHASE_TOTAL; phase++)
	{
		Measurement *measured = &runner_watch(runner, phase, round)->total;

		if (measured->ns == 0)
			continue;
		measurement_add(total, measured);
		measured->operations = Max(ntids, 1);
	}
	total->operations = Max(ntids, 1);
}

/* False if it outgrew memory_limit. */
static bool
try_turn(const BitmapContest *contest, BitmapTurn *turn)
{
	MemoryContext context = CurrentMemoryContext;

	PG_TRY();
	{
		contest->take_turn(contest->arg, turn);
	}
	PG_CATCH();
	{
		if (!turn->meter->has_refused)
			PG_RE_THROW();
		MemoryContextSwitchTo(context);
		FlushErrorState();
	}
	PG_END_TRY();
	return !turn->meter->has_refused;
}

static void
take_turn(ContestRun *run, Heat *heat, Runner *runner, int round)
{
	BitmapCounts *counts = &run->counts[runner->contender];
	BitmapTurn turn = {.type = bitmap_types[runner->contender],
					   .meter = meter_begin(heat_memory_for(heat, runner)),
					   .batch = run->batch};

	for (int phase = 0; phase < PHASE_TOTAL; phase++)
		turn.watches[phase] = runner_watch(runner, phase, round);

	if (try_turn(run->contest, &turn))
	{
		*counts = turn.counts;
		count_operations(runner, round, counts->input_tids);
	}
	else
		heat_account(heat, runner, 0, 0, true);
	meter_end(turn.meter);
}

static void
run_heat(Heat *heat, void *arg)
{
	ContestRun *run = arg;
	uint64 work = 0;

	for (int round = 0;
		 round < (bench_repeats > 1 ? MAX_ROUNDS : 1) && work < TIDS_IN_BUILD;
		 round++)
	{
		foreach_turn(runner, heat)
			take_turn(run, heat, runner, round);
		for (int i = 0; i < NUM_TYPES; i++)
			work += (run->counts[i].input_tids + run->counts[i].rows_visited) /
					NUM_TYPES;
	}
}

static void
put_row(BenchCall *call, const ContestRun *run, const RaceResult *result,
		int contender)
{
	const int nfigures = 10;
	const BitmapCounts *counts = &run->counts[contender];
	double ms = Max(counts->input_tids, 1) / 1e6;

	row_text(call, bitmap_types[contender]->name);
	if (result->over_limit)
	{
		row_nulls(call, nfigures);
		row_text(call, NOTE_OVER_LIMIT);
		row_end(call);
		return;
	}

	row_int8(call, counts->input_tids);
	row_int8(call, counts->pages);
	row_int8(call, counts->lossy_pages);
	row_int8(call, counts->peak_bytes);
	row_float8(call, result->ns[PHASE_BUILD] * ms);
	row_float8(call, result->ns[PHASE_COMBINE] * ms);
	row_float8(call, result->ns[PHASE_READ] * ms);
	if (run->contest->visits_heap)
	{
		row_float8(call, result->ns[PHASE_HEAP] * ms);
		row_int8(call, counts->rows_visited);
		row_int8(call, counts->rows_returned);
	}
	else
		row_nulls(call, 3);
	row_text(call, counts->lossy_pages == 0 ? NULL :
				   counts->has_lossy_index	? NOTE_BRIN :
											  NOTE_LOSSY);
	row_end(call);
}

void
bitmap_contest_run(BenchCall *call, const BitmapContest *contest)
{
	ContestRun run = {
		contest, MemoryContextAlloc(bench_call_frame(call), sizeof(PageBatch))};
	Course course = {
		.phases = {[PHASE_BUILD] = "build",
				   [PHASE_COMBINE] = "combine",
				   [PHASE_READ] = "iterate",
				   [PHASE_HEAP] = "heap",
				   [PHASE_TOTAL] = "total"},
		.noun = "bitmap",
		.has_single_turn = true,
		.run_heat = run_heat,
		.arg = &run,
	};
	const char *names[NUM_TYPES];
	const RaceResult *results;

	for (int i = 0; i < NUM_TYPES; i++)
		names[i] = bitmap_types[i]->name;
	results = race_run(call, &course, names, NUM_TYPES);

	for (int i = 0; i < NUM_TYPES; i++)
		put_row(call, &run, &results[i], i);
}

bool
arg_operation_is_or(FunctionCallInfo fcinfo, int argno)
{
	static const char *const names[] = {"and", "or"};

	return name_lookup_in_list(
			   "operation", arg_text(fcinfo, argno, "operation"), names) == 1;
}

size_t
arg_bitmap_work_mem(FunctionCallInfo fcinfo, int argno)
{
	return PG_ARGISNULL(argno) ? (size_t) work_mem * 1024 :
								 arg_work_mem(fcinfo, argno);
}

void
check_bitmap_inputs(const char *name, int count)
{
	if (count < 1 || count > MAX_BITMAP_INPUTS)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("argument \"%s\" has %d elements", name, count),
				errhint("Give between 1 and %d, one for each index scan.",
						MAX_BITMAP_INPUTS));
}
