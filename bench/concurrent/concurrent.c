/*-------------------------------------------------------------------------
 *
 * concurrent.c
 *	  bench_concurrent(): readers beside writers, on maps in shared memory.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "miscadmin.h"

#include "bench/concurrent/traffic.h"
#include "bench/harness/pass.h"
#include "bench/harness/race.h"
#include "common/args.h"
#include "common/memory.h"

PG_FUNCTION_INFO_V1(bench_concurrent);

#define ROUNDS 8

/* Keys between checks for a cancel and of memory_limit. */
#define LOAD_CHUNK 8192

static const char *const key_shapes[] = {"random", "dense"};

typedef struct Leader
{
	Crew *crew;
	Traffic *traffic;
} Leader;

static void
call_turn(const Leader *leader, Runner *runner, TrafficStep step)
{
	Traffic *traffic = leader->traffic;

	traffic->step = step;
	traffic->lane = runner->lane;
	traffic->map_number = runner->contender;
	strlcpy(traffic->contender, runner_watch(runner, ROLE_READ, 0)->contender,
			NAMEDATALEN);
	memset(traffic->tallies, 0, sizeof(traffic->tallies));
	if (crew_call_turn(leader->crew) && step == TRAFFIC_RUN)
		traffic_run(leader->crew, traffic, runner->state);
}

static size_t
map_size(const OpenMap *open, uint64 nkeys)
{
#ifdef HAVE_DSA_TOTAL_SIZE
	return dsa_get_total_size(open->area);
#else
	return open->type->bytes(open->map, nkeys);
#endif
}

static void
load_map(const Leader *leader, Heat *heat, Runner *runner)
{
	Traffic *traffic = leader->traffic;
	OpenMap *open = runner->state;

	traffic->handle = InvalidDsaPointer;
	map_open(open, runner->contender, &traffic->area, &traffic->handle);
	call_turn(leader, runner, TRAFFIC_ATTACH);

	/* Accounting can close this map. */
	for (uint64 first = 0; first < traffic->nkeys && open->area != NULL;
		 first += LOAD_CHUNK)
	{
		uint64 end = Min(first + LOAD_CHUNK, traffic->nkeys);

		CHECK_FOR_INTERRUPTS();
		traffic_load(traffic, open, first, end);
		heat_account(heat, runner, map_size(open, end), 0, false);
	}
}

static void
run_maps(Heat *heat, void *arg)
{
	const Leader *leader = arg;
	Traffic *traffic = leader->traffic;

	foreach_turn(runner, heat)
		load_map(leader, heat, runner);
	for (traffic->round = 0; traffic->round < ROUNDS; traffic->round++)
	{
		foreach_turn(runner, heat)
		{
			traffic->map_bytes = map_size(runner->state, traffic->nkeys);
			call_turn(leader, runner, TRAFFIC_RUN);
			for (Role role = 0; role < NUM_ROLES; role++)
				tally_add_to(runner_watch(runner, role, traffic->round),
							 traffic->tallies[role],
							 traffic->tallies[role].count);
		}
	}
}

static void
drop_map(Runner *runner, void *arg)
{
	call_turn(arg, runner, TRAFFIC_DETACH);
	map_close(runner->state);
}

/* With too few processes, keep the proportion, and one of each if there are two. */
static void
assign_roles(Traffic *traffic, int readers, int writers, int processes)
{
	int writing = processes * writers / (readers + writers);

	if (writing == 0 && writers > 0 && processes > 1)
		writing = 1;
	traffic->processes[ROLE_READ] = processes - writing;
	traffic->processes[ROLE_WRITE] = writing;
}

static void
put_row(BenchCall *call, const Race *race, int number, int launched,
		const char *note)
{
	row_text(call, shared_map_types[number]->name);
	row_int4(call, launched);
	for (Role role = 0; role < NUM_ROLES; role++)
	{
		double ns = race_fitted(race, number) ? race_ns(race, number, role) : 0;

		row_if_measured(call, ns > 0 ? 1e9 / ns : 0);
	}
	row_text(call, race_fitted(race, number) ? note : NOTE_OVER_LIMIT);
	row_end(call);
}

Datum
bench_concurrent(PG_FUNCTION_ARGS)
{
	BenchCall *call = bench_call_begin_timed(fcinfo);
	int readers = arg_int4(fcinfo, 0, "readers", 0, CREW_MAX_WORKERS);
	int writers = arg_int4(fcinfo, 1, "writers", readers == 0,
						   CREW_MAX_WORKERS - readers);
	int64 nkeys = arg_int8(fcinfo, 2, "nkeys", 1, PG_UINT32_MAX);
	bool is_dense =
		name_lookup_in_list("key shape", arg_text(fcinfo, 3, "key_shape"),
							key_shapes) == 1;
	Leader leader;
	Course course = {
		.phases = {[ROLE_READ] = "read", [ROLE_WRITE] = "write"},
		.turns_end_by_clock = true,
		.state_size = sizeof(OpenMap),
		.run_heat = run_maps,
		.dismiss = drop_map,
		.arg = &leader,
	};
	const char **names = palloc(num_shared_map_types * sizeof(char *));
	const char *note = NULL;
	bool any_fits = false;
	int launched;
	Race *race;

	/* No map takes less than the values, and the keys if they are random. */
	memory_limit_require((double) nkeys * (is_dense ? 1 : 2) * sizeof(uint64),
						 "the keys");

	leader.crew = crew_create(fcinfo, "bench_concurrent_main", readers + writers,
							  &(CrewPart){NULL, sizeof(Traffic)}, 1);
	leader.traffic = crew_part(leader.crew, 0);
	leader.traffic->nkeys = nkeys;
	leader.traffic->is_dense = is_dense;
	launched = crew_launch(leader.crew);
	assign_roles(leader.traffic, readers, writers, crew_size(leader.crew));
	if (crew_size(leader.crew) < readers + writers)
		note = psprintf("too few workers: %d read and %d wrote",
						leader.traffic->processes[ROLE_READ],
						leader.traffic->processes[ROLE_WRITE]);

	for (int i = 0; i < num_shared_map_types; i++)
		names[i] = shared_map_types[i]->name;
	race = race_run(call, &course, names, num_shared_map_types);
	crew_dismiss(leader.crew);

	for (int i = 0; i < num_shared_map_types; i++)
	{
		any_fits |= race_fitted(race, i);
		put_row(call, race, i, launched, note);
	}
	if (!any_fits)
		memory_limit_exceeded("each of the structures");
	return bench_call_end(call);
}
