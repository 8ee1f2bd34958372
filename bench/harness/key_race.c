/*-------------------------------------------------------------------------
 *
 * key_race.c
 *	  Maps of plain 64-bit keys: load, lookup, iteration and delete, all checked.
 *
 * Only lookups, ranges and churn are alike from start to end, and so have several rounds in a
 * build.  Each other phase is one round, taken in turns of a slice each.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "miscadmin.h"

#include "bench/harness/key_race.h"
#include "bench/harness/phases.h"
#include "common/memory.h"

/* Keys between checks for a cancel and of memory_limit. */
#define KEY_CHUNK 8192

#define TURNS_PER_PHASE 64
#define MIN_TURN_KEYS 2048

/* A small map is gone through until about so many keys have been visited. */
#define KEYS_TO_ITERATE 100000

/* A small set of probes is gone through until there are about so many lookups. */
#define OPERATIONS_PER_BUILD 1000000

typedef int (*KeyLoop)(Store *store, const uint64 *keys, int nkeys);

typedef struct Contest
{
	const KeyRace *race;
	uint64 operations; /* on a ring, in a build */
	uint64 turn_length;
	uint64 nkeys; /* the different ones; 0 until known */
} Contest;

typedef struct MapRun
{
	const KeyOps *ops;
	Store *store;
	uint64 count; /* of keys added, visited or deleted in the present phase */
} MapRun;

static void
check_answer(const MapRun *run, bool right, const char *operation)
{
	if (!right)
		elog(ERROR, "structure \"%s\" gave a wrong answer in %s",
			 run->store->type->name, operation);
}

/* Every map must have added, visited or deleted the same number of keys. */
static void
check_counts(Contest *contest, Heat *heat, const char *operation)
{
	/* The first of the maps, which is the one to trust, tells how many differ. */
	for (int contender = 0;
		 contest->nkeys == 0 && contender < contest->race->nmaps; contender++)
	{
		foreach_turn(runner, heat)
		{
			if (runner->contender == contender)
				contest->nkeys = ((MapRun *) runner->state)->count;
		}
	}

	foreach_turn(runner, heat)
	{
		MapRun *run = runner->state;

		check_answer(run, run->count == contest->nkeys, operation);
		run->count = 0;
	}
}

static void
load_turn(const Contest *contest, Heat *heat, Runner *runner, uint64 first,
		  uint64 end)
{
	const KeyRace *race = contest->race;
	MapRun *run = runner->state;
	Stopwatch *watch = runner_watch(runner, KEYS_LOAD, 0);

	/* Off the clock between chunks, where this runner can be dismissed. */
	for (; first < end; first += KEY_CHUNK)
	{
		int n = Min(end - first, KEY_CHUNK);
		StoreParams params = {.memory_limit = heat_memory_for(heat, runner),
							  .expected_tids = race->nkeys};

		CHECK_FOR_INTERRUPTS();
		stopwatch_start(watch);
		if (first == 0)
		{
			run->ops = race->maps[runner->contender].ops;
			run->store = store_create(run->ops->store_type, &params);
		}
		run->store->params = params;
		if (!run->store->over_limit)
			run->count +=
				run->ops->set_keys(run->store, &race->set.keys[first], n);
		if (!run->store->over_limit && first + n == race->set.count &&
			run->ops->seal_keys != NULL)
			run->count -= run->ops->seal_keys(run->store);
		stopwatch_stop(watch, n);

		account_store(heat, runner, run->store);
		if (run->store == NULL)
			return;
	}
}

/* Keys that a map goes through again and again. */
typedef struct Ring
{
	KeyLoop loop;
	const char *operation;
	const uint64 *keys;
	uint64 length;
	bool are_absent; /* so the loop must count none of them, not all */
} Ring;

static void
go_round(const MapRun *run, Ring ring, uint64 position, uint64 count)
{
	for (position %= ring.length; count > 0;)
	{
		int n = Min(Min(count, ring.length - position), KEY_CHUNK);

		CHECK_FOR_INTERRUPTS();
		check_answer(run,
					 ring.loop(run->store, &ring.keys[position], n) ==
						 (ring.are_absent ? 0 : n),
					 ring.operation);
		count -= n;
		position = position + n < ring.length ? position + n : 0;
	}
}

static Ring
ring_of_probes(const KeyRace *race, const KeyOps *ops)
{
	return (Ring){ops->find_keys, "a search", race->set.probes,
				  race->set.nprobes};
}

static Ring
ring_for(const KeyRace *race, const KeyOps *ops, KeyPhase phase)
{
	if (phase == KEYS_MISS)
		return (Ring){ops->count_keys, "a search for an absent key",
					  race->misses, race->set.nprobes, true};
	if (race->churn_keys != NULL)
		return (Ring){ops->churn_keys, "a delete or set", race->churn_keys,
					  race->nchurn_keys};
	return ring_of_probes(race, ops);
}

static void
run_rings(const Contest *contest, Heat *heat, KeyPhase phase)
{
	uint64 operations = contest->operations;

	for (int round = 0; round < rounds_for(operations); round++)
	{
		uint64 first = round_start(operations, round);
		uint64 count = round_start(operations, round + 1) - first;

		foreach_turn(runner, heat)
		{
			const MapRun *run = runner->state;
			Ring ring = ring_for(contest->race, run->ops, phase);
			Stopwatch *watch = runner_watch(runner, phase, round);
			uint64 warm_up = warm_up_length(store_size(run->store), operations);

			go_round(run, ring, first + operations - warm_up, warm_up);
			stopwatch_start(watch);
			go_round(run, ring, first, count);
			stopwatch_stop(watch, count);
		}
	}
}

/* "watch" may be NULL. */
static void
scan_ranges(const KeyRace *race, const MapRun *run, int round, Stopwatch *watch)
{
	uint64 first = round_start(race->nranges, round);
	uint64 end = round_start(race->nranges, round + 1);

	stopwatch_start(watch);
	for (uint64 i = first; i < end; i++)
		check_answer(run,
					 run->ops->scan_range(run->store, race->ranges[i]) ==
						 race->range_length,
					 "a range");
	stopwatch_stop(watch, (end - first) * race->range_length);
}

/* The ranges of the round before are the warm-up. */
static void
run_ranges(const KeyRace *race, Heat *heat)
{
	int nrounds = rounds_for(race->nranges);

	for (int round = 0; round < nrounds; round++)
	{
		foreach_turn(runner, heat)
		{
			const MapRun *run = runner->state;

			if (run->ops->scan_range == NULL)
				continue;
			scan_ranges(race, run, (round + nrounds - 1) % nrounds, NULL);
			scan_ranges(race, run, round,
						runner_watch(runner, KEYS_IN_ORDER, round));
		}
	}
}

/* Asks for one key more than the last turn should get, and so ends the iteration. */
static void
iterate_turn(const Contest *contest, Runner *runner, uint64 first)
{
	MapRun *run = runner->state;
	Stopwatch *watch = runner_watch(runner, KEYS_IN_ORDER, 0);
	uint64 end = Min(first + contest->turn_length, contest->nkeys + 1);

	stopwatch_start(watch);
	for (uint64 i = first; i < end; i += KEY_CHUNK)
	{
		int visited =
			run->ops->iterate_keys(run->store, Min(end - i, KEY_CHUNK));

		CHECK_FOR_INTERRUPTS();
		run->count += visited;
		check_answer(run,
					 visited >= 0 && run->count == Min(i + KEY_CHUNK,
													   Min(end, contest->nkeys)),
					 "an iteration");
	}
	stopwatch_stop(watch, run->count - first);
}

static void
run_iterations(Contest *contest, Heat *heat)
{
	uint64 laps =
		1 + KEYS_TO_ITERATE / Max(contest->race->set.count, MIN_TURN_KEYS);

	while (laps-- > 0)
	{
		for (uint64 first = 0; first <= contest->nkeys;
			 first += contest->turn_length)
			foreach_turn(runner, heat)
				iterate_turn(contest, runner, first);
		check_counts(contest, heat, "an iteration");
	}
}

static void
delete_turn(const Contest *contest, Runner *runner, uint64 first, uint64 end)
{
	const uint64 *keys = contest->race->set.keys;
	MapRun *run = runner->state;
	Stopwatch *watch = runner_watch(runner, KEYS_DELETE, 0);

	if (run->ops->delete_keys == NULL)
	{
		run->count = contest->nkeys;
		return;
	}
	stopwatch_start(watch);
	for (uint64 i = first; i < end; i += KEY_CHUNK)
	{
		CHECK_FOR_INTERRUPTS();
		run->count += run->ops->delete_keys(run->store, &keys[i],
											Min(end - i, KEY_CHUNK));
	}
	stopwatch_stop(watch, end - first);

	check_answer(run,
				 run->ops->count_keys(run->store, &keys[first],
									  Min(end - first, KEY_CHUNK / 8)) == 0,
				 "a search for a deleted key");
}

static void
inspect_maps(const KeyRace *race, Heat *heat)
{
	foreach_turn(runner, heat)
	{
		const MapRun *run = runner->state;
		MapFigures *figures = &race->maps[runner->contender];

		/* To see that no key was lost. */
		if (race->churn_keys != NULL)
			go_round(run, ring_of_probes(race, run->ops), 0, race->set.nprobes);
		if (figures->inspect != NULL && figures->bytes == 0)
			figures->inspect(run->store, figures->inspect_arg);
		figures->bytes = store_size(run->store);
	}
}

static void
run_maps(Heat *heat, void *arg)
{
	Contest *contest = arg;
	uint64 count = contest->race->set.count;
	uint64 step = contest->turn_length;

	for (uint64 first = 0; first < count; first += step)
		foreach_turn(runner, heat)
			load_turn(contest, heat, runner, first, Min(first + step, count));
	check_counts(contest, heat, "a load");

	if (!heat_is_brief(heat))
	{
		run_rings(contest, heat, KEYS_LOOKUP);
		if (contest->race->misses != NULL)
			run_rings(contest, heat, KEYS_MISS);
		if (contest->race->ranges != NULL)
			run_ranges(contest->race, heat);
		inspect_maps(contest->race, heat);
	}
	if (contest->race->churn_keys != NULL)
		return;

	if (contest->race->ranges == NULL)
		run_iterations(contest, heat);

	for (uint64 first = 0; first < count; first += step)
		foreach_turn(runner, heat)
			delete_turn(contest, runner, first, Min(first + step, count));
	check_counts(contest, heat, "a delete");
}

static void
drop_map(Runner *runner, void *arg)
{
	MapRun *run = runner->state;

	if (run->store != NULL)
		store_destroy(run->store);
	run->store = NULL;
}

uint64
key_race_run(BenchCall *call, const KeyRace *key_race)
{
	bool churn = key_race->churn_keys != NULL;
	bool ranged = key_race->ranges != NULL;
	uint64 ring_length = churn ? key_race->nchurn_keys : key_race->set.nprobes;
	Contest contest = {
		.race = key_race,
		.operations = ring_length *
					  Max(1, bench_lookups(OPERATIONS_PER_BUILD) / ring_length),
		.nkeys = key_race->nkeys,
		.turn_length =
			Max(key_race->set.count / TURNS_PER_PHASE + 1, MIN_TURN_KEYS),
	};
	Course course = {
		.phases = {"load", churn ? "churn" : "lookup",
				   ranged ? "range" : "iterate", "delete", "miss"},
		.brief_phases =
			1 << KEYS_LOAD | !ranged << KEYS_IN_ORDER | 1 << KEYS_DELETE,
		.state_size = sizeof(MapRun),
		.run_heat = run_maps,
		.dismiss = drop_map,
		.arg = &contest,
	};
	const char **names = MemoryContextAlloc(bench_call_frame(call),
											key_race->nmaps * sizeof(char *));
	Race *race;
	int nfitted = 0;

	for (int i = 0; i < key_race->nmaps; i++)
		names[i] = key_race->maps[i].ops->store_type->name;
	race = race_run(call, &course, names, key_race->nmaps);

	for (int i = 0; i < key_race->nmaps; i++)
	{
		MapFigures *figures = &key_race->maps[i];

		figures->over_limit = !race_fitted(race, i);
		if (figures->over_limit && !key_race->may_leave_out)
			memory_limit_exceeded(psprintf("tree \"%s\"", names[i]));
		nfitted += !figures->over_limit;
		for (int phase = 0; phase < NUM_KEY_PHASES; phase++)
			figures->ns[phase] = race_ns(race, i, phase);
		figures->load_ms = figures->ns[KEYS_LOAD] * key_race->set.count / 1e6;
		figures->work_ms = figures->ns[KEYS_LOOKUP] *
						   (churn ? contest.operations : ring_length) / 1e6;
	}
	if (nfitted == 0)
		memory_limit_exceeded("each of the structures");
	return contest.nkeys;
}
