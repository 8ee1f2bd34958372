/*-------------------------------------------------------------------------
 *
 * roaring.c
 *	  The store "roaring": a 64-bit bitmap of the CRoaring library.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "bench/rivals/types.h"

#ifdef HAVE_ROARING

#include "miscadmin.h"

#include "bench/rivals/roaring_library.h"

#define ITERATE_BATCH 256

typedef struct TidRoaring
{
	roaring64_bitmap_t *bitmap;
	int offset_bits;
	bool probes_in_order;
	roaring64_bulk_context_t last_container;
	MemoryContext context;
} TidRoaring;

static void *
tid_roaring_create(Store *store)
{
	TidRoaring *tids = palloc0(sizeof(TidRoaring));

	tids->context = croaring_current_context = croaring_context(store->context);
	tids->bitmap = croaring.roaring64_bitmap_create();
	tids->offset_bits = tid_offset_bits(store->params.max_offset);
	tids->probes_in_order = store->params.probes_in_order;
	return tids;
}

/* Anything but a bulk call invalidates the remembered container. */
static void
forget_last_container(TidRoaring *tids)
{
	memset(&tids->last_container, 0, sizeof(tids->last_container));
}

static void
tid_roaring_add_block(Store *store, BlockNumber block, OffsetNumber *offsets,
					  int noffsets)
{
	TidRoaring *tids = store->state;
	uint64 base = tid_number(block, 0, tids->offset_bits);
	const int min_run = 8; /* shorter ones go in faster one by one */

	croaring_current_context = tids->context;
	if (noffsets >= min_run && offsets[noffsets - 1] - offsets[0] == noffsets - 1)
	{
		croaring.roaring64_bitmap_add_range_closed(
			tids->bitmap, base + offsets[0], base + offsets[noffsets - 1]);
		forget_last_container(tids);
		return;
	}
	for (int i = 0; i < noffsets; i++)
		croaring.roaring64_bitmap_add_bulk(tids->bitmap, &tids->last_container,
										   base + offsets[i]);
}

static void
tid_roaring_compact(Store *store)
{
	TidRoaring *tids = store->state;

	croaring_current_context = tids->context;

	/* Each of these can take most of a second, and cannot be cancelled. */
	CHECK_FOR_INTERRUPTS();
	croaring.roaring64_bitmap_run_optimize(tids->bitmap);
	CHECK_FOR_INTERRUPTS();
	croaring.roaring64_bitmap_shrink_to_fit(tids->bitmap);
	forget_last_container(tids);
}

/* Go on after compacting only if that left room enough to be worth it. */
static bool
tid_roaring_is_full(Store *store, BlockNumber next_block)
{
	if (store_size(store) <= store->params.work_mem)
		return false;
	tid_roaring_compact(store);
	return store_size(store) > store->params.work_mem / 8 * 7;
}

/* Remembering the container saves time in heap order, and costs some in any other. */
static bool
tid_roaring_contains(void *state, ItemPointer tid)
{
	TidRoaring *tids = state;
	uint64 number = tid_to_number(tid, tids->offset_bits);

	if (tids->probes_in_order)
		return croaring.roaring64_bitmap_contains_bulk(
			tids->bitmap, &tids->last_container, number);
	return croaring.roaring64_bitmap_contains(tids->bitmap, number);
}

static void
tid_roaring_iterate(Store *store, BlockVisitor visit, void *arg)
{
	const TidRoaring *tids = store->state;
	roaring64_iterator_t *iterator;
	uint64_t numbers[ITERATE_BATCH];
	uint64 n;
	BlockGatherer gatherer;

	croaring_current_context = tids->context;
	iterator = croaring.roaring64_iterator_create(tids->bitmap);
	gather_begin(&gatherer, visit, arg);
	while ((n = croaring.roaring64_iterator_read(iterator, numbers,
												 ITERATE_BATCH)) > 0)
	{
		for (uint64 i = 0; i < n; i++)
			gather_number(&gatherer, numbers[i], tids->offset_bits);
	}
	gather_flush(&gatherer);
	croaring.roaring64_iterator_free(iterator);
}

#endif /* HAVE_ROARING */

const StoreType roaring_store = {
	.name = "roaring",
	.description = "CRoaring's 64-bit bitmap, run-optimized and shrunk",
#ifdef HAVE_ROARING
	.any_order = true,
	.create = tid_roaring_create,
	.add_block = tid_roaring_add_block,
	.seal = tid_roaring_compact,
	.contains = tid_roaring_contains,
	.iterate = tid_roaring_iterate,
	.is_full = tid_roaring_is_full,
#else
	.needs = "a build with CRoaring 4.3 or later",
#endif
};
