/*-------------------------------------------------------------------------
 *
 * trial.h
 *	  One run of a user's query, with or without our scan.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_BITMAP_TRIAL_H
#define BENCH_BITMAP_TRIAL_H

#include "common/relation/read_only.h"
#include "scan/radix_scan.h"

typedef struct TrialSettings
{
	RadixScanMode mode;
	int work_mem_kb;
} TrialSettings;

/* Of all that a trial executed: in workers too, and inside functions. */
typedef struct ScanCounts
{
	uint64 exact_pages;
	uint64 lossy_pages;
	uint64 lossy_pages_without_brin; /* which more work_mem would make exact */
	uint64 rows_removed;			 /* by a recheck */
	BlockNumber largest_table;		 /* in pages */
	size_t peak_bytes;				 /* of any one executor, when it ended */
	bool has_core_scan;				 /* a bitmap heap scan of the server's */
	bool has_radix_scan;
	bool has_bitmap_and;
	bool has_foreign_scan;
} ScanCounts;

/* For _PG_init. */
extern void trial_init(void);

/*
 * Run a step as read_only_run() does, with those settings, and then free all that it
 * allocated.  "counts" is NULL for a step that is timed.
 */
extern void trial_run(const TrialSettings *settings, ReadOnlyStep step,
					  void *arg, ScanCounts *counts);

/* Every node of a plan that is being executed, parents first. */
extern List *plan_nodes(PlanState *top);

/* Is there a BRIN index in this input of a bitmap scan? */
extern bool uses_brin(PlanState *input);

/* A bitmap heap scan, the server's or ours. */
static inline bool
is_bitmap_scan(const PlanState *node)
{
	return IsA(node, BitmapHeapScanState) || is_radix_scan(node->plan);
}

#endif /* BENCH_BITMAP_TRIAL_H */
