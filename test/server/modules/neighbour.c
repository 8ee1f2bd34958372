/*-------------------------------------------------------------------------
 *
 * neighbour.c
 *	  Another user of CRoaring, with memory hooks of its own or with none.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <roaring/roaring.h>

#include "fmgr.h"

PG_MODULE_MAGIC;

PG_FUNCTION_INFO_V1(neighbour_set_hooks);
PG_FUNCTION_INFO_V1(neighbour_add);
PG_FUNCTION_INFO_V1(neighbour_allocations);

static roaring_bitmap_t *bitmap = NULL;
static int allocations = 0;

static void *
counted_malloc(size_t size)
{
	allocations++;
	return malloc(size);
}

Datum
neighbour_set_hooks(PG_FUNCTION_ARGS)
{
	roaring_init_memory_hook((roaring_memory_t){.malloc = counted_malloc,
												.realloc = realloc,
												.calloc = calloc,
												.free = free,
												.aligned_malloc = aligned_alloc,
												.aligned_free = free});
	PG_RETURN_VOID();
}

/* Add 1,000 containers to a bitmap that outlives the call; returns how many it has. */
Datum
neighbour_add(PG_FUNCTION_ARGS)
{
	if (bitmap == NULL)
		bitmap = roaring_bitmap_create();
	for (int i = 0; i < 1000; i++)
		roaring_bitmap_add(
			bitmap, (uint32) roaring_bitmap_get_cardinality(bitmap) << 16);
	PG_RETURN_INT32((int32) roaring_bitmap_get_cardinality(bitmap));
}

/* Those that came through our hooks since the last call. */
Datum
neighbour_allocations(PG_FUNCTION_ARGS)
{
	int count = allocations;

	allocations = 0;
	PG_RETURN_INT32(count);
}
