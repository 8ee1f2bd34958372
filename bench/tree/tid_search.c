/*-------------------------------------------------------------------------
 *
 * tid_search.c
 *	  bench_seq_search() and bench_shuffle_search(): the trees on dense TIDs.
 *
 * They are a vacuum pass whose index holds just the dead TIDs.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "miscadmin.h"

#include "bench/harness/pass.h"
#include "bench/harness/workload/workload.h"
#include "bench/rivals/types.h"
#include "bench/tree/tree_shape.h"
#include "common/args.h"
#include "common/memory.h"

PG_FUNCTION_INFO_V1(bench_seq_search);
PG_FUNCTION_INFO_V1(bench_shuffle_search);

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

static PassInput *
generate_input(int64 minblk, int64 maxblk, bool random_block, ProbeOrder order)
{
	PassInput *input = pass_input_create();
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
put_row(BenchCall *call, const PassInput *input, const PassFigures *figures,
		const TreeShape *shape)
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
	row_tree_shape(call, shape);
	row_end(call);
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
	TreeShape shape = {.ops = shared ? &radix_tree_shared_ops : &radix_tree_ops};
	PassFigures figures[NUM_CONTENDERS] = {
		[OUR_TREE] = {.type = shape.ops->store_type,
					  .name = "radix_tree",
					  .inspect = tree_shape_inspect,
					  .inspect_arg = &shape},
		[ARRAY].type = &array_store,
		[INTSET].type = &intset_store,
#ifdef HAVE_CORE_RADIX_TREE
		[CORE_TREE] = {shared ? &core_radix_tree_shared_store :
								&core_radix_tree_store,
					   "core_radix_tree"},
#endif
	};
	PassInput *input = generate_input(minblk, maxblk, random_block, order);

	vacuum_pass_measure(call, input, figures, NUM_CONTENDERS, 0);
	for (int i = 0; i < NUM_CONTENDERS; i++)
	{
		if (figures[i].over_limit)
			memory_limit_exceeded(
				psprintf("store \"%s\"", figures[i].type->name));
	}
	put_row(call, input, figures, &shape);
	return bench_call_end(call);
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
