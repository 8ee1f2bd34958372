/*-------------------------------------------------------------------------
 *
 * heap_workers.c
 *	  How many workers VACUUM asks for in a heap phase.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/heap_workers.h"
#include "access/tidstore.h"

/* As for a parallel scan, a table this many times as large gets one more worker. */
#define GROWTH_FOR_A_WORKER 3

bool parallel_heap_vacuum = true;

int
count_heap_workers(BlockNumber npages, HeapWorkerLimits limits)
{
	/* The writers may take half of the memory, but there is always room for two. */
	int64 max_writers = Max(limits.max_bytes / 2 / TIDSTORE_WRITER_BYTES, 2);
	int nworkers = limits.nrequested;

	Assert(limits.nrequested >= 0);
	if (npages == 0 || npages < limits.min_pages)
		return 0;
	if (nworkers == 0)
		for (uint64 enough = Max(limits.min_pages, 1); enough <= npages;
			 enough *= GROWTH_FOR_A_WORKER)
			nworkers++;
	return Min(Min(nworkers, limits.max_workers), max_writers - 1);
}
