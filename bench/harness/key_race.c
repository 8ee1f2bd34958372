/*-------------------------------------------------------------------------
 *
 * key_race.c
 *	  Maps of plain keys: load, lookup, iteration and delete, all checked.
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

/*
 * A runner's state counts the keys that it has added, visited or deleted in the present
 * phase.  All must come to the same number.
 */
static void
check_counts(KeyRace *race, Heat *heat, const char *operation)
{
	/* The first of the maps, which is the one to trust, tells how many differ. */
	for (int contender = 0; race->nkeys == 0 && contender < race->nmaps;
		 contender++)
	{
		foreach_turn(runner, heat)
		{
			if (runner->contender == contender)
				race->nkeys = *(uint64 *) runner->state;
		}
	}

	foreach_turn(runner, heat)
	{
		uint64 *count = runner->state;

		map_check(runner->store, *count == race->nkeys, operation);
		*count = 0;
	}
}

static void
load_turn(const KeyRace *race, Heat *heat, Runner *runner, uint64 first,
		  uint64 end)
{
	const MapType *type = race->maps[runner->contender].type;
	Stopwatch *watch = runner_watch(runner, KEYS_LOAD, 0);
	uint64 *count = runner->state;

	/* Off the clock between chunks, where this runner can be dismissed. */
	for (; first < end; first += KEY_CHUNK)
	{
		int n = Min(end - first, KEY_CHUNK);
		StoreParams params = {.memory_limit = heat_memory_for(heat, runner),
							  .expected_tids = race->nkeys};

		CHECK_FOR_INTERRUPTS();
		stopwatch_start(watch);
		if (first == 0)
			runner->store = store_create(&type->store, &params);
		runner->store->params = params;
		if (!runner->store->over_limit)
			*count += type->loop(runner->store, KEY_SET,
								 &race->set.keys[first * race->set.words], n);
		if (!runner->store->over_limit && first + n == race->set.count &&
			type->seal_keys != NULL)
			*count -= type->seal_keys(runner->store);
		stopwatch_stop(watch, n);

		account_store(heat, runner);
		if (runner->store == NULL)
			return;
	}
}

/* Keys that a map goes through again and again. */
typedef struct Ring
{
	KeyOperation operation; /* KEY_TEST is for absent keys, so it must count none */
	const char *what;
	const uint64 *keys;
	uint64 length;
	int words;
} Ring;

static void
go_round(Store *store, Ring ring, uint64 position, uint64 count)
{
	for (position %= ring.length; count > 0;)
	{
		int n = Min(Min(count, ring.length - position), KEY_CHUNK);
		int counted;

		CHECK_FOR_INTERRUPTS();
		counted = map_type(store)->loop(store, ring.operation,
										&ring.keys[position * ring.words], n);
		map_check(store, counted == (ring.operation == KEY_TEST ? 0 : n),
				  ring.what);
		count -= n;
		position = position + n < ring.length ? position + n : 0;
	}
}

static void
run_ring(const KeyRace *race, Heat *heat, KeyPhase phase, Ring ring)
{
	uint64 operations = race->operations;

	for (int round = 0; round < rounds_for(operations); round++)
	{
		uint64 first = round_start(operations, round);
		uint64 count = round_start(operations, round + 1) - first;

		foreach_turn(runner, heat)
		{
			Store *store = runner->store;
			Stopwatch *watch = runner_watch(runner, phase, round);
			uint64 warm_up = warm_up_length(store_size(store), operations);

			go_round(store, ring, first + operations - warm_up, warm_up);
			stopwatch_start(watch);
			go_round(store, ring, first, count);
			stopwatch_stop(watch, count);
		}
	}
}

/* "watch" may be NULL. */
static void
scan_ranges(const KeyRace *race, const Runner *runner, int round,
			Stopwatch *watch)
{
	uint64 first = round_start(race->nranges, round);
	uint64 end = round_start(race->nranges, round + 1);

	stopwatch_start(watch);
	for (uint64 i = first; i < end; i++)
		map_check(runner->store,
				  map_type(runner->store)
						  ->scan_range(runner->store,
									   &race->ranges[2 * i * race->set.words]) ==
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
			if (map_type(runner->store)->scan_range == NULL)
				continue;
			scan_ranges(race, runner, (round + nrounds - 1) % nrounds, NULL);
			scan_ranges(race, runner, round,
						runner_watch(runner, KEYS_IN_ORDER, round));
		}
	}
}

/* Asks for one key more than the last turn should get, and so ends the iteration. */
static void
iterate_turn(const KeyRace *race, Runner *runner, uint64 first)
{
	Stopwatch *watch = runner_watch(runner, KEYS_IN_ORDER, 0);
	uint64 *count = runner->state;
	uint64 end = Min(first + race->turn_length, race->nkeys + 1);

	stopwatch_start(watch);
	for (uint64 i = first; i < end; i += KEY_CHUNK)
	{
		int visited = map_type(runner->store)
						  ->iterate_keys(runner->store, Min(end - i, KEY_CHUNK));

		CHECK_FOR_INTERRUPTS();
		*count += visited;
		map_check(runner->store,
				  visited >= 0 &&
					  *count == Min(i + KEY_CHUNK, Min(end, race->nkeys)),
				  "an iteration");
	}
	stopwatch_stop(watch, *count - first);
}

static void
run_iterations(KeyRace *race, Heat *heat)
{
	uint64 laps = 1 + KEYS_TO_ITERATE / Max(race->set.count, MIN_TURN_KEYS);

	while (laps-- > 0)
	{
		for (uint64 first = 0; first <= race->nkeys; first += race->turn_length)
			foreach_turn(runner, heat)
				iterate_turn(race, runner, first);
		check_counts(race, heat, "an iteration");
	}
}

static void
delete_turn(const KeyRace *race, Runner *runner, uint64 first, uint64 end)
{
	const uint64 *keys = race->set.keys;
	const MapType *type = map_type(runner->store);
	Stopwatch *watch = runner_watch(runner, KEYS_DELETE, 0);
	uint64 *count = runner->state;

	if (type->remove == NULL)
	{
		*count = race->nkeys;
		return;
	}
	stopwatch_start(watch);
	for (uint64 i = first; i < end; i += KEY_CHUNK)
	{
		CHECK_FOR_INTERRUPTS();
		*count +=
			type->loop(runner->store, KEY_DELETE, &keys[i * race->set.words],
					   Min(end - i, KEY_CHUNK));
	}
	stopwatch_stop(watch, end - first);

	go_round(runner->store,
			 (Ring){KEY_TEST, "a search for a deleted key", keys, end,
					race->set.words},
			 first, Min(end - first, KEY_CHUNK / 8));
}

/* The phases that have several rounds. */
static void
use_maps(const KeyRace *race, Heat *heat)
{
	Ring probes = {KEY_FIND, "a search", race->set.probes, race->set.nprobes,
				   race->set.words};
	Ring misses = {KEY_TEST, "a search for an absent key", race->misses,
				   race->set.nprobes, race->set.words};
	Ring churn = {KEY_CHURN, "a delete or set", race->churn_keys,
				  race->nchurn_keys, race->set.words};

	run_ring(race, heat, KEYS_LOOKUP, churn.keys != NULL ? churn : probes);
	if (misses.keys != NULL)
		run_ring(race, heat, KEYS_MISS, misses);
	if (race->ranges != NULL)
		run_ranges(race, heat);

	foreach_turn(runner, heat)
	{
		Store *store = runner->store;
		MapFigures *figures = &race->maps[runner->contender];

		/* To see that no key was lost. */
		if (churn.keys != NULL)
			go_round(store, probes, 0, probes.length);
		if (figures->type->inspect != NULL && figures->bytes == 0)
			figures->type->inspect(store, &figures->facts);
		if (figures->type->size_by_reload == NULL)
			figures->bytes = store_size(store);
		else if (figures->bytes == 0)
			figures->bytes = figures->type->size_by_reload(
				store, race->set.keys, race->set.count);
	}
}

static void
run_maps(Heat *heat, void *arg)
{
	KeyRace *race = arg;
	uint64 count = race->set.count;
	uint64 step = race->turn_length;

	for (uint64 first = 0; first < count; first += step)
		foreach_turn(runner, heat)
			load_turn(race, heat, runner, first, Min(first + step, count));
	check_counts(race, heat, "a load");

	if (!heat->is_brief)
		use_maps(race, heat);
	if (race->churn_keys != NULL)
		return;

	if (race->ranges == NULL)
		run_iterations(race, heat);

	for (uint64 first = 0; first < count; first += step)
		foreach_turn(runner, heat)
			delete_turn(race, runner, first, Min(first + step, count));
	check_counts(race, heat, "a delete");
}

void
key_race_run(BenchCall *call, KeyRace *key_race)
{
	bool churn = key_race->churn_keys != NULL;
	bool ranged = key_race->ranges != NULL;
	uint64 ring_length = churn ? key_race->nchurn_keys : key_race->set.nprobes;
	Course course = {
		.phases = {"load", churn ? "churn" : "lookup",
				   ranged ? "range" : "iterate", "delete", "miss"},
		.noun = key_race->may_leave_out ? "structure" : NULL,
		.brief_phases =
			1 << KEYS_LOAD | !ranged << KEYS_IN_ORDER | 1 << KEYS_DELETE,
		.state_size = sizeof(uint64),
		.run_heat = run_maps,
		.arg = key_race,
	};
	const char **names = MemoryContextAlloc(bench_call_frame(call),
											key_race->nmaps * sizeof(char *));
	const RaceResult *results;

	key_race->operations =
		ring_length * Max(1, bench_lookups(OPERATIONS_PER_BUILD) / ring_length);
	key_race->turn_length =
		Max(key_race->set.count / TURNS_PER_PHASE + 1, MIN_TURN_KEYS);
	for (int i = 0; i < key_race->nmaps; i++)
		names[i] = key_race->maps[i].type->store.name;
	results = race_run(call, &course, names, key_race->nmaps);

	for (int i = 0; i < key_race->nmaps; i++)
	{
		MapFigures *figures = &key_race->maps[i];

		if (results[i].over_limit && !key_race->may_leave_out)
			memory_limit_exceeded(psprintf("tree \"%s\"", names[i]));
		figures->result = results[i];
		figures->load_ms = results[i].ns[KEYS_LOAD] * key_race->set.count / 1e6;
		figures->work_ms = results[i].ns[KEYS_LOOKUP] *
						   (churn ? key_race->operations : ring_length) / 1e6;
	}
}
