/*-------------------------------------------------------------------------
 *
 * key_dshash.c
 *	  The map "dshash", which has a lock for each of 128 partitions.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "lib/dshash.h"

#include "bench/rivals/map.h"
#include "common/mix.h"

typedef struct Entry
{
	uint64 key;
	uint64 value;
} Entry;

typedef struct HashState
{
	MapArea shared;
	dshash_table *table;
} HashState;

/* An entry has a link and its hash before it, and up to three buckets. */
#define BYTES_PER_ENTRY (sizeof(Entry) + 5 * sizeof(dsa_pointer))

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
open_table(dsa_area *area, dsa_pointer root)
{
	HashState *state = palloc(sizeof(HashState));
	dshash_parameters parameters = {.key_size = sizeof(uint64),
									.entry_size = sizeof(Entry),
									.compare_function = compare_keys,
									.hash_function = hash_key,
									.tranche_id = store_tranche_id()};

#if PG_VERSION_NUM >= 170000
	parameters.copy_function = dshash_memcpy;
#endif
	state->table = DsaPointerIsValid(root) ?
					   dshash_attach(area, &parameters, root, NULL) :
					   dshash_create(area, &parameters, NULL);
	state->shared = (MapArea){area, dshash_get_hash_table_handle(state->table)};
	return state;
}

static void *
map_create(Store *store)
{
	return open_table(dsa_create(store_tranche_id()), InvalidDsaPointer);
}

static void *
map_attach(StoreHandle handle)
{
	return open_table(dsa_attach(handle.area), handle.pointer);
}

static bool
map_find(void *state, const void *key, uint64 *value)
{
	dshash_table *table = ((HashState *) state)->table;
	Entry *entry = dshash_find(table, key, false);

	if (entry == NULL)
		return false;
	*value = entry->value;
	dshash_release_lock(table, entry);
	return true;
}

static bool
map_set(void *state, const void *key, uint64 value)
{
	dshash_table *table = ((HashState *) state)->table;
	bool found;
	Entry *entry = dshash_find_or_insert(table, key, &found);

	entry->value = value;
	dshash_release_lock(table, entry);
	return found;
}

static bool
map_remove(void *state, const void *key)
{
	return dshash_delete_key(((HashState *) state)->table, key);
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
	MAP_AREA_CALLBACKS(map_attach),
	.find = map_find,
	.set = map_set,
	.remove = map_remove,
};
