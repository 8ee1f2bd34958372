/*-------------------------------------------------------------------------
 *
 * timing.c
 *	  The median and spread of interleaved runs.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "miscadmin.h"

#include "harness/timing.h"

void
samples_add(Samples *samples, double value)
{
	int i = samples->count;

	if (i >= BENCH_MAX_REPEATS)
		elog(ERROR, "too many samples");

	for (; i > 0 && samples->sorted[i - 1] > value; i--)
		samples->sorted[i] = samples->sorted[i - 1];
	samples->sorted[i] = value;
	samples->count++;
}

/* The median, or 0 if there is no sample. */
double
samples_median(const Samples *samples)
{
	int n = samples->count;

	if (n == 0)
		return 0;
	return (samples->sorted[(n - 1) / 2] + samples->sorted[n / 2]) / 2;
}

/* (max - min) / median, or 0 if the median is. */
double
samples_spread(const Samples *samples)
{
	double median = samples_median(samples);

	if (median <= 0)
		return 0;
	return (samples->sorted[samples->count - 1] - samples->sorted[0]) / median;
}

/*
 * Run the contenders in turn (A B C A B C), so that a change in the machine's
 * speed falls on all of them alike.
 */
void
run_interleaved(int ncontenders, ContenderRun run, void *arg)
{
	int repeats = bench_repeats;

	for (int repeat = 0; repeat < repeats; repeat++)
	{
		for (int contender = 0; contender < ncontenders; contender++)
		{
			CHECK_FOR_INTERRUPTS();
			run(contender, repeat, arg);
		}
	}
}
