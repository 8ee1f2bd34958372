/*-------------------------------------------------------------------------
 *
 * statistics.c
 *	  From the ratios of many rounds to one ratio, its interval and a verdict.
 *
 * Noise here has long tails, so we take medians.  All is done on logarithms, so that
 * a ratio and its inverse get the same interval.
 *
 * Rounds alone would give too narrow an interval, as those of a build are alike.  So
 * each build also counts as one measurement, and the interval covers both views.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <math.h>

#include "bench/harness/statistics.h"

#define MISS_RATE 0.05

/* Ratios this close to 1 are not worth an argument. */
#define SAME_WITHIN 0.03

/* Student's t for that rate, by degrees of freedom.  From six values on, ranks do. */
static const double student_t[] = {NAN, 12.706, 4.303, 3.182, 2.776};

static int
compare_doubles(const void *a, const void *b)
{
	double left = *(const double *) a;
	double right = *(const double *) b;

	return (left > right) - (left < right);
}

double
median_of(double *values, int n)
{
	if (n == 0)
		return 0;
	qsort(values, n, sizeof(double), compare_doubles);
	return (values[(n - 1) / 2] + values[n / 2]) / 2;
}

/*
 * Each value is below the true median by the toss of a coin.  So this is how many
 * can be dropped at each end, with the rest still likely enough to span it.
 */
static int
values_to_drop(int n)
{
	double log_chance =
		-n * log(2); /* that exactly "below" of them are below it */
	double chance_of_fewer = 0;
	int below = 0;

	for (; chance_of_fewer + exp(log_chance) <= MISS_RATE / 2; below++)
	{
		chance_of_fewer += exp(log_chance);
		log_chance += log((double) (n - below) / (below + 1));
	}
	Assert(below > 0);
	return below - 1;
}

/* Of few values the ranks tell too little, so there we assume a normal spread. */
static Estimate
estimate_centre(double *values, int n)
{
	double median = median_of(values, n);
	double mean = 0;
	double squares = 0;
	double margin;

	if (n < 2)
		return (Estimate){n == 1 ? median : NAN, NAN, NAN};
	if (n > (int) lengthof(student_t))
		return (Estimate){median, values[values_to_drop(n)],
						  values[n - 1 - values_to_drop(n)]};

	for (int i = 0; i < n; i++)
		mean += values[i] / n;
	for (int i = 0; i < n; i++)
		squares += (values[i] - mean) * (values[i] - mean);
	margin = student_t[n - 1] * sqrt(squares / (n - 1) / n);
	return (Estimate){median, Min(mean - margin, median),
					  Max(mean + margin, median)};
}

Estimate
estimate_ratio(const RoundRatio *rounds, int n)
{
	double *logs = palloc(2 * n * sizeof(double));
	double *builds = logs + n;
	int nbuilds = 0;
	Estimate estimate;

	for (int first = 0, i = 0; i < n; i++)
	{
		Assert(rounds[i].ratio > 0);
		logs[i] = log(rounds[i].ratio);
		if (i + 1 == n || rounds[i + 1].build != rounds[i].build)
		{
			builds[nbuilds++] = median_of(logs + first, i + 1 - first);
			first = i + 1;
		}
	}

	estimate = estimate_centre(logs, n);
	if (nbuilds > 1)
	{
		Estimate by_build = estimate_centre(builds, nbuilds);

		estimate.low = Min(estimate.low, by_build.low);
		estimate.high = Max(estimate.high, by_build.high);
	}
	pfree(logs);
	return (Estimate){exp(estimate.value), exp(estimate.low),
					  exp(estimate.high)};
}

const char *
verdict_of(Estimate ratio)
{
	if (ratio.low >= 1 - SAME_WITHIN && ratio.high <= 1 + SAME_WITHIN)
		return "same";
	if (ratio.low > 1)
		return "faster";
	return ratio.high < 1 ? "slower" : "unclear";
}
