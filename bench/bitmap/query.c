/*-------------------------------------------------------------------------
 *
 * query.c
 *	  bench_query(): a user's query with the server's bitmap scan, and with ours.
 *
 * Each contender first runs once without a clock, to count its pages and check its rows.
 * That also warms the cache.  The timed runs have no instrumentation and drop their rows.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <math.h>

#include "miscadmin.h"
#include "nodes/tidbitmap.h"
#include "utils/guc.h"
#include "utils/snapmgr.h"

#include "bench/bitmap/answer.h"
#include "bench/bitmap/contest.h"
#include "bench/bitmap/summary.h"
#include "bench/bitmap/trial.h"
#include "bench/harness/race.h"
#include "common/args.h"
#include "common/memory.h"
#include "common/relation/condition.h"

PG_FUNCTION_INFO_V1(bench_query);

/* The search for core_exact's work_mem ends when its bounds are within this factor. */
#define SEARCH_PRECISION 1.125

/* A short query runs several times in a round, and has several rounds in a build. */
#define NS_IN_ROUND 6000000
#define NS_IN_BUILD 100000000

enum
{
	CORE,
	CORE_EXACT,
	RADIX_SCAN,
	NUM_CONTENDERS
};

static const char *const contender_names[NUM_CONTENDERS] = {
	[CORE] = "core", [CORE_EXACT] = "core_exact", [RADIX_SCAN] = "radix_scan"};

/* A way to run the query, and what its untimed run showed. */
typedef struct Contender
{
	TrialSettings settings;
	ScanCounts counts;
	Answer answer;
	bool over_limit;
	const char *note;

	/* Without the queries inside functions. */
	char *plan;
	int nbitmap_scans;
	int workers_planned;
	int workers_launched;
} Contender;

typedef struct QueryBench
{
	BenchCall *call;
	MemoryContext context;
	const char *text;
	Query *query;
	int work_mem_kb;
	Contender contenders[NUM_CONTENDERS];
	const RaceResult *results;

	/* Of the present trial. */
	Contender *present;
	Stopwatch *watch;
} QueryBench;

static void
inspect_node(Contender *contender, PlanState *node)
{
	if (is_bitmap_scan(node))
		contender->nbitmap_scans++;
	else if (IsA(node, GatherState) && ((GatherState *) node)->initialized)
	{
		contender->workers_planned += ((Gather *) node->plan)->num_workers;
		contender->workers_launched += ((GatherState *) node)->nworkers_launched;
	}
	else if (IsA(node, GatherMergeState) &&
			 ((GatherMergeState *) node)->initialized)
	{
		contender->workers_planned += ((GatherMerge *) node->plan)->num_workers;
		contender->workers_launched +=
			((GatherMergeState *) node)->nworkers_launched;
	}
}

static void
inspect_step(void *arg)
{
	QueryBench *bench = arg;
	Contender *contender = bench->present;
	PlannedStmt *plan = query_plan_freely(copyObject(bench->query), bench->text);
	QueryDesc *desc =
		query_start(plan, bench->text, answer_receiver(&contender->answer), 0);
	List *nodes;
	ListCell *cell;

	query_execute(desc);
	nodes = plan_nodes(desc->planstate);
	foreach(cell, nodes)
		inspect_node(contender, lfirst(cell));
	contender->plan =
		MemoryContextStrdup(bench->context, summarize_scans(nodes));
	query_end(desc);
}

static Contender
inspect(QueryBench *bench, RadixScanMode mode, int work_mem_kb)
{
	Contender contender = {.settings = {mode, work_mem_kb}};

	report_progress("counting the pages of %s at %dkB",
					contender_names[mode == RADIX_SCAN_OFF ? CORE : RADIX_SCAN],
					work_mem_kb);
	bench->present = &contender;
	trial_run(&contender.settings, inspect_step, bench, &contender.counts);
	bench->present = NULL;
	contender.over_limit =
		contender.counts.peak_bytes > memory_limit_remaining();
	return contender;
}

/* The work_mem in which the server's bitmap has room for so many pages. */
static double
kb_for_pages(double pages)
{
	return ceil((pages + 1) * 1024 / tbm_calculate_entries(1024 * 1024));
}

/*
 * We compare with a run that had ample memory, since no lossy page is not the whole test.
 * BRIN's pages are lossy in any case.  The planner may avoid a bitmap scan that it expects to
 * be lossy.  And where only one input of an AND is lossy, the page counts as exact, but
 * yields rows that the recheck must remove.
 */
static bool
is_as_exact(const Contender *run, const Contender *ample)
{
	return run->counts.lossy_pages <= ample->counts.lossy_pages &&
		   run->nbitmap_scans >= ample->nbitmap_scans &&
		   run->counts.has_core_scan >= ample->counts.has_core_scan &&
		   (!run->counts.has_bitmap_and ||
			run->counts.rows_removed <= ample->counts.rows_removed);
}

/* Bisect, but first try both sides of what a single scan of those pages would need. */
static Contender
search_work_mem(QueryBench *bench, const Contender *ample)
{
	const Contender *core = &bench->contenders[CORE];
	double guess = kb_for_pages(ample->counts.exact_pages * 1.02);
	double guesses[] = {Max(guess, MIN_WORK_MEM_KB),
						guess / SEARCH_PRECISION + 1};
	Contender best = *ample;
	int too_little = MIN_WORK_MEM_KB - 1;

	if (!is_as_exact(core, ample))
		too_little = core->settings.work_mem_kb;
	else if (core->settings.work_mem_kb < best.settings.work_mem_kb)
		best = *core;

	for (int i = 0; best.settings.work_mem_kb > too_little * SEARCH_PRECISION;
		 i++)
	{
		double kb =
			i < lengthof(guesses) ?
				floor(guesses[i]) :
				floor(sqrt((double) too_little * best.settings.work_mem_kb));
		Contender run;

		if (kb <= too_little || kb >= best.settings.work_mem_kb)
			continue;
		run = inspect(bench, RADIX_SCAN_OFF, (int) kb);
		if (is_as_exact(&run, ample))
			best = run;
		else
			too_little = (int) kb;
	}
	return best;
}

static Contender
find_core_exact(QueryBench *bench)
{
	const Contender *core = &bench->contenders[CORE];

	/* The planner expects a bitmap to be lossy from half of work_mem on. */
	double enough_kb = 2 * kb_for_pages(core->counts.largest_table);

	/* Its hash table can take twice work_mem. */
	double most_kb = Max(Min(memory_limit_remaining() / 2048, MAX_KILOBYTES),
						 MIN_WORK_MEM_KB);
	Contender ample = *core;

	if (core->settings.work_mem_kb < Min(enough_kb, most_kb))
		ample = inspect(bench, RADIX_SCAN_OFF, (int) Min(enough_kb, most_kb));

	if (!core->counts.has_core_scan && !ample.counts.has_core_scan)
		return *core;
	if (ample.settings.work_mem_kb < enough_kb &&
		ample.counts.lossy_pages_without_brin > 0)
	{
		ample.over_limit = true;
		return ample;
	}
	return search_work_mem(bench, &ample);
}

/* By the wall clock, since workers and waits for the disk count too. */
static void
timed_step(void *arg)
{
	QueryBench *bench = arg;
	Query *query = copyObject(bench->query);
	uint64 ns_before = bench->watch->total.ns;
	uint64 start_ns;
	uint64 ns;
	QueryDesc *desc;

	stopwatch_start(bench->watch);
	start_ns = wall_clock_ns();
	desc = query_start(query_plan_freely(query, bench->text), bench->text,
					   None_Receiver, 0);
	query_execute(desc);
	query_end(desc);
	ns = wall_clock_ns() - start_ns;
	stopwatch_stop(bench->watch, 1);

	bench->watch->total.ns = ns_before + Max(ns, 1);

	/* The CPU's counters are only the leader's. */
	if (bench->present->workers_planned > 0)
		bench->watch->total.missing = PG_UINT32_MAX;
}

/* Whoever asks for one repeat wants pages and plans, and soon. */
static bool
has_time(uint64 start_ns, uint64 ns)
{
	return bench_repeats > 1 && wall_clock_ns() - start_ns < ns;
}

static void
run_heat(Heat *heat, void *arg)
{
	QueryBench *bench = arg;
	uint64 build_start_ns = wall_clock_ns();
	int round = 0;

	do
	{
		uint64 round_start_ns = wall_clock_ns();

		do
		{
			foreach_turn(runner, heat)
			{
				bench->present = &bench->contenders[runner->contender];
				bench->watch = runner_watch(runner, 0, round);
				trial_run(&bench->present->settings, timed_step, bench, NULL);
			}
		} while (has_time(round_start_ns, NS_IN_ROUND));
	} while (++round < RACE_MAX_ROUNDS && has_time(build_start_ns, NS_IN_BUILD));
}

static const RaceResult *
time_contenders(QueryBench *bench)
{
	Course course = {.phases = {"query"}, .run_heat = run_heat, .arg = bench};
	const char *names[NUM_CONTENDERS];
	bool any_fits = false;

	for (int i = 0; i < NUM_CONTENDERS; i++)
	{
		names[i] = bench->contenders[i].over_limit ? NULL : contender_names[i];
		any_fits |= names[i] != NULL;
	}
	if (!any_fits)
		memory_limit_exceeded("the query");
	return race_run(bench->call, &course, names, NUM_CONTENDERS);
}

static void
add_note(StringInfo note, const char *text)
{
	appendStringInfo(note, "%s%s", note->len > 0 ? "; " : "", text);
}

/* Returns a note if the rows differ from core's and may, and raises an error if they may not. */
static char *
check_rows(const QueryBench *bench, int which)
{
	const Contender *core = &bench->contenders[CORE];
	const Contender *contender = &bench->contenders[which];
	const char *reason;

	if (answers_equal(&core->answer, &contender->answer))
		return NULL;
	reason = core->counts.has_foreign_scan ? "a foreign table" :
											 answer_may_vary(bench->query);
	if (reason == NULL)
		answers_check(contender_names[CORE], &core->answer,
					  contender_names[which], &contender->answer);
	return psprintf(
		"its rows differ from core's and cannot be checked, as the query has %s",
		reason);
}

static const char *
make_note(const QueryBench *bench, int which)
{
	const Contender *contender = &bench->contenders[which];
	const ScanCounts *counts = &contender->counts;
	char *about_rows = check_rows(bench, which);
	StringInfoData note;

	if (contender->over_limit)
		return NOTE_OVER_LIMIT;

	initStringInfo(&note);
	if (about_rows != NULL)
		add_note(&note, about_rows);
	if (which == RADIX_SCAN && !counts->has_radix_scan)
		add_note(&note,
				 "the planner did not take our scan, so nothing is gained");
	if (which != RADIX_SCAN && counts->has_radix_scan)
		add_note(&note, "it ran our scan, as the query sets radix_scan.mode");
	if (which == CORE_EXACT && !counts->has_core_scan && !counts->has_radix_scan)
		add_note(&note, "the plan has no bitmap scan");
	if (counts->lossy_pages_without_brin > 0)
		add_note(&note, NOTE_LOSSY);
	if (counts->lossy_pages > counts->lossy_pages_without_brin)
		add_note(&note, NOTE_BRIN);
	if (contender->nbitmap_scans == 0 &&
		(counts->has_core_scan || counts->has_radix_scan))
		add_note(&note, "its bitmap scans are inside functions");
	if (contender->workers_launched < contender->workers_planned)
		add_note(&note, psprintf("only %d of %d parallel workers started",
								 contender->workers_launched,
								 contender->workers_planned));
	return note.len > 0 ? note.data : NULL;
}

static void
put_row(const QueryBench *bench, int which)
{
	const int nfigures = 6;
	const Contender *contender = &bench->contenders[which];
	BenchCall *call = bench->call;

	row_text(call, contender_names[which]);
	if (contender->over_limit)
		row_nulls(call, nfigures);
	else
	{
		row_float8(call, bench->results[which].ns[0] / 1e6);
		row_int8(call, contender->answer.rows);
		row_int8(call, contender->counts.exact_pages);
		row_int8(call, contender->counts.lossy_pages);
		row_int8(call, contender->settings.work_mem_kb);
		row_text(call, contender->plan);
	}
	row_text(call, contender->note);
	row_end(call);
}

static void
measure(void *arg)
{
	QueryBench *bench = arg;
	Contender *contenders = bench->contenders;

	bench->context = CurrentMemoryContext;

	/*
	 * To an older snapshot, a table that was rewritten while we waited for it is empty.  So
	 * the locks come first, and it is the planner that locks partitions.
	 */
	bench->query = text_to_query(bench->text);
	query_plan_freely(copyObject(bench->query), bench->text);
	PushCopiedSnapshot(GetTransactionSnapshot());

	contenders[CORE] = inspect(bench, RADIX_SCAN_OFF, bench->work_mem_kb);
	contenders[CORE_EXACT] = find_core_exact(bench);
	contenders[RADIX_SCAN] = inspect(bench, RADIX_SCAN_AUTO, bench->work_mem_kb);
	for (int i = 0; i < NUM_CONTENDERS; i++)
		contenders[i].note = make_note(bench, i);
	bench->results = time_contenders(bench);
	PopActiveSnapshot();

	for (int i = 0; i < NUM_CONTENDERS; i++)
		put_row(bench, i);
}

Datum
bench_query(PG_FUNCTION_ARGS)
{
	QueryBench bench = {.call = bench_call_begin_timed(fcinfo)};
	TrialSettings settings = {RADIX_SCAN_OFF};

	bench.text = arg_text(fcinfo, 0, "query");
	bench.work_mem_kb = arg_bitmap_work_mem(fcinfo, 1) / 1024;
	settings.work_mem_kb = bench.work_mem_kb;

	trial_run(&settings, measure, &bench, NULL);
	return bench_call_end(bench.call);
}
