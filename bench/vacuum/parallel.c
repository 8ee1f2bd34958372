/*-------------------------------------------------------------------------
 *
 * parallel.c
 *	  bench_vacuum_parallel(): the leader of a vacuum pass with real workers.
 *
 * The leader generates the input, copies it to shared memory and launches the
 * workers.  It creates the stores and calls each turn, which the workers take
 * together and time by the wall clock.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "bench/harness/pass.h"
#include "bench/harness/phases.h"
#include "bench/harness/store_args.h"
#include "bench/harness/workload/workload.h"
#include "bench/vacuum/parallel.h"
#include "common/args.h"

PG_FUNCTION_INFO_V1(bench_vacuum_parallel);

typedef struct ParallelFigures
{
	const StoreType *type;
	bool over_limit;
	uint64 dead_tids;
	uint64 matches;
	size_t peak_bytes;
	double load_ms;
	double lookup_ms;
	double lookup_spread;
} ParallelFigures;

typedef struct Leader
{
	const PassInput *input;
	Crew *crew;
	ParallelShared *shared;
	int workers_launched;
	ParallelFigures *figures;
} Leader;

typedef struct SharedRun
{
	Store *store;
	uint64 matches;
} SharedRun;

static void
launch_workers(Leader *leader, FunctionCallInfo fcinfo, int workers, int nlanes)
{
	const PassInput *input = leader->input;
	const CrewPart parts[] = {
		[KEY_SHARED] = {NULL, sizeof(ParallelShared)},
		[KEY_BLOCKS] = {input->blocks, input->nblocks * sizeof(DeadBlock)},
		[KEY_OFFSETS] = {input->offsets, input->noffsets * sizeof(OffsetNumber)},
		[KEY_PROBES] = {input->probes, input->nprobes * sizeof(ItemPointerData)},
		[KEY_PROBE_IS_DEAD] = {input->probe_is_dead,
							   input->nprobes * sizeof(bool)},
	};
	ParallelShared *shared;

	leader->crew = crew_create(fcinfo, "bench_vacuum_parallel_main", workers,
							   parts, lengthof(parts));
	shared = leader->shared = crew_part(leader->crew, KEY_SHARED);
	shared->input = *input;
	shared->nlanes = nlanes;
	pg_atomic_init_u64(&shared->next, 0);
	pg_atomic_init_u32(&shared->over_limit, false);
	leader->workers_launched = crew_launch(leader->crew);
}

/* Have the turn taken on the runner's store, and wait for its end. */
static Tally
call_turn(const Leader *leader, Runner *runner, Turn turn)
{
	ParallelShared *shared = leader->shared;
	Store *store = ((SharedRun *) runner->state)->store;

	turn.lane = runner->lane;
	turn.handle = store_get_handle(store);
	strlcpy(turn.store_name, store->type->name, NAMEDATALEN);
	strlcpy(turn.contender, runner_watch(runner, PHASE_LOAD, 0)->contender,
			NAMEDATALEN);
	shared->turn = turn;
	shared->result = (Tally){0};
	pg_atomic_write_u64(&shared->next, 0);
	pg_atomic_write_u32(&shared->over_limit, false);

	if (crew_call_turn(leader->crew))
		parallel_take_turn(leader->crew, shared, leader->input, store);
	return shared->result;
}

static void
load_store(const Leader *leader, Heat *heat, Runner *runner)
{
	SharedRun *run = runner->state;
	StoreParams params = store_params_for(leader->input, 0);
	Turn turn = {TURN_LOAD, .memory_limit = heat_memory_for(heat, runner)};

	run->store = store_create(leader->figures[runner->contender].type, &params);
	tally_add_to(runner_watch(runner, PHASE_LOAD, 0),
				 call_turn(leader, runner, turn), leader->input->ntids);
	run->store->over_limit = pg_atomic_read_u32(&leader->shared->over_limit);
	account_store(heat, runner, run->store);
}

static void
probe_store(const Leader *leader, Runner *runner, int round)
{
	SharedRun *run = runner->state;
	uint64 nprobes = leader->input->nprobes;
	Turn turn = {TURN_LOOKUP, .first_probe = round_start(nprobes, round),
				 .end_probe = round_start(nprobes, round + 1),
				 .warm_up = warm_up_length(store_size(run->store), nprobes)};
	Tally result = call_turn(leader, runner, turn);

	tally_add_to(runner_watch(runner, PHASE_LOOKUP, round), result,
				 turn.end_probe - turn.first_probe);
	run->matches += result.count;
}

static void
run_stores(Heat *heat, void *arg)
{
	const Leader *leader = arg;

	foreach_turn(runner, heat)
		load_store(leader, heat, runner);
	for (int round = 0; round < rounds_for(leader->input->nprobes); round++)
		foreach_turn(runner, heat)
			probe_store(leader, runner, round);

	foreach_turn(runner, heat)
	{
		const SharedRun *run = runner->state;
		ParallelFigures *figures = &leader->figures[runner->contender];

		figures->dead_tids =
			call_turn(leader, runner, (Turn){TURN_READ_BACK}).count;
		figures->matches = run->matches;
		figures->peak_bytes = Max(figures->peak_bytes, store_size(run->store));
	}
}

/* The workers must have left a store before it is destroyed. */
static void
drop_store(Runner *runner, void *arg)
{
	SharedRun *run = runner->state;

	if (run->store == NULL)
		return;
	call_turn(arg, runner, (Turn){TURN_DETACH});
	store_destroy(run->store);
	run->store = NULL;
}

static void
race_stores(BenchCall *call, Leader *leader, int nstores)
{
	const PassInput *input = leader->input;
	Course course = {
		.phases = {[PHASE_LOAD] = "load", [PHASE_LOOKUP] = "lookup"},
		.has_single_turn = true,
		.state_size = sizeof(SharedRun),
		.reserved_bytes = crew_copied_bytes(leader->crew),
		.run_heat = run_stores,
		.dismiss = drop_store,
		.arg = leader,
	};
	const char **names =
		MemoryContextAlloc(bench_call_frame(call), nstores * sizeof(char *));
	Race *race;

	for (int i = 0; i < nstores; i++)
		names[i] = leader->figures[i].type->name;
	race = race_run(call, &course, names, nstores);

	for (int i = 0; i < nstores; i++)
	{
		ParallelFigures *figures = &leader->figures[i];

		figures->over_limit = !race_fitted(race, i);
		figures->load_ms = race_ns(race, i, PHASE_LOAD) * input->ntids / 1e6;
		figures->lookup_ms =
			race_ns(race, i, PHASE_LOOKUP) * input->nprobes / 1e6;
		figures->lookup_spread = race_spread(race, i, PHASE_LOOKUP);
	}
}

static void
put_row(BenchCall *call, const Leader *leader, const ParallelFigures *figures)
{
	const int nfigures = 8;

	row_text(call, figures->type->name);
	if (figures->over_limit)
	{
		row_nulls(call, nfigures);
		row_text(call, NOTE_OVER_LIMIT);
	}
	else
	{
		row_int4(call, leader->workers_launched);
		row_int8(call, figures->dead_tids);
		row_int8(call, figures->peak_bytes);
		row_float8(call, figures->load_ms);
		row_int8(call, figures->dead_tids > 0 ? leader->input->nprobes : 0);
		row_int8(call, figures->matches);
		row_float8(call, figures->lookup_ms);
		row_float8(call, figures->lookup_spread);
		row_text(call, NULL);
	}
	row_end(call);
}

Datum
bench_vacuum_parallel(PG_FUNCTION_ARGS)
{
	BenchCall *call = bench_call_begin_timed(fcinfo);
	Workload workload =
		workload_by_name(&standard_workloads, arg_text(fcinfo, 0, "workload"));
	int workers = arg_int4(fcinfo, 1, "workers", 0, CREW_MAX_WORKERS);
	List *types = arg_shared_store_types(fcinfo, 2);
	int nstores = list_length(types);
	Leader leader = {.figures = palloc0(sizeof(ParallelFigures) * nstores)};
	bool any_fits = false;

	if (!PG_ARGISNULL(3))
		workload.blocks = arg_int8(fcinfo, 3, "blocks", 1, MAX_TABLE_BLOCKS);

	for (int i = 0; i < nstores; i++)
		leader.figures[i].type = list_nth(types, i);
	leader.input = workload_generate(&workload);

	/* With no dead TID there is no pass, as in the serial form. */
	if (leader.input->nblocks > 0)
	{
		/* The control needs a lane too. */
		launch_workers(&leader, fcinfo, workers, nstores + 1);
		race_stores(call, &leader, nstores);
		crew_dismiss(leader.crew);
	}

	for (int i = 0; i < nstores; i++)
		any_fits |= !leader.figures[i].over_limit;
	if (!any_fits)
		report_no_store_fits(types);

	for (int i = 0; i < nstores; i++)
		put_row(call, &leader, &leader.figures[i]);
	return bench_call_end(call);
}
