/*-------------------------------------------------------------------------
 *
 * contest.c
 *	  Racing the two bitmaps through the steps of a bitmap scan.
 *
 * The steps are the executor's.  For "and", each further input fills a bitmap of its own,
 * which is then intersected with the first.  For "or", it goes straight into the first.
 * A turn does all of this and frees it, so each bitmap has all of memory_limit.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "bench/bitmap/contest.h"
#include "bench/harness/pass.h"
#include "bench/harness/race.h"
#include "common/args.h"
#include "common/memory.h"

/* TIDs between checks for a cancel and of memory_limit. */
#define FEED_CHUNK 16384

/* A build has as many rounds as stay within so many TIDs. */
#define TIDS_IN_BUILD 2000000
#define MAX_ROUNDS 8

enum
{
	PHASE_BUILD,
	PHASE_COMBINE,
	PHASE_READ,
	PHASE_HEAP,
	PHASE_TOTAL,
};

static const BitmapType *const bitmap_types[] = {&tidbitmap_bitmap,
												 &tidstore_bitmap};

#define NUM_TYPES lengthof(bitmap_types)

typedef struct Figures
{
	BitmapCounts counts;
	size_t peak_bytes;
	char *note;
} Figures;

typedef struct ContestRun
{
	const BitmapContest *contest;
	PageBatch *batch;
	Figures figures[NUM_TYPES];
} ContestRun;

/*
 * The most memory that a context and its children ever hold.
 *
 * Both bitmaps are at their largest in the middle of a call: one while it copies its hash
 * table, the other while it merges.  Looking between calls would miss that.  So each context
 * gets a copy of its methods in which an allocation also takes the measure.  Neither bitmap
 * ever reallocates.
 */
typedef struct PeakMeter
{
	MemoryContextMethods methods; /* first, so that a context's methods lead here */
	const MemoryContextMethods *original;
	MemoryContext context;
	size_t peak;
} PeakMeter;

struct Feeding
{
	const BitmapType *type;
	void *bitmap;
	PeakMeter *meter;
	size_t memory_limit;
	uint64 ntids;
};

static void
take_measure(PeakMeter *meter)
{
	meter->peak =
		Max(meter->peak, MemoryContextMemAllocated(meter->context, true));
}

static void *
#if PG_VERSION_NUM >= 170000
measuring_alloc(MemoryContext context, Size size, int flags)
#else
measuring_alloc(MemoryContext context, Size size)
#endif
{
	PeakMeter *meter = (PeakMeter *) context->methods;
#if PG_VERSION_NUM >= 170000
	void *pointer = meter->original->alloc(context, size, flags);
#else
	void *pointer = meter->original->alloc(context, size);
#endif

	take_measure(meter);
	return pointer;
}

/* Call this again after any context has been created below that one. */
static void
watch_contexts(PeakMeter *meter, MemoryContext context)
{
	Assert(context->methods == meter->original ||
		   context->methods == &meter->methods);
	context->methods = &meter->methods;
	for (MemoryContext child = context->firstchild; child != NULL;
		 child = child->nextchild)
		watch_contexts(meter, child);
}

/* The meter is in the parent, so after an error too it outlives what points to it. */
static PeakMeter *
peak_meter_begin(void)
{
	PeakMeter *meter = palloc0(sizeof(PeakMeter));

	meter->context = AllocSetContextCreate(CurrentMemoryContext, "bitmaps",
										   ALLOCSET_START_SMALL_SIZES);
	meter->original = meter->context->methods;
	meter->methods = *meter->original;
	meter->methods.alloc = measuring_alloc;
	watch_contexts(meter, meter->context);
	take_measure(meter);
	return meter;
}

static bool
is_over_limit(const Feeding *feeding)
{
	return feeding->meter->peak > feeding->memory_limit;
}

void
feed_tids(Feeding *feeding, const ItemPointerData *tids, uint64 ntids)
{
	for (uint64 done = 0; done < ntids && !is_over_limit(feeding);
		 done += FEED_CHUNK)
	{
		CHECK_FOR_INTERRUPTS();
		feeding->type->add_tids(feeding->bitmap, tids + done,
								Min(ntids - done, FEED_CHUNK));
	}
	feeding->ntids += ntids;
}

bool
feeding_takes_bitmap_scan(const Feeding *feeding)
{
	return feeding->type->takes_bitmap_scan;
}

/* An index fills the server's bitmap in one call, so only work_mem bounds this. */
void
feed_scan(Feeding *feeding, IndexScanDesc scan)
{
	if (!is_over_limit(feeding))
		feeding->ntids += feeding->type->add_scan(feeding->bitmap, scan);
}

static void
start_bitmap(const BitmapContest *contest, Feeding *feeding)
{
	MemoryContext old_context = MemoryContextSwitchTo(feeding->meter->context);

	feeding->bitmap =
		feeding->type->create(contest->work_mem_bytes, contest->table_blocks);
	watch_contexts(feeding->meter, feeding->meter->context);
	take_measure(feeding->meter);
	MemoryContextSwitchTo(old_context);
}

/* Returns the bitmap of all inputs, or NULL if it outgrew memory_limit. */
static void *
build_and_combine(const BitmapContest *contest, Feeding *feeding,
				  Stopwatch *build, Stopwatch *combine)
{
	void *result = NULL;

	for (int input = 0; input < contest->ninputs; input++)
	{
		bool is_new = !contest->is_or || input == 0;
		bool is_done = !contest->is_or || input == contest->ninputs - 1;

		stopwatch_start(is_new ? build : combine);
		if (is_new)
			start_bitmap(contest, feeding);
		contest->feed(contest->arg, input, feeding);
		if (is_done && feeding->type->finish != NULL)
			feeding->type->finish(feeding->bitmap);
		stopwatch_stop(is_new ? build : combine, 0);
		if (is_over_limit(feeding))
			return NULL;

		if (input == 0)
			result = feeding->bitmap;
		else if (is_new)
		{
			stopwatch_start(combine);
			result = feeding->type->intersect(result, feeding->bitmap);
			stopwatch_stop(combine, 0);
		}
	}
	return result;
}

static void
read_back(const ContestRun *run, const Feeding *feeding, void *bitmap,
		  Stopwatch *read, Stopwatch *heap, BitmapCounts *counts)
{
	const BitmapContest *contest = run->contest;
	PageBatch *batch = run->batch;
	void *cursor = NULL;
	bool more = true;

	do
	{
		MemoryContext old_context;

		CHECK_FOR_INTERRUPTS();
		batch->npages = batch->noffsets = 0;
		old_context = MemoryContextSwitchTo(feeding->meter->context);
		stopwatch_start(read);
		if (more)
			feeding->type->read(bitmap, &cursor, batch);
		stopwatch_stop(read, 0);
		MemoryContextSwitchTo(old_context);
		more = !batch_has_room(batch);

		stopwatch_start(heap);
		contest->consume(contest->arg, batch, feeding->type->name, counts);
		stopwatch_stop(heap, 0);

		counts->pages += batch->npages;
		for (int i = 0; i < batch->npages; i++)
			counts->lossy_pages += batch->pages[i].noffsets == LOSSY_PAGE;
	} while (batch->npages > 0);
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

static void
take_turn(ContestRun *run, Heat *heat, Runner *runner, int round)
{
	Figures *figures = &run->figures[runner->contender];
	Feeding feeding = {.type = bitmap_types[runner->contender],
					   .meter = peak_meter_begin(),
					   .memory_limit = heat_memory_for(heat, runner)};
	void *bitmap = build_and_combine(run->contest, &feeding,
									 runner_watch(runner, PHASE_BUILD, round),
									 runner_watch(runner, PHASE_COMBINE, round));

	if (bitmap != NULL)
	{
		figures->counts = (BitmapCounts){.input_tids = feeding.ntids};
		read_back(run, &feeding, bitmap, runner_watch(runner, PHASE_READ, round),
				  run->contest->visits_heap ?
					  runner_watch(runner, PHASE_HEAP, round) :
					  NULL,
				  &figures->counts);
		count_operations(runner, round, feeding.ntids);
		figures->peak_bytes = Max(figures->peak_bytes, feeding.meter->peak);
		if (figures->note == NULL && feeding.type->describe_loss != NULL)
			figures->note = feeding.type->describe_loss(bitmap);
		if (figures->note == NULL && figures->counts.lossy_pages > 0)
			figures->note = pstrdup("lossy for want of work_mem");
	}
	if (is_over_limit(&feeding))
		heat_account(heat, runner, 0, 0, true);
	MemoryContextDelete(feeding.meter->context);
	pfree(feeding.meter);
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
			work += (run->figures[i].counts.input_tids +
					 run->figures[i].counts.rows_visited) /
					NUM_TYPES;
	}
}

static void
put_row(BenchCall *call, const ContestRun *run, const RaceResult *result,
		int contender)
{
	const int nfigures = 10;
	const Figures *figures = &run->figures[contender];
	double ms = Max(figures->counts.input_tids, 1) / 1e6;

	row_text(call, bitmap_types[contender]->name);
	if (result->over_limit)
	{
		row_nulls(call, nfigures);
		row_text(call, NOTE_OVER_LIMIT);
		row_end(call);
		return;
	}

	row_int8(call, figures->counts.input_tids);
	row_int8(call, figures->counts.pages);
	row_int8(call, figures->counts.lossy_pages);
	row_int8(call, figures->peak_bytes);
	row_float8(call, result->ns[PHASE_BUILD] * ms);
	row_float8(call, result->ns[PHASE_COMBINE] * ms);
	row_float8(call, result->ns[PHASE_READ] * ms);
	if (run->contest->visits_heap)
	{
		row_float8(call, result->ns[PHASE_HEAP] * ms);
		row_int8(call, figures->counts.rows_visited);
		row_int8(call, figures->counts.rows_returned);
	}
	else
		row_nulls(call, 3);
	row_text(call, figures->note);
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
