/*-------------------------------------------------------------------------
 *
 * bench.c
 *	  bench_btree_search() and bench_btree_layout().
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <math.h>

#include "miscadmin.h"
#include "utils/guc.h"

#include "bench/btree/layout.h"
#include "bench/btree/search.h"
#include "bench/btree/sort.h"
#include "harness/args.h"
#include "harness/call.h"
#include "harness/memory.h"
#include "harness/timing.h"
#include "relation/gate.h"

PG_FUNCTION_INFO_V1(bench_btree_search);
PG_FUNCTION_INFO_V1(bench_btree_layout);

typedef struct Variant
{
	const char *name;
	bool specialized;
	bool skip_prefix;
} Variant;

/* The first of each list is the baseline. */
static const Variant variants[] = {
	{"core", false, false},
	{"shape", true, false},
	{"prefix", false, true},
	{"shape_prefix", true, true},
};

StaticAssertDecl(lengthof(variants) <= MAX_SEARCHERS, "too many variants");

static const char *const layout_names[NUM_PAGE_LAYOUTS] = {
	[LAYOUT_AS_IS] = "as_is",		  [LAYOUT_SEQUENTIAL] = "sequential",
	[LAYOUT_EYTZINGER] = "eytzinger", [LAYOUT_VEB] = "veb",
	[LAYOUT_PAIRED] = "paired",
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
	bits32 wanted;		 /* a bit for each variant or layout to report */
	TupleSorter *sorter; /* for sorts */
	IndexCopy *laid_out; /* for layouts */
	double counts[NUM_PAGE_LAYOUTS]; /* from the untimed runs */
	Samples times[2 * NUM_PAGE_LAYOUTS];
} Contest;

/* A bit for each name that the second argument lists; all if it is NULL. */
static bits32
arg_name_set(FunctionCallInfo fcinfo, const char *argument, const char *kind,
			 const char *const *first_name, int count, size_t stride)
{
	bits32 all = (1 << count) - 1;
	bits32 set = 0;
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
			set |=
				1 << name_lookup(kind, lfirst(cell), first_name, count, stride);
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

/* A figure per operation, of which an empty index has none. */
static void
row_figure(BenchCall *call, const Contest *contest, double value)
{
	if (contest->subject->sample.count == 0 || !isfinite(value))
		row_nulls(call, 1);
	else
		row_float8(call, value);
}

static double
speedup(const Contest *contest, int contender)
{
	double time = samples_median(&contest->times[contender]);

	return time > 0 ? samples_median(&contest->times[0]) / time : NAN;
}

static KeyShape
variant_shape(const Contest *contest, int variant)
{
	return variants[variant].specialized ? contest->subject->copy->format.shape :
										   SHAPE_GENERIC;
}

static Searcher
variant_searcher(Contest *contest, int variant)
{
	return (Searcher){variants[variant].name, contest->subject->copy,
					  choose_descent(variant_shape(contest, variant),
									 variants[variant].skip_prefix),
					  &contest->times[variant]};
}

static void
measure_searches(Contest *contest)
{
	SearchKeys *keys = contest->subject->keys;
	Searcher searchers[lengthof(variants)];
	int nsearchers = 0;

	report_progress("measuring searches");
	for (int variant = 0; variant < lengthof(variants); variant++)
	{
		Searcher searcher = variant_searcher(contest, variant);

		if (is_timed(contest, variant))
			searchers[nsearchers++] = searcher;
		if (is_wanted(contest, variant))
		{
			search_check_edge_keys(keys, &searcher);
			contest->counts[variant] = search_column_compares(keys, &searcher);
		}
	}

	for (int repeats = bench_repeats; repeats > 0; repeats--)
		search_timed(keys, searchers, nsearchers);
}

static void
time_sort(int variant, int repeat, void *arg)
{
	Contest *contest = arg;

	if (is_timed(contest, variant))
		samples_add(
			&contest->times[variant],
			sort_time_ns(contest->sorter, variant_shape(contest, variant)));
}

static void
measure_sorts(Contest *contest)
{
	report_progress("measuring sorts");
	for (int variant = 0; variant < lengthof(variants); variant++)
	{
		if (is_wanted(contest, variant))
			contest->counts[variant] = sort_column_compares(
				contest->sorter, variant_shape(contest, variant));
	}
	run_interleaved(lengthof(variants), time_sort, contest);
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
		row_text(call, variants[variant].name);
		row_text(call, key_shape_name(contest->subject->copy->format.shape));
		row_int8(call, noperations);
		row_figure(call, contest, samples_median(&contest->times[variant]));
		row_figure(call, contest, contest->counts[variant]);
		row_figure(call, contest, speedup(contest, variant));
		row_figure(call, contest, samples_spread(&contest->times[variant]));
		row_end(call);
	}
}

/* A sort has no bounds that could share a prefix. */
static bits32
variants_that_sort(void)
{
	bits32 set = 0;

	for (int variant = 0; variant < lengthof(variants); variant++)
	{
		if (!variants[variant].skip_prefix)
			set |= 1 << variant;
	}
	return set;
}

Datum
bench_btree_search(PG_FUNCTION_ARGS)
{
	BenchCall *call = bench_call_begin(fcinfo);
	Oid index = DatumGetObjectId(arg_required(fcinfo, 0, "idx"));
	bits32 wanted =
		arg_name_set(fcinfo, "variants", "variant", &variants[0].name,
					 lengthof(variants), sizeof(Variant));
	Subject subject;
	Contest search = {.subject = &subject, .wanted = wanted};
	Contest sort = {.subject = &subject,
					.wanted = wanted & variants_that_sort()};

	subject_open(&subject, index, 1);

	/* This comes first, so that a lack of memory shows before the long wait. */
	if (has_work(&sort))
		sort.sorter = sorter_create(subject.copy, &subject.sample);

	if (has_work(&search))
		measure_searches(&search);
	if (has_work(&sort))
		measure_sorts(&sort);

	report_variants(call, &search, "search", search_count(subject.keys));
	report_variants(call, &sort, "sort", subject.sample.count);

	subject_close(&subject);
	return bench_call_end(call);
}

/*
 * Every layout is written to the same memory before each of its runs.  With a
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
layout_searcher(Contest *contest, PageLayout layout, bool prefetch)
{
	return (Searcher){layout_names[layout], contest->laid_out,
					  prefetch ? descend_prefetching :
								 choose_descent(SHAPE_GENERIC, false),
					  &contest->times[2 * layout + prefetch]};
}

static void
time_layout(int layout, int repeat, void *arg)
{
	Contest *contest = arg;
	SearchKeys *keys = contest->subject->keys;
	Searcher searchers[] = {layout_searcher(contest, layout, false),
							layout_searcher(contest, layout, true)};

	if (!is_timed(contest, layout))
		return;

	lay_out_index(contest, layout);
	search_timed(keys, searchers, lengthof(searchers));

	if (repeat == 0)
	{
		search_check_edge_keys(keys, &searchers[0]);
		search_check_edge_keys(keys, &searchers[1]);
		contest->counts[layout] = search_cache_lines(keys, contest->laid_out);
	}
}

static void
measure_layouts(Contest *contest)
{
	report_progress("measuring layouts");
	contest->laid_out = index_copy_blank(contest->subject->copy);
	run_interleaved(NUM_PAGE_LAYOUTS, time_layout, contest);
}

Datum
bench_btree_layout(PG_FUNCTION_ARGS)
{
	BenchCall *call = bench_call_begin(fcinfo);
	Oid index = DatumGetObjectId(arg_required(fcinfo, 0, "idx"));
	Subject subject;
	Contest contest = {.subject = &subject,
					   .wanted = arg_name_set(fcinfo, "layouts", "layout",
											  layout_names, NUM_PAGE_LAYOUTS,
											  sizeof(char *))};

	subject_open(&subject, index, 2);
	if (has_work(&contest))
		measure_layouts(&contest);

	for (int contender = 0; contender < 2 * NUM_PAGE_LAYOUTS; contender++)
	{
		PageLayout layout = contender / 2;

		if (!is_wanted(&contest, layout))
			continue;
		row_text(call, layout_names[layout]);
		row_bool(call, contender % 2);
		row_int8(call, search_count(subject.keys));
		row_figure(call, &contest, samples_median(&contest.times[contender]));
		row_figure(call, &contest, speedup(&contest, contender));
		row_figure(call, &contest, samples_spread(&contest.times[contender]));
		row_figure(call, &contest, contest.counts[layout]);
		row_end(call);
	}

	subject_close(&subject);
	return bench_call_end(call);
}
