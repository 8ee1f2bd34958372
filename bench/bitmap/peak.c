/*-------------------------------------------------------------------------
 *
 * peak.c
 *	  The most memory that a context and its children ever hold.
 *
 * Both bitmaps are at their largest in the middle of a call: one while it copies its hash
 * table, the other while it merges.  Looking between calls would miss that.  So each context
 * gets a copy of its methods in which an allocation also takes the measure.  Neither bitmap
 * ever reallocates.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "bench/bitmap/peak.h"

static void
take_measure(PeakMeter *meter)
{
	meter->peak =
		Max(meter->peak, MemoryContextMemAllocated(meter->context, true));
}

static void *
#if PG_VERSION_NUM >= 170000
measuring_alloc(MemoryContext context, Size size, int flags)
#else
measuring_alloc(MemoryContext context, Size size)
#endif
{
	PeakMeter *meter = (PeakMeter *) context->methods;
#if PG_VERSION_NUM >= 170000
	void *pointer = meter->original->alloc(context, size, flags);
#else
	void *pointer = meter->original->alloc(context, size);
#endif

	take_measure(meter);
	return pointer;
}

static void
watch(PeakMeter *meter, MemoryContext context)
{
	Assert(context->methods == meter->original ||
		   context->methods == &meter->methods);
	context->methods = &meter->methods;
	for (MemoryContext child = context->firstchild; child != NULL;
		 child = child->nextchild)
		watch(meter, child);
}

/* The meter is in the parent, so after an error too it outlives what points to it. */
PeakMeter *
peak_meter_begin(void)
{
	PeakMeter *meter = palloc0(sizeof(PeakMeter));

	meter->context = AllocSetContextCreate(CurrentMemoryContext, "bitmaps",
										   ALLOCSET_START_SMALL_SIZES);
	meter->original = meter->context->methods;
	meter->methods = *meter->original;
	meter->methods.alloc = measuring_alloc;
	peak_meter_watch_children(meter);
	return meter;
}

void
peak_meter_watch_children(PeakMeter *meter)
{
	watch(meter, meter->context);
	take_measure(meter);
}

void
peak_meter_end(PeakMeter *meter)
{
	MemoryContextDelete(meter->context);
	pfree(meter);
}
