/*-------------------------------------------------------------------------
 *
 * array.c
 *	  The stores "array" and "array_minmax": VACUUM's own until 17.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "utils/memutils.h"

#include "bench/rivals/array.h"
#include "bench/rivals/types.h"
#include "common/vacuum_array.h"

bool
tid_array_is_full(Store *store, BlockNumber next_block)
{
	return array_store_is_full(store->ntids, store->params.work_mem);
}

/* The same, for a store that has so many bytes besides the array. */
bool
tid_array_is_full_beside(const Store *store, size_t other_bytes)
{
	size_t work_mem_bytes = store->params.work_mem;

	return other_bytes + ARRAY_HEADER_BYTES > work_mem_bytes ||
		   array_store_is_full(store->ntids, work_mem_bytes - other_bytes);
}

/* One element is spare, so that the last can be read with a wider load. */
static void
reserve(Store *store, TidArray *array, uint64 ntids)
{
	array->tids =
		store_grow_array(store, array->context, array->tids, &array->capacity,
						 ntids + 1, sizeof(ItemPointerData));
}

/* Returns a zeroed state, with its array allocated up front, as VACUUM does. */
void *
tid_array_allocate(Store *store, size_t state_size)
{
	TidArray *array = palloc0(state_size);
	uint64 ntids = store->params.expected_tids;

	if (store->params.work_mem != 0)
		ntids = Min(ntids, array_max_items(store->params.work_mem));
	array->context = store_data_context(store);
	reserve(store, array, ntids);
	return array;
}

void *
tid_array_create(Store *store)
{
	return tid_array_allocate(store, sizeof(TidArray));
}

/* Returns the new elements, or NULL if they are over the limit. */
ItemPointerData *
tid_array_extend(Store *store, int ntids)
{
	TidArray *array = store->state;

	if (unlikely(array->ntids + ntids >= array->capacity))
	{
		reserve(store, array, array->ntids + ntids);
		if (store->over_limit)
			return NULL;
	}
	array->ntids += ntids;
	return &array->tids[array->ntids - ntids];
}

void
tid_array_add_block(Store *store, BlockNumber block, OffsetNumber *offsets,
					int noffsets)
{
	ItemPointerData *tids = tid_array_extend(store, noffsets);

	if (tids == NULL)
		return;
	for (int i = 0; i < noffsets; i++)
		ItemPointerSet(&tids[i], block, offsets[i]);
}

void
tid_array_iterate(Store *store, BlockVisitor visit, void *arg)
{
	const TidArray *array = store->state;
	const ItemPointerData *tid = array->tids;
	const ItemPointerData *end = tid + array->ntids;
	OffsetNumber offsets[MaxOffsetNumber];

	while (tid < end)
	{
		BlockNumber block = ItemPointerGetBlockNumberNoCheck(tid);
		int n = 0;

		do
			offsets[n++] = ItemPointerGetOffsetNumberNoCheck(tid++);
		while (tid < end && ItemPointerGetBlockNumberNoCheck(tid) == block);
		visit(arg, block, offsets, n);
	}
}

/* What it uses, not what was reserved. */
size_t
tid_array_size(const Store *store)
{
	const TidArray *array = store->state;

	return array->ntids * sizeof(ItemPointerData) + array->added_bytes;
}

static bool
plain_contains(void *state, ItemPointer tid)
{
	const TidArray *array = state;

	return tid_array_search(array->tids, array->ntids, tid);
}

static bool
minmax_contains(void *state, ItemPointer tid)
{
	const TidArray *array = state;

	if (array->ntids == 0 || tid_array_compare(tid, &array->tids[0]) < 0 ||
		tid_array_compare(tid, &array->tids[array->ntids - 1]) > 0)
		return false;
	return tid_array_search(array->tids, array->ntids, tid);
}

const StoreType array_store = {
	.name = "array",
	.description =
		"sorted 6-byte TIDs and bsearch, as in PostgreSQL 13 and older",
	.create = tid_array_create,
	.add_block = tid_array_add_block,
	.contains = plain_contains,
	.iterate = tid_array_iterate,
	.size = tid_array_size,
	.is_full = tid_array_is_full,
};

const StoreType array_minmax_store = {
	.name = "array_minmax",
	.description =
		"the array after a check against its first and last TID, as in PostgreSQL 14 to 16",
	.create = tid_array_create,
	.add_block = tid_array_add_block,
	.contains = minmax_contains,
	.iterate = tid_array_iterate,
	.size = tid_array_size,
	.is_full = tid_array_is_full,
};
