/*-------------------------------------------------------------------------
 *
 * map.h
 *	  Maps of 64-bit keys that processes share, behind one interface.
 *
 * Each call takes whatever lock its map needs, and gives it up again.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_CONCURRENT_MAP_H
#define BENCH_CONCURRENT_MAP_H

#include "utils/dsa.h"

#include "common/compat.h"

typedef struct SharedMapType
{
	const char *name;

	/* A map has an area to itself, and goes with that. */
	void *(*create)(dsa_area *area, dsa_pointer *handle);
	void *(*attach)(dsa_area *area, dsa_pointer handle);

	/* These tell whether the key was there. */
	bool (*read)(void *map, uint64 key, uint64 *value);
	bool (*set)(void *map, uint64 key, uint64 value);
	bool (*remove)(void *map, uint64 key);

	/* For a server that cannot tell the size of an area. */
	size_t (*bytes)(void *map, uint64 nkeys);
} SharedMapType;

extern const SharedMapType concurrent_tree_map;
extern const SharedMapType locked_tree_map;
extern const SharedMapType core_tree_map; /* if HAVE_CORE_RADIX_TREE */
extern const SharedMapType dshash_map;

#endif /* BENCH_CONCURRENT_MAP_H */
