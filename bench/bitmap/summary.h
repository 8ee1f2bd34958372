/*-------------------------------------------------------------------------
 *
 * summary.h
 *	  A plan in one line.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_BITMAP_SUMMARY_H
#define BENCH_BITMAP_SUMMARY_H

#include "nodes/pg_list.h"

/* The scans of tables among plan_nodes(), in EXPLAIN's words. */
extern char *summarize_scans(List *nodes);

#endif /* BENCH_BITMAP_SUMMARY_H */
