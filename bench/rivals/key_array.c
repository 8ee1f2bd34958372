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

#include "bench/rivals/map.h"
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
	uint64 left = ((const MapEntry *) a)->key;
	uint64 right = ((const MapEntry *) b)->key;

	return (left > right) - (left < right);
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
search(const SortedArray *array, uint64 key)
{
	const MapEntry *base = array->entries;

	for (uint64 n = array->count; n > 1;)
	{
		const MapEntry *middle = base + n / 2;

		n -= n / 2;
		art_prefetch(base + n / 2);
		art_prefetch(middle + n / 2);
		base = middle->key <= key ? middle : base;
	}
	return base;
}

static pg_always_inline bool
map_find(void *array, const void *key, uint64 *value)
{
	const MapEntry *entry = search(array, *(const uint64 *) key);

	*value = entry->value;
	return entry->key == *(const uint64 *) key;
}

#define MAP_CANNOT_CHANGE
#include "bench/rivals/map_loop.h"

/* Keys that repeat are found out only when the array is sealed. */
static int
sorted_loop(Store *store, KeyOperation operation, const uint64 *keys, int nkeys)
{
	SortedArray *array = store->state;

	if (operation != KEY_SET)
		return map_loop(store, operation, keys, nkeys);
	reserve(store, array, array->count + nkeys);
	if (store->over_limit)
		return 0;
	for (int i = 0; i < nkeys; i++)
		array->entries[array->count + i] = (MapEntry){keys[i], ~keys[i]};
	array->count += nkeys;
	return nkeys;
}

static int
sorted_scan_range(Store *store, KeyRange range)
{
	const SortedArray *array = store->state;
	const MapEntry *entry = search(array, range.first);
	const MapEntry *end = array->entries + array->count;
	int right = 0;

	for (entry += entry->key < range.first;
		 entry < end && entry->key <= range.last; entry++)
		right += entry->value == ~entry->key;
	return right;
}

const MapType sorted_array_map = {
	.store = {.name = "sorted_array", .create = sorted_create},
	.find = map_find,
	.loop = sorted_loop,
	.seal_keys = sorted_seal_keys,
	.scan_range = sorted_scan_range,
};
