/*-------------------------------------------------------------------------
 *
 * search.c
 *	  Our tree against the server's, on plain 64-bit keys and on dense TIDs.
 *
 * Each function returns one row, which ends in the shape of our tree.  Those on TIDs
 * are a vacuum pass whose index holds just the dead TIDs.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <ctype.h>

#include "catalog/pg_type.h"
#include "utils/fmgrprotos.h"

#include "bench/harness/key_race.h"
#include "bench/harness/pass.h"
#include "bench/harness/workload/workload.h"
#include "bench/rivals/types.h"
#include "common/args.h"
#include "common/memory.h"

PG_FUNCTION_INFO_V1(bench_fixed_height_search);
PG_FUNCTION_INFO_V1(bench_load_random_int);
PG_FUNCTION_INFO_V1(bench_search_random_nodes);
PG_FUNCTION_INFO_V1(bench_search_keys);
PG_FUNCTION_INFO_V1(bench_node_churn);
PG_FUNCTION_INFO_V1(bench_seq_search);
PG_FUNCTION_INFO_V1(bench_shuffle_search);

#define MAX_FANOUT 256

/* All of a block's TIDs then have one key. */
#define TIDS_PER_BLOCK 30

enum
{
	OUR_TREE,
	ARRAY,
	INTSET,
#ifdef HAVE_CORE_RADIX_TREE
	CORE_TREE,
#endif
	NUM_CONTENDERS
};

/* Adds height and node_counts.  A tree that was never built has no nodes. */
static Datum
end_with_shape(BenchCall *call, MapFacts facts)
{
	const char *json = facts.node_counts != NULL ? facts.node_counts : "{}";

	row_int4(call, facts.height);
	row_datum(call, JSONBOID,
			  DirectFunctionCall1(jsonb_in, CStringGetDatum(json)));
	row_end(call);
	return bench_call_end(call);
}

/* Adds nkeys, then the size and times of our tree and of the server's. */
static MapFacts
compare_trees(BenchCall *call, KeyRace race)
{
	bool has_load_column = race.churn_keys == NULL;
	MapFigures trees[] = {
		{&radix_tree_map_1},
#ifdef HAVE_CORE_RADIX_TREE
		{&core_radix_tree_map},
#endif
	};

	race.maps = trees;
	race.nmaps = lengthof(trees);
	key_race_run(call, &race);
	row_int8(call, race.nkeys);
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
	return trees[0].facts;
}

static Datum
return_key_search(BenchCall *call, KeySet set)
{
	MapFacts facts = compare_trees(call, (KeyRace){set});

	row_int8(call, set.nprobes);
	return end_with_shape(call, facts);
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
	return end_with_shape(call, compare_trees(call, race));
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
	return end_with_shape(call, compare_trees(call, race));
}

static PassInput *
generate_tids(int64 minblk, int64 maxblk, bool random_block, ProbeOrder order)
{
	PassInput *input = palloc0(sizeof(PassInput));
	double nblocks = (maxblk - minblk) * (random_block ? 0.5 : 1);
	Rng rng = rng_start(STREAM_DEAD_ROWS);
	OffsetNumber offsets[TIDS_PER_BLOCK];

	memory_limit_require(nblocks * (sizeof(DeadBlock) +
									TIDS_PER_BLOCK * sizeof(ItemPointerData)),
						 "the array");
	report_progress("generating TIDs");
	pass_input_reserve(input, nblocks, TIDS_PER_BLOCK);

	for (int i = 0; i < TIDS_PER_BLOCK; i++)
		offsets[i] = i + 1;
	for (int64 block = minblk; block < maxblk; block++)
	{
		if (!random_block || rng_below(&rng, 2) == 0)
			pass_input_add_block(input, block, offsets, TIDS_PER_BLOCK);
	}
	probe_dead_tids(input, order);
	pass_input_finish(input);
	return input;
}

static double
search_ms(const PassInput *input, const PassFigures *figures)
{
	return figures->lookup_ns * input->nprobes / 1e6;
}

static void
put_rival(BenchCall *call, const PassInput *input, const PassFigures *figures)
{
	row_int8(call, figures->peak_bytes);
	row_float8(call, figures->load_ms);
	row_float8(call, search_ms(input, figures));
}

static void
put_tid_figures(BenchCall *call, const PassInput *input,
				const PassFigures *figures)
{
	row_int8(call, input->nblocks);
	row_int8(call, figures[OUR_TREE].peak_bytes);
	row_int8(call, figures[ARRAY].peak_bytes);
	row_float8(call, figures[OUR_TREE].load_ms);
	row_float8(call, figures[ARRAY].load_ms);
	row_float8(call, search_ms(input, &figures[OUR_TREE]));
	row_float8(call, search_ms(input, &figures[ARRAY]));
	put_rival(call, input, &figures[INTSET]);
#ifdef HAVE_CORE_RADIX_TREE
	put_rival(call, input, &figures[CORE_TREE]);
#else
	row_nulls(call, 3);
#endif
	row_int8(call, input->nprobes);
}

static Datum
search_tids(FunctionCallInfo fcinfo, ProbeOrder order)
{
	BenchCall *call = bench_call_begin_timed(fcinfo);
	int64 minblk = arg_int8(fcinfo, 0, "minblk", 0, InvalidBlockNumber);
	int64 maxblk = arg_int8(fcinfo, 1, "maxblk", minblk + 1,
							(int64) InvalidBlockNumber + 1);
	bool random_block = arg_bool(fcinfo, 2, "random_block");
	bool shared = arg_bool(fcinfo, 3, "shared");
	const MapType *ours = shared ? &radix_tree_shared_map : &radix_tree_map_1;
	MapFacts facts = {0};
	PassFigures figures[NUM_CONTENDERS] = {
		[OUR_TREE] = {&ours->store, ours->inspect, &facts},
		[ARRAY].type = &array_store,
		[INTSET].type = &intset_store,
#ifdef HAVE_CORE_RADIX_TREE
		[CORE_TREE].type = shared ? &core_radix_tree_shared_map.store :
									&core_radix_tree_map.store,
#endif
	};
	PassInput *input = generate_tids(minblk, maxblk, random_block, order);

	vacuum_pass_measure(call, input, figures, NUM_CONTENDERS, 0);
	for (int i = 0; i < NUM_CONTENDERS; i++)
	{
		if (figures[i].over_limit)
			memory_limit_exceeded(
				psprintf("store \"%s\"", figures[i].type->name));
	}
	put_tid_figures(call, input, figures);
	return end_with_shape(call, facts);
}

Datum
bench_seq_search(PG_FUNCTION_ARGS)
{
	return search_tids(fcinfo, ORDER_HEAP);
}

Datum
bench_shuffle_search(PG_FUNCTION_ARGS)
{
	return search_tids(fcinfo, ORDER_SHUFFLED);
}
