/*-------------------------------------------------------------------------
 *
 * key_dynahash.c
 *	  The map "dynahash", which is made at its final size.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "bench/rivals/hash.h"
#include "bench/rivals/key_ops.h"

typedef struct Entry
{
	uint64 key;
	uint64 value;
} Entry;

static void *
dynahash_create(Store *store)
{
	return number_hash_create(store, sizeof(Entry), store->params.expected_tids);
}

static int
dynahash_set_keys(Store *store, const uint64 *keys, int nkeys)
{
	int added = 0;

	for (int i = 0; i < nkeys; i++)
	{
		bool found;
		Entry *entry = hash_search(store->state, &keys[i], HASH_ENTER, &found);

		entry->value = ~keys[i];
		added += !found;
	}
	return added;
}

static int
dynahash_find_keys(Store *store, const uint64 *keys, int nkeys)
{
	int right = 0;

	for (int i = 0; i < nkeys; i++)
	{
		const Entry *entry =
			hash_search(store->state, &keys[i], HASH_FIND, NULL);

		right += entry != NULL && entry->value == ~keys[i];
	}
	return right;
}

static int
count_found(Store *store, const uint64 *keys, int nkeys, HASHACTION action)
{
	int present = 0;

	for (int i = 0; i < nkeys; i++)
		present += hash_search(store->state, &keys[i], action, NULL) != NULL;
	return present;
}

static int
dynahash_count_keys(Store *store, const uint64 *keys, int nkeys)
{
	return count_found(store, keys, nkeys, HASH_FIND);
}

static int
dynahash_delete_keys(Store *store, const uint64 *keys, int nkeys)
{
	return count_found(store, keys, nkeys, HASH_REMOVE);
}

static const StoreType dynahash_type = {.name = "dynahash",
										.create = dynahash_create};

const KeyOps dynahash_ops = {
	.store_type = &dynahash_type,
	.set_keys = dynahash_set_keys,
	.count_keys = dynahash_count_keys,
	.find_keys = dynahash_find_keys,
	.delete_keys = dynahash_delete_keys,
};
