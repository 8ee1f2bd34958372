/*-------------------------------------------------------------------------
 *
 * roaring.c
 *	  The store "roaring": a 64-bit bitmap of the CRoaring library.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "rivals/types.h"

#ifdef HAVE_ROARING

#include <roaring/roaring.h>

#include "utils/memutils.h"

/*
 * With blocks this small, an AllocSet gives all but tiny chunks a block of
 * their exact size.  Otherwise it would round containers up to powers of two,
 * and undo the library's shrinking.  It is the minimum size too, or the server
 * would hand us a recycled context that still rounds.
 */
#define ROARING_BLOCK_SIZE 1024

#define ITERATE_BATCH 256

typedef struct TidRoaring
{
	roaring64_bitmap_t *bitmap;
	int offset_bits;
	roaring64_bulk_context_t last_container;
	MemoryContext context;
} TidRoaring;

/* Where the hooks allocate.  Set it before any call that may. */
static MemoryContext hook_context;

static void *
hook_malloc(size_t size)
{
	return MemoryContextAllocHuge(hook_context, size);
}

static void *
hook_realloc(void *pointer, size_t size)
{
	return pointer == NULL ? hook_malloc(size) : repalloc_huge(pointer, size);
}

static void *
hook_calloc(size_t count, size_t size)
{
	return MemoryContextAllocExtended(hook_context, count * size,
									  MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO);
}

static void
hook_free(void *pointer)
{
	if (pointer != NULL)
		pfree(pointer);
}

/* The chunk's own address is kept just before the aligned one. */
static void *
hook_aligned_malloc(size_t alignment, size_t size)
{
	char *chunk = hook_malloc(size + Max(alignment, sizeof(void *)));
	void **aligned = (void **) TYPEALIGN(alignment, chunk + sizeof(void *));

	aligned[-1] = chunk;
	return aligned;
}

static void
hook_aligned_free(void *pointer)
{
	if (pointer != NULL)
		pfree(((void **) pointer)[-1]);
}

static void *
tid_roaring_create(Store *store)
{
	static const roaring_memory_t hooks = {
		.malloc = hook_malloc,
		.realloc = hook_realloc,
		.calloc = hook_calloc,
		.free = hook_free,
		.aligned_malloc = hook_aligned_malloc,
		.aligned_free = hook_aligned_free,
	};
	TidRoaring *tids = palloc0(sizeof(TidRoaring));

	roaring_init_memory_hook(hooks);
	tids->context = hook_context = AllocSetContextCreate(
		store->context, "roaring bitmap", ROARING_BLOCK_SIZE,
		ROARING_BLOCK_SIZE, ROARING_BLOCK_SIZE);
	tids->bitmap = roaring64_bitmap_create();
	tids->offset_bits = tid_offset_bits(store->params.max_offset);
	return tids;
}

/* Anything but a bulk add invalidates the remembered container. */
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

	hook_context = tids->context;
	if (noffsets >= min_run && offsets[noffsets - 1] - offsets[0] == noffsets - 1)
	{
		roaring64_bitmap_add_range_closed(tids->bitmap, base + offsets[0],
										  base + offsets[noffsets - 1]);
		forget_last_container(tids);
		return;
	}
	for (int i = 0; i < noffsets; i++)
		roaring64_bitmap_add_bulk(tids->bitmap, &tids->last_container,
								  base + offsets[i]);
}

static void
tid_roaring_compact(Store *store)
{
	TidRoaring *tids = store->state;

	hook_context = tids->context;
	roaring64_bitmap_run_optimize(tids->bitmap);
	roaring64_bitmap_shrink_to_fit(tids->bitmap);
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

static bool
tid_roaring_contains(void *state, ItemPointer tid)
{
	const TidRoaring *tids = state;

	return roaring64_bitmap_contains(tids->bitmap,
									 tid_to_number(tid, tids->offset_bits));
}

static void
tid_roaring_iterate(Store *store, BlockVisitor visit, void *arg)
{
	const TidRoaring *tids = store->state;
	roaring64_iterator_t *iterator;
	uint64_t numbers[ITERATE_BATCH];
	uint64 n;
	BlockGatherer gatherer;

	hook_context = tids->context;
	iterator = roaring64_iterator_create(tids->bitmap);
	gather_begin(&gatherer, visit, arg);
	while ((n = roaring64_iterator_read(iterator, numbers, ITERATE_BATCH)) > 0)
	{
		for (uint64 i = 0; i < n; i++)
			gather_number(&gatherer, numbers[i], tids->offset_bits);
	}
	gather_flush(&gatherer);
	roaring64_iterator_free(iterator);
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
