/*-------------------------------------------------------------------------
 *
 * peak.h
 *	  The most memory that a context and its children ever hold.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_BITMAP_PEAK_H
#define BENCH_BITMAP_PEAK_H

#include "nodes/memnodes.h"

typedef struct PeakMeter
{
	MemoryContextMethods methods; /* first, so that a context's methods lead here */
	const MemoryContextMethods *original;
	MemoryContext context;
	size_t peak;
} PeakMeter;

/* Makes a child of the current context, which peak_meter_end deletes. */
extern PeakMeter *peak_meter_begin(void);
extern void peak_meter_end(PeakMeter *meter);

/* Call this after any context has been created below that one. */
extern void peak_meter_watch_children(PeakMeter *meter);

#endif /* BENCH_BITMAP_PEAK_H */
