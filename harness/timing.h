/*-------------------------------------------------------------------------
 *
 * timing.h
 *	  The clock, and the median and spread of interleaved runs.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_HARNESS_TIMING_H
#define BENCH_HARNESS_TIMING_H

#include "portability/instr_time.h"

#include "harness/settings.h"

/*
 * Adds up timed stretches, so that checks of answers and of interrupts can
 * lie between them.  Start it zeroed.
 */
typedef struct Stopwatch
{
	instr_time started;
	instr_time elapsed;
} Stopwatch;

static inline void
stopwatch_start(Stopwatch *watch)
{
	INSTR_TIME_SET_CURRENT(watch->started);
}

static inline void
stopwatch_stop(Stopwatch *watch)
{
	instr_time now;

	INSTR_TIME_SET_CURRENT(now);
	INSTR_TIME_ACCUM_DIFF(watch->elapsed, now, watch->started);
}

static inline double
stopwatch_ms(const Stopwatch *watch)
{
	return INSTR_TIME_GET_MILLISEC(watch->elapsed);
}

/* One figure from each repeat.  Start it zeroed. */
typedef struct Samples
{
	int count;
	double sorted[BENCH_MAX_REPEATS];
} Samples;

extern void samples_add(Samples *samples, double value);
extern double samples_median(const Samples *samples);
extern double samples_spread(const Samples *samples);

/* Makes one run of one contender, and adds its times to that one's Samples. */
typedef void (*ContenderRun)(int contender, int repeat, void *arg);

extern void run_interleaved(int ncontenders, ContenderRun run, void *arg);

#endif /* BENCH_HARNESS_TIMING_H */
