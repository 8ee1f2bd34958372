/*-------------------------------------------------------------------------
 *
 * node.h
 *	  The executor's state of our scan, for the files of this folder.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SCAN_NODE_H
#define SCAN_NODE_H

#include "nodes/extensible.h"

#include "scan/radix_scan.h"
#include "scan/row_reader.h"

typedef struct SharedScan SharedScan;

typedef enum ScanPhase
{
	SCAN_NOT_BEGUN,
	SCAN_READING,
	SCAN_ENDED,
} ScanPhase;

typedef struct RadixScanState
{
	CustomScanState custom;
	ExprState *recheck; /* the conditions that the indexes stand for */
	ScanPhase phase;
	ArtTIDBitmap *bitmap;	 /* while a serial scan is reading */
	ArtTBMIterator iterator; /* while any scan is */
	RowReader *reader;		 /* NULL until the first time */
	SharedScan *shared;		 /* NULL unless it runs in parallel */
	Size peak_bytes;		 /* of this process's bitmaps */
} RadixScanState;

/* node.c */
extern const CustomScanMethods radix_scan_plan_methods;

/* inputs.c */
extern void inputs_prepare(PlanState *input, Relation table);
extern ArtTIDBitmap *inputs_collect(RadixScanState *scan, dsa_area *area);

/* parallel.c */
extern Size shared_scan_size(CustomScanState *node, ParallelContext *context);
extern void shared_scan_create(CustomScanState *node, ParallelContext *context,
							   void *shared);
extern void shared_scan_reset(CustomScanState *node, ParallelContext *context,
							  void *shared);
extern void shared_scan_attach(CustomScanState *node, shm_toc *toc,
							   void *shared);
extern ArtTBMIterator shared_scan_begin_iterate(RadixScanState *scan);

/* explain.c */
extern void radix_scan_count_page(RadixScanState *scan, bool lossy);
extern void radix_scan_count_memory(RadixScanState *scan, Size bytes);
extern void radix_scan_explain(CustomScanState *node, List *ancestors,
							   struct ExplainState *es);

#endif /* SCAN_NODE_H */
