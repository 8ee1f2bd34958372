/*-------------------------------------------------------------------------
 *
 * flat_bitmap.c
 *	  The store "flat_bitmap": one bit for every possible TID.
 *
 * It must know the table's size, and its memory follows that and not the dead
 * TIDs, but hardly any lookup can be faster.  Under work_mem it is a window
 * that starts at the first block of the pass.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "miscadmin.h"

#include "bench/rivals/types.h"

/* Left for the allocator's headers when the bitmap is sized to work_mem. */
#define ALLOCATOR_OVERHEAD 2048

typedef struct FlatBitmap
{
	uint8 *bytes;
	uint64 nblocks;
	BlockNumber first_block;
	uint32 bytes_per_block;
} FlatBitmap;

static void *
flat_create(Store *store)
{
	const StoreParams *params = &store->params;
	FlatBitmap *bitmap = palloc0(sizeof(FlatBitmap));
	uint64 nblocks = (uint64) params->last_block - params->first_block + 1;

	bitmap->first_block = params->first_block;
	bitmap->bytes_per_block =
		(Max(params->max_offset, 1) + BITS_PER_BYTE - 1) / BITS_PER_BYTE;
	if (params->work_mem != 0)
		nblocks = Min(nblocks, (params->work_mem - ALLOCATOR_OVERHEAD) /
								   bitmap->bytes_per_block);

	if (store_may_allocate(store, (double) nblocks * bitmap->bytes_per_block))
	{
		bitmap->bytes = palloc0_interruptible(
			store_data_context(store), nblocks * bitmap->bytes_per_block);
		bitmap->nblocks = nblocks;
	}
	return bitmap;
}

static void
flat_add_block(Store *store, BlockNumber block, OffsetNumber *offsets,
			   int noffsets)
{
	FlatBitmap *bitmap = store->state;
	uint8 *bytes;

	if (store->over_limit)
		return;
	if (store->params.work_mem != 0 && store->ntids == 0)
		bitmap->first_block = block;

	Assert(block - bitmap->first_block < bitmap->nblocks);
	bytes = bitmap->bytes +
			(size_t) (block - bitmap->first_block) * bitmap->bytes_per_block;
	for (int i = 0; i < noffsets; i++)
	{
		uint32 bit = offsets[i] - 1;

		bytes[bit / BITS_PER_BYTE] |= 1 << (bit % BITS_PER_BYTE);
	}
}

static bool
flat_contains(void *state, ItemPointer tid)
{
	const FlatBitmap *bitmap = state;
	uint64 i =
		(uint64) ItemPointerGetBlockNumberNoCheck(tid) - bitmap->first_block;
	uint32 bit = ItemPointerGetOffsetNumberNoCheck(tid) - 1;
	uint32 byte = bit / BITS_PER_BYTE;

	if (i >= bitmap->nblocks || byte >= bitmap->bytes_per_block)
		return false;
	return (bitmap->bytes[i * bitmap->bytes_per_block + byte] >>
			(bit % BITS_PER_BYTE)) &
		   1;
}

static void
flat_iterate(Store *store, BlockVisitor visit, void *arg)
{
	const FlatBitmap *bitmap = store->state;
	const uint8 *bytes = bitmap->bytes;
	OffsetNumber offsets[MaxOffsetNumber];

	for (uint64 i = 0; i < bitmap->nblocks; i++)
	{
		int n = 0;

		/* Decode a word at a time: a loop for each byte mispredicts more. */
		for (uint32 done = 0; done < bitmap->bytes_per_block;
			 done += sizeof(uint64))
		{
			int nbytes = Min(sizeof(uint64), bitmap->bytes_per_block - done);
			uint64 word = 0;

			for (int j = 0; j < nbytes; j++)
				word |= (uint64) *bytes++ << (j * BITS_PER_BYTE);
			n += offsets_from_bits(word, done * BITS_PER_BYTE + 1, &offsets[n]);
		}

		if (n > 0)
			visit(arg, bitmap->first_block + i, offsets, n);
		else
			CHECK_FOR_INTERRUPTS();
	}
}

static bool
flat_is_full(Store *store, BlockNumber next_block)
{
	const FlatBitmap *bitmap = store->state;

	return next_block - bitmap->first_block >= bitmap->nblocks;
}

const StoreType flat_bitmap_store = {
	.name = "flat_bitmap",
	.description =
		"one bit for every possible TID: about the fastest that a lookup can be",
	.any_order = true,
	.create = flat_create,
	.add_block = flat_add_block,
	.contains = flat_contains,
	.iterate = flat_iterate,
	.is_full = flat_is_full,
};
