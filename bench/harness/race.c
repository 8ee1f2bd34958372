/*-------------------------------------------------------------------------
 *
 * race.c
 *	  The timing engine: contenders take short turns, in random order.
 *
 * A machine's speed drifts, and some of its noise is periodic.  Within a round all
 * contenders meet nearly the same machine, and a random order keeps any one of them
 * from always getting the slow turn.  Where a structure lies in memory is worth a few
 * percent, so all are built several times.
 *
 * A heat starts with everybody.  When they outgrow memory_limit together, the largest
 * is put off to a later heat, which the baseline runs too if both fit.  Later builds
 * keep to the heats so found.
 *
 * The control is a second instance of the baseline, so its ratio shows the noise.  It also
 * keeps the baseline's code warm, which can favour that by a few percent in short turns.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "miscadmin.h"
#include "storage/ipc.h"
#include "tcop/tcopprot.h"
#include "utils/backend_status.h"
#include "utils/memutils.h"

#include "bench/harness/race.h"
#include "bench/harness/statistics.h"
#include "common/memory.h"
#include "common/random.h"

/* A run has as many builds as take about this long on the clocks, within that limit. */
#define NS_PER_RUN 0.8e9
#define MAX_BUILDS_PER_RUN 4

/* And so for the brief ones. */
#define BRIEF_NS_PER_RUN 0.7e9
#define MAX_BRIEF_BUILDS_PER_RUN 16

/* The default baseline is the first of these that runs, or else the first of all. */
static const char *const servers_own[] = {
	"core_tidstore", "core_tidstore_shared", "core_radix_tree", "dynahash",
	"dshash",
#ifndef HAVE_CORE_RADIX_TREE
	"array_minmax",
#endif
};

typedef struct Entrant
{
	Runner runner;	  /* first, so that a Runner leads to its Entrant */
	const char *name; /* NULL if it does not run */
	bool over_limit;
	int heat;			   /* unless it is the baseline */
	bool without_baseline; /* the two do not fit together */

	bool running; /* in the present heat */
	size_t held;

	Measurement runs[RACE_MAX_PHASES][BENCH_MAX_REPEATS];
} Entrant;

typedef struct Race
{
	const Course *course;
	Record *record;
	PhaseRecord phases[RACE_MAX_PHASES];
	RaceResult *results;
	Entrant *entrants; /* the contenders, and then the control */
	int nentrants;
	Entrant *baseline;
	size_t memory_limit;
	Rng rng;
	int nruns;
	int build;
	int builds_per_run;
	int brief_builds_per_run;
	bool has_own_control;
	Heat heat;
} Race;

static bool
is_in_race(const Entrant *entrant)
{
	return entrant->name != NULL && !entrant->over_limit;
}

/* NULL if nobody is left. */
static Entrant *
choose_baseline(const Race *race)
{
	int ncontenders = race->nentrants - 1;

	for (int own = 0; own <= lengthof(servers_own); own++)
	{
		for (Entrant *entrant = race->entrants;
			 entrant < race->entrants + ncontenders; entrant++)
		{
			if (is_in_race(entrant) &&
				(own == lengthof(servers_own) ||
				 strcmp(entrant->name, servers_own[own]) == 0))
				return entrant;
		}
	}
	return NULL;
}

/* Empty outside a race, and in a build with no code of a user's. */
static char present_turn[3 * NAMEDATALEN];

static void
add_turn_to_error(ErrorData *error)
{
	if (error->elevel < ERROR)
		return;
	if (present_turn[0] != '\0' && error->detail == NULL)
		error->detail = psprintf("It was the turn of %s.", present_turn);
	present_turn[0] = '\0';
}

/* The postmaster would take a plain exit() for the end of a session. */
static void
crash_on_stray_exit(void)
{
	if (!proc_exit_inprogress)
		abort();
}

/*
 * The postmaster logs the activity of a process that died, whatever the cause.  It takes the
 * query's place in pg_stat_activity, so only a build with a user's code does this.
 */
void
report_turn(const char *contender, const char *phase)
{
	if (!have_user_code)
		return;
	if (emit_log_hook == NULL)
	{
		emit_log_hook = add_turn_to_error;
		atexit(crash_on_stray_exit);
	}
	snprintf(present_turn, sizeof(present_turn),
			 "contender \"%s\", phase \"%s\"", contender,
			 phase != NULL ? phase : "untimed");
	pgstat_report_activity(STATE_RUNNING, present_turn);
}

Stopwatch *
runner_watch(Runner *runner, int phase, int round)
{
	Assert(phase < RACE_MAX_PHASES && round < RACE_MAX_ROUNDS);
	report_turn(runner->name, runner->watches[phase][round].phase);
	return &runner->watches[phase][round];
}

/* Who comes later finds the branch predictor trained, so each comes later as often. */
Runner *
heat_first_turn(Heat *heat)
{
	heat->backwards = !heat->backwards;
	if (!heat->backwards)
		rng_shuffle(&heat->race->rng, heat->order, heat->nlanes,
					sizeof(Entrant *));
	heat->next = 0;
	return heat_next_turn(heat);
}

Runner *
heat_next_turn(Heat *heat)
{
	CHECK_FOR_INTERRUPTS();
	while (heat->next < heat->nlanes)
	{
		int i = heat->next++;
		Entrant *entrant =
			heat->order[heat->backwards ? heat->nlanes - 1 - i : i];

		if (!entrant->running)
			continue;
		report_turn(entrant->runner.name, NULL);
		return &entrant->runner;
	}
	return NULL;
}

static size_t
held_by_others(const Heat *heat, const Entrant *entrant)
{
	size_t held = 0;

	for (int i = 0; i < heat->nlanes; i++)
	{
		if (heat->order[i] != entrant && heat->order[i]->running)
			held += heat->order[i]->held;
	}
	return held;
}

size_t
heat_memory_for(const Heat *heat, const Runner *runner)
{
	size_t others = held_by_others(heat, (const Entrant *) runner);
	size_t limit = heat->race->memory_limit;

	return others < limit ? limit - others : 1;
}

void
runner_drop_store(Runner *runner)
{
	report_turn(runner->name, "destroy");
	if (runner->store != NULL)
		store_destroy(runner->store);
	runner->store = NULL;
}

static void
dismiss(const Race *race, Entrant *entrant)
{
	Assert(entrant->running);
	entrant->running = false;
	if (entrant->runner.store != NULL && race->course->leave_store != NULL)
		race->course->leave_store(&entrant->runner, race->course->arg);
	runner_drop_store(&entrant->runner);
}

/* Of the runners besides the baseline: how many there are, and the largest. */
static int
count_challengers(const Heat *heat, Entrant **largest)
{
	int count = 0;

	for (int i = 0; i < heat->nlanes; i++)
	{
		Entrant *entrant = heat->order[i];

		if (entrant->running && entrant != heat->race->baseline &&
			(count++ == 0 || entrant->held > (*largest)->held))
			*largest = entrant;
	}
	return count;
}

/* Take a runner out of this heat, which has no room for it. */
static void
put_off(Heat *heat, Entrant *entrant)
{
	Race *race = heat->race;
	Entrant *largest = NULL;

	if (entrant == race->baseline)
	{
		for (int i = 0; i < heat->nlanes; i++)
			heat->order[i]->without_baseline |= heat->order[i]->running;
	}
	else
	{
		entrant->without_baseline |= count_challengers(heat, &largest) == 1;
		entrant->heat++;
	}
	dismiss(race, entrant);
}

void
heat_account(Heat *heat, Runner *runner, size_t size, size_t held, bool refused)
{
	Race *race = heat->race;
	Entrant *entrant = (Entrant *) runner;
	RaceResult *result = &race->results[runner->contender];

	result->peak_bytes = Max(result->peak_bytes, size);
	entrant->held = Max(size, held);
	if (size > race->memory_limit ||
		(refused && held_by_others(heat, entrant) == 0))
	{
		entrant->over_limit = true;
		dismiss(race, entrant);
	}
	else if (refused)
		put_off(heat, entrant);

	while (held_by_others(heat, NULL) > race->memory_limit)
	{
		Entrant *largest = NULL;
		int nchallengers = count_challengers(heat, &largest);

		if (nchallengers + race->baseline->running == 1)
			break;
		put_off(heat, nchallengers > 1 ? largest : race->baseline);
	}
}

void
account_store(Heat *heat, Runner *runner)
{
	const Store *store = runner->store;

	heat_account(heat, runner, store_size(store),
				 MemoryContextMemAllocated(store->context, true),
				 store->over_limit);
}

static void
enter_heat(Race *race, Entrant *entrant)
{
	Runner *runner = &entrant->runner;

	runner->lane = race->heat.nlanes;
	race->heat.order[race->heat.nlanes++] = entrant;
	entrant->running = true;
	entrant->held = 0;
	memset(runner->state, 0, race->course->state_size);
	for (int phase = 0; phase < RACE_MAX_PHASES; phase++)
	{
		for (int round = 0; round < RACE_MAX_ROUNDS; round++)
			runner->watches[phase][round] =
				(Stopwatch){race->course->phases[phase], entrant->name};
	}
}

/* Only of those that have finished the heat. */
static void
record_round(Race *race, int phase, int round)
{
	PhaseRecord *record = &race->phases[phase];
	MemoryContext old_context = MemoryContextSwitchTo(race->record->context);
	int number = record->nrounds + 1;

	for (Entrant *entrant = race->entrants;
		 entrant < race->entrants + race->nentrants; entrant++)
	{
		const Measurement *measured =
			&entrant->runner.watches[phase][round].total;
		Sample *sample;

		if (!entrant->running || measured->operations == 0)
			continue;
		sample = palloc(sizeof(Sample));
		*sample = (Sample){entrant->name, race->build, number, *measured,
						   race->course->turns_end_by_clock};
		record->samples = lappend(record->samples, sample);
		record->nrounds = number;
		measurement_add(&entrant->runs[phase][race->nruns], measured);
	}
	MemoryContextSwitchTo(old_context);
}

/* Run those that have entered.  Returns true if the baseline finished. */
static bool
run_heat(Race *race)
{
	Heat *heat = &race->heat;
	bool baseline_finished;

	heat->backwards = true; /* so that the first turns get a new order */
	race->course->run_heat(heat, race->course->arg);
	for (int phase = 0; phase < RACE_MAX_PHASES; phase++)
	{
		for (int round = 0; round < RACE_MAX_ROUNDS; round++)
			record_round(race, phase, round);
	}

	baseline_finished = race->baseline->running;
	foreach_turn(runner, heat)
		dismiss(race, (Entrant *) runner);
	heat->nlanes = 0;
	return baseline_finished;
}

static void
run_build(Race *race)
{
	bool baseline_finished = false;
	bool any_later = true;

	race->build++;
	for (int number = 0; any_later; number++)
	{
		bool with_baseline = is_in_race(race->baseline);

		any_later = false;
		for (Entrant *entrant = race->entrants;
			 entrant < race->entrants + race->nentrants; entrant++)
		{
			if (!is_in_race(entrant) || entrant == race->baseline ||
				entrant->heat < number)
				continue;

			/* Any that runs now may yet be put off. */
			any_later = true;
			if (entrant->heat == number)
			{
				enter_heat(race, entrant);
				with_baseline &= !entrant->without_baseline;
			}
		}
		if (race->heat.nlanes == 0)
			continue;
		if (with_baseline)
			enter_heat(race, race->baseline);
		baseline_finished |= run_heat(race);
	}

	if (!baseline_finished && is_in_race(race->baseline))
	{
		enter_heat(race, race->baseline);
		run_heat(race);
	}
}

static Race *
race_create(BenchCall *call, const Course *course, const char *const *names,
			int ncontenders)
{
	size_t left = memory_limit_remaining();
	MemoryContext old_context = MemoryContextSwitchTo(bench_call_frame(call));
	Race *race = palloc0(sizeof(Race));

	race->course = course;
	race->record = call->on_success_arg;
	Assert(race->record != NULL);
	race->memory_limit = Max(left - Min(left, course->reserved_bytes), 1);
	race->builds_per_run = 1;
	race->has_own_control = names[ncontenders - 1] != NULL &&
							strcmp(names[ncontenders - 1], CONTROL_NAME) == 0;
	race->nentrants = ncontenders + 1;
	race->entrants = palloc0(race->nentrants * sizeof(Entrant));
	race->results = palloc0(ncontenders * sizeof(RaceResult));
	race->heat.race = race;
	race->heat.order = palloc(race->nentrants * sizeof(Entrant *));

	/* Not from the seed, or an unlucky order would come again in every call. */
	race->rng.state = rng_mix(wall_clock_ns());

	for (int i = 0; i < race->nentrants; i++)
	{
		race->entrants[i].name = i < ncontenders ? names[i] : NULL;
		race->entrants[i].runner.name = race->entrants[i].name;
		race->entrants[i].runner.contender = i;
		race->entrants[i].runner.state = palloc(course->state_size);
	}
	MemoryContextSwitchTo(old_context);
	return race;
}

/* A baseline that does not fit gives way to the next.  False if none is left. */
static bool
settle_baseline(Race *race)
{
	Entrant *control = &race->entrants[race->nentrants - 1];
	Entrant *baseline = choose_baseline(race);

	if (baseline != NULL && baseline != race->baseline && bench_control &&
		!race->has_own_control)
	{
		control->name = CONTROL_NAME;
		control->runner.contender = baseline->runner.contender;
		control->runner.name = baseline->name;
		control->over_limit = false;
	}
	race->baseline = baseline;
	return baseline != NULL;
}

static void
publish_phases(const Race *race)
{
	MemoryContext old_context = MemoryContextSwitchTo(race->record->context);

	for (int phase = 0; phase < RACE_MAX_PHASES; phase++)
	{
		PhaseRecord *record;

		if (race->phases[phase].samples == NIL)
			continue;
		record = palloc(sizeof(PhaseRecord));
		*record = race->phases[phase];
		record->name = race->course->phases[phase];
		record->baseline = race->baseline->name;
		for (int i = 0; i < race->nentrants; i++)
		{
			if (is_in_race(&race->entrants[i]))
				record->contenders =
					lappend(record->contenders,
							unconstify(char *, race->entrants[i].name));
		}
		race->record->phases = lappend(race->record->phases, record);
	}
	MemoryContextSwitchTo(old_context);
}

/* By the time that the first build took.  No ratio has a say, so this favours none. */
static void
plan_builds(Race *race)
{
	const Course *course = race->course;
	double ns = 1;
	double brief_ns = 1;

	Assert(race->build == 1);
	for (int phase = 0; phase < RACE_MAX_PHASES; phase++)
	{
		for (int i = 0; i < race->nentrants; i++)
		{
			ns += race->entrants[i].runs[phase][0].ns;
			if (course->brief_phases & 1 << phase)
				brief_ns += race->entrants[i].runs[phase][0].ns;
		}
	}

	race->builds_per_run = (int) Max(Min(NS_PER_RUN / ns, MAX_BUILDS_PER_RUN),
									 course->has_single_turn ? 2 : 1);
	if (course->brief_phases != 0)
		race->brief_builds_per_run =
			(int) Min(BRIEF_NS_PER_RUN / brief_ns, MAX_BRIEF_BUILDS_PER_RUN);
}

/* A contender that outgrows the limit gets a note, unless all of them do. */
static void
check_any_fits(const Race *race)
{
	const char *noun = race->course->noun;
	int ncontenders = race->nentrants - 1;

	for (int i = 0; i < ncontenders; i++)
	{
		if (!race->entrants[i].over_limit)
			return;
	}
	if (ncontenders > 1)
		memory_limit_exceeded(psprintf("each of the %ss", noun));
	memory_limit_exceeded(psprintf("%s \"%s\"", noun, race->entrants[0].name));
}

static void
sum_up(const Entrant *entrant, int nruns, RaceResult *result)
{
	result->over_limit = entrant->over_limit;
	for (int phase = 0; phase < RACE_MAX_PHASES && !entrant->over_limit; phase++)
	{
		double ns[BENCH_MAX_REPEATS];
		int n = 0;

		for (int run = 0; run < nruns; run++)
		{
			if (entrant->runs[phase][run].operations > 0)
				ns[n++] = ns_per_operation(&entrant->runs[phase][run]);
		}
		result->ns[phase] = median_of(ns, n);
		if (n > 0)
			result->spread[phase] = (ns[n - 1] - ns[0]) / result->ns[phase];
	}
}

RaceResult *
race_run(BenchCall *call, const Course *course, const char *const *names,
		 int ncontenders)
{
	Race *race = race_create(call, course, names, ncontenders);
	int repeats = bench_repeats;

	for (; race->nruns < repeats; race->nruns++)
	{
		for (int i = 0; i < ncontenders; i++)
		{
			if (is_in_race(&race->entrants[i]))
				report_progress("run %d of %d: %s", race->nruns + 1, repeats,
								names[i]);
		}
		for (int i = 0; i < race->builds_per_run + race->brief_builds_per_run &&
						settle_baseline(race);
			 i++)
		{
			race->heat.is_brief = i >= race->builds_per_run;
			run_build(race);

			/* Whoever asks for one run wants answers and sizes, and soon. */
			if (race->build == 1 && repeats > 1)
				plan_builds(race);
		}
	}
	if (course->noun != NULL)
		check_any_fits(race);
	if (settle_baseline(race))
		publish_phases(race);
	present_turn[0] = '\0';
	if (have_user_code)
		pgstat_report_activity(STATE_RUNNING, debug_query_string);
	for (int i = 0; i < ncontenders; i++)
		sum_up(&race->entrants[i], repeats, &race->results[i]);
	return race->results;
}
