/*-------------------------------------------------------------------------
 *
 * generated.c
 *	  bench_bitmap(): the two bitmaps on generated index scans, with no table.
 *
 * The steps are the server's.  For "and", each further input fills a bitmap of its own,
 * which is then intersected with the first.  For "or", it goes straight into the first.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <math.h>

#include "miscadmin.h"

#include "bench/bitmap/contest.h"
#include "bench/harness/workload/workload.h"
#include "bench/rivals/tid.h"
#include "common/args.h"
#include "common/memory.h"
#include "common/random.h"

PG_FUNCTION_INFO_V1(bench_bitmap);

/* In the order "runs", the rows are spread over so many keys. */
#define RUN_KEYS 20

/* TIDs between checks for a cancel. */
#define FEED_CHUNK 16384

typedef enum IndexOrder
{
	INDEX_SHUFFLED,
	INDEX_HEAP,
	INDEX_RUNS,
} IndexOrder;

static const char *const index_order_names[] = {
	[INDEX_SHUFFLED] = "shuffled", [INDEX_HEAP] = "heap", [INDEX_RUNS] = "runs"};

typedef struct TidList
{
	ItemPointerData *tids;
	uint64 count;
	uint64 capacity;
} TidList;

typedef struct Generated
{
	int ninputs;
	bool is_or;
	size_t work_mem_bytes;
	TidList inputs[MAX_BITMAP_INPUTS];
	TidList expected; /* ascending */
	uint64 nchecked;  /* of those, in the present turn */
} Generated;

static const char *const what = "the generated TIDs";

static TidList
tid_list_create(uint64 capacity)
{
	return (TidList){
		.tids = memory_limit_alloc(capacity, sizeof(ItemPointerData), what),
		.capacity = capacity};
}

/* Enough but for a surprise of six standard deviations. */
static double
room_for_rows(double rows, double selectivity)
{
	return Min(rows * selectivity + 6 * sqrt(rows * selectivity), rows) + 1;
}

/* Each row matches by chance.  Drawing the gaps takes time only for those that do. */
static TidList
draw_rows(Rng *rng, uint64 blocks, int rows_per_block, double selectivity)
{
	double rows = (double) blocks * rows_per_block;
	TidList list = tid_list_create(room_for_rows(rows, selectivity));

	for (double row = 0; selectivity > 0; row++)
	{
		CHECK_FOR_INTERRUPTS();
		if (selectivity < 1)
			row += floor(log1p(-rng_fraction(rng)) / log1p(-selectivity));
		if (row >= rows)
			break;
		list.tids = memory_limit_grow(list.tids, &list.capacity, list.count + 1,
									  sizeof(ItemPointerData), what);
		ItemPointerSet(&list.tids[list.count], (uint64) row / rows_per_block,
					   (uint64) row % rows_per_block + 1);
		list.count++;
	}
	return list;
}

/* One past the last TID is above all others. */
static inline uint64
number_at(const TidList *list, uint64 i)
{
	return i < list->count ? tid_to_number(&list->tids[i], TID_ALL_OFFSET_BITS) :
							 PG_UINT64_MAX;
}

/* The TIDs that are in both ascending lists, or in either. */
static TidList
merge_lists(const TidList *a, const TidList *b, bool is_or)
{
	TidList merged = tid_list_create(
		(is_or ? a->count + b->count : Min(a->count, b->count)) + 1);

	for (uint64 i = 0, j = 0; i < a->count || j < b->count;)
	{
		uint64 left = number_at(a, i);
		uint64 right = number_at(b, j);

		CHECK_FOR_INTERRUPTS();
		if (is_or || left == right)
			merged.tids[merged.count++] =
				left <= right ? a->tids[i] : b->tids[j];
		i += left <= right;
		j += right <= left;
	}
	return merged;
}

/* Give each row one of a few keys, and sort by key and then TID, as a B-tree does. */
static void
arrange_in_runs(Rng *rng, TidList *list)
{
	TidList sorted = tid_list_create(list->count + 1);
	uint64 starts[RUN_KEYS + 1] = {0};
	Rng replay = *rng;

	for (uint64 i = 0; i < list->count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		starts[rng_below(rng, RUN_KEYS) + 1]++;
	}
	for (int key = 0; key < RUN_KEYS; key++)
		starts[key + 1] += starts[key];
	for (; sorted.count < list->count; sorted.count++)
	{
		CHECK_FOR_INTERRUPTS();
		sorted.tids[starts[rng_below(&replay, RUN_KEYS)]++] =
			list->tids[sorted.count];
	}
	pfree(list->tids);
	*list = sorted;
}

compat_noreturn static void
report_wrong_page(const char *name, BlockNumber blkno)
{
	elog(ERROR, "bitmap \"%s\" gave a wrong answer for block %u", name, blkno);
}

/* A page must have every expected TID, and no other unless it is to be rechecked. */
static void
check_page(Generated *generated, const BitmapPage *page, const char *name)
{
	const TidList *expected = &generated->expected;
	int nfound = 0;
	int at = 0;

	for (; number_at(expected, generated->nchecked) >> TID_ALL_OFFSET_BITS <=
		   page->blkno;
		 generated->nchecked++, nfound++)
	{
		const ItemPointerData *tid = &expected->tids[generated->nchecked];

		while (at < page->noffsets && page->offsets[at] < tid->ip_posid)
			at++;
		if (ItemPointerGetBlockNumberNoCheck(tid) != page->blkno ||
			(page->noffsets != LOSSY_PAGE &&
			 (at == page->noffsets || page->offsets[at] != tid->ip_posid)))
			report_wrong_page(name, ItemPointerGetBlockNumberNoCheck(tid));
	}
	if (!page->recheck && nfound != page->noffsets)
		report_wrong_page(name, page->blkno);
}

static void
feed(BitmapTurn *turn, void *bitmap, const TidList *list)
{
	for (uint64 done = 0; done < list->count; done += FEED_CHUNK)
	{
		CHECK_FOR_INTERRUPTS();
		meter_watch_children(turn->meter);
		turn->type->add_tids(bitmap, list->tids + done,
							 Min(list->count - done, FEED_CHUNK));
	}
	turn->counts.input_tids += list->count;
}

static void
count_memory(BitmapTurn *turn, size_t bytes)
{
	turn->counts.peak_bytes = Max(turn->counts.peak_bytes, bytes);
}

static size_t
peak_of(const BitmapTurn *turn, const void *bitmap)
{
	return turn->type->peak != NULL ? turn->type->peak(bitmap) :
									  turn->meter->peak;
}

static size_t
usage_of(const BitmapTurn *turn, const void *bitmap)
{
	return turn->type->usage != NULL ? turn->type->usage(bitmap) : 0;
}

static void *
build_and_combine(const Generated *generated, BitmapTurn *turn)
{
	MemoryContext old_context = MemoryContextSwitchTo(turn->meter->context);
	void *result = NULL;

	for (int input = 0; input < generated->ninputs; input++)
	{
		bool is_new = !generated->is_or || input == 0;
		Stopwatch *watch = turn->watches[is_new ? PHASE_BUILD : PHASE_COMBINE];
		void *bitmap = result;

		stopwatch_start(watch);
		if (is_new)
			bitmap = turn->type->create(generated->work_mem_bytes);
		feed(turn, bitmap, &generated->inputs[input]);
		stopwatch_stop(watch, 0);

		if (input == 0)
			result = bitmap;
		else if (is_new)
		{
			size_t other_bytes = usage_of(turn, bitmap);
			size_t peak_before = peak_of(turn, result);

			count_memory(turn, peak_of(turn, bitmap) + usage_of(turn, result));
			stopwatch_start(turn->watches[PHASE_COMBINE]);
			turn->type->intersect(result, bitmap);
			stopwatch_stop(turn->watches[PHASE_COMBINE], 0);
			if (peak_of(turn, result) > peak_before)
				count_memory(turn, peak_of(turn, result) + other_bytes);
		}
	}
	MemoryContextSwitchTo(old_context);
	return result;
}

static void
take_turn(void *arg, BitmapTurn *turn)
{
	Generated *generated = arg;
	const char *name = turn->type->name;
	void *bitmap = build_and_combine(generated, turn);
	void *cursor = NULL;
	bool more;

	generated->nchecked = 0;
	do
	{
		more = turn_read_pages(turn, bitmap, &cursor);
		for (int i = 0; i < turn->batch->npages; i++)
			check_page(generated, &turn->batch->pages[i], name);
	} while (more);

	if (generated->nchecked < generated->expected.count)
		report_wrong_page(name,
						  ItemPointerGetBlockNumberNoCheck(
							  &generated->expected.tids[generated->nchecked]));
	count_memory(turn, peak_of(turn, bitmap));
}

Datum
bench_bitmap(PG_FUNCTION_ARGS)
{
	BenchCall *call = bench_call_begin_timed(fcinfo);
	Generated *generated = palloc0(sizeof(Generated));
	BitmapContest contest = {.take_turn = take_turn, .arg = generated};
	uint64 blocks;
	int rows_per_block;
	const double *selectivities;
	IndexOrder order;
	double ntids = 0;

	blocks = arg_int8(fcinfo, 0, "blocks", 1, MAX_TABLE_BLOCKS);
	rows_per_block =
		arg_int4(fcinfo, 1, "rows_per_block", 1, MaxHeapTuplesPerPage);
	selectivities =
		arg_float8_array(fcinfo, 2, "selectivity", 0, 1, &generated->ninputs);
	check_bitmap_inputs("selectivity", generated->ninputs);
	generated->is_or = arg_operation_is_or(fcinfo, 3);
	order = name_lookup_in_list(
		"index_order", arg_text(fcinfo, 4, "index_order"), index_order_names);
	generated->work_mem_bytes = arg_bitmap_work_mem(fcinfo, 5);

	for (int i = 0; i < generated->ninputs; i++)
		ntids +=
			room_for_rows((double) blocks * rows_per_block, selectivities[i]);
	memory_limit_require(ntids * sizeof(ItemPointerData), what);

	report_progress("generating the TIDs");
	for (int i = 0; i < generated->ninputs; i++)
	{
		Rng rng = rng_start(STREAM_BITMAP_INPUTS + i);
		TidList *input = &generated->inputs[i];
		TidList before = generated->expected;

		*input = draw_rows(&rng, blocks, rows_per_block, selectivities[i]);
		generated->expected =
			merge_lists(&before, input, generated->is_or || i == 0);
		if (before.tids != NULL)
			pfree(before.tids);
		if (order == INDEX_SHUFFLED)
			rng_shuffle(&rng, input->tids, input->count,
						sizeof(ItemPointerData));
		else if (order == INDEX_RUNS)
			arrange_in_runs(&rng, input);
	}

	bitmap_contest_run(call, &contest);
	return bench_call_end(call);
}
