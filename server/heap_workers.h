/*-------------------------------------------------------------------------
 *
 * heap_workers.h
 *	  What bench_radix_tree's patch adds to commands/vacuum.h, which includes this.
 *
 *-------------------------------------------------------------------------
 */
#ifndef HEAP_WORKERS_H
#define HEAP_WORKERS_H

#include "access/tidstore.h"
#include "storage/block.h"
#include "storage/dsm.h"
#include "storage/shm_toc.h"

/* Tells an extension that it is being built for a patched server. */
#define HAVE_PARALLEL_HEAP_VACUUM 1

extern PGDLLIMPORT bool parallel_heap_vacuum;

/* The settings that decide on workers.  The advice asks about other values than the session's. */
typedef struct HeapWorkerLimits
{
	int nrequested;		   /* VACUUM's PARALLEL option, or 0 */
	int max_workers;	   /* max_parallel_maintenance_workers */
	BlockNumber min_pages; /* min_parallel_table_scan_size */
	Size max_bytes;		   /* maintenance_work_mem */
} HeapWorkerLimits;

/* For the heap's first and last phase, when it visits so many pages. */
extern int count_heap_scan_workers(BlockNumber npages, HeapWorkerLimits limits);
extern int count_heap_vacuum_workers(BlockNumber npages,
									 HeapWorkerLimits limits);

/* Where the workers start: in vacuumlazy_scan.c and vacuumlazy_reap.c. */
extern void parallel_heap_scan_main(dsm_segment *segment, shm_toc *toc);
extern void parallel_heap_vacuum_main(dsm_segment *segment, shm_toc *toc);

#endif /* HEAP_WORKERS_H */
