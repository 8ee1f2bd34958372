/*-------------------------------------------------------------------------
 *
 * heap_workers.c
 *	  How many workers VACUUM asks for in a heap phase.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/heap_workers.h"

/* As for a parallel scan, a table this many times as large gets one more worker. */
#define GROWTH_FOR_A_WORKER 3

/*
 * Starting and ending a worker takes some milliseconds, and a cached page can take as little as
 * a microsecond.  So unless PARALLEL asks for workers, a phase needs these multiples of
 * min_parallel_table_scan_size.  At its default, a worker begins to pay near these sizes on the
 * cheapest pages.  Just above them it can still lose: see "modest" in docs/performance.md.
 */
#define SCAN_SIZE_FACTOR 8
#define VACUUM_SIZE_FACTOR 32

bool parallel_heap_vacuum = true;

static int
count_workers(BlockNumber npages, HeapWorkerLimits limits, uint64 size_factor)
{
	/* The writers may take half of the memory, but there is always room for two. */
	int64 max_writers = Max(limits.max_bytes / 2 / TIDSTORE_WRITER_BYTES, 2);
	int nworkers = limits.nrequested;

	Assert(limits.nrequested >= 0);
	if (npages == 0 || npages < limits.min_pages)
		return 0;
	if (nworkers == 0)
		for (uint64 enough = Max(limits.min_pages * size_factor, 1);
			 enough <= npages; enough *= GROWTH_FOR_A_WORKER)
			nworkers++;
	return Min(Min(nworkers, limits.max_workers), max_writers - 1);
}

int
count_heap_scan_workers(BlockNumber npages, HeapWorkerLimits limits)
{
	return count_workers(npages, limits, SCAN_SIZE_FACTOR);
}

int
count_heap_vacuum_workers(BlockNumber npages, HeapWorkerLimits limits)
{
	return count_workers(npages, limits, VACUUM_SIZE_FACTOR);
}
