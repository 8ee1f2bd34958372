/*-------------------------------------------------------------------------
 *
 * hash.c
 *	  The store "hash": a dynahash table on the numbers of TIDs.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "miscadmin.h"

#include "bench/rivals/dynahash.h"
#include "bench/rivals/types.h"

/* An entry's further word is its place in the array that iteration sorts. */
static void *
tid_hash_create(Store *store)
{
	return key_hash_create(
		store, sizeof(uint64),
		store->params.work_mem == 0 ? store->params.expected_tids : 0);
}

static void
tid_hash_add_block(Store *store, BlockNumber block, OffsetNumber *offsets,
				   int noffsets)
{
	if (store->over_limit)
		return;
	for (int i = 0; i < noffsets; i++)
	{
		uint64 number = tid_number(block, offsets[i], TID_ALL_OFFSET_BITS);

		hash_search(store->state, &number, HASH_ENTER, NULL);
	}
}

/* Make sure that there will be room to sort. */
static void
tid_hash_seal(Store *store)
{
	store_may_allocate(store, (double) store->ntids * sizeof(uint64));
}

static bool
tid_hash_contains(void *state, ItemPointer tid)
{
	uint64 number = tid_to_number(tid, TID_ALL_OFFSET_BITS);

	return hash_search(state, &number, HASH_FIND, NULL) != NULL;
}

static void
tid_hash_iterate(Store *store, BlockVisitor visit, void *arg)
{
	uint64 *numbers = MemoryContextAllocHuge(CurrentMemoryContext,
											 store->ntids * sizeof(uint64));
	uint64 n = 0;
	const uint64 *entry;
	HASH_SEQ_STATUS scan;
	BlockGatherer gatherer;

	hash_seq_init(&scan, store->state);
	while ((entry = hash_seq_search(&scan)) != NULL)
	{
		CHECK_FOR_INTERRUPTS();
		numbers[n++] = *entry;
	}
	sort_tid_numbers(numbers, n);

	gather_begin(&gatherer, visit, arg);
	for (uint64 i = 0; i < n; i++)
		gather_number(&gatherer, numbers[i], TID_ALL_OFFSET_BITS);
	gather_flush(&gatherer);
	pfree(numbers);
}

const StoreType hash_store = {
	.name = "hash",
	.description = "a dynahash table of TIDs",
	.any_order = true,
	.create = tid_hash_create,
	.add_block = tid_hash_add_block,
	.seal = tid_hash_seal,
	.contains = tid_hash_contains,
	.iterate = tid_hash_iterate,
};
