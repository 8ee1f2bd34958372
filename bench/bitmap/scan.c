/*-------------------------------------------------------------------------
 *
 * scan.c
 *	  bench_bitmap_scan(): the server's bitmap heap scan and ours, on a real table.
 *
 * A scan reads its bitmap and the heap by turns, a page at a time, which no clock can take
 * apart.  So a turn first fills the bitmap and reads it back, and then runs the whole scan.
 * The heap's time is the difference.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_class.h"
#include "executor/executor.h"
#include "executor/instrument.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"
#include "utils/snapmgr.h"

#include "bench/bitmap/answer.h"
#include "bench/bitmap/conditions.h"
#include "bench/bitmap/contest.h"
#include "bench/bitmap/trial.h"
#include "common/args.h"
#include "common/relation/condition.h"
#include "common/relation/gate.h"
#include "common/relation/rights.h"
#include "tidbitmap.h"

PG_FUNCTION_INFO_V1(bench_bitmap_scan);

/* What one side's untimed run showed. */
typedef struct Inspection
{
	const char *name; /* NULL until it has run */
	Answer answer;
	uint64 rows_visited;
} Inspection;

typedef struct TableScan
{
	BenchCall *call;
	Oid relid;
	List *texts;
	bool is_or;
	int work_mem_kb;
	Conditions *conditions;
	Inspection inspections[2];

	/* Of the present turn. */
	BitmapTurn *turn;
	Inspection *inspection;
} TableScan;

static double
seconds_of(const PlanState *node)
{
	return INSTR_TIME_GET_DOUBLE(node->instrument->counter);
}

/*
 * The share of an input's time that went into combining the conditions.  In an AND, our scan
 * tests each TID against the earlier inputs as the index gives it, so that counts as building.
 */
static double
share_of_combining(const TableScan *scan, PlanState *input)
{
	double building = 0;

	if (list_length(scan->texts) == 1 || IsA(input, BitmapIndexScanState) ||
		seconds_of(input) == 0)
		return 0;
	if (IsA(input, BitmapOrState))
		building = seconds_of(((BitmapOrState *) input)->bitmapplans[0]);
	else
	{
		for (int i = 0; i < castNode(BitmapAndState, input)->nplans; i++)
			building += seconds_of(((BitmapAndState *) input)->bitmapplans[i]);
	}
	return Max(1 - building / seconds_of(input), 0);
}

/* BRIN gives pages, and reports a guess at their rows. */
static uint64
count_tids(PlanState *input)
{
	uint64 ntids = 0;

	if (IsA(input, BitmapIndexScanState))
		return uses_brin(input) ? 0 : input->instrument->tuplecount;
	if (IsA(input, BitmapOrState))
	{
		for (int i = 0; i < ((BitmapOrState *) input)->nplans; i++)
			ntids += count_tids(((BitmapOrState *) input)->bitmapplans[i]);
	}
	else
	{
		for (int i = 0; i < castNode(BitmapAndState, input)->nplans; i++)
			ntids += count_tids(((BitmapAndState *) input)->bitmapplans[i]);
	}
	return ntids;
}

/* For a time that was worked out, and so has no counters of the CPU. */
static void
add_time(Stopwatch *watch, uint64 ns)
{
	measurement_add(&watch->total,
					&(Measurement){.ns = ns, .missing = PG_UINT32_MAX});
}

static void *
fill_bitmap(const TableScan *scan, PlanState *node)
{
	BitmapTurn *turn = scan->turn;
	PlanState *input = outerPlanState(node);
	Stopwatch watch = {turn->watches[PHASE_BUILD]->phase,
					   turn->watches[PHASE_BUILD]->contender};
	MemoryContext old_context = MemoryContextSwitchTo(turn->meter->context);
	uint64 combining_ns;
	void *bitmap;

	stopwatch_start(&watch);
	if (is_radix_scan(node->plan))
		bitmap = radix_scan_fill_bitmap(node);
	else
		bitmap = MultiExecProcNode(input);
	stopwatch_stop(&watch, 0);
	MemoryContextSwitchTo(old_context);

	combining_ns = watch.total.ns * share_of_combining(scan, input);
	add_time(turn->watches[PHASE_BUILD], watch.total.ns - combining_ns);
	add_time(turn->watches[PHASE_COMBINE], combining_ns);
	turn->counts.input_tids += count_tids(input);
	turn->counts.has_lossy_index |= uses_brin(input);
	return bitmap;
}

/* The server's scans keep their bitmaps until the query ends, and ours do not. */
static void
bitmap_step(void *arg)
{
	TableScan *scan = arg;
	BitmapTurn *turn = scan->turn;
	QueryDesc *desc =
		conditions_start(scan->conditions, None_Receiver, INSTRUMENT_TIMER);
	List *nodes = conditions_scans(desc);
	ListCell *cell;

	foreach(cell, nodes)
	{
		ScanState *node = lfirst(cell);
		bool is_ours = is_radix_scan(node->ps.plan);
		void *cursor = NULL;
		void *bitmap;

		if (is_ours != (turn->type == &tidstore_bitmap))
			ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
					errmsg("radix_scan cannot read \"%s\"",
						   RelationGetRelationName(node->ss_currentRelation)));
		bitmap = fill_bitmap(scan, &node->ps);
		while (turn_read_pages(turn, bitmap, &cursor))
			;
		if (is_ours)
			art_tbm_free(bitmap);
		turn->counts.peak_bytes =
			Max(turn->counts.peak_bytes,
				is_ours ? radix_scan_counts(&node->ps).peak_bytes :
						  turn->meter->peak);
		meter_require(turn->meter, turn->counts.peak_bytes);
	}
	query_end(desc);
}

static void
inspect_step(void *arg)
{
	TableScan *scan = arg;
	Inspection *inspection = scan->inspection;
	QueryDesc *desc =
		conditions_start(scan->conditions, answer_receiver(&inspection->answer),
						 INSTRUMENT_ROWS);
	List *nodes = conditions_scans(desc);
	ListCell *cell;

	query_execute(desc);
	inspection->rows_visited = inspection->answer.rows;
	foreach(cell, nodes)
	{
		const PlanState *node = lfirst(cell);

		inspection->rows_visited +=
			node->instrument->nfiltered1 + node->instrument->nfiltered2;
	}
	query_end(desc);
}

static void
whole_scan_step(void *arg)
{
	TableScan *scan = arg;
	Stopwatch **watches = scan->turn->watches;
	Stopwatch whole = *watches[PHASE_HEAP];
	QueryDesc *desc = conditions_start(scan->conditions, None_Receiver, 0);
	uint64 bitmap_ns = 0;

	stopwatch_start(&whole);
	query_execute(desc);
	stopwatch_stop(&whole, 0);
	query_end(desc);

	for (int phase = 0; phase < PHASE_HEAP; phase++)
		bitmap_ns += watches[phase]->total.ns;

	/* In a small scan the difference can be lost in the noise, and the round then has no time. */
	if (whole.total.ns > bitmap_ns)
		add_time(watches[PHASE_HEAP], whole.total.ns - bitmap_ns);
}

static void
take_turn(void *arg, BitmapTurn *turn)
{
	TableScan *scan = arg;
	bool is_ours = turn->type == &tidstore_bitmap;
	TrialSettings settings = {is_ours ? RADIX_SCAN_ALWAYS : RADIX_SCAN_OFF,
							  scan->work_mem_kb};
	Inspection *own = &scan->inspections[is_ours];
	const Inspection *other = &scan->inspections[!is_ours];

	scan->turn = turn;
	scan->inspection = own;

	/* This goes first, since only here can memory_limit stop a bitmap. */
	trial_run(&settings, bitmap_step, scan, NULL);
	MemoryContextReset(turn->meter->context);

	if (own->name == NULL)
	{
		trial_run(&settings, inspect_step, scan, NULL);
		own->name = turn->type->name;
		if (other->name != NULL &&
			!contain_volatile_functions((Node *) scan->conditions->query))
			answers_check(other->name, &other->answer, own->name, &own->answer);
	}
	turn->counts.rows_visited = own->rows_visited;
	turn->counts.rows_returned = own->answer.rows;
	trial_run(&settings, whole_scan_step, scan, NULL);
}

static void
measure(void *arg)
{
	TableScan *scan = arg;
	BitmapContest contest = {
		.visits_heap = true, .take_turn = take_turn, .arg = scan};
	Relation table;

	if (get_rel_relkind(scan->relid) == RELKIND_PARTITIONED_TABLE)
		rights_check_select(scan->relid, ERROR);
	table = gate_open_root(scan->relid);
	rights_require_every_row(scan->relid);
	scan->conditions = conditions_prepare(table, scan->texts, scan->is_or);

	/* To an older snapshot, a table that was rewritten while we waited for it is empty. */
	PushCopiedSnapshot(GetTransactionSnapshot());
	bitmap_contest_run(scan->call, &contest);
	PopActiveSnapshot();
	gate_close_heap(table);
}

Datum
bench_bitmap_scan(PG_FUNCTION_ARGS)
{
	TableScan scan = {.call = bench_call_begin_timed(fcinfo)};
	TrialSettings settings = {RADIX_SCAN_OFF};

	scan.relid = DatumGetObjectId(arg_required(fcinfo, 0, "rel"));
	scan.texts = arg_text_array(fcinfo, 1, "conditions");
	check_bitmap_inputs("conditions", list_length(scan.texts));
	scan.is_or = arg_operation_is_or(fcinfo, 2);
	scan.work_mem_kb = arg_bitmap_work_mem(fcinfo, 3) / 1024;
	settings.work_mem_kb = scan.work_mem_kb;

	trial_run(&settings, measure, &scan, NULL);
	return bench_call_end(scan.call);
}
