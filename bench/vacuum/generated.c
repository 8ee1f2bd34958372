/*-------------------------------------------------------------------------
 *
 * generated.c
 *	  SQL functions that simulate a vacuum of generated or given TIDs.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "bench/harness/pass.h"
#include "bench/harness/workload/workload.h"
#include "common/args.h"

PG_FUNCTION_INFO_V1(bench_vacuum);
PG_FUNCTION_INFO_V1(bench_vacuum_shape);
PG_FUNCTION_INFO_V1(bench_vacuum_pattern);
PG_FUNCTION_INFO_V1(bench_vacuum_tids);

/* Of bench_vacuum() and bench_vacuum_shape(). */
enum
{
	ARG_NAME,
	ARG_STORES,
	ARG_WORK_MEM,
	ARG_BLOCKS,
	ARG_ROWS_PER_BLOCK,
	ARG_DEAD_FRACTION,
	ARG_INDEX_ORDER,
};

static void
apply_overrides(FunctionCallInfo fcinfo, Workload *workload)
{
	if (!PG_ARGISNULL(ARG_BLOCKS))
		workload->blocks =
			arg_int8(fcinfo, ARG_BLOCKS, "blocks", 1, MAX_TABLE_BLOCKS);
	if (!PG_ARGISNULL(ARG_ROWS_PER_BLOCK))
		workload->rows_per_block = arg_int4(
			fcinfo, ARG_ROWS_PER_BLOCK, "rows_per_block", 1, MaxOffsetNumber);
	if (!PG_ARGISNULL(ARG_INDEX_ORDER))
		workload->index_order = name_lookup_in_list(
			"index_order", arg_text(fcinfo, ARG_INDEX_ORDER, "index_order"),
			probe_order_names);

	if (PG_ARGISNULL(ARG_DEAD_FRACTION))
		return;
	if (workload->dead_fraction == NO_FRACTION)
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("workload \"%s\" does not take a dead_fraction",
				   workload->name),
			errhint("Leave dead_fraction out, or use bench_vacuum_pattern()."));
	workload->dead_fraction =
		arg_float8(fcinfo, ARG_DEAD_FRACTION, "dead_fraction", 0, 1);
}

static Datum
vacuum_named_workload(FunctionCallInfo fcinfo, const WorkloadCatalog *catalog)
{
	BenchCall *call = bench_call_begin_timed(fcinfo);
	Workload workload =
		workload_by_name(catalog, arg_text(fcinfo, ARG_NAME, catalog->kind));
	List *types = arg_store_types(fcinfo, ARG_STORES, false);
	size_t work_mem_bytes = arg_work_mem(fcinfo, ARG_WORK_MEM);

	apply_overrides(fcinfo, &workload);
	if (workload.random_load && work_mem_bytes != 0)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("shape \"%s\" does not take a work_mem", workload.name),
				errdetail(
					"Blocks that come in random order are loaded in one pass."));

	vacuum_pass_run(call, workload_generate(&workload), types, work_mem_bytes);
	return bench_call_end(call);
}

Datum
bench_vacuum(PG_FUNCTION_ARGS)
{
	return vacuum_named_workload(fcinfo, &standard_workloads);
}

Datum
bench_vacuum_shape(PG_FUNCTION_ARGS)
{
	return vacuum_named_workload(fcinfo, &other_shapes);
}

static Workload
arg_pattern(FunctionCallInfo fcinfo)
{
	Workload workload = {
		.name = "the pattern",
		.generate = dead_in_pattern,
		.dead_fraction = NO_FRACTION,
	};
	DeadPattern *pattern = &workload.pattern;

	workload.blocks = arg_int8(fcinfo, 0, "blocks", 1, MAX_TABLE_BLOCKS);
	pattern->dead_per_block =
		arg_int4(fcinfo, 1, "dead_per_block", 1, MaxOffsetNumber);
	pattern->offset_step =
		arg_int4(fcinfo, 2, "offset_step", 1, MaxOffsetNumber);
	pattern->consecutive_blocks =
		arg_int8(fcinfo, 3, "consecutive_blocks", 0, PG_INT64_MAX);
	pattern->block_step = arg_int8(fcinfo, 4, "block_step", 1, PG_INT64_MAX);
	workload.index_order =
		arg_bool(fcinfo, 5, "shuffle") ? ORDER_SHUFFLED : ORDER_HEAP;

	workload.rows_per_block = pattern->dead_per_block * pattern->offset_step;
	if (workload.rows_per_block > MaxOffsetNumber)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("dead_per_block * offset_step is out of range: %d",
					   workload.rows_per_block),
				errhint("A block has between 1 and %d rows.", MaxOffsetNumber));
	return workload;
}

Datum
bench_vacuum_pattern(PG_FUNCTION_ARGS)
{
	BenchCall *call = bench_call_begin_timed(fcinfo);
	Workload workload = arg_pattern(fcinfo);
	List *types = arg_store_types(fcinfo, 6, false);
	size_t work_mem_bytes = arg_work_mem(fcinfo, 7);

	vacuum_pass_run(call, workload_generate(&workload), types, work_mem_bytes);
	return bench_call_end(call);
}

Datum
bench_vacuum_tids(PG_FUNCTION_ARGS)
{
	BenchCall *call = bench_call_begin_timed(fcinfo);
	int ndead;
	const ItemPointerData *dead = arg_tid_array(fcinfo, 0, "dead", &ndead);
	int nprobes = 0;
	const ItemPointerData *probes =
		PG_ARGISNULL(1) ? NULL : arg_tid_array(fcinfo, 1, "probes", &nprobes);
	List *types = arg_store_types(fcinfo, 2, false);
	size_t work_mem_bytes = arg_work_mem(fcinfo, 3);
	PassInput *input = palloc0(sizeof(PassInput));

	report_progress("sorting the TIDs");
	pass_input_add_tids(input, dead, ndead);
	if (probes != NULL)
		pass_input_add_probes(input, probes, nprobes);
	else
		probe_dead_tids(input, ORDER_HEAP);
	pass_input_finish(input);

	vacuum_pass_run(call, input, types, work_mem_bytes);
	return bench_call_end(call);
}
