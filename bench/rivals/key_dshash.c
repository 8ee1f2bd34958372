/*-------------------------------------------------------------------------
 *
 * key_dshash.c
 *	  The map "dshash", which has a lock for each of 128 partitions.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "lib/dshash.h"

#include "bench/rivals/map_key.h"

/* An entry has a link and its hash before it, and up to three buckets. */
#define BYTES_PER_ENTRY (sizeof(MapEntry) + 5 * sizeof(dsa_pointer))

static int
compare_keys(const void *a, const void *b, size_t size, void *arg)
{
	return *(const uint64 *) a != *(const uint64 *) b;
}

static dshash_hash
hash_key(const void *key, size_t size, void *arg)
{
	return (dshash_hash) rng_mix(*(const uint64 *) key);
}

static void *
map_create(Store *store)
{
	dshash_table *table;
	dshash_parameters parameters = {.key_size = sizeof(uint64),
									.entry_size = sizeof(MapEntry),
									.compare_function = compare_keys,
									.hash_function = hash_key,
									.tranche_id = store_tranche_id()};

#if PG_VERSION_NUM >= 170000
	parameters.copy_function = dshash_memcpy;
#endif
	if (store->attached)
		return dshash_attach(store->area, &parameters, store->root, NULL);
	table = dshash_create(store->area, &parameters, NULL);
	store->root = dshash_get_hash_table_handle(table);
	return table;
}

static bool
map_find(void *table, const void *key, uint64 *value)
{
	MapEntry *entry = dshash_find(table, key, false);

	if (entry == NULL)
		return false;
	*value = entry->value;
	dshash_release_lock(table, entry);
	return true;
}

static bool
map_set(void *table, const void *key, uint64 value)
{
	bool found;
	MapEntry *entry = dshash_find_or_insert(table, key, &found);

	entry->value = value;
	dshash_release_lock(table, entry);
	return found;
}

static bool
map_remove(void *table, const void *key)
{
	return dshash_delete_key(table, key);
}

/* For a server that cannot tell the size of an area.  ntids counts the keys loaded. */
static size_t
map_usage(const Store *store)
{
	return store->ntids * BYTES_PER_ENTRY;
}

const MapType dshash_map = {
	.store.name = "dshash",
	.store.create = map_create,
	.store.usage = map_usage,
	.store.has_area = true,
	.find = map_find,
	.set = map_set,
	.remove = map_remove,
};
