/*-------------------------------------------------------------------------
 *
 * map_key.h
 *	  The keys of the maps in local memory.
 *
 * The Makefile compiles such a map once for each KEY_WORDS.  A key of one word is a number.
 * A longer one is a string of bytes, in the order of memcmp.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_RIVALS_MAP_KEY_H
#define BENCH_RIVALS_MAP_KEY_H

#include "port/pg_bswap.h"

#include "bench/rivals/map.h"
#include "common/mix.h"

#ifndef KEY_WORDS
#define KEY_WORDS 1
#endif

/* The name of this file's MapType. */
#define MAP_NAME(name) MAP_OF_WIDTH(name, KEY_WORDS)

typedef struct MapKey
{
	uint64 words[KEY_WORDS];
} MapKey;

/* As the rivals hold a key with its value. */
typedef struct MapEntry
{
	MapKey key;
	uint64 value;
} MapEntry;

/* A key's value follows from it, so that a lookup can be checked. */
static inline uint64
key_value(const MapKey *key)
{
	uint64 sum = 0;

	for (int i = 0; i < KEY_WORDS; i++)
		sum += key->words[i];
	return ~sum;
}

static inline uint32
key_hash(const MapKey *key)
{
	uint64 hash = key->words[0];

	for (int i = 1; i < KEY_WORDS; i++)
		hash = (hash ^ hash >> 32) * UINT64CONST(0x9E3779B97F4A7C15) +
			   key->words[i];
	return (uint32) rng_mix(hash);
}

static inline bool
keys_are_equal(const MapKey *a, const MapKey *b)
{
	uint64 difference = 0;

	for (int i = 0; i < KEY_WORDS; i++)
		difference |= a->words[i] ^ b->words[i];
	return difference == 0;
}

static inline bool
key_is_below(const MapKey *a, const MapKey *b)
{
#if KEY_WORDS == 1
	return a->words[0] < b->words[0];
#else
	int i = 0;

	while (i < KEY_WORDS - 1 && a->words[i] == b->words[i])
		i++;
	return pg_ntoh64(a->words[i]) < pg_ntoh64(b->words[i]);
#endif
}

#endif /* BENCH_RIVALS_MAP_KEY_H */
