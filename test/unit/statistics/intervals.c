/*-------------------------------------------------------------------------
 *
 * test/unit/statistics/intervals.c
 *	  The intervals of bench/harness/statistics.c, on a made-up machine whose truth we know.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <math.h>

#include "utils/memutils.h"

#include "check.h"
#include "dice.h"
#include "bench/harness/statistics.h"

#define TRIALS 3000
#define MOST_ROUNDS 200

/* Each kind of noise, as a share of a turn's time. */
typedef struct Machine
{
	const char *name;
	double jitter;
	double build_luck;
	double drift;  /* a step of a random walk, at each turn */
	double wave;   /* periodic */
	double period; /* in turns */
	double stalls; /* the chance that a turn takes three times as long */
} Machine;

static const Machine machines[] = {
	{"jitter", 0.03},
	{"lucky builds", 0.01, .build_luck = 0.05},
	{"drift", 0.01, .drift = 0.05},
	{"a slow wave", 0.01, .wave = 0.3, .period = 37.3},
	{"a wave as long as a round", 0.01, .wave = 0.1, .period = 2},
	{"stalls", 0.02, .stalls = 0.1},
	{"all of them", 0.02, 0.02, 0.02, 0.1, 5.1, 0.05},
};

/* Builds, rounds in each, and turns in each of those: as phases get them by default. */
static const int schedules[][3] = {{3, 1, 16}, {12, 1, 16}, {6, 1, 1},
								   {3, 2, 1},  {3, 8, 1},	{6, 8, 1},
								   {12, 8, 1}};

static double
uniform(Dice *dice)
{
	return (dice_bytes(dice, 4) + 0.5) / 4294967296.0;
}

static double
normal(Dice *dice)
{
	double radius = sqrt(-2 * log(uniform(dice)));

	return radius * cos(2 * M_PI * uniform(dice));
}

static Estimate
estimate_in_context(const RoundRatio *rounds, int n)
{
	Estimate ratio;

	CurrentMemoryContext =
		AllocSetContextCreate(NULL, "test", ALLOCSET_SMALL_SIZES);
	ratio = estimate_ratio(rounds, n);
	MemoryContextDelete(CurrentMemoryContext);
	return ratio;
}

/* Two contenders take turns as in bench/harness/race.c.  The second is "truth" times faster. */
static Estimate
simulate(const Machine *machine, const int *schedule, double truth, Dice *dice)
{
	RoundRatio rounds[MOST_ROUNDS];
	double turn = 100 * uniform(dice);
	double level = 0;
	int n = 0;

	for (int build = 0; build < schedule[0]; build++)
	{
		double luck = machine->build_luck * normal(dice);

		for (int round = 0; round < schedule[1]; round++)
		{
			double time[2] = {0, 0};
			int first = 0;

			for (int i = 0; i < 2 * schedule[2]; i++, turn++)
			{
				double noise = machine->jitter * normal(dice);

				if (i % 2 == 0)
					first = dice_below(dice, 2);
				level += machine->drift * normal(dice);
				if (machine->wave > 0)
					noise +=
						machine->wave * sin(2 * M_PI * turn / machine->period);
				if (uniform(dice) < machine->stalls)
					noise += log(3);
				time[first ^ i % 2] += exp(level + noise);
			}
			rounds[n++] =
				(RoundRatio){build, truth * exp(luck) * time[0] / time[1]};
		}
	}
	return estimate_in_context(rounds, n);
}

static int
covered_in_1000(const Machine *machine, const int *schedule)
{
	const double truth = 1.7;
	Dice dice = dice_from_seed(test_seed);
	int covered = 0;

	for (int trial = 0; trial < TRIALS; trial++)
	{
		Estimate ratio = simulate(machine, schedule, truth, &dice);

		CHECK(ratio.low <= ratio.value && ratio.value <= ratio.high);
		covered += ratio.low <= truth && truth <= ratio.high;
	}
	return covered * 1000 / TRIALS;
}

TEST(intervals_cover_the_truth)
{
	int sum = 0;

	for (int m = 0; m < (int) lengthof(machines); m++)
	{
		for (int s = 0; s < (int) lengthof(schedules); s++)
		{
			int covered = covered_in_1000(&machines[m], schedules[s]);

			NOTE("%s, %d builds of %d rounds", machines[m].name,
				 schedules[s][0], schedules[s][1]);
			printf("# %s: %d in 1000\n", fake_activity, covered);
			CHECK_THAT(covered, >=, 930);
			sum += covered;
		}
	}

	/* Covering both rounds and builds errs on the wide side, but not by much. */
	CHECK_THAT(sum / lengthof(machines) / lengthof(schedules), <=, 980);
}

TEST(a_slowdown_of_8_percent_shows)
{
	Dice dice = dice_from_seed(test_seed);
	int found = 0;

	for (int trial = 0; trial < 1000; trial++)
		found += strcmp(verdict_of(simulate(&machines[lengthof(machines) - 1],
											schedules[lengthof(schedules) - 1],
											1 / 1.08, &dice)),
						"slower") == 0;
	CHECK_THAT(found, >=, 900);
}

static bool
is_near(double a, double b)
{
	return fabs(a / b - 1) < 1e-3;
}

/* The tables of the sign test give the 6th and the 15th of 20. */
TEST(many_rounds_give_order_statistics)
{
	RoundRatio rounds[20];
	Estimate ratio;

	for (int i = 0; i < 20; i++)
		rounds[i] = (RoundRatio){1, 1 + scattered(i, 20)};
	ratio = estimate_in_context(rounds, 20);
	CHECK(is_near(ratio.value, sqrt(10 * 11)));
	CHECK(is_near(ratio.low, 6) && is_near(ratio.high, 15));
}

TEST(few_rounds_give_students_interval)
{
	RoundRatio rounds[] = {{1, exp(-1)}, {2, exp(1)}, {3, 1}};
	Estimate ratio = estimate_in_context(rounds, 3);

	CHECK(is_near(ratio.value, 1));
	CHECK(is_near(ratio.high, exp(4.303 / sqrt(3))));
	CHECK(is_near(ratio.low, 1 / ratio.high));
}

TEST(one_round_says_nothing)
{
	Estimate ratio = estimate_in_context(&(RoundRatio){1, 2}, 1);

	CHECK(is_near(ratio.value, 2) && isnan(ratio.low) && isnan(ratio.high));
	CHECK(strcmp(verdict_of(ratio), "unclear") == 0);
}

TEST(verdicts)
{
	static const struct
	{
		double low;
		double high;
		const char *verdict;
	} cases[] = {
		{0.971, 1.029, "same"}, {1.01, 1.02, "same"},	 {1.01, 1.04, "faster"},
		{0.96, 0.99, "slower"}, {0.96, 1.01, "unclear"}, {1, 1.04, "unclear"},
	};

	for (int i = 0; i < (int) lengthof(cases); i++)
	{
		NOTE("from %g to %g", cases[i].low, cases[i].high);
		CHECK(strcmp(verdict_of(
						 (Estimate){cases[i].low, cases[i].low, cases[i].high}),
					 cases[i].verdict) == 0);
	}
}
