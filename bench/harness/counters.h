/*-------------------------------------------------------------------------
 *
 * counters.h
 *	  The CPU's counters for this process, in user mode, where the kernel gives them.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_HARNESS_COUNTERS_H
#define BENCH_HARNESS_COUNTERS_H

/* Cycles, instructions, branch misses and cache misses. */
#define NUM_COUNTERS 4

typedef struct CounterReading
{
	uint32 valid; /* a bit for each counter */
	uint64 counts[NUM_COUNTERS];
	uint64 ns_not_counted; /* while others had the CPU's registers */
} CounterReading;

/* They stay open until the context goes. */
extern void counters_open(MemoryContext context);
extern CounterReading counters_read(void);

#endif /* BENCH_HARNESS_COUNTERS_H */
