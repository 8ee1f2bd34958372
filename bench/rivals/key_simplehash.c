/*-------------------------------------------------------------------------
 *
 * key_simplehash.c
 *	  The map "simplehash", which is made with room for all the keys.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "bench/rivals/map_key.h"

typedef struct Entry
{
	MapKey key;
	uint64 value;
	char status;
} Entry;

#define SH_PREFIX table
#define SH_ELEMENT_TYPE Entry
#define SH_KEY_TYPE MapKey
#define SH_KEY key
#define SH_HASH_KEY(table, key) key_hash(&(key))
#define SH_EQUAL(table, a, b) keys_are_equal(&(a), &(b))
#define SH_SCOPE static inline pg_attribute_unused()
#define SH_USE_NONDEFAULT_ALLOCATOR
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

/* simplehash.h's own, which it does not leave defined in every version. */
#define FILL_FACTOR 0.9

static inline void *
table_allocate(table_hash *table, Size size)
{
	return palloc0_interruptible(table->ctx, size);
}

static inline void
table_free(table_hash *table, void *pointer)
{
	pfree(pointer);
}

/* As table_create() works it out. */
static uint64
first_size(const Store *store)
{
	return pg_nextpower2_64(Max(store->params.expected_tids / FILL_FACTOR, 2));
}

static void *
simplehash_create(Store *store)
{
	if (!store_may_allocate(store, (double) first_size(store) * sizeof(Entry)))
		return NULL;
	return table_create(store_data_context(store), store->params.expected_tids,
						NULL);
}

static pg_always_inline bool
map_find(void *table, const void *key, uint64 *value)
{
	const Entry *entry = table_lookup(table, *(const MapKey *) key);

	if (entry != NULL)
		*value = entry->value;
	return entry != NULL;
}

static pg_always_inline bool
map_set(void *table, const void *key, uint64 value)
{
	bool found;

	table_insert(table, *(const MapKey *) key, &found)->value = value;
	return found;
}

static pg_always_inline bool
map_remove(void *table, const void *key)
{
	return table_delete(table, *(const MapKey *) key);
}

/* The insert is then inlined, as it is in a program that has one call of it. */
static int map_loop(Store *store, KeyOperation operation, const uint64 *words,
					int nkeys) __attribute__((flatten));

#include "bench/rivals/map_loop.h"

/* It also doubles when it has room, if an insert meets a long run of entries. */
static void
simplehash_inspect(const Store *store, void *facts)
{
	uint64 size = ((table_hash *) store->state)->size;

	((MapFacts *) facts)->growth =
		size == first_size(store) ?
			"made at its final size" :
			psprintf("grew from " UINT64_FORMAT " to " UINT64_FORMAT " buckets",
					 first_size(store), size);
}

const MapType MAP_NAME(simplehash) = {
	.store = {.name = "simplehash", .create = simplehash_create},
	.find = map_find,
	.set = map_set,
	.remove = map_remove,
	.loop = map_loop,
	.inspect = simplehash_inspect,
};
