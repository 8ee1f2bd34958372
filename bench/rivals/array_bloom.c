/*-------------------------------------------------------------------------
 *
 * array_bloom.c
 *	  The store "array_bloom": the array behind the server's Bloom filter.
 *
 * The filter is made when the store is sealed, and its number of TIDs is known.  The
 * server then gives it a power of two of bytes: up to two for each TID, but never less
 * than 1MB.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "lib/bloomfilter.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "bench/rivals/array.h"
#include "bench/rivals/types.h"

/* The bounds of bloom_create. */
#define SMALLEST_FILTER ((size_t) 1024 * 1024)
#define LARGEST_FILTER (512 * SMALLEST_FILTER)
#define FILTER_BYTES_PER_TID 2

/* Two bytes of the eight that a TID then takes. */
#define FILTER_SHARE 4

typedef struct BloomArray
{
	TidArray array;
	bloom_filter *filter; /* NULL if work_mem has no room for one */
} BloomArray;

/* The most that the filter may take, or 0. */
static size_t
filter_allowance(const Store *store)
{
	size_t share = store->params.work_mem / FILTER_SHARE;

	if (store->params.work_mem == 0 || share >= LARGEST_FILTER)
		return LARGEST_FILTER;
	return share >= SMALLEST_FILTER ? pg_prevpower2_64(share) : 0;
}

static void *
bloom_array_create(Store *store)
{
	return tid_array_allocate(store, sizeof(BloomArray));
}

static void
add_to_filter(void *arg, BlockNumber block, const OffsetNumber *offsets,
			  int noffsets)
{
	CHECK_FOR_INTERRUPTS();
	for (int i = 0; i < noffsets; i++)
	{
		ItemPointerData tid;

		ItemPointerSet(&tid, block, offsets[i]);
		bloom_add_element(arg, (unsigned char *) &tid, sizeof(tid));
	}
}

static void
bloom_array_seal(Store *store)
{
	BloomArray *bloom = store->state;
	size_t bytes = Min(filter_allowance(store),
					   pg_prevpower2_64(Max(store->ntids * FILTER_BYTES_PER_TID,
											SMALLEST_FILTER)));
	MemoryContext old_context;

	if (bytes == 0 || store->ntids == 0 || !store_may_allocate(store, bytes))
		return;
	old_context = MemoryContextSwitchTo(bloom->array.context);
	bloom->filter = bloom_create(store->ntids, bytes / 1024, 0);
	MemoryContextSwitchTo(old_context);
	bloom->array.added_bytes = GetMemoryChunkSpace(bloom->filter);
	inline_array_iterate(store, add_to_filter, bloom->filter);
}

/* The bounds cost less than the hash. */
static bool
bloom_array_contains(void *state, ItemPointer tid)
{
	const BloomArray *bloom = state;

	if (!inline_array_spans(&bloom->array, tid) ||
		(bloom->filter != NULL &&
		 bloom_lacks_element(bloom->filter, (unsigned char *) tid, sizeof(*tid))))
		return false;
	return inline_array_contains(state, tid);
}

static bool
bloom_array_is_full(Store *store, BlockNumber next_block)
{
	return tid_array_is_full_beside(store, filter_allowance(store));
}

const StoreType array_bloom_store = {
	.name = "array_bloom",
	.description = "array_inline behind the server's Bloom filter",
	.create = bloom_array_create,
	.add_block = inline_array_add_block,
	.seal = bloom_array_seal,
	.contains = bloom_array_contains,
	.iterate = inline_array_iterate,
	.size = tid_array_size,
	.is_full = bloom_array_is_full,
};
