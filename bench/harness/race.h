/*-------------------------------------------------------------------------
 *
 * race.h
 *	  The timing engine: contenders take short turns, in random order.
 *
 * race       all that one benchmark times
 * run        one of bench_radix_tree.repeats; a small input gets several builds in each
 * build      every contender is made anew, and goes through all the phases
 * heat       those of a build that are alive together: all, if memory allows
 * round      the same work by each contender of a heat; ratios are taken within it
 * turn       one contender's share of a round, or a slice of that
 *
 * A benchmark supplies run_heat, which might be:
 *
 * 	foreach_turn(runner, heat)
 * 	{
 * 		Stopwatch *watch = runner_watch(runner, PHASE, round);
 *
 * 		stopwatch_start(watch);
 * 		... do n operations with runner->contender ...
 * 		stopwatch_stop(watch, n);
 * 	}
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_HARNESS_RACE_H
#define BENCH_HARNESS_RACE_H

#include "bench/harness/record.h"
#include "bench/rivals/store.h"
#include "common/settings.h"

#define RACE_MAX_PHASES 5
#define RACE_MAX_ROUNDS 16 /* of one phase in one heat */

typedef struct Heat
{
	int nlanes;

	/*
	 * A load has one round in a build, and lookups have many.  So a run ends with brief
	 * builds, which are to leave out the phases that have many.
	 */
	bool is_brief;

	/* Private. */
	struct Race *race;
	struct Entrant **order; /* of the present turns */
	bool backwards;
	int next;
} Heat;

/* A contender within a heat. */
typedef struct Runner
{
	int contender;	  /* as entered; for the control, the baseline's */
	const char *name; /* of that contender */
	int lane;		  /* differs between the runners of a heat; under nlanes */
	void *state;	  /* the benchmark's; zeroed at the start of the heat */
	Store *store; /* if the benchmark makes one, it goes when the runner leaves its heat */
	Stopwatch watches[RACE_MAX_PHASES][RACE_MAX_ROUNDS];
} Runner;

typedef struct Course
{
	const char *phases[RACE_MAX_PHASES];

	/* What a contender is.  If set, it is an error that none fits in memory_limit. */
	const char *noun;

	/* A bit for each phase that brief builds have, if any: see Heat.is_brief. */
	uint32 brief_phases;

	/*
	 * Set this if some phase has a single turn in a build.  Noise can then favour the
	 * same contender in each of a few builds, so there are at least two in a run.
	 */
	bool has_single_turn;

	/* In a round all have the same time, where in others they have the same work. */
	bool turns_end_by_clock;
	size_t state_size;
	size_t reserved_bytes; /* of memory_limit, held outside the call's context */
	void (*run_heat)(Heat *heat, void *arg);

	/* Optional: called when a runner that has a store leaves its heat. */
	void (*leave_store)(Runner *runner, void *arg);
	void *arg;
} Course;

/* How one contender did. */
typedef struct RaceResult
{
	bool over_limit; /* it outgrew memory_limit even alone, and has no times */
	size_t peak_bytes; /* the largest size that heat_account() was told */

	/* Over the runs: the median for one operation, and (max - min) / median.  0 if it never ran. */
	double ns[RACE_MAX_PHASES];
	double spread[RACE_MAX_PHASES];
} RaceResult;

#define NOTE_OVER_LIMIT "does not fit in bench_radix_tree.memory_limit"

/*
 * "names" has a constant for each contender, or NULL for one that is not to run.
 * The results are in the same order.
 * The rounds go into the call's record.  A benchmark that has a better control than a
 * second instance of the baseline enters it last, as CONTROL_NAME.
 */
extern RaceResult *race_run(BenchCall *call, const Course *course,
							const char *const *names, int ncontenders);

/* Goes through the runners in a new order, and the next use in its reverse.  Do not nest them. */
#define foreach_turn(runner, heat) \
	for (Runner *runner = heat_first_turn(heat); runner != NULL; \
		 runner = heat_next_turn(heat))

extern Runner *heat_first_turn(Heat *heat);
extern Runner *heat_next_turn(Heat *heat);

/* The bytes that the others leave to this runner; at least 1. */
extern size_t heat_memory_for(const Heat *heat, const Runner *runner);

/*
 * After a turn that took memory, say how much the runner now has, and what it has
 * set aside, which may be more.  "refused" says that it needed more than
 * heat_memory_for(), and cannot go on.  This can dismiss any runner.
 */
extern void heat_account(Heat *heat, Runner *runner, size_t size, size_t held,
						 bool refused);

/* The same for the runner's store. */
extern void account_store(Heat *heat, Runner *runner);
extern void runner_drop_store(Runner *runner);

/* Call this at the start of a turn, before any warm-up.  It reports the turn. */
extern Stopwatch *runner_watch(Runner *runner, int phase, int round);

/* Leave word of whose code runs, in case it crashes.  "phase" may be NULL. */
extern void report_turn(const char *contender, const char *phase);

#endif /* BENCH_HARNESS_RACE_H */
