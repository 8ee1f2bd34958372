/*-------------------------------------------------------------------------
 *
 * statistics.h
 *	  From the ratios of many rounds to one ratio, its interval and a verdict.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_HARNESS_STATISTICS_H
#define BENCH_HARNESS_STATISTICS_H

/* Rounds of one build share its luck, such as where its memory lies. */
typedef struct RoundRatio
{
	int build;
	double ratio;
} RoundRatio;

/* What cannot be had is NaN: the bounds with a single round, and all with none. */
typedef struct Estimate
{
	double value;
	double low;
	double high;
} Estimate;

/* Sorts the values.  The median of none is 0. */
extern double median_of(double *values, int n);

/* The median and its 95% interval.  The rounds of a build must be adjacent. */
extern Estimate estimate_ratio(const RoundRatio *rounds, int n);

/* "same", "faster", "slower" or "unclear". */
extern const char *verdict_of(Estimate ratio);

#endif /* BENCH_HARNESS_STATISTICS_H */
