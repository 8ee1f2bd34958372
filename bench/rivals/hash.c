/*-------------------------------------------------------------------------
 *
 * hash.c
 *	  A dynahash table on 64-bit keys: the store "hash" and the map "dynahash".
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/hsearch.h"

#include "bench/rivals/map.h"
#include "bench/rivals/types.h"
#include "common/mix.h"

#define MIN_INITIAL_ENTRIES 256

/* Creating a bigger table would take too long to go without a cancel. */
#define MAX_INITIAL_ENTRIES (16 * 1024 * 1024)

static uint32
hash_tid_number(const void *key, Size keysize)
{
	return (uint32) rng_mix(*(const uint64 *) key);
}

static int
match_tid_numbers(const void *a, const void *b, Size keysize)
{
	return *(const uint64 *) a != *(const uint64 *) b;
}

/* NULL if so many entries, with a word more for each, are over the store's limit. */
static HTAB *
number_hash_create(Store *store, Size entry_size, uint64 nentries)
{
	HASHCTL control = {
		.keysize = sizeof(uint64),
		.entrysize = entry_size,
		.hash = hash_tid_number,
		.match = match_tid_numbers,
		.hcxt = store->context,
	};
	Size with_bucket = sizeof(HASHELEMENT) + entry_size + sizeof(void *);

	if (!store_may_allocate(store,
							(double) nentries * (with_bucket + sizeof(uint64))))
		return NULL;
	return hash_create(
		"bench_radix_tree hash table",
		Max(MIN_INITIAL_ENTRIES, Min(nentries, MAX_INITIAL_ENTRIES)), &control,
		HASH_ELEM | HASH_FUNCTION | HASH_COMPARE | HASH_CONTEXT);
}

/* An entry's further word is its place in the array that iteration sorts. */
static void *
tid_hash_create(Store *store)
{
	return number_hash_create(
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

static void *
dynahash_create(Store *store)
{
	return number_hash_create(store, sizeof(MapEntry),
							  store->params.expected_tids);
}

static pg_always_inline bool
map_find(void *table, const void *key, uint64 *value)
{
	const MapEntry *entry = hash_search(table, key, HASH_FIND, NULL);

	if (entry != NULL)
		*value = entry->value;
	return entry != NULL;
}

static pg_always_inline bool
map_set(void *table, const void *key, uint64 value)
{
	bool found;

	((MapEntry *) hash_search(table, key, HASH_ENTER, &found))->value = value;
	return found;
}

static pg_always_inline bool
map_remove(void *table, const void *key)
{
	return hash_search(table, key, HASH_REMOVE, NULL) != NULL;
}

#include "bench/rivals/map_loop.h"

/* It adds a bucket for each entry beyond their number, and never allocates all entries at once. */
static void
dynahash_inspect(const Store *store, void *facts)
{
	((MapFacts *) facts)->growth =
		hash_get_num_entries(store->state) > MAX_INITIAL_ENTRIES ?
			"grew, as it had too few buckets at first" :
			"its buckets were made beforehand, and its entries as needed";
}

const MapType dynahash_map = {
	.store = {.name = "dynahash", .create = dynahash_create},
	.find = map_find,
	.set = map_set,
	.remove = map_remove,
	.loop = map_loop,
	.inspect = dynahash_inspect,
};
