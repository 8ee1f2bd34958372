/*-------------------------------------------------------------------------
 *
 * key_simplehash.c
 *	  The map "simplehash", which is made at its final size.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "bench/rivals/key_ops.h"
#include "common/mix.h"

typedef struct Entry
{
	uint64 key;
	uint64 value;
	char status;
} Entry;

#define SH_PREFIX table
#define SH_ELEMENT_TYPE Entry
#define SH_KEY_TYPE uint64
#define SH_KEY key
#define SH_HASH_KEY(table, key) ((uint32) rng_mix(key))
#define SH_EQUAL(table, a, b) ((a) == (b))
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

static void *
simplehash_create(Store *store)
{
	uint64 nkeys = store->params.expected_tids;

	if (!store_may_allocate(store,
							(double) pg_nextpower2_64(nkeys / FILL_FACTOR + 1) *
								sizeof(Entry)))
		return NULL;
	return table_create(store_data_context(store), nkeys, NULL);
}

static int
simplehash_set_keys(Store *store, const uint64 *keys, int nkeys)
{
	table_hash *table = store->state;
	int added = 0;

	for (int i = 0; i < nkeys; i++)
	{
		bool found;

		table_insert(table, keys[i], &found)->value = ~keys[i];
		added += !found;
	}
	return added;
}

static int
simplehash_find_keys(Store *store, const uint64 *keys, int nkeys)
{
	table_hash *table = store->state;
	int right = 0;

	for (int i = 0; i < nkeys; i++)
	{
		const Entry *entry = table_lookup(table, keys[i]);

		right += entry != NULL && entry->value == ~keys[i];
	}
	return right;
}

static int
simplehash_count_keys(Store *store, const uint64 *keys, int nkeys)
{
	table_hash *table = store->state;
	int present = 0;

	for (int i = 0; i < nkeys; i++)
		present += table_lookup(table, keys[i]) != NULL;
	return present;
}

static int
simplehash_delete_keys(Store *store, const uint64 *keys, int nkeys)
{
	table_hash *table = store->state;
	int deleted = 0;

	for (int i = 0; i < nkeys; i++)
		deleted += table_delete(table, keys[i]);
	return deleted;
}

static const StoreType simplehash_type = {.name = "simplehash",
										  .create = simplehash_create};

const KeyOps simplehash_ops = {
	.store_type = &simplehash_type,
	.set_keys = simplehash_set_keys,
	.count_keys = simplehash_count_keys,
	.find_keys = simplehash_find_keys,
	.delete_keys = simplehash_delete_keys,
};
