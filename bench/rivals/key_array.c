/*-------------------------------------------------------------------------
 *
 * key_array.c
 *	  The map "sorted_array": keys are appended, sorted once, and then only read.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "lib/qunique.h"
#include "miscadmin.h"

#include "bench/rivals/map_key.h"
#include "radixtree/port.h"

typedef struct SortedArray
{
	MapEntry *entries;
	uint64 count;
	uint64 capacity;
	MemoryContext context;
} SortedArray;

static inline int
compare_entries(const void *a, const void *b)
{
	const MapKey *left = &((const MapEntry *) a)->key;
	const MapKey *right = &((const MapEntry *) b)->key;

	return key_is_below(right, left) - key_is_below(left, right);
}

#define ST_SORT sort_entries
#define ST_ELEMENT_TYPE MapEntry
#define ST_COMPARE compare_entries
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

static void
reserve(Store *store, SortedArray *array, uint64 count)
{
	array->entries = store_grow_array(store, array->context, array->entries,
									  &array->capacity, count, sizeof(MapEntry));
}

static void *
sorted_create(Store *store)
{
	SortedArray *array = palloc0(sizeof(SortedArray));

	array->context = store_data_context(store);
	reserve(store, array, store->params.expected_tids);
	return array;
}

static uint64
sorted_seal_keys(Store *store)
{
	SortedArray *array = store->state;
	uint64 appended = array->count;

	sort_entries(array->entries, appended);
	array->count = array->capacity =
		qunique(array->entries, appended, sizeof(MapEntry), compare_entries);
	array->entries =
		repalloc_huge(array->entries, array->count * sizeof(MapEntry));
	return appended - array->count;
}

/* The last entry that is not above the key, or else the first.  As in array_inline. */
static inline const MapEntry *
search(const SortedArray *array, const MapKey *key)
{
	const MapEntry *base = array->entries;

	for (uint64 n = array->count; n > 1;)
	{
		const MapEntry *middle = base + n / 2;

		n -= n / 2;
		art_prefetch(base + n / 2);
		art_prefetch(middle + n / 2);
		base = key_is_below(key, &middle->key) ? base : middle;
	}
	return base;
}

static pg_always_inline bool
map_find(void *array, const void *key, uint64 *value)
{
	const MapEntry *entry = search(array, key);

	*value = entry->value;
	return keys_are_equal(&entry->key, key);
}

#define MAP_CANNOT_CHANGE
#include "bench/rivals/map_loop.h"

/* Keys that repeat are found out only when the array is sealed. */
static int
sorted_loop(Store *store, KeyOperation operation, const uint64 *words, int nkeys)
{
	const MapKey *keys = (const MapKey *) words;
	SortedArray *array = store->state;

	if (operation != KEY_SET)
		return map_loop(store, operation, words, nkeys);
	reserve(store, array, array->count + nkeys);
	if (store->over_limit)
		return 0;
	for (int i = 0; i < nkeys; i++)
		array->entries[array->count + i] =
			(MapEntry){keys[i], key_value(&keys[i])};
	array->count += nkeys;
	return nkeys;
}

static int
sorted_scan_range(Store *store, const uint64 *range)
{
	const MapKey *first = (const MapKey *) range;
	const MapKey *last = first + 1;
	const SortedArray *array = store->state;
	const MapEntry *entry = search(array, first);
	const MapEntry *end = array->entries + array->count;
	int right = 0;

	for (entry += key_is_below(&entry->key, first);
		 entry < end && !key_is_below(last, &entry->key); entry++)
		right += entry->value == key_value(&entry->key);
	return right;
}

const MapType MAP_NAME(sorted_array) = {
	.store = {.name = "sorted_array", .create = sorted_create},
	.find = map_find,
	.loop = sorted_loop,
	.seal_keys = sorted_seal_keys,
	.scan_range = sorted_scan_range,
};
