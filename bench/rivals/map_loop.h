/*-------------------------------------------------------------------------
 *
 * map_loop.h
 *	  The timed loops over 64-bit keys, the same for every map in local memory.
 *
 * They are compiled with each map, so a key costs no indirect call.  Before including
 * this, define map_find(), map_set() and map_remove() as pg_always_inline, or just the
 * first and MAP_CANNOT_CHANGE.
 *
 * A key's value is its complement, so that a lookup can be checked.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_RIVALS_MAP_LOOP_H
#define BENCH_RIVALS_MAP_LOOP_H

static int
map_loop(Store *store, KeyOperation operation, const uint64 *keys, int nkeys)
{
	void *state = store->state;
	const uint64 *end = keys + nkeys;
	uint64 value;
	int count = 0;

	switch (operation)
	{
		case KEY_FIND:
			for (const uint64 *key = keys; key < end; key++)
				count += map_find(state, key, &value) && value == ~*key;
			return count;
		case KEY_TEST:
			for (const uint64 *key = keys; key < end; key++)
				count += map_find(state, key, &value);
			return count;
#ifndef MAP_CANNOT_CHANGE
		case KEY_SET:
			for (const uint64 *key = keys; key < end; key++)
				count += !map_set(state, key, ~*key);
			return count;
		case KEY_DELETE:
			for (const uint64 *key = keys; key < end; key++)
				count += map_remove(state, key);
			return count;
		case KEY_CHURN:
			for (const uint64 *key = keys; key < end; key++)
				count += map_remove(state, key) && !map_set(state, key, ~*key);
			return count;
#endif
		default:
			elog(ERROR, "structure \"%s\" cannot change", store->type->name);
	}
}

#endif /* BENCH_RIVALS_MAP_LOOP_H */
