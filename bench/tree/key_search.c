/*-------------------------------------------------------------------------
 *
 * key_search.c
 *	  Our tree against the server's, on plain 64-bit keys.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <ctype.h>

#include "bench/harness/key_race.h"
#include "bench/tree/tree_shape.h"
#include "common/args.h"

PG_FUNCTION_INFO_V1(bench_fixed_height_search);
PG_FUNCTION_INFO_V1(bench_load_random_int);
PG_FUNCTION_INFO_V1(bench_search_random_nodes);
PG_FUNCTION_INFO_V1(bench_search_keys);
PG_FUNCTION_INFO_V1(bench_node_churn);

#define MAX_FANOUT 256

/* Adds nkeys, then the size and times of our tree and of the server's. */
static TreeShape
compare_trees(BenchCall *call, KeyRace race)
{
	bool has_load_column = race.churn_keys == NULL;
	TreeShape shape = {&radix_tree_ops};
	MapFigures trees[] = {
		{&radix_tree_ops, tree_shape_inspect, &shape},
#ifdef HAVE_CORE_RADIX_TREE
		{&core_radix_tree_ops},
#endif
	};

	race.maps = trees;
	race.nmaps = lengthof(trees);
	row_int8(call, key_race_run(call, &race));
	for (int i = 0; i < lengthof(trees); i++)
	{
		row_int8(call, trees[i].bytes);
		if (has_load_column)
			row_float8(call, trees[i].load_ms);
		row_float8(call, trees[i].work_ms);
	}
#ifndef HAVE_CORE_RADIX_TREE
	row_nulls(call, has_load_column ? 3 : 2);
#endif
	return shape;
}

static Datum
finish(BenchCall *call, TreeShape shape)
{
	row_tree_shape(call, &shape);
	row_end(call);
	return bench_call_end(call);
}

static Datum
return_key_search(BenchCall *call, KeySet set)
{
	TreeShape shape = compare_trees(call, (KeyRace){set});

	row_int8(call, set.nprobes);
	return finish(call, shape);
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
	BenchCall *call = bench_call_begin_timed(fcinfo);

	return return_key_search(call, keys_random(arg_cnt(fcinfo, 0)));
}

Datum
bench_search_random_nodes(PG_FUNCTION_ARGS)
{
	BenchCall *call = bench_call_begin_timed(fcinfo);
	int64 count = arg_cnt(fcinfo, 0);

	return return_key_search(call, keys_filtered(count, arg_filter(fcinfo, 1)));
}

Datum
bench_search_keys(PG_FUNCTION_ARGS)
{
	BenchCall *call = bench_call_begin_timed(fcinfo);
	const char *shape = arg_text(fcinfo, 0, "shape");

	return return_key_search(call, keys_of_shape(shape, arg_cnt(fcinfo, 1)));
}

Datum
bench_fixed_height_search(PG_FUNCTION_ARGS)
{
	BenchCall *call = bench_call_begin_timed(fcinfo);
	int fanout = arg_int4(fcinfo, 0, "fanout", 1, MAX_FANOUT);
	KeyRace race = {keys_fixed_height(fanout)};

	row_int4(call, fanout);
	return finish(call, compare_trees(call, race));
}

Datum
bench_node_churn(PG_FUNCTION_ARGS)
{
	BenchCall *call = bench_call_begin_timed(fcinfo);
	int fanout = arg_int4(fcinfo, 0, "fanout", 1, MAX_FANOUT);
	uint64 churn_keys[MAX_FANOUT];
	KeyRace race = {
		.set = keys_two_levels(fanout),
		.churn_keys = churn_keys,
		.nchurn_keys = fanout,
	};

	/* Another position in each leaf, since moving its neighbours costs time. */
	for (int leaf = 0; leaf < fanout; leaf++)
		churn_keys[leaf] = race.set.keys[leaf * fanout + leaf];

	row_int4(call, fanout);
	return finish(call, compare_trees(call, race));
}
