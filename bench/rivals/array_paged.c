/*-------------------------------------------------------------------------
 *
 * array_paged.c
 *	  The store "array_paged": the array behind one bit for each page.
 *
 * A TID on a clean page needs no search.  The idea was a copy of the visibility map;
 * this is that at its best, with a bit for exactly the pages that have dead TIDs, from
 * the first of them to the last.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "bench/rivals/array.h"
#include "bench/rivals/types.h"

typedef struct PagedArray
{
	TidArray array;
	uint8 *bits; /* array.added_bytes long */
	uint64 capacity;
	BlockNumber first_block;
} PagedArray;

static void *
paged_create(Store *store)
{
	return tid_array_allocate(store, sizeof(PagedArray));
}

static uint64
bytes_to_reach(const PagedArray *paged, BlockNumber block)
{
	return (block - paged->first_block) / BITS_PER_BYTE + 1;
}

static void
paged_add_block(Store *store, BlockNumber block, OffsetNumber *offsets,
				int noffsets)
{
	PagedArray *paged = store->state;
	uint64 old_bytes = paged->array.added_bytes;
	uint64 nbytes;

	if (store->ntids == 0)
		paged->first_block = block;
	nbytes = bytes_to_reach(paged, block);
	paged->bits = store_grow_array(store, paged->array.context, paged->bits,
								   &paged->capacity, nbytes, 1);
	if (store->over_limit)
		return;
	memset(paged->bits + old_bytes, 0, nbytes - old_bytes);
	paged->bits[nbytes - 1] |=
		1 << ((block - paged->first_block) % BITS_PER_BYTE);
	paged->array.added_bytes = nbytes;
	inline_array_add_block(store, block, offsets, noffsets);
}

static bool
paged_contains(void *state, ItemPointer tid)
{
	const PagedArray *paged = state;
	uint64 bit =
		(uint64) ItemPointerGetBlockNumberNoCheck(tid) - paged->first_block;

	return bit / BITS_PER_BYTE < paged->array.added_bytes &&
		   (paged->bits[bit / BITS_PER_BYTE] >> (bit % BITS_PER_BYTE)) & 1 &&
		   inline_array_contains(state, tid);
}

static bool
paged_is_full(Store *store, BlockNumber next_block)
{
	return tid_array_is_full_beside(store,
									bytes_to_reach(store->state, next_block));
}

const StoreType array_paged_store = {
	.name = "array_paged",
	.description =
		"array_inline behind one bit for each page, as a copy of the visibility map would give",
	.create = paged_create,
	.add_block = paged_add_block,
	.contains = paged_contains,
	.iterate = inline_array_iterate,
	.size = tid_array_size,
	.is_full = paged_is_full,
};
