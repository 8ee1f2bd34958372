/*-------------------------------------------------------------------------
 *
 * dynahash.h
 *	  A local dynahash table of MapKeys, for the store "hash" and the map "dynahash".
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_RIVALS_DYNAHASH_H
#define BENCH_RIVALS_DYNAHASH_H

#include "utils/hsearch.h"

#include "bench/rivals/map_key.h"

#define MIN_INITIAL_ENTRIES 256

/* Creating a bigger table would take too long to go without a cancel. */
#define MAX_INITIAL_ENTRIES (16 * 1024 * 1024)

static uint32
hash_map_key(const void *key, Size keysize)
{
	return key_hash(key);
}

static int
match_map_keys(const void *a, const void *b, Size keysize)
{
	return !keys_are_equal(a, b);
}

/* NULL if so many entries, with a word more for each, are over the store's limit. */
static HTAB *
key_hash_create(Store *store, Size entry_size, uint64 nentries)
{
	HASHCTL control = {
		.keysize = sizeof(MapKey),
		.entrysize = entry_size,
		.hash = hash_map_key,
		.match = match_map_keys,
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

#endif /* BENCH_RIVALS_DYNAHASH_H */
