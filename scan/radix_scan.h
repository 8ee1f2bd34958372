/*-------------------------------------------------------------------------
 *
 * radix_scan.h
 *	  A bitmap heap scan on our bitmap: what its module and the benchmarks call.
 *
 * The benchmarks link their own copy of the scan, so that measuring a query does not
 * load radix_scan into the session and change the plans of later ones.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SCAN_RADIX_SCAN_H
#define SCAN_RADIX_SCAN_H

#include "nodes/execnodes.h"
#include "nodes/pathnodes.h"

#include "tidbitmap.h"

#define RADIX_SCAN_NAME "RadixBitmapScan"

typedef enum RadixScanMode
{
	RADIX_SCAN_OFF,
	RADIX_SCAN_AUTO,
	RADIX_SCAN_ALWAYS,
} RadixScanMode;

/* Of all loops and all processes.  Pages are counted only in a plan that is instrumented. */
typedef struct RadixScanCounts
{
	uint64 exact_pages;
	uint64 lossy_pages;
	uint64 peak_bytes;
} RadixScanCounts;

/* Call this in _PG_init, so that parallel workers know the node.  It changes no plan. */
extern void radix_scan_register(void);

/* Call this from set_rel_pathlist_hook, before any other user of that hook. */
extern void radix_scan_add_paths(PlannerInfo *root, RelOptInfo *rel,
								 RangeTblEntry *rte, RadixScanMode mode);

/* Our node has the server's BitmapAnd, BitmapOr or BitmapIndexScan as its outer plan. */
extern bool is_radix_scan(const Plan *plan);
extern RadixScanCounts radix_scan_counts(const PlanState *node);

/* For timing the first step alone, in place of running the node.  The caller frees it. */
extern ArtTIDBitmap *radix_scan_fill_bitmap(PlanState *node);

#endif /* SCAN_RADIX_SCAN_H */
