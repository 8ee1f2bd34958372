/*-------------------------------------------------------------------------
 *
 * meter.h
 *	  The most memory that a context and its children ever hold, and a limit on it.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_BITMAP_METER_H
#define BENCH_BITMAP_METER_H

#include "nodes/memnodes.h"

typedef struct Meter
{
	MemoryContextMethods methods; /* first, so that a context's methods lead here */
	const MemoryContextMethods *original;
	MemoryContext context;
	size_t limit;
	size_t peak;
	bool has_refused; /* an allocation beyond the limit, by raising an error */
} Meter;

/* Makes a context under the current one. */
extern Meter *meter_begin(size_t limit);
extern void meter_end(Meter *meter);

/* Refuse if that is beyond the limit. */
extern void meter_require(Meter *meter, size_t bytes);

/* Call this after a context has been created below the meter's. */
extern void meter_watch_children(Meter *meter);

#endif /* BENCH_BITMAP_METER_H */
