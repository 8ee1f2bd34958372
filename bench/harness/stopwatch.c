/*-------------------------------------------------------------------------
 *
 * stopwatch.c
 *	  Adding up the CPU time and the counters of timed stretches.
 *
 * The CPU clock stands still while other processes have the core, which takes the
 * largest noise out.  It includes the kernel's work for us, such as page faults.
 *
 * The counters are the CPU's, for this process in user mode.  They are one group, so that
 * one call reads them all and they cover the same time.  Most virtual machines have none,
 * and some CPUs lack one or another.  They need Linux, with kernel.perf_event_paranoid at 2
 * or less.
 *
 * The tests put the kernel's software events through this code.  It has never run on real
 * counters, so the choice of events and the case of lent registers are untested.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#ifdef __linux__
#include <linux/perf_event.h>
#include <sys/syscall.h>
#endif
#include <time.h>
#include <unistd.h>

#include "miscadmin.h"
#include "storage/fd.h"

#include "bench/harness/stopwatch.h"
#include "common/settings.h"

#define CALIBRATION_TRIES 16

typedef struct CounterReading
{
	uint32 valid; /* a bit for each counter */
	uint64 counts[NUM_COUNTERS];
	uint64 ns_not_counted; /* while others had the CPU's registers */
} CounterReading;

static int fds[NUM_COUNTERS]; /* of those that are open; the first leads */
static int nopen = 0;
static uint32 open_mask = 0;

/* Reading the CPU clock is a system call, which would show in short stretches. */
static uint64 clock_cost_ns = 0;

/* Of the stretch that is running. */
static uint64 start_ns;
static uint64 start_wall_ns;
static CounterReading start_reading;

/* Returns -1 if the kernel or the CPU does not give it. */
static int
open_counter(int counter, int leader)
{
#ifdef __linux__
	static const uint64 hardware[NUM_COUNTERS] = {
		PERF_COUNT_HW_CPU_CYCLES, PERF_COUNT_HW_INSTRUCTIONS,
		PERF_COUNT_HW_BRANCH_MISSES, PERF_COUNT_HW_CACHE_MISSES};

	/* For the tests.  The third does not exist, as on a CPU that lacks one. */
	static const uint64 software[NUM_COUNTERS] = {
		PERF_COUNT_SW_TASK_CLOCK, PERF_COUNT_SW_PAGE_FAULTS, PG_UINT16_MAX,
		PERF_COUNT_SW_DUMMY};
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type =
			bench_software_counters ? PERF_TYPE_SOFTWARE : PERF_TYPE_HARDWARE,
		.config =
			bench_software_counters ? software[counter] : hardware[counter],
		.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED |
					   PERF_FORMAT_TOTAL_TIME_RUNNING,
		.exclude_kernel = 1,
		.exclude_hv = 1,
	};

	return (int) syscall(SYS_perf_event_open, &attr, 0, -1, leader,
						 PERF_FLAG_FD_CLOEXEC);
#else
	return -1;
#endif
}

static void
close_counters(void *arg)
{
	for (; nopen > 0; nopen--)
	{
		close(fds[nopen - 1]);
		ReleaseExternalFD();
	}
	open_mask = 0;
}

/* They stay open until the context goes. */
static void
counters_open(MemoryContext context)
{
	MemoryContextCallback *callback;

	/* An outer call has them. */
	if (nopen > 0)
		return;

	callback = MemoryContextAllocZero(context, sizeof(MemoryContextCallback));
	callback->func = close_counters;
	MemoryContextRegisterResetCallback(context, callback);

	for (int counter = 0; counter < NUM_COUNTERS && AcquireExternalFD();
		 counter++)
	{
		int fd = open_counter(counter, nopen > 0 ? fds[0] : -1);

		if (fd < 0)
		{
			ReleaseExternalFD();
			continue;
		}
		fds[nopen++] = fd;
		open_mask |= 1 << counter;
	}
}

static CounterReading
counters_read(void)
{
	struct
	{
		uint64 count;
		uint64 ns_enabled;
		uint64 ns_running;
		uint64 values[NUM_COUNTERS];
	} group;
	CounterReading reading = {0};
	int next = 0;

	if (nopen == 0 || read(fds[0], &group, sizeof(group)) <= 0)
		return reading;

	Assert(group.count == nopen);
	reading.valid = open_mask;
	reading.ns_not_counted = group.ns_enabled - group.ns_running;
	for (int counter = 0; counter < NUM_COUNTERS; counter++)
	{
		if (open_mask & (1 << counter))
			reading.counts[counter] = group.values[next++];
	}
	return reading;
}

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
