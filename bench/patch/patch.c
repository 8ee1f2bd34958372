/*-------------------------------------------------------------------------
 *
 * patch.c
 *	  The races of scripts/bench --patch.
 *
 * They are no part of the extension: scripts/sql/patch.sql declares them.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "bench/harness/key_race.h"
#include "bench/harness/pass.h"
#include "bench/harness/workload/workload.h"
#include "bench/patch/twin.h"
#include "common/args.h"
#include "common/memory.h"
#include "common/settings.h"

/* The stock twin and the patched one.  The control comes after them. */
#define NUM_COMPARED 2

PG_FUNCTION_INFO_V1(bench_patch_keys);
PG_FUNCTION_INFO_V1(bench_patch_tids);

__attribute__((constructor)) static void
announce_user_code(void)
{
	have_user_code = true;
}

static int
twins_to_race(void)
{
	return NUM_COMPARED + (bench_control ? 1 : 0);
}

/* A linker is free to move the twins, and then an unchanged header can win by 10%. */
static void
check_twins_lie_alike(void)
{
	uintptr_t distance =
		(uintptr_t) stock_tree_map.loop - (uintptr_t) control_tree_map.loop;

	if (distance % (1 << TWIN_ALIGN_BITS) != 0)
		ereport(
			WARNING,
			(errmsg("the copies of the tree are not aligned alike"),
			 errdetail("Differences of up to 10%% may be due to that alone.")));
}

/* "number" is the fanout for that shape, and otherwise the number of keys. */
static KeySet
keys_by_name(const char *shape, int number)
{
	if (name_matches(shape, "random"))
		return keys_random(number);
	if (name_matches(shape, "fanout"))
		return keys_fixed_height(Min(number, 256));
	return keys_of_shape(shape, number);
}

/* (shape text, number int4) -> the bytes of the stock and the patched tree */
Datum
bench_patch_keys(PG_FUNCTION_ARGS)
{
	BenchCall *call = bench_call_begin_timed(fcinfo);
	const char *shape = arg_text(fcinfo, 0, "shape");
	int number = arg_int4(fcinfo, 1, "number", 1, PG_INT32_MAX);
	MapFigures trees[] = {
		{&stock_tree_map}, {&patched_tree_map}, {&control_tree_map}};
	KeyRace race = {keys_by_name(shape, number), .maps = trees,
					.nmaps = twins_to_race()};

	check_twins_lie_alike();
	key_race_run(call, &race);
	row_int8(call, trees[0].bytes);
	row_int8(call, trees[1].bytes);
	row_end(call);
	return bench_call_end(call);
}

/* (workload text, blocks int4) -> the bytes of the stock and the patched store */
Datum
bench_patch_tids(PG_FUNCTION_ARGS)
{
	BenchCall *call = bench_call_begin_timed(fcinfo);
	Workload workload =
		workload_by_name(&standard_workloads, arg_text(fcinfo, 0, "workload"));
	PassFigures stores[] = {{&stock_page_store},
							{&patched_page_store, .probe_every_tid = true},
							{&control_page_store}};

	workload.blocks = arg_int4(fcinfo, 1, "blocks", 1, PG_INT32_MAX);
	vacuum_pass_measure(call, workload_generate(&workload), stores,
						twins_to_race(), 0);
	for (int i = 0; i < NUM_COMPARED; i++)
	{
		if (stores[i].over_limit)
			memory_limit_exceeded(psprintf("store \"%s\"", stores[i].type->name));
		row_int8(call, stores[i].peak_bytes);
	}
	row_end(call);
	return bench_call_end(call);
}
