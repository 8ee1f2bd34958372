/*-------------------------------------------------------------------------
 *
 * counters.c
 *	  The CPU's counters for this process, in user mode, where the kernel gives them.
 *
 * They are one group, so that one call reads them all and they cover the same time.
 * Most virtual machines have none, and some CPUs lack one or another.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#ifdef __linux__
#include <linux/perf_event.h>
#include <sys/syscall.h>
#endif
#include <unistd.h>

#include "storage/fd.h"

#include "bench/harness/counters.h"
#include "common/settings.h"

static int fds[NUM_COUNTERS]; /* of those that are open; the first leads */
static int nopen = 0;
static uint32 open_mask = 0;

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

void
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

CounterReading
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
