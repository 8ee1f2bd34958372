/* A store for scripts/bench --store: a sorted array of TIDs as 64-bit numbers. */
#include "postgres.h"

#include "rivals/store.h"

typedef struct Numbers
{
	MemoryContext context; /* what is allocated here counts as the size */
	uint64 *numbers;
	uint64 count;
	uint64 capacity;
} Numbers;

static void *
numbers_create(Store *store)
{
	Numbers *state = palloc0(sizeof(Numbers));

	state->context = store_data_context(store);
	return state;
}

static void
numbers_add_block(Store *store, BlockNumber block, OffsetNumber *offsets, int n)
{
	Numbers *state = store->state;

	state->numbers =
		store_grow_array(store, state->context, state->numbers,
						 &state->capacity, state->count + n, sizeof(uint64));
	for (int i = 0; i < n && !store->over_limit; i++)
		state->numbers[state->count++] =
			tid_number(block, offsets[i], TID_ALL_OFFSET_BITS);
}

static bool
numbers_contain(void *arg, ItemPointer tid)
{
	const Numbers *state = arg;
	const uint64 *base = state->numbers;
	uint64 wanted = tid_to_number(tid, TID_ALL_OFFSET_BITS);

	for (uint64 n = state->count; n > 1; n -= n / 2)
		base += base[n / 2] <= wanted ? n / 2 : 0;
	return *base == wanted;
}

static void
numbers_iterate(Store *store, BlockVisitor visit, void *arg)
{
	const Numbers *state = store->state;
	BlockGatherer gatherer;

	gather_begin(&gatherer, visit, arg);
	for (uint64 i = 0; i < state->count; i++)
		gather_number(&gatherer, state->numbers[i], TID_ALL_OFFSET_BITS);
	gather_flush(&gatherer);
}

static const StoreType numbers_store = {
	.name = "numbers",
	.description = "a sorted array of 64-bit numbers",
	.create = numbers_create,
	.add_block = numbers_add_block,
	.contains = numbers_contain,
	.iterate = numbers_iterate,
};

REGISTER_STORE(numbers_store);
