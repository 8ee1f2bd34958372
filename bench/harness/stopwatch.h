/*-------------------------------------------------------------------------
 *
 * stopwatch.h
 *	  Adding up the CPU time and the counters of timed stretches.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_HARNESS_STOPWATCH_H
#define BENCH_HARNESS_STOPWATCH_H

/* Cycles, instructions, branch misses and cache misses. */
#define NUM_COUNTERS 4

typedef struct Measurement
{
	uint64 operations;
	uint64 ns;
	uint32 missing; /* a bit for each counter that some stretch lacked */
	uint64 counts[NUM_COUNTERS];
} Measurement;

/*
 * Checks of answers and of memory can lie between the stretches.  One watch runs
 * at a time.  A NULL one is allowed, and does nothing.
 */
typedef struct Stopwatch
{
	const char *phase;
	const char *contender;
	Measurement total;
} Stopwatch;

/* Call this before any timing.  It holds until the context goes. */
extern void stopwatch_prepare(MemoryContext context);

extern void stopwatch_start(Stopwatch *watch);
extern void stopwatch_stop(Stopwatch *watch, uint64 operations);

extern void measurement_add(Measurement *sum, const Measurement *more);

/* The same in all processes. */
extern uint64 wall_clock_ns(void);
extern uint64 cpu_clock_ns(void);

static inline double
ns_per_operation(const Measurement *measurement)
{
	return (double) measurement->ns / measurement->operations;
}

#endif /* BENCH_HARNESS_STOPWATCH_H */
