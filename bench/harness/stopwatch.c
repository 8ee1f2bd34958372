/*-------------------------------------------------------------------------
 *
 * stopwatch.c
 *	  Adding up the CPU time and the counters of timed stretches.
 *
 * The CPU clock stands still while other processes have the core, which takes the
 * largest noise out.  It includes the kernel's work for us, such as page faults.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <time.h>

#include "miscadmin.h"

#include "bench/harness/stopwatch.h"
#include "common/settings.h"

#define CALIBRATION_TRIES 16

/* Reading the CPU clock is a system call, which would show in short stretches. */
static uint64 clock_cost_ns = 0;

/* Of the stretch that is running. */
static uint64 start_ns;
static uint64 start_wall_ns;
static CounterReading start_reading;

static inline uint64
clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * UINT64CONST(1000000000) + now.tv_nsec;
}

uint64
wall_clock_ns(void)
{
	return clock_ns(CLOCK_MONOTONIC);
}

uint64
cpu_clock_ns(void)
{
	return clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

void
stopwatch_prepare(MemoryContext context)
{
	counters_open(context);
	clock_cost_ns = PG_UINT64_MAX;
	for (int i = 0; i < CALIBRATION_TRIES; i++)
	{
		uint64 before = cpu_clock_ns();
		uint64 cost = cpu_clock_ns() - before;

		clock_cost_ns = Min(clock_cost_ns, cost);
	}
}

void
stopwatch_start(Stopwatch *watch)
{
	if (watch == NULL)
		return;
	start_reading = counters_read();
	start_wall_ns = wall_clock_ns();
	start_ns = cpu_clock_ns();
}

void
stopwatch_stop(Stopwatch *watch, uint64 operations)
{
	Measurement stretch = {operations};
	CounterReading reading;
	uint64 end_wall_ns;

	if (watch == NULL)
		return;
	stretch.ns = cpu_clock_ns() - start_ns;
	end_wall_ns = wall_clock_ns();
	reading = counters_read();

	/* Never 0, so that every ratio exists. */
	stretch.ns = Max(stretch.ns, clock_cost_ns + 1) - clock_cost_ns;

	/* We do not guess what a counter missed while it was lent to others. */
	stretch.missing = reading.ns_not_counted == start_reading.ns_not_counted ?
						  ~(reading.valid & start_reading.valid) :
						  PG_UINT32_MAX;
	for (int i = 0; i < NUM_COUNTERS; i++)
		stretch.counts[i] = reading.counts[i] - start_reading.counts[i];
	measurement_add(&watch->total, &stretch);

	/* scripts/lib/timed_profile.py reads these. */
	if (bench_log_timed)
		ereport(LOG_SERVER_ONLY,
				errmsg_internal("timed: %d " UINT64_FORMAT " " UINT64_FORMAT
								" %s %s",
								MyProcPid, start_wall_ns, end_wall_ns,
								watch->phase, watch->contender),
				errhidestmt(true), errhidecontext(true));
}

void
measurement_add(Measurement *sum, const Measurement *more)
{
	sum->operations += more->operations;
	sum->ns += more->ns;
	sum->missing |= more->missing;
	for (int i = 0; i < NUM_COUNTERS; i++)
		sum->counts[i] += more->counts[i];
}
