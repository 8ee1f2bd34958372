/*-------------------------------------------------------------------------
 *
 * wide_keys.c
 *	  bench_wide_keys(): the user's uuids or strings, as keys of 16, 32 or 64 bytes.
 *
 * A string is padded with zeros.  Two of type bytea that differ only in their trailing
 * zeros would then be equal, so the longer gets a higher last byte.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "port/pg_bitutils.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/uuid.h"

#include "bench/tree/structures.h"
#include "common/args.h"
#include "common/memory.h"

PG_FUNCTION_INFO_V1(bench_wide_keys);

#define MIN_KEY_SIZE 16
#define MAX_KEY_SIZE 64

typedef struct GivenKey
{
	const char *bytes;
	int length;
	int number; /* its place in the array */
} GivenKey;

typedef struct GivenKeys
{
	GivenKey *keys;
	int count;
	int size; /* once they are padded */
} GivenKeys;

static inline int
compare_given(const GivenKey *a, const GivenKey *b)
{
	int order = memcmp(a->bytes, b->bytes, Min(a->length, b->length));

	return order != 0 ? order : a->length - b->length;
}

#define ST_SORT sort_given
#define ST_ELEMENT_TYPE GivenKey
#define ST_COMPARE compare_given
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

static GivenKey
read_key(Datum value, Oid type, int number)
{
	GivenKey key = {DatumGetPointer(value), UUID_LEN, number};

	/* An array's elements are never toasted. */
	if (type != UUIDOID)
	{
		key.length = VARSIZE_ANY_EXHDR(DatumGetPointer(value));
		key.bytes = VARDATA_ANY(DatumGetPointer(value));
	}
	if (key.length > MAX_KEY_SIZE)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("key %d is too long: it has %d bytes", number + 1,
					   key.length),
				errhint("A key can have up to %d bytes.", MAX_KEY_SIZE));
	return key;
}

static GivenKeys
arg_wide_keys(FunctionCallInfo fcinfo, int argno)
{
	ArrayType *array = arg_array(fcinfo, argno, "keys");
	Oid type = getBaseType(ARR_ELEMTYPE(array));
	GivenKeys given = {.count =
						   ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array))};
	ArrayIterator iterator;
	int shortest = MAX_KEY_SIZE;
	int longest = 0;
	Datum value;
	bool isnull;

	if (type != UUIDOID && type != BYTEAOID && type != TEXTOID &&
		type != VARCHAROID)
		ereport(
			ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
			errmsg("keys of type %s are not supported",
				   format_type_be(ARR_ELEMTYPE(array))),
			errhint(
				"Give uuid, bytea, text or varchar.  For integers, use bench_keys."));
	if (given.count == 0)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("argument \"keys\" must not be empty"));

	given.keys = memory_limit_alloc(given.count, sizeof(GivenKey), "the keys");
	iterator = array_create_iterator(array, 0, NULL);
	for (int i = 0; array_iterate(iterator, &value, &isnull); i++)
	{
		CHECK_FOR_INTERRUPTS();
		given.keys[i] = read_key(value, type, i);
		shortest = Min(shortest, given.keys[i].length);
		longest = Max(longest, given.keys[i].length);
	}
	array_free_iterator(iterator);

	/* Where padding can make keys equal, leave the last byte free to part them. */
	if (type == BYTEAOID && shortest < longest && longest < MAX_KEY_SIZE)
		longest++;
	given.size = pg_nextpower2_32(Max(longest, MIN_KEY_SIZE));
	return given;
}

/* Make a padded key higher than the one before it, if its bytes do not. */
static void
part_keys(uint8 *key, const uint8 *before, int size)
{
	if (memcmp(key, before, size) > 0)
		return;
	if (before[size - 1] == PG_UINT8_MAX)
		ereport(
			ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
			errmsg(
				"too many keys differ only in their byte %d or their trailing zeros",
				size),
			errhint("Any keys of up to %d bytes can be kept apart.", size - 1));
	Assert(memcmp(key, before, size - 1) == 0);
	key[size - 1] = before[size - 1] + 1;
}

/* Fill "set" with the keys in the order given, and return the different ones, ascending. */
static KeySet
pad_keys(GivenKeys given, KeySet *set)
{
	int words = given.size / sizeof(uint64);
	KeySet sorted = {.words = words};

	*set = (KeySet){.count = given.count, .words = words};
	set->keys = memory_limit_alloc(given.count, given.size, "the keys");
	sorted.keys = memory_limit_alloc(given.count, given.size, "the keys");
	sort_given(given.keys, given.count);
	for (int i = 0; i < given.count; i++)
	{
		const GivenKey *key = &given.keys[i];

		CHECK_FOR_INTERRUPTS();
		if (i == 0 || compare_given(key - 1, key) != 0)
		{
			uint8 *padded = (uint8 *) &sorted.keys[sorted.count++ * words];

			memset(padded, 0, given.size);
			memcpy(padded, key->bytes, key->length);
			if (i > 0)
				part_keys(padded, padded - given.size, given.size);
		}
		memcpy(&set->keys[(uint64) key->number * words],
			   &sorted.keys[(sorted.count - 1) * words], given.size);
	}
	pfree(given.keys);
	return sorted;
}

/* For each probe, an absent key that differs from it in as few of its last bytes as will do. */
static uint64 *
make_misses(const KeySet *set, KeySet sorted)
{
	int size = set->words * sizeof(uint64);
	uint64 *misses = memory_limit_alloc(set->nprobes, size, "the probes");
	Rng rng = rng_start(STREAM_KEYS);

	for (uint64 i = 0; i < set->nprobes; i++)
	{
		uint64 *miss =
			memcpy(&misses[i * set->words], &set->probes[i * set->words], size);
		uint8 *bytes = (uint8 *) miss;
		int at = size - 1;

		while (at > 0 && bytes[at] == 0)
			at--;
		for (; find_sorted_key(&sorted, miss) >= 0; at = (at + size - 1) % size)
			bytes[at] = (uint8) rng_next(&rng);
	}
	return misses;
}

Datum
bench_wide_keys(PG_FUNCTION_ARGS)
{
	BenchCall *call = bench_call_begin_timed(fcinfo);
	List *structures = arg_structures(fcinfo, 1, true);
	KeySet set;
	KeySet sorted = pad_keys(arg_wide_keys(fcinfo, 0), &set);

	set = keys_with_probes(set, ORDER_HEAP);
	return race_structures(call, structures, set, sorted,
						   make_misses(&set, sorted));
}
