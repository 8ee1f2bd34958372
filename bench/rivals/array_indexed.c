/*-------------------------------------------------------------------------
 *
 * array_indexed.c
 *	  The store "array_indexed": 2-byte offsets behind an index of blocks.
 *
 * The index has an entry for each block from the first dirty one to the last,
 * so a lookup goes straight to its block's offsets.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "miscadmin.h"

#include "bench/rivals/types.h"

typedef struct IndexedArray
{
	BlockNumber first_block;
	uint64 nblocks;
	uint32 *starts; /* nblocks + 1 positions in offsets[] */
	OffsetNumber *offsets;
	uint64 noffsets;
	uint64 starts_capacity;
	uint64 offsets_capacity;
	MemoryContext context;
} IndexedArray;

static size_t
bytes_used(uint64 nblocks, uint64 noffsets)
{
	return (nblocks + 1) * sizeof(uint32) + noffsets * sizeof(OffsetNumber);
}

static void
reserve(Store *store, IndexedArray *array, uint64 nblocks, uint64 noffsets)
{
	/* Positions are 32 bits wide. */
	if (noffsets > PG_UINT32_MAX)
		store->over_limit = true;

	array->starts =
		store_grow_array(store, array->context, array->starts,
						 &array->starts_capacity, nblocks + 1, sizeof(uint32));
	array->offsets = store_grow_array(store, array->context, array->offsets,
									  &array->offsets_capacity, noffsets,
									  sizeof(OffsetNumber));
}

static void *
indexed_create(Store *store)
{
	IndexedArray *array = palloc0(sizeof(IndexedArray));

	array->context = store_data_context(store);
	if (store->params.work_mem == 0)
		reserve(store, array, store->params.expected_blocks,
				store->params.expected_tids);
	return array;
}

static void
indexed_add_block(Store *store, BlockNumber block, OffsetNumber *offsets,
				  int noffsets)
{
	IndexedArray *array = store->state;
	uint64 nblocks;

	if (array->nblocks == 0)
		array->first_block = block;
	nblocks = (uint64) block - array->first_block + 1;

	if (nblocks >= array->starts_capacity ||
		array->noffsets + noffsets > Min(array->offsets_capacity, PG_UINT32_MAX))
		reserve(store, array, nblocks, array->noffsets + noffsets);
	if (store->over_limit)
		return;

	while (array->nblocks < nblocks)
	{
		CHECK_FOR_INTERRUPTS();
		array->starts[array->nblocks++] = array->noffsets;
	}
	memcpy(&array->offsets[array->noffsets], offsets,
		   noffsets * sizeof(OffsetNumber));
	array->noffsets += noffsets;
	array->starts[nblocks] = array->noffsets;
}

static bool
indexed_contains(void *state, ItemPointer tid)
{
	const IndexedArray *array = state;
	uint64 i =
		(uint64) ItemPointerGetBlockNumberNoCheck(tid) - array->first_block;
	uint32 n;

	if (i >= array->nblocks)
		return false;
	n = array->starts[i + 1] - array->starts[i];
	return n > 0 && offsets_contain(&array->offsets[array->starts[i]], n,
									ItemPointerGetOffsetNumberNoCheck(tid));
}

static void
indexed_iterate(Store *store, BlockVisitor visit, void *arg)
{
	const IndexedArray *array = store->state;

	for (uint64 i = 0; i < array->nblocks; i++)
	{
		int n = array->starts[i + 1] - array->starts[i];

		if (n > 0)
			visit(arg, array->first_block + i,
				  &array->offsets[array->starts[i]], n);
		else
			CHECK_FOR_INTERRUPTS();
	}
}

static size_t
indexed_size(const Store *store)
{
	const IndexedArray *array = store->state;

	return bytes_used(array->nblocks, array->noffsets);
}

/* The clean blocks before the next one will cost memory too. */
static bool
indexed_is_full(Store *store, BlockNumber next_block)
{
	const IndexedArray *array = store->state;

	return bytes_used(next_block - array->first_block, array->noffsets) >
		   store->params.work_mem;
}

const StoreType array_indexed_store = {
	.name = "array_indexed",
	.description = "2-byte offsets behind a per-block index of start positions",
	.create = indexed_create,
	.add_block = indexed_add_block,
	.contains = indexed_contains,
	.iterate = indexed_iterate,
	.size = indexed_size,
	.is_full = indexed_is_full,
};
