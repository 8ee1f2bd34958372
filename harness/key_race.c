/*-------------------------------------------------------------------------
 *
 * key_race.c
 *	  Trees on plain 64-bit keys: load, lookup, iteration and delete, all checked.
 *
 * Only lookups and churn are alike from start to end, and so have several rounds in a
 * build.  Each other phase is one round, taken in turns of a slice each.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "miscadmin.h"

#include "harness/key_race.h"
#include "harness/memory.h"
#include "harness/phases.h"

#define PHASE_DELETE (PHASE_ITERATE + 1)

/* Keys between checks for a cancel and of memory_limit. */
#define KEY_CHUNK 8192

#define TURNS_PER_PHASE 64
#define MIN_TURN_KEYS 2048

/* A small tree is gone through until about so many keys have been visited. */
#define KEYS_TO_ITERATE 100000

/* A small set of probes is gone through until there are about so many lookups. */
#define OPERATIONS_PER_BUILD 1000000

typedef int (*KeyLoop)(Store *store, const uint64 *keys, int nkeys);

typedef struct Contest
{
	const KeyRace *race;
	const uint64 *ring; /* the probes, or the keys to churn */
	uint64 ring_length;
	uint64 operations; /* on the ring, in a build */
	uint64 turn_length;
	uint64 nkeys; /* the different ones; 0 until known */
} Contest;

typedef struct TreeRun
{
	const TreeOps *ops;
	Store *store;
	uint64 count; /* of keys added, visited or deleted in the present phase */
} TreeRun;

static void
check_answer(const TreeRun *run, bool right, const char *operation)
{
	if (!right)
		elog(ERROR, "tree \"%s\" gave a wrong answer in %s",
			 run->store->type->name, operation);
}

/* Every tree must have added, visited or deleted the same number of keys. */
static void
check_counts(Contest *contest, Heat *heat, const char *operation)
{
	/* The first of the trees, which is the one to trust, tells how many differ. */
	for (int contender = 0;
		 contest->nkeys == 0 && contender < contest->race->ntrees; contender++)
	{
		foreach_turn(runner, heat)
		{
			if (runner->contender == contender)
				contest->nkeys = ((TreeRun *) runner->state)->count;
		}
	}

	foreach_turn(runner, heat)
	{
		TreeRun *run = runner->state;

		check_answer(run, run->count == contest->nkeys, operation);
		run->count = 0;
	}
}

static void
load_turn(const Contest *contest, Heat *heat, Runner *runner, uint64 first,
		  uint64 end)
{
	TreeRun *run = runner->state;
	Stopwatch *watch = runner_watch(runner, PHASE_LOAD, 0);

	/* Off the clock between chunks, where this runner can be dismissed. */
	for (; first < end; first += KEY_CHUNK)
	{
		int n = Min(end - first, KEY_CHUNK);

		CHECK_FOR_INTERRUPTS();
		stopwatch_start(watch);
		if (first == 0)
		{
			run->ops = contest->race->trees[runner->contender].ops;
			run->store = store_create(run->ops->store_type, &(StoreParams){0});
		}
		run->count +=
			run->ops->set_keys(run->store, &contest->race->set.keys[first], n);
		stopwatch_stop(watch, n);

		account_store(heat, runner, run->store);
		if (run->store == NULL)
			return;
	}
}

/* Apply the loop to "count" keys of a ring, from that position on. */
static void
go_round(const TreeRun *run, KeyLoop loop, const char *operation,
		 const uint64 *ring, uint64 length, uint64 position, uint64 count)
{
	for (position %= length; count > 0;)
	{
		int n = Min(Min(count, length - position), KEY_CHUNK);

		CHECK_FOR_INTERRUPTS();
		check_answer(run, loop(run->store, &ring[position], n) == n, operation);
		count -= n;
		position = position + n < length ? position + n : 0;
	}
}

static void
work_turn(const Contest *contest, Runner *runner, int round)
{
	const TreeRun *run = runner->state;
	bool churn = contest->race->churn_keys != NULL;
	KeyLoop loop = churn ? run->ops->churn_keys : run->ops->find_keys;
	const char *operation = churn ? "a delete or set" : "a search";
	Stopwatch *watch = runner_watch(runner, PHASE_LOOKUP, round);
	uint64 first = round_start(contest->operations, round);
	uint64 count = round_start(contest->operations, round + 1) - first;
	uint64 warm_up = warm_up_length(store_size(run->store), contest->operations);

	go_round(run, loop, operation, contest->ring, contest->ring_length,
			 first + contest->operations - warm_up, warm_up);
	stopwatch_start(watch);
	go_round(run, loop, operation, contest->ring, contest->ring_length, first,
			 count);
	stopwatch_stop(watch, count);
}

/* Asks for one key more than the last turn should get, and so ends the iteration. */
static void
iterate_turn(const Contest *contest, Runner *runner, uint64 first)
{
	TreeRun *run = runner->state;
	Stopwatch *watch = runner_watch(runner, PHASE_ITERATE, 0);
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
delete_turn(const Contest *contest, Runner *runner, uint64 first, uint64 end)
{
	const uint64 *keys = contest->race->set.keys;
	TreeRun *run = runner->state;
	Stopwatch *watch = runner_watch(runner, PHASE_DELETE, 0);

	stopwatch_start(watch);
	for (uint64 i = first; i < end; i += KEY_CHUNK)
	{
		CHECK_FOR_INTERRUPTS();
		run->count += run->ops->delete_keys(run->store, &keys[i],
											Min(end - i, KEY_CHUNK));
	}
	stopwatch_stop(watch, end - first);

	/* The only keys that we know to be absent. */
	check_answer(run,
				 run->ops->count_keys(run->store, &keys[first],
									  Min(end - first, KEY_CHUNK / 8)) == 0,
				 "a search for a deleted key");
}

static void
inspect_trees(const KeyRace *race, Heat *heat)
{
	foreach_turn(runner, heat)
	{
		const TreeRun *run = runner->state;
		TreeFigures *figures = &race->trees[runner->contender];

		/* To see that no key was lost. */
		if (race->churn_keys != NULL)
			go_round(run, run->ops->find_keys, "a search", race->set.probes,
					 race->set.nprobes, 0, race->set.nprobes);
		if (figures->inspect != NULL && figures->bytes == 0)
			figures->inspect(run->store, figures->inspect_arg);
		figures->bytes = store_size(run->store);
	}
}

static void
run_trees(Heat *heat, void *arg)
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
		for (int round = 0; round < rounds_for(contest->operations); round++)
			foreach_turn(runner, heat)
				work_turn(contest, runner, round);
		inspect_trees(contest->race, heat);
	}
	if (contest->race->churn_keys != NULL)
		return;

	for (uint64 lap = 0; lap <= KEYS_TO_ITERATE / Max(count, MIN_TURN_KEYS);
		 lap++)
	{
		for (uint64 first = 0; first <= contest->nkeys; first += step)
			foreach_turn(runner, heat)
				iterate_turn(contest, runner, first);
		check_counts(contest, heat, "an iteration");
	}

	for (uint64 first = 0; first < count; first += step)
		foreach_turn(runner, heat)
			delete_turn(contest, runner, first, Min(first + step, count));
	check_counts(contest, heat, "a delete");
}

static void
drop_tree(Runner *runner, void *arg)
{
	TreeRun *run = runner->state;

	if (run->store != NULL)
		store_destroy(run->store);
	run->store = NULL;
}

uint64
key_race_run(BenchCall *call, const KeyRace *key_race)
{
	bool churn = key_race->churn_keys != NULL;
	Contest contest = {
		.race = key_race,
		.ring = churn ? key_race->churn_keys : key_race->set.probes,
		.ring_length = churn ? key_race->nchurn_keys : key_race->set.nprobes,
		.turn_length =
			Max(key_race->set.count / TURNS_PER_PHASE + 1, MIN_TURN_KEYS),
	};
	Course course = {
		.phases = {"load", churn ? "churn" : "lookup", "iterate", "delete"},
		.brief_phases = ~(1 << PHASE_LOOKUP),
		.state_size = sizeof(TreeRun),
		.run_heat = run_trees,
		.dismiss = drop_tree,
		.arg = &contest,
	};
	const char **names = MemoryContextAlloc(bench_call_frame(call),
											key_race->ntrees * sizeof(char *));
	Race *race;

	contest.operations =
		contest.ring_length *
		Max(1, bench_lookups(OPERATIONS_PER_BUILD) / contest.ring_length);
	for (int i = 0; i < key_race->ntrees; i++)
		names[i] = key_race->trees[i].ops->store_type->name;
	race = race_run(call, &course, names, key_race->ntrees);

	for (int i = 0; i < key_race->ntrees; i++)
	{
		TreeFigures *figures = &key_race->trees[i];

		if (!race_fitted(race, i))
			memory_limit_exceeded(psprintf("tree \"%s\"", names[i]));
		figures->load_ms =
			race_ns(race, i, PHASE_LOAD) * key_race->set.count / 1e6;
		figures->work_ms = race_ns(race, i, PHASE_LOOKUP) *
						   (churn ? contest.operations : contest.ring_length) /
						   1e6;
	}
	return contest.nkeys;
}
