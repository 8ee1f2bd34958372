/*-------------------------------------------------------------------------
 *
 * dshash_map.c
 *	  The server's dshash, which has a lock for each of 128 partitions.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "lib/dshash.h"

#include "bench/concurrent/map.h"
#include "bench/rivals/store.h"
#include "common/mix.h"

typedef struct Entry
{
	uint64 key;
	uint64 value;
} Entry;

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

static dshash_parameters
parameters(void)
{
	return (dshash_parameters)
	{
		.key_size = sizeof(uint64), .entry_size = sizeof(Entry),
		.compare_function = compare_keys, .hash_function = hash_key,
#if PG_VERSION_NUM >= 170000
		.copy_function = dshash_memcpy,
#endif
		.tranche_id = store_tranche_id(),
	};
}

static void *
dshash_map_create(dsa_area *area, dsa_pointer *handle)
{
	dshash_parameters params = parameters();
	dshash_table *table = dshash_create(area, &params, NULL);

	*handle = dshash_get_hash_table_handle(table);
	return table;
}

static void *
dshash_map_attach(dsa_area *area, dsa_pointer handle)
{
	dshash_parameters params = parameters();

	return dshash_attach(area, &params, handle, NULL);
}

static bool
dshash_map_read(void *table, uint64 key, uint64 *value)
{
	Entry *entry = dshash_find(table, &key, false);

	if (entry == NULL)
		return false;
	*value = entry->value;
	dshash_release_lock(table, entry);
	return true;
}

static bool
dshash_map_set(void *table, uint64 key, uint64 value)
{
	bool found;
	Entry *entry = dshash_find_or_insert(table, &key, &found);

	entry->value = value;
	dshash_release_lock(table, entry);
	return found;
}

static bool
dshash_map_remove(void *table, uint64 key)
{
	return dshash_delete_key(table, &key);
}

static size_t
dshash_map_bytes(void *table, uint64 nkeys)
{
	return nkeys * BYTES_PER_ENTRY;
}

const SharedMapType dshash_map = {
	.name = "dshash",
	.create = dshash_map_create,
	.attach = dshash_map_attach,
	.read = dshash_map_read,
	.set = dshash_map_set,
	.remove = dshash_map_remove,
	.bytes = dshash_map_bytes,
};
