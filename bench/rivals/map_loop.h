/*-------------------------------------------------------------------------
 *
 * map_loop.h
 *	  The timed loops over keys, the same for every map in local memory.
 *
 * They are compiled with each map, so a key costs no indirect call.  Before including
 * this, define map_find(), map_set() and map_remove() as pg_always_inline, or just the
 * first and MAP_CANNOT_CHANGE.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_RIVALS_MAP_LOOP_H
#define BENCH_RIVALS_MAP_LOOP_H

#include "bench/rivals/map_key.h"

static int
map_loop(Store *store, KeyOperation operation, const uint64 *words, int nkeys)
{
	const MapKey *keys = (const MapKey *) words;
	void *state = store->state;
	const MapKey *end = keys + nkeys;
	uint64 value;
	int count = 0;

	switch (operation)
	{
		case KEY_FIND:
			for (const MapKey *key = keys; key < end; key++)
				count += map_find(state, key, &value) && value == key_value(key);
			return count;
		case KEY_TEST:
			for (const MapKey *key = keys; key < end; key++)
				count += map_find(state, key, &value);
			return count;
#ifndef MAP_CANNOT_CHANGE
		case KEY_SET:
			for (const MapKey *key = keys; key < end; key++)
				count += !map_set(state, key, key_value(key));
			return count;
		case KEY_DELETE:
			for (const MapKey *key = keys; key < end; key++)
				count += map_remove(state, key);
			return count;
		case KEY_CHURN:
			for (const MapKey *key = keys; key < end; key++)
				count += map_remove(state, key) &&
						 !map_set(state, key, key_value(key));
			return count;
#endif
		default:
			elog(ERROR, "structure \"%s\" cannot change", store->type->name);
	}
}

#endif /* BENCH_RIVALS_MAP_LOOP_H */
