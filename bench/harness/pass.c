/*-------------------------------------------------------------------------
 *
 * pass.c
 *	  The simulated vacuum pass.
 *
 * Like lazy VACUUM, it collects dead TIDs block by block.  When the store is
 * full, and at the end, it looks up every index TID, reads the store back in
 * block order, and starts a new one.  The stores of a heat go through their first
 * passes side by side, then those that need one through their second, and so on.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "miscadmin.h"

#include "bench/harness/pass.h"
#include "bench/harness/phases.h"

/* How much is loaded between checks for a cancel and of memory_limit. */
#define LOAD_CHUNK_BLOCKS 1024
#define LOAD_CHUNK_TIDS 32768

/*
 * A load is one round, since its slices differ too much for a median.  It is
 * taken in this many turns, so that all stores still meet the same machine.
 */
#define LOAD_TURNS 32

/*
 * A read-back cannot be sliced.  It is done twice, and more while within so many
 * blocks for all stores, counting eight TIDs as one more.
 */
#define ITERATE_BLOCKS 32e6
#define MAX_ITERATE_ROUNDS 4

typedef struct Comparison
{
	const PassInput *input;
	PassFigures *figures;
	StoreParams params;
	int iterate_rounds;
} Comparison;

/* One runner's way through all of the input.  Between passes it has no store. */
typedef struct Run
{
	PassSlice slice;
	bool sealed;
	uint64 passes;
	uint64 matches;
} Run;

/* Returns false when the store is full or the input is used up. */
static bool
load_chunk(Store *store, PassSlice *slice)
{
	const PassInput *input = slice->input;
	const uint32 *order = input->load_order;
	bool can_fill = store->params.work_mem != 0;
	uint64 end = Min(input->nblocks, slice->end + LOAD_CHUNK_BLOCKS);
	uint64 enough_tids = store->ntids + LOAD_CHUNK_TIDS;

	for (; slice->end < end && store->ntids < enough_tids; slice->end++)
	{
		const DeadBlock *dead =
			&input->blocks[order != NULL ? order[slice->end] : slice->end];

		if (can_fill && store_is_full(store, dead->block))
			return false;
		store_add_block(store, dead->block, dead_block_offsets(input, dead),
						dead->noffsets);
	}
	return slice->end < input->nblocks;
}

/* Go on filling the runner's store with the blocks after the last pass's. */
static void
load_turn(const Comparison *comparison, Heat *heat, Runner *runner)
{
	Run *run = runner->state;
	Stopwatch *watch = runner_watch(runner, PHASE_LOAD, 0);
	StoreParams params = comparison->params;
	uint64 turn_end = run->slice.end + comparison->input->nblocks / LOAD_TURNS;
	uint64 tids_before = runner->store != NULL ? runner->store->ntids : 0;
	Store *store;
	bool more = true;

	params.memory_limit = heat_memory_for(heat, runner);
	stopwatch_start(watch);
	if (runner->store == NULL)
	{
		run->slice =
			(PassSlice){comparison->input, run->slice.end, run->slice.end};
		runner->store =
			store_create(comparison->figures[runner->contender].type, &params);
	}
	store = runner->store;
	store->params.memory_limit = params.memory_limit;
	while (more && !store->over_limit && run->slice.end <= turn_end)
	{
		CHECK_FOR_INTERRUPTS();
		more = load_chunk(store, &run->slice);
		if (store_size(store) > params.memory_limit)
			break;
	}
	if (!more)
		store_seal(store);
	stopwatch_stop(watch, store->ntids - tids_before);

	run->sealed = !more;
	account_store(heat, runner);
}

/* Returns false if no runner has a pass left to make. */
static bool
load_stores(const Comparison *comparison, Heat *heat)
{
	bool any_loaded = false;

	for (bool any_turn = true; any_turn; any_loaded |= any_turn)
	{
		any_turn = false;
		foreach_turn(runner, heat)
		{
			const Run *run = runner->state;

			if (run->sealed || (runner->store == NULL &&
								run->slice.end == comparison->input->nblocks))
				continue;
			load_turn(comparison, heat, runner);
			any_turn = true;
		}
	}
	return any_loaded;
}

static void
probe_stores(const Comparison *comparison, Heat *heat)
{
	const PassInput *input = comparison->input;

	for (int round = 0; round < rounds_for(input->nprobes); round++)
	{
		uint64 first = round_start(input->nprobes, round);

		foreach_turn(runner, heat)
		{
			Run *run = runner->state;
			Stopwatch *watch = runner_watch(runner, PHASE_LOOKUP, round);

			if (runner->store == NULL)
				continue;
			probe_to_warm_up(
				runner->store, input, first,
				warm_up_length(store_size(runner->store), input->nprobes));
			run->matches +=
				probe_range(runner->store, &run->slice, first,
							round_start(input->nprobes, round + 1), watch);
		}
	}

	/* Not later, since a store need not answer once it has been read back. */
	foreach_turn(runner, heat)
	{
		const Run *run = runner->state;
		const PassFigures *figures = &comparison->figures[runner->contender];

		report_turn(runner->name, "lookup");
		if (runner->store != NULL && figures->probe_every_tid &&
			figures->passes == 0)
			probe_every_tid(runner->store, &run->slice);
	}
}

static void
read_stores_back(Heat *heat, int round)
{
	foreach_turn(runner, heat)
	{
		Run *run = runner->state;
		Stopwatch *watch = runner_watch(runner, PHASE_ITERATE, round);

		if (runner->store == NULL)
			continue;
		stopwatch_start(watch);
		iterate_checked(runner->store, &run->slice);
		stopwatch_stop(watch, runner->store->ntids);
	}
}

static void
end_pass(const Comparison *comparison, Heat *heat)
{
	foreach_turn(runner, heat)
	{
		Run *run = runner->state;
		PassFigures *figures = &comparison->figures[runner->contender];

		if (runner->store == NULL)
			continue;
		if (figures->inspect != NULL && figures->passes == 0)
			figures->inspect(runner->store, figures->inspect_arg);
		figures->peak_bytes =
			Max(figures->peak_bytes, store_size(runner->store));
		run->passes++;
		if (run->slice.end == comparison->input->nblocks && !heat->is_brief)
		{
			figures->passes = run->passes;
			figures->matches = run->matches;
		}
		runner_drop_store(runner);
		run->sealed = false;
		heat_account(heat, runner, 0, 0, false);
	}
}

static void
run_passes(Heat *heat, void *arg)
{
	const Comparison *comparison = arg;

	while (load_stores(comparison, heat))
	{
		if (!heat->is_brief)
		{
			probe_stores(comparison, heat);
			for (int round = 0; round < comparison->iterate_rounds; round++)
				read_stores_back(heat, round);
		}
		end_pass(comparison, heat);
	}
}

static bool
can_load(const StoreType *type, const PassInput *input)
{
	return type->any_order || input->load_order == NULL;
}

void
vacuum_pass_measure(BenchCall *call, const PassInput *input,
					PassFigures *figures, int nstores, size_t work_mem_bytes)
{
	Comparison comparison = {input, figures,
							 store_params_for(input, work_mem_bytes), 1};
	Course course = {
		.phases =
			{[PHASE_LOAD] = "load", [PHASE_LOOKUP] = "lookup", [PHASE_ITERATE] = "iterate"},
		.noun = "store",
		.brief_phases = 1 << PHASE_LOAD,
		.state_size = sizeof(Run),
		.run_heat = run_passes,
		.arg = &comparison,
	};
	const char **names = MemoryContextAllocZero(bench_call_frame(call),
												nstores * sizeof(char *));
	const RaceResult *results;

	/* A pass covers a range of blocks only if they come in order. */
	Assert(input->load_order == NULL || work_mem_bytes == 0);
	if (input->nblocks == 0 || input->no_index)
		return;

	if (bench_repeats > 1)
		comparison.iterate_rounds =
			Max(2, Min(ITERATE_BLOCKS / nstores /
						   (input->nblocks + input->ntids / 8.0),
					   MAX_ITERATE_ROUNDS));

	for (int i = 0; i < nstores; i++)
	{
		if (can_load(figures[i].type, input))
			names[i] = figures[i].type->name;
	}
	results = race_run(call, &course, names, nstores);

	for (int i = 0; i < nstores; i++)
	{
		figures[i].over_limit = results[i].over_limit;
		figures[i].load_ms = results[i].ns[PHASE_LOAD] * input->ntids / 1e6;
		figures[i].lookup_ns = results[i].ns[PHASE_LOOKUP];
		figures[i].lookup_spread = results[i].spread[PHASE_LOOKUP];
		figures[i].iterate_ms =
			results[i].ns[PHASE_ITERATE] * input->ntids / 1e6;
	}
}

static void
put_figures(BenchCall *call, const PassInput *input, const PassFigures *figures)
{
	row_int8(call, input->ntids);
	row_int8(call, input->nblocks);
	row_int8(call, figures->passes);
	row_int8(call, figures->peak_bytes);
	row_float8(call, figures->load_ms);
	row_int8(call, figures->passes > 0 ? input->nprobes : 0);
	row_int8(call, figures->matches);
	row_float8(call, figures->lookup_ns);
	row_float8(call, figures->lookup_spread);
	row_float8(call, figures->iterate_ms);
	row_float8(call, figures->load_ms + figures->iterate_ms +
						 figures->lookup_ns / 1e6 * input->index_entries *
							 figures->passes);
}

static void
put_row(BenchCall *call, const PassInput *input, const PassFigures *figures)
{
	const int nfigures = 11;
	const char *failure = NULL;

	if (figures->over_limit)
		failure = NOTE_OVER_LIMIT;
	else if (!can_load(figures->type, input))
		failure = NOTE_ORDER;

	row_text(call, figures->type->name);
	if (failure == NULL)
	{
		put_figures(call, input, figures);
		row_text(call, input->note);
	}
	else
	{
		row_nulls(call, nfigures);
		row_text(call, input->note == NULL ?
						   failure :
						   psprintf("%s; %s", failure, input->note));
	}
	row_end(call);
}

void
vacuum_pass_run(BenchCall *call, const PassInput *input, List *types,
				size_t work_mem_bytes)
{
	int nstores = list_length(types);
	PassFigures *figures = palloc0(sizeof(PassFigures) * nstores);

	for (int i = 0; i < nstores; i++)
	{
		figures[i].type = list_nth(types, i);
		figures[i].probe_every_tid = is_user_store(figures[i].type);
	}
	vacuum_pass_measure(call, input, figures, nstores, work_mem_bytes);

	for (int i = 0; i < nstores; i++)
		put_row(call, input, &figures[i]);
}
