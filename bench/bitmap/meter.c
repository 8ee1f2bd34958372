/*-------------------------------------------------------------------------
 *
 * meter.c
 *	  The most memory that a context and its children ever hold, and a limit on it.
 *
 * The server's bitmap is at its largest in the middle of a call, while it copies its hash
 * table.  Looking between calls would miss that, and could not stop it in time.  So each
 * context gets a copy of its methods in which an allocation also takes the measure.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "bench/bitmap/meter.h"

static size_t
take_measure(Meter *meter)
{
	size_t held = MemoryContextMemAllocated(meter->context, true);

	meter->peak = Max(meter->peak, held);
	return held;
}

void
meter_require(Meter *meter, size_t bytes)
{
	if (bytes > meter->limit)
	{
		meter->has_refused = true;
		elog(ERROR, "a bitmap is over its limit");
	}
}

static void *
#if PG_VERSION_NUM >= 170000
measuring_alloc(MemoryContext context, Size size, int flags)
#else
measuring_alloc(MemoryContext context, Size size)
#endif
{
	Meter *meter = (Meter *) context->methods;
	void *pointer;

	meter_require(meter, take_measure(meter) + size);
#if PG_VERSION_NUM >= 170000
	pointer = meter->original->alloc(context, size, flags);
#else
	pointer = meter->original->alloc(context, size);
#endif
	take_measure(meter);
	return pointer;
}

static void
watch_contexts(Meter *meter, MemoryContext context)
{
	Assert(context->methods == meter->original ||
		   context->methods == &meter->methods);
	context->methods = &meter->methods;
	for (MemoryContext child = context->firstchild; child != NULL;
		 child = child->nextchild)
		watch_contexts(meter, child);
}

void
meter_watch_children(Meter *meter)
{
	watch_contexts(meter, meter->context);
	take_measure(meter);
}

/* The meter is in the parent, so after an error too it outlives what points to it. */
Meter *
meter_begin(size_t limit)
{
	Meter *meter = palloc0(sizeof(Meter));

	meter->context = AllocSetContextCreate(CurrentMemoryContext, "bitmaps",
										   ALLOCSET_START_SMALL_SIZES);
	meter->limit = limit;
	meter->original = meter->context->methods;
	meter->methods = *meter->original;
	meter->methods.alloc = measuring_alloc;
	meter_watch_children(meter);
	return meter;
}

void
meter_end(Meter *meter)
{
	MemoryContextDelete(meter->context);
	pfree(meter);
}
