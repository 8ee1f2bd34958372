/*-------------------------------------------------------------------------
 *
 * parallel.c
 *	  bench_vacuum_parallel(): a vacuum pass with real workers.
 *
 * The leader generates the input and creates the stores.  The workers load them, probe
 * them and read them back, timed by the wall clock.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "miscadmin.h"
#include "port/atomics.h"
#include "utils/builtins.h"

#include "bench/harness/pass.h"
#include "bench/harness/phases.h"
#include "bench/harness/workers.h"
#include "bench/harness/workload/workload.h"
#include "common/args.h"

PG_FUNCTION_INFO_V1(bench_vacuum_parallel);
extern PGDLLEXPORT void bench_vacuum_parallel_main(dsm_segment *segment,
												   shm_toc *toc);

/* Blocks claimed at a time, and so set under one hold of the lock by a store that needs it. */
#define RANGE_BLOCKS 1024

#define RANGE_PROBES 4096

/* To map a store's pages, a process looks up one probe in so many. */
#define MAPPING_SHARE 8

/* The workers' inputs. */
enum
{
	INPUT_PASS,
	INPUT_BLOCKS,
	INPUT_OFFSETS,
	INPUT_PROBES,
	INPUT_PROBE_IS_DEAD,
};

typedef struct SharedPass
{
	PassInput input; /* its pointers are the leader's */

	/* The leader sets these up for each turn. */
	size_t memory_limit;
	pg_atomic_uint32 over_limit;
	pg_atomic_uint64 next;	/* block or probe */
	pg_atomic_uint64 ntids; /* found, or read back */

	NameData stores[FLEXIBLE_ARRAY_MEMBER];
} SharedPass;

/* The leader's state is one of these for each store. */
typedef struct ParallelFigures
{
	uint64 dead_tids;
	uint64 matches;
	size_t peak_bytes;
} ParallelFigures;

/* The dead TIDs of a range of blocks, in this process's own memory. */
typedef struct LocalRange
{
	int nblocks;
	DeadBlock blocks[RANGE_BLOCKS];
	OffsetNumber offsets[FLEXIBLE_ARRAY_MEMBER];
} LocalRange;

static void
collect_range(const PassInput *input, uint64 first_block, LocalRange *range)
{
	uint64 noffsets = 0;

	range->nblocks = 0;
	for (uint64 i = pass_input_find_block(input, first_block, 0, input->nblocks);
		 i < input->nblocks &&
		 input->blocks[i].block < first_block + RANGE_BLOCKS;
		 i++)
	{
		DeadBlock *copy = &range->blocks[range->nblocks++];

		*copy = input->blocks[i];
		memcpy(&range->offsets[noffsets], dead_block_offsets(input, copy),
			   copy->noffsets * sizeof(OffsetNumber));
		copy->start = noffsets;
		noffsets += copy->noffsets;
	}
}

static void
insert_range(SharedPass *pass, Store *store, LocalRange *range)
{
	const SharedStoreOps *ops = store->type->shared;

	if (ops->begin_writing == NULL)
		ops->lock(store, true);
	for (int i = 0; i < range->nblocks; i++)
	{
		const DeadBlock *dead = &range->blocks[i];

		store_add_block(store, dead->block, &range->offsets[dead->start],
						dead->noffsets);
	}

	/* Not store_size, which waits for whoever is adding a segment. */
	if (store_usage(store) > pass->memory_limit)
		pg_atomic_write_u32(&pass->over_limit, true);
	if (ops->begin_writing == NULL)
		ops->unlock(store);
}

static void
load_turn(Workers *workers, SharedPass *pass, const PassSlice *all, Store *store)
{
	const PassInput *input = all->input;
	LocalRange *range =
		palloc0(offsetof(LocalRange, offsets) +
				sizeof(OffsetNumber) * RANGE_BLOCKS * input->max_offset);

	workers_start_clocks(workers, PHASE_LOAD, "bench_vacuum_parallel: load");
	if (store->type->shared->begin_writing != NULL)
		store->type->shared->begin_writing(store);
	while (!pg_atomic_read_u32(&pass->over_limit))
	{
		uint64 first = pg_atomic_fetch_add_u64(&pass->next, RANGE_BLOCKS);

		CHECK_FOR_INTERRUPTS();
		if (first > input->last_block)
			break;
		collect_range(input, first, range);
		if (range->nblocks > 0)
			insert_range(pass, store, range);
	}
	store_seal(store);
	workers_stop_clocks(workers, store->ntids);
	pfree(range);

	/* Map the pages of the store that the others wrote. */
	workers_meet(workers);
	if (pg_atomic_read_u32(&pass->over_limit))
		return;
	for (uint64 first = 0; first < input->nprobes;
		 first += MAPPING_SHARE * RANGE_PROBES)
		probe_range(store, all, first,
					Min(first + RANGE_PROBES, input->nprobes), NULL);
}

/* No one writes now, so like VACUUM's workers we read without the lock. */
static void
lookup_turn(Workers *workers, SharedPass *pass, const PassSlice *all,
			const Store *store)
{
	uint64 nprobes = all->input->nprobes;
	uint64 start = round_start(nprobes, workers->turn.round);
	uint64 end = round_start(nprobes, workers->turn.round + 1);
	uint64 lookups = 0;
	uint64 matches = 0;
	uint64 first;

	probe_to_warm_up(store, all->input, start,
					 warm_up_length(workers->turn.store_bytes, nprobes));
	workers_start_clocks(workers, PHASE_LOOKUP, "bench_vacuum_parallel: lookup");
	while ((first = start + pg_atomic_fetch_add_u64(&pass->next, RANGE_PROBES)) <
		   end)
	{
		uint64 n = Min(RANGE_PROBES, end - first);

		matches += probe_range(store, all, first, first + n, NULL);
		lookups += n;
	}
	workers_stop_clocks(workers, lookups);
	pg_atomic_fetch_add_u64(&pass->ntids, matches);
}

static void
take_turn(Workers *workers, Store *store)
{
	SharedPass *pass = workers->inputs[INPUT_PASS].data;
	PassInput input = pass->input;
	PassSlice all = {&input, 0, input.nblocks};

	input.blocks = workers->inputs[INPUT_BLOCKS].data;
	input.offsets = workers->inputs[INPUT_OFFSETS].data;
	input.probes = workers->inputs[INPUT_PROBES].data;
	input.probe_is_dead = workers->inputs[INPUT_PROBE_IS_DEAD].data;

	if (workers->turn.phase == PHASE_LOAD)
		load_turn(workers, pass, &all, store);
	else if (workers->turn.phase == PHASE_LOOKUP)
		lookup_turn(workers, pass, &all, store);
	else if (workers->number == 0) /* to see that nothing was lost */
		pg_atomic_write_u64(&pass->ntids, iterate_checked(store, &all));
}

/* Returns the number of TIDs that the turn found, or read back. */
static uint64
call_turn(Workers *workers, Runner *runner, int phase, int round)
{
	SharedPass *pass = workers->inputs[INPUT_PASS].data;

	pg_atomic_init_u32(&pass->over_limit, false);
	pg_atomic_init_u64(&pass->next, 0);
	pg_atomic_init_u64(&pass->ntids, 0);
	workers_call_turn(workers, runner, phase, round);
	return pg_atomic_read_u64(&pass->ntids);
}

static void
run_stores(Heat *heat, void *arg)
{
	Workers *workers = arg;
	SharedPass *pass = workers->inputs[INPUT_PASS].data;

	foreach_turn(runner, heat)
	{
		Store *store = workers_create_store(workers, heat, runner,
											store_params_for(&pass->input, 0));

		pass->memory_limit = store->params.memory_limit;
		call_turn(workers, runner, PHASE_LOAD, 0);
		store->over_limit = pg_atomic_read_u32(&pass->over_limit);
		account_store(heat, runner);
	}
	for (int round = 0; round < rounds_for(pass->input.nprobes); round++)
		foreach_turn(runner, heat)
			*(uint64 *) runner->state +=
				call_turn(workers, runner, PHASE_LOOKUP, round);

	foreach_turn(runner, heat)
	{
		ParallelFigures *figures =
			(ParallelFigures *) workers->leader_state + runner->contender;

		figures->dead_tids = call_turn(workers, runner, PHASE_ITERATE, 0);
		figures->matches = *(uint64 *) runner->state;
		figures->peak_bytes =
			Max(figures->peak_bytes, store_size(runner->store));
	}
}

/* Several workers add their ranges of blocks in no particular order. */
static bool
can_load(const Workers *workers, const StoreType *type)
{
	return type->any_order || workers->nprocesses <= 1;
}

static const StoreType *
store_type(const Workers *workers, int contender)
{
	const SharedPass *pass = workers->inputs[INPUT_PASS].data;
	const StoreType *type = store_type_by_name(NameStr(pass->stores[contender]));

	return can_load(workers, type) ? type : NULL;
}

static const WorkerJob job = {
	.entry = "bench_vacuum_parallel_main",
	.course.phases = {[PHASE_LOAD] = "load", [PHASE_LOOKUP] = "lookup"},
	.course.noun = "store",
	.course.has_single_turn = true,
	.course.state_size = sizeof(uint64), /* the matches so far */
	.course.run_heat = run_stores,
	.store_type = store_type,
	.take_turn = take_turn,
};

void
bench_vacuum_parallel_main(dsm_segment *segment, shm_toc *toc)
{
	workers_main(&job, toc);
}

static void
set_inputs(Workers *workers, const PassInput *input, List *types)
{
	size_t bytes =
		offsetof(SharedPass, stores) + list_length(types) * sizeof(NameData);
	SharedPass *pass = palloc0(bytes);
	WorkerInput inputs[MAX_WORKER_INPUTS] = {
		[INPUT_PASS] = {pass, bytes},
		[INPUT_BLOCKS] = {input->blocks, input->nblocks * sizeof(DeadBlock)},
		[INPUT_OFFSETS] = {input->offsets,
						   input->noffsets * sizeof(OffsetNumber)},
		[INPUT_PROBES] = {input->probes,
						  input->nprobes * sizeof(ItemPointerData)},
		[INPUT_PROBE_IS_DEAD] = {input->probe_is_dead, input->nprobes},
	};

	pass->input = *input;
	for (int i = 0; i < list_length(types); i++)
		namestrcpy(&pass->stores[i], ((StoreType *) list_nth(types, i))->name);
	memcpy(workers->inputs, inputs, sizeof(inputs));
}

static void
put_figures(BenchCall *call, const Workers *workers, const PassInput *input,
			const ParallelFigures *figures, const RaceResult *result)
{
	row_int4(call, workers->nlaunched);
	row_int8(call, figures->dead_tids);
	row_int8(call, figures->peak_bytes);
	row_float8(call, result->ns[PHASE_LOAD] * input->ntids / 1e6);
	row_int8(call, input->nblocks > 0 ? input->nprobes : 0);
	row_int8(call, figures->matches);
	row_float8(call, result->ns[PHASE_LOOKUP] * input->nprobes / 1e6);
	row_float8(call, result->spread[PHASE_LOOKUP]);
	row_text(call, workers_note(workers, NULL));
}

Datum
bench_vacuum_parallel(PG_FUNCTION_ARGS)
{
	const int nfigures = 8;
	BenchCall *call = bench_call_begin_timed(fcinfo);
	Workload workload =
		workload_by_name(&standard_workloads, arg_text(fcinfo, 0, "workload"));
	int nworkers = arg_int4(fcinfo, 1, "workers", 0, MAX_WORKERS);
	List *types = arg_store_types(fcinfo, 2, true);
	int nstores = list_length(types);
	ParallelFigures *figures = palloc0(nstores * sizeof(ParallelFigures));
	Workers workers = {&job, .leader_state = figures};
	const PassInput *input;
	const RaceResult *results = palloc0(nstores * sizeof(RaceResult));

	if (!PG_ARGISNULL(3))
		workload.blocks = arg_int8(fcinfo, 3, "blocks", 1, MAX_TABLE_BLOCKS);
	input = workload_generate(&workload);
	set_inputs(&workers, input, types);

	/* With no dead TID there is no pass, as in the serial form, and all figures stay 0. */
	if (input->nblocks > 0)
		results = workers_race(&workers, call, fcinfo, nworkers, nstores);

	for (int i = 0; i < nstores; i++)
	{
		const StoreType *type = list_nth(types, i);
		bool fits = !results[i].over_limit;

		row_text(call, type->name);
		if (fits && can_load(&workers, type))
			put_figures(call, &workers, input, &figures[i], &results[i]);
		else
		{
			row_nulls(call, nfigures);
			row_text(call, fits ? NOTE_ORDER : NOTE_OVER_LIMIT);
		}
		row_end(call);
	}
	return bench_call_end(call);
}
