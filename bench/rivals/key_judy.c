/*-------------------------------------------------------------------------
 *
 * key_judy.c
 *	  The map "judy": JudyL for numbers, and JudyHS for strings of bytes.
 *
 * The library calls malloc.  Its sizes are its own counts, which leave out what malloc adds.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "bench/rivals/map_key.h"

#ifdef HAVE_JUDY

#include <Judy.h>

#include "miscadmin.h"

#define IS_JUDY_L (KEY_WORDS == 1)

/* JudyHS has no count until it is freed.  It takes about this for a key, beside the entry. */
#define HS_BYTES_A_KEY 32

typedef struct JudyMap
{
	Pvoid_t array;
	uint64 nkeys;
	MemoryContextCallback callback;
} JudyMap;

/* Returns its bytes. */
static size_t
free_array(JudyMap *map)
{
	map->nkeys = 0;
	return IS_JUDY_L ? JudyLFreeArray(&map->array, PJE0) :
					   JudyHSFreeArray(&map->array, PJE0);
}

static void
free_with_context(void *map)
{
	free_array(map);
}

static void *
judy_create(Store *store)
{
	JudyMap *map = palloc0(sizeof(JudyMap));

	map->callback =
		(MemoryContextCallback){.func = free_with_context, .arg = map};
	MemoryContextRegisterResetCallback(store->context, &map->callback);
	return map;
}

compat_noreturn static void
report_failure(void)
{
	ereport(ERROR, errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory"),
			errdetail("The Judy library could not allocate a node."));
}

static pg_always_inline bool
map_find(void *state, const void *key, uint64 *value)
{
	Pcvoid_t array = ((JudyMap *) state)->array;
	PPvoid_t cell =
		IS_JUDY_L ? JudyLGet(array, *(const uint64 *) key, PJE0) :
					JudyHSGet(array, unconstify(void *, key), sizeof(MapKey));

	if (cell != NULL)
		*value = (uintptr_t) *cell;
	return cell != NULL;
}

/* A new key's cell is 0.  So the one key whose value is 0 needs a search beforehand. */
static pg_always_inline bool
map_set(void *state, const void *key, uint64 value)
{
	JudyMap *map = state;
	bool found = value == 0 && map_find(map, key, &value);
	PPvoid_t cell = IS_JUDY_L ?
						JudyLIns(&map->array, *(const uint64 *) key, PJE0) :
						JudyHSIns(&map->array, unconstify(void *, key),
								  sizeof(MapKey), PJE0);

	if (cell == PPJERR)
		report_failure();
	found |= *cell != NULL;
	*cell = (void *) (uintptr_t) value;
	map->nkeys += !found;
	return found;
}

static pg_always_inline bool
map_remove(void *state, const void *key)
{
	JudyMap *map = state;
	int removed = IS_JUDY_L ?
					  JudyLDel(&map->array, *(const uint64 *) key, PJE0) :
					  JudyHSDel(&map->array, unconstify(void *, key),
								sizeof(MapKey), PJE0);

	if (removed == JERR)
		report_failure();
	map->nkeys -= removed;
	return removed;
}

#include "bench/rivals/map_loop.h"

static size_t
judy_size(const Store *store)
{
	const JudyMap *map = store->state;

	return IS_JUDY_L ? JudyLMemUsed(map->array) :
					   map->nkeys * (sizeof(MapEntry) + HS_BYTES_A_KEY);
}

#if IS_JUDY_L
static int
judy_scan_range(Store *store, const uint64 *range)
{
	Pcvoid_t array = ((JudyMap *) store->state)->array;
	Word_t key = range[0];
	int right = 0;

	for (PPvoid_t cell = JudyLFirst(array, &key, PJE0);
		 cell != NULL && key <= range[1]; cell = JudyLNext(array, &key, PJE0))
		right += (uintptr_t) *cell == key_value(&(MapKey){{key}});
	return right;
}
#else
static size_t
judy_size_by_reload(Store *store, const uint64 *keys, uint64 count)
{
	size_t bytes = free_array(store->state);

	for (uint64 i = 0; i < count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		map_loop(store, KEY_SET, &keys[i * KEY_WORDS], 1);
	}
	return bytes;
}
#endif

const MapType MAP_NAME(judy) = {
	.store = {.name = "judy", .create = judy_create, .size = judy_size},
	.find = map_find,
	.set = map_set,
	.remove = map_remove,
	.loop = map_loop,
#if IS_JUDY_L
	.scan_range = judy_scan_range,
#else
	.size_by_reload = judy_size_by_reload,
#endif
};

#endif /* HAVE_JUDY */
