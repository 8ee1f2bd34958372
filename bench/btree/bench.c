/*-------------------------------------------------------------------------
 *
 * bench.c
 *	  bench_btree_search() and bench_btree_layout().
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <math.h>

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/guc.h"

#include "bench/btree/layout.h"
#include "bench/btree/search.h"
#include "bench/btree/sort.h"
#include "bench/harness/race.h"
#include "common/args.h"
#include "common/call.h"
#include "common/memory.h"
#include "common/relation/gate.h"

PG_FUNCTION_INFO_V1(bench_btree_search);
PG_FUNCTION_INFO_V1(bench_btree_layout);

/* A variant's number is the ideas that it uses. */
#define WITH_SHAPE 1
#define WITH_PREFIX 2

/* The first of each list is the baseline. */
static const char *const variants[] = {
	[0] = "core",
	[WITH_SHAPE] = "shape",
	[WITH_PREFIX] = "prefix",
	[WITH_SHAPE | WITH_PREFIX] = "shape_prefix",
};

/* A bit for the first two.  A sort has no bounds that could share a prefix. */
#define VARIANTS_THAT_SORT 0x3

static const char *const layout_names[NUM_PAGE_LAYOUTS] = {
	[LAYOUT_AS_IS] = "as_is",		  [LAYOUT_SEQUENTIAL] = "sequential",
	[LAYOUT_EYTZINGER] = "eytzinger", [LAYOUT_VEB] = "veb",
	[LAYOUT_PAIRED] = "paired",
};

/* bench_ratios() shows a contender's name after the call, so it must be a constant. */
static const char *const prefetching_names[NUM_PAGE_LAYOUTS] = {
	[LAYOUT_AS_IS] = "as_is_prefetch",
	[LAYOUT_SEQUENTIAL] = "sequential_prefetch",
	[LAYOUT_EYTZINGER] = "eytzinger_prefetch",
	[LAYOUT_VEB] = "veb_prefetch",
	[LAYOUT_PAIRED] = "paired_prefetch",
};

/* An index under measurement. */
typedef struct Subject
{
	Relation index;
	IndexCopy *copy;
	EntrySample sample;
	SearchKeys *keys;

	/* To put back afterwards */
	Oid caller;
	int security_context;
	int guc_level;
} Subject;

/* What the contenders of one comparison have in common, and their figures. */
typedef struct Contest
{
	Subject *subject;
	uint32 wanted;		 /* a bit for each variant or layout to report */
	TupleSorter *sorter; /* for sorts */
	IndexCopy *laid_out; /* for layouts */
	double counts[NUM_PAGE_LAYOUTS]; /* from the untimed runs */
	RaceResult *results;			 /* NULL if there was nothing to time */
} Contest;

/* A bit for each name that the second argument lists; all if it is NULL. */
static uint32
arg_name_set(FunctionCallInfo fcinfo, const char *argument, const char *kind,
			 const char *const *known, int count)
{
	uint32 all = (1 << count) - 1;
	uint32 set = 0;
	List *names;
	ListCell *cell;

	if (PG_ARGISNULL(1))
		return all;

	names = arg_text_array(fcinfo, 1, argument);
	foreach(cell, names)
	{
		CHECK_FOR_INTERRUPTS();
		if (name_matches(lfirst(cell), "all"))
			set |= all;
		else
			set |= 1 << name_lookup(kind, lfirst(cell), known, count,
									sizeof(char *));
	}
	list_free_deep(names);
	return set;
}

static bool
is_wanted(const Contest *contest, int number)
{
	return (contest->wanted & (1 << number)) != 0;
}

/* The baseline is timed even if it is not reported. */
static bool
is_timed(const Contest *contest, int number)
{
	return number == 0 || is_wanted(contest, number);
}

static bool
has_work(const Contest *contest)
{
	return contest->wanted != 0 && contest->subject->sample.count > 0;
}

/*
 * A comparison function can be anybody's code, so it runs as the table's
 * owner, as in REINDEX.  Nor may the caller's search_path steer it, now that it
 * has the owner's rights.  After an error, the rollback undoes both.
 */
static void
become_index_owner(Subject *subject)
{
	GetUserIdAndSecContext(&subject->caller, &subject->security_context);
	SetUserIdAndSecContext(subject->index->rd_rel->relowner,
						   subject->security_context |
							   SECURITY_RESTRICTED_OPERATION);
	subject->guc_level = NewGUCNestLevel();
	set_config_option("search_path", "pg_catalog, pg_temp", PGC_USERSET,
					  PGC_S_SESSION, GUC_ACTION_SAVE, true, 0, false);
}

static void
subject_open(Subject *subject, Oid index, int ncopies)
{
	subject->index = gate_open_btree(index);
	memory_limit_require(
		(double) ncopies * RelationGetNumberOfBlocks(subject->index) * BLCKSZ,
		ncopies == 1 ? "a copy of the index" : "two copies of the index");
	become_index_owner(subject);

	report_progress("copying index \"%s\"",
					RelationGetRelationName(subject->index));
	subject->copy = index_copy_create(subject->index);
	report_progress("drawing search keys");
	subject->sample = sample_entries(subject->copy);
	subject->keys = search_keys_create(subject->copy, &subject->sample);
}

static void
subject_close(Subject *subject)
{
	AtEOXact_GUC(false, subject->guc_level);
	SetUserIdAndSecContext(subject->caller, subject->security_context);
	gate_close_btree(subject->index);
}

/* A mean of counts repeats exactly, so it is not rounded. */
static void
row_count(BenchCall *call, const Contest *contest, double mean)
{
	if (contest->results == NULL)
		row_nulls(call, 1);
	else
		row_datum(call, FLOAT8OID, Float8GetDatum(mean));
}

/* These two are not numbers for an empty index. */
static double
time_of(const Contest *contest, int contender)
{
	return contest->results != NULL ? contest->results[contender].ns[0] : NAN;
}

static double
spread_of(const Contest *contest, int contender)
{
	return contest->results != NULL ? contest->results[contender].spread[0] :
									  NAN;
}

static KeyShape
variant_shape(const Contest *contest, int variant)
{
	return (variant & WITH_SHAPE) ? contest->subject->copy->format.shape :
									SHAPE_GENERIC;
}

static Searcher
variant_searcher(const Contest *contest, int variant)
{
	return (Searcher){variants[variant], contest->subject->copy,
					  choose_descent(variant_shape(contest, variant),
									 (variant & WITH_PREFIX) != 0)};
}

static void
race_variants(BenchCall *call, Contest *contest, const char *phase,
			  void (*run_heat)(Heat *heat, void *arg))
{
	Course course = {
		{phase}, .has_single_turn = true, .run_heat = run_heat, .arg = contest};
	const char *names[lengthof(variants)];

	for (int variant = 0; variant < lengthof(variants); variant++)
		names[variant] = is_timed(contest, variant) ? variants[variant] : NULL;
	contest->results = race_run(call, &course, names, lengthof(variants));
}

/*
 * A turn is a batch.  Each runner starts at another point in the keys, so that
 * none finds its tuples cached by the one before.  So only all keys make a round.
 */
static void
run_searches(Heat *heat, void *arg)
{
	const Contest *contest = arg;
	SearchKeys *keys = contest->subject->keys;
	uint64 nbatches = search_batches(keys);

	for (uint64 turn = 0; turn < nbatches; turn++)
	{
		foreach_turn(runner, heat)
		{
			Searcher searcher = variant_searcher(contest, runner->contender);

			search_timed(keys, &searcher,
						 (turn + runner->lane * nbatches / heat->nlanes) %
							 nbatches,
						 runner_watch(runner, 0, 0));
		}
	}
}

static void
measure_searches(BenchCall *call, Contest *contest)
{
	SearchKeys *keys = contest->subject->keys;

	report_progress("measuring searches");
	for (int variant = 0; variant < lengthof(variants); variant++)
	{
		Searcher searcher = variant_searcher(contest, variant);

		if (is_wanted(contest, variant))
		{
			search_check_edge_keys(keys, &searcher);
			contest->counts[variant] = search_column_compares(keys, &searcher);
		}
	}
	race_variants(call, contest, "search", run_searches);
}

static void
run_sorts(Heat *heat, void *arg)
{
	const Contest *contest = arg;

	foreach_turn(runner, heat)
		sort_timed(contest->sorter, variant_shape(contest, runner->contender),
				   runner_watch(runner, 0, 0));
}

static void
measure_sorts(BenchCall *call, Contest *contest)
{
	report_progress("measuring sorts");
	for (int variant = 0; variant < lengthof(variants); variant++)
	{
		if (is_wanted(contest, variant))
			contest->counts[variant] = sort_column_compares(
				contest->sorter, variant_shape(contest, variant));
	}
	race_variants(call, contest, "sort", run_sorts);
}

static void
report_variants(BenchCall *call, const Contest *contest, const char *operation,
				uint64 noperations)
{
	for (int variant = 0; variant < lengthof(variants); variant++)
	{
		if (!is_wanted(contest, variant))
			continue;
		row_text(call, operation);
		row_text(call, variants[variant]);
		row_text(call, key_shape_names[contest->subject->copy->format.shape]);
		row_int8(call, noperations);
		row_float8(call, time_of(contest, variant));
		row_count(call, contest, contest->counts[variant]);
		row_float8(call, time_of(contest, 0) / time_of(contest, variant));
		row_float8(call, spread_of(contest, variant));
		row_end(call);
	}
}

Datum
bench_btree_search(PG_FUNCTION_ARGS)
{
	BenchCall *call = bench_call_begin_timed(fcinfo);
	Oid index = DatumGetObjectId(arg_required(fcinfo, 0, "idx"));
	uint32 wanted = arg_name_set(fcinfo, "variants", "variant", variants,
								 lengthof(variants));
	Subject subject;
	Contest search = {.subject = &subject, .wanted = wanted};
	Contest sort = {.subject = &subject, .wanted = wanted & VARIANTS_THAT_SORT};

	subject_open(&subject, index, 1);

	/* This comes first, so that a lack of memory shows before the long wait. */
	if (has_work(&sort))
		sort.sorter = sorter_create(subject.copy, &subject.sample);

	if (has_work(&search))
		measure_searches(call, &search);
	if (has_work(&sort))
		measure_sorts(call, &sort);

	report_variants(call, &search, "search", search_count(subject.keys));
	report_variants(call, &sort, "sort", subject.sample.count);

	subject_close(&subject);
	return bench_call_end(call);
}

/*
 * Every layout is written to the same memory before each of its turns.  With a
 * copy each, where the copies happened to land would outweigh the layouts.
 */
static void
lay_out_index(const Contest *contest, PageLayout layout)
{
	const IndexCopy *copy = contest->subject->copy;

	for (BlockNumber block = 0; block < copy->nblocks; block++)
	{
		CHECK_FOR_INTERRUPTS();
		if (copy->pages[block] != NULL)
			lay_out_page(copy->pages[block], contest->laid_out->pages[block],
						 layout);
	}
}

/* Each layout is two contenders: without prefetching, then with it. */
static Searcher
layout_searcher(const Contest *contest, int contender)
{
	if (contender % 2 == 1)
		return (Searcher){prefetching_names[contender / 2], contest->laid_out,
						  descend_prefetching};
	return (Searcher){layout_names[contender / 2], contest->laid_out,
					  choose_descent(SHAPE_GENERIC, false)};
}

static void
run_layouts(Heat *heat, void *arg)
{
	const Contest *contest = arg;
	SearchKeys *keys = contest->subject->keys;

	foreach_turn(runner, heat)
	{
		Searcher searcher = layout_searcher(contest, runner->contender);

		/* Even if it is there already, so that all start from the same caches. */
		lay_out_index(contest, runner->contender / 2);
		for (uint64 batch = 0; batch < search_batches(keys); batch++)
			search_timed(keys, &searcher, batch, runner_watch(runner, 0, 0));
	}
}

static void
measure_layouts(BenchCall *call, Contest *contest)
{
	SearchKeys *keys = contest->subject->keys;
	Course course = {{"search"},
					 .has_single_turn = true,
					 .run_heat = run_layouts,
					 .arg = contest};
	const char *names[2 * NUM_PAGE_LAYOUTS] = {0};

	report_progress("measuring layouts");
	contest->laid_out = index_copy_blank(contest->subject->copy);
	for (int layout = 0; layout < NUM_PAGE_LAYOUTS; layout++)
	{
		if (!is_timed(contest, layout))
			continue;
		lay_out_index(contest, layout);
		for (int contender = 2 * layout; contender <= 2 * layout + 1;
			 contender++)
		{
			Searcher searcher = layout_searcher(contest, contender);

			names[contender] = searcher.name;
			search_check_edge_keys(keys, &searcher);
		}
		contest->counts[layout] = search_cache_lines(keys, contest->laid_out);
	}
	contest->results = race_run(call, &course, names, lengthof(names));
}

Datum
bench_btree_layout(PG_FUNCTION_ARGS)
{
	BenchCall *call = bench_call_begin_timed(fcinfo);
	Oid index = DatumGetObjectId(arg_required(fcinfo, 0, "idx"));
	Subject subject;
	Contest contest = {.subject = &subject,
					   .wanted = arg_name_set(fcinfo, "layouts", "layout",
											  layout_names, NUM_PAGE_LAYOUTS)};

	subject_open(&subject, index, 2);
	if (has_work(&contest))
		measure_layouts(call, &contest);

	for (int contender = 0; contender < 2 * NUM_PAGE_LAYOUTS; contender++)
	{
		PageLayout layout = contender / 2;

		if (!is_wanted(&contest, layout))
			continue;
		row_text(call, layout_names[layout]);
		row_bool(call, contender % 2);
		row_int8(call, search_count(subject.keys));
		row_float8(call, time_of(&contest, contender));
		row_float8(call, time_of(&contest, 0) / time_of(&contest, contender));
		row_float8(call, spread_of(&contest, contender));
		row_count(call, &contest, contest.counts[layout]);
		row_end(call);
	}

	subject_close(&subject);
	return bench_call_end(call);
}
