/*-------------------------------------------------------------------------
 *
 * key_search.c
 *	  Our tree against the server's, on plain 64-bit keys.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <ctype.h>

#include "miscadmin.h"

#include "bench/tree/tree_shape.h"
#include "harness/args.h"
#include "harness/memory.h"
#include "harness/timing.h"
#include "harness/workload/keys.h"

PG_FUNCTION_INFO_V1(bench_fixed_height_search);
PG_FUNCTION_INFO_V1(bench_load_random_int);
PG_FUNCTION_INFO_V1(bench_search_random_nodes);
PG_FUNCTION_INFO_V1(bench_search_keys);
PG_FUNCTION_INFO_V1(bench_node_churn);

#define MAX_FANOUT 256

/* Keys between checks for a cancel and of memory_limit. */
#define KEY_CHUNK 8192

/* A timed run has about this many operations, or it would be mostly noise. */
#define OPERATIONS_PER_RUN 1000000

static const TreeOps *const trees[] = {
	&radix_tree_ops,
#ifdef HAVE_CORE_RADIX_TREE
	&core_radix_tree_ops,
#endif
};

#define OUR_TREE 0

typedef struct TreeFigures
{
	size_t bytes;
	Samples load_ms;
	Samples work_ms; /* search or churn */
} TreeFigures;

typedef struct KeyBench
{
	KeySet set;
	uint64 *churn_keys; /* NULL in a search benchmark */
	int nchurn_keys;

	uint64 nkeys; /* the different ones */
	TreeFigures figures[lengthof(trees)];
	TreeShape shape;
} KeyBench;

typedef int (*KeyLoop)(Store *store, const uint64 *keys, int nkeys);

compat_noreturn static void
report_wrong_answer(const Store *store, const char *operation)
{
	elog(ERROR, "tree \"%s\" gave a wrong answer in %s", store->type->name,
		 operation);
}

static Store *
load_tree(const TreeOps *ops, KeyBench *bench, Stopwatch *watch)
{
	const KeySet *set = &bench->set;
	StoreParams params = {0};
	Store *store;
	uint64 nkeys = 0;

	stopwatch_start(watch);
	store = store_create(ops->store_type, &params);
	for (uint64 i = 0; i < set->count; i += KEY_CHUNK)
	{
		CHECK_FOR_INTERRUPTS();
		nkeys +=
			ops->set_keys(store, &set->keys[i], Min(set->count - i, KEY_CHUNK));
		if (memory_limit_remaining() == 0)
			memory_limit_exceeded(psprintf("tree \"%s\"", store->type->name));
	}
	stopwatch_stop(watch);

	if (bench->nkeys != 0 && nkeys != bench->nkeys)
		report_wrong_answer(store, "a load");
	bench->nkeys = nkeys;
	return store;
}

/* Go through the keys "rounds" times, and return the milliseconds. */
static double
time_rounds(Store *store, KeyLoop loop, const char *operation,
			const uint64 *keys, uint64 nkeys, uint64 rounds)
{
	Stopwatch watch = {0};

	stopwatch_start(&watch);
	while (rounds-- > 0)
	{
		for (uint64 i = 0; i < nkeys; i += KEY_CHUNK)
		{
			int n = Min(nkeys - i, KEY_CHUNK);

			CHECK_FOR_INTERRUPTS();
			if (loop(store, &keys[i], n) != n)
				report_wrong_answer(store, operation);
		}
	}
	stopwatch_stop(&watch);
	return stopwatch_ms(&watch);
}

static uint64
rounds_for(uint64 nkeys)
{
	return Max(1, bench_lookups(OPERATIONS_PER_RUN) / nkeys);
}

/* The time of one round. */
static double
time_search(const TreeOps *ops, Store *store, const KeySet *set, uint64 rounds)
{
	return time_rounds(store, ops->find_keys, "a search", set->probes,
					   set->nprobes, rounds) /
		   rounds;
}

static void
run_tree(int contender, int repeat, void *arg)
{
	KeyBench *bench = arg;
	const TreeOps *ops = trees[contender];
	TreeFigures *figures = &bench->figures[contender];
	Stopwatch load = {0};
	Store *store;

	report_progress("run %d of %d: %s", repeat + 1, bench_repeats,
					ops->store_type->name);
	store = load_tree(ops, bench, &load);
	samples_add(&figures->load_ms, stopwatch_ms(&load));

	if (bench->churn_keys == NULL)
		samples_add(&figures->work_ms,
					time_search(ops, store, &bench->set,
								rounds_for(bench->set.nprobes)));
	else
	{
		samples_add(&figures->work_ms,
					time_rounds(store, ops->churn_keys, "a delete or set",
								bench->churn_keys, bench->nchurn_keys,
								rounds_for(bench->nchurn_keys)));

		/* Only to see that no key was lost. */
		time_search(ops, store, &bench->set, 1);
	}

	figures->bytes = store_size(store);
	if (contender == OUR_TREE && repeat == 0)
		tree_shape_inspect(store, &bench->shape);
	store_destroy(store);
}

/* Adds nkeys, then the size and times of our tree and of the server's. */
static void
compare_trees(BenchCall *call, KeyBench *bench)
{
	bool has_load_column = bench->churn_keys == NULL;

	bench->shape.ops = trees[OUR_TREE];
	run_interleaved(lengthof(trees), run_tree, bench);

	row_int8(call, bench->nkeys);
	for (int i = 0; i < lengthof(trees); i++)
	{
		row_int8(call, bench->figures[i].bytes);
		if (has_load_column)
			row_float8(call, samples_median(&bench->figures[i].load_ms));
		row_float8(call, samples_median(&bench->figures[i].work_ms));
	}
#ifndef HAVE_CORE_RADIX_TREE
	row_nulls(call, has_load_column ? 3 : 2);
#endif
}

static Datum
finish(BenchCall *call, const KeyBench *bench)
{
	row_tree_shape(call, &bench->shape);
	row_end(call);
	return bench_call_end(call);
}

static Datum
return_key_search(BenchCall *call, KeySet set)
{
	KeyBench bench = {.set = set};

	compare_trees(call, &bench);
	row_int8(call, set.nprobes);
	return finish(call, &bench);
}

static int64
arg_cnt(FunctionCallInfo fcinfo, int argno)
{
	return arg_int8(fcinfo, argno, "cnt", 1, PG_INT64_MAX);
}

/* Hexadecimal after "0x", and otherwise decimal. */
static uint64
arg_filter(FunctionCallInfo fcinfo, int argno)
{
	const char *typed = arg_text(fcinfo, argno, "filter");
	const char *start = typed + strspn(typed, " \t\r\n");
	bool hex = pg_strncasecmp(start, "0x", 2) == 0;
	char *end;
	uint64 filter;

	errno = 0;
	filter = strtoull(start, &end, hex ? 16 : 10);
	if (!isdigit((unsigned char) *start) || errno != 0 || !name_matches(end, ""))
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("invalid value for filter: \"%s\"", typed),
			errhint(
				"Give a number between 0x0 and 0xFFFFFFFFFFFFFFFF, in decimal or with the prefix 0x."));
	return filter;
}

Datum
bench_load_random_int(PG_FUNCTION_ARGS)
{
	BenchCall *call = bench_call_begin(fcinfo);

	return return_key_search(call, keys_random(arg_cnt(fcinfo, 0)));
}

Datum
bench_search_random_nodes(PG_FUNCTION_ARGS)
{
	BenchCall *call = bench_call_begin(fcinfo);
	int64 count = arg_cnt(fcinfo, 0);

	return return_key_search(call, keys_filtered(count, arg_filter(fcinfo, 1)));
}

Datum
bench_search_keys(PG_FUNCTION_ARGS)
{
	BenchCall *call = bench_call_begin(fcinfo);
	const char *shape = arg_text(fcinfo, 0, "shape");

	return return_key_search(call, keys_of_shape(shape, arg_cnt(fcinfo, 1)));
}

Datum
bench_fixed_height_search(PG_FUNCTION_ARGS)
{
	BenchCall *call = bench_call_begin(fcinfo);
	int fanout = arg_int4(fcinfo, 0, "fanout", 1, MAX_FANOUT);
	KeyBench bench = {.set = keys_fixed_height(fanout)};

	row_int4(call, fanout);
	compare_trees(call, &bench);
	return finish(call, &bench);
}

Datum
bench_node_churn(PG_FUNCTION_ARGS)
{
	BenchCall *call = bench_call_begin(fcinfo);
	int fanout = arg_int4(fcinfo, 0, "fanout", 1, MAX_FANOUT);
	uint64 churn_keys[MAX_FANOUT];
	KeyBench bench = {
		.set = keys_two_levels(fanout),
		.churn_keys = churn_keys,
		.nchurn_keys = fanout,
	};

	/* Another position in each leaf, since moving its neighbours costs time. */
	for (int leaf = 0; leaf < fanout; leaf++)
		churn_keys[leaf] = bench.set.keys[leaf * fanout + leaf];

	row_int4(call, fanout);
	compare_trees(call, &bench);
	return finish(call, &bench);
}
