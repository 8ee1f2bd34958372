/*-------------------------------------------------------------------------
 *
 * key_dynahash.c
 *	  The map "dynahash".
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "bench/rivals/dynahash.h"

static void *
dynahash_create(Store *store)
{
	return key_hash_create(store, sizeof(MapEntry), store->params.expected_tids);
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

const MapType MAP_NAME(dynahash) = {
	.store = {.name = "dynahash", .create = dynahash_create},
	.find = map_find,
	.set = map_set,
	.remove = map_remove,
	.loop = map_loop,
	.inspect = dynahash_inspect,
};
