/*-------------------------------------------------------------------------
 *
 * model.c
 *	  Checking the header of scripts/bench --patch against a sorted array.
 *
 * A race asks only for keys that are there, and sets each once, so much can be wrong that it
 * would never see.  These trees are instances of their own: another caller of a twin's
 * functions would change what the compiler inlines there.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "fmgr.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "bench/harness/race.h"
#include "common/random.h"

PG_FUNCTION_INFO_V1(bench_patch_check);

/* The sizes of values in words, up to that of the TidStore's largest. */
static const int value_words[8] = {1, 1, 2, 3, 4, 6, 9, 33};

/* With values of several sizes, bit 0 is the tree's, and the next three give the size. */
typedef union Value
{
	uint64 fixed;
	uintptr_t words[33];
} Value;

#define VARLEN_SIZE(value) \
	(value_words[(value)->words[0] >> 1 & 7] * sizeof(uintptr_t))

#define RT_PREFIX fixed
#define RT_SCOPE static inline
#define RT_DECLARE
#define RT_DEFINE
#define RT_USE_DELETE
#define RT_VALUE_TYPE uint64
#include PATCHED_HEADER

#define RT_PREFIX varlen
#define RT_SCOPE static inline
#define RT_DECLARE
#define RT_DEFINE
#define RT_USE_DELETE
#define RT_VALUE_TYPE Value
#define RT_VARLEN_VALUE_SIZE(value) VARLEN_SIZE(value)
#define RT_RUNTIME_EMBEDDABLE_VALUE
#include PATCHED_HEADER

/* Every key below this is tried.  It makes three levels. */
#define NUM_LOW_KEYS (2 * 65536)

#define RANDOM_STEPS 5000

typedef struct Entry
{
	uint64 key;
	Value value;
} Entry;

typedef struct Model
{
	bool is_varlen;
	MemoryContext context; /* the tree's */
	void *tree;
	Entry *entries; /* ascending */
	int count;
	Rng rng;
} Model;

/* Call a function of whichever tree the model has, for a bool or for a pointer. */
#define CALL(model, function, ...) \
	((model)->is_varlen ? varlen_##function(__VA_ARGS__) : \
						  fixed_##function(__VA_ARGS__))
#define FETCH(model, function, ...) \
	((model)->is_varlen ? (void *) varlen_##function(__VA_ARGS__) : \
						  (void *) fixed_##function(__VA_ARGS__))

static void
require(const Model *model, bool right, const char *function, uint64 key,
		const char *what)
{
	if (!right)
		elog(ERROR,
			 "structure \"patched\" gave a wrong answer: %s for key %llu %s, in a tree of %d keys with values of %s",
			 function, (unsigned long long) key, what, model->count,
			 model->is_varlen ? "several sizes" : "8 bytes");
}

/* Is the key there?  *entry is where it is, or belongs. */
static bool
locate(const Model *model, uint64 key, Entry **entry)
{
	int low = 0;

	for (int high = model->count; low < high;)
	{
		int middle = (low + high) / 2;

		if (model->entries[middle].key < key)
			low = middle + 1;
		else
			high = middle;
	}
	*entry = &model->entries[low];
	return low < model->count && (*entry)->key == key;
}

static bool
has_value(const Model *model, const Entry *entry, const void *found)
{
	const uintptr_t *words = found;

	if (!model->is_varlen)
		return *(const uint64 *) found == entry->value.fixed;
	return words[0] >> 1 == entry->value.words[0] >> 1 &&
		   memcmp(words + 1, entry->value.words + 1,
				  VARLEN_SIZE(&entry->value) - sizeof(uintptr_t)) == 0;
}

static void
check_find(const Model *model, uint64 key)
{
	Entry *entry;
	bool present = locate(model, key, &entry);
	const void *found = FETCH(model, find, model->tree, key);

	require(model, (found != NULL) == present, "RT_FIND", key,
			present ? "found nothing" : "found a value where there is none");
	require(model, !present || has_value(model, entry, found), "RT_FIND", key,
			"found another value than was set");
}

/* A value of 0 looks like an empty slot, so it comes often. */
static void
check_set(Model *model, uint64 key)
{
	Entry *entry;
	bool present = locate(model, key, &entry);
	Value value = {0};

	if (rng_below(&model->rng, 8) > 0)
		for (int i = 0; i < lengthof(value.words); i++)
			value.words[i] = rng_next(&model->rng);
	if (model->is_varlen)
		value.words[0] &= ~(uintptr_t) 1;

	if (!present)
		memmove(entry + 1, entry,
				(model->entries + model->count++ - entry) * sizeof(Entry));
	*entry = (Entry){key, value};
	require(model,
			CALL(model, set, model->tree, key, (void *) &value) == present,
			"RT_SET", key,
			present ? "returned false though it was there" :
					  "returned true though it was new");
}

static void
check_delete(Model *model, uint64 key)
{
	Entry *entry;
	bool present = locate(model, key, &entry);

	require(model, CALL(model, delete, model->tree, key) == present,
			"RT_DELETE", key,
			present ? "returned false though it was there" :
					  "returned true though it was absent");
	if (present)
		memmove(entry, entry + 1,
				(model->entries + --model->count - entry) * sizeof(Entry));
}

/* Search for every key, and iterate. */
static void
check_contents(const Model *model)
{
	void *iter;
	uint64 key = 0;

	CHECK_FOR_INTERRUPTS();
	report_turn("patched", "lookup");
	for (int i = 0; i < model->count; i++)
		check_find(model, model->entries[i].key);

	report_turn("patched", "iterate");
	iter = FETCH(model, begin_iterate, model->tree);
	for (const Entry *entry = model->entries;
		 entry < model->entries + model->count; entry++)
	{
		const void *found = FETCH(model, iterate_next, iter, &key);

		require(model,
				found != NULL && key == entry->key &&
					has_value(model, entry, found),
				"RT_ITERATE_NEXT", entry->key,
				"did not return it in its turn, with its value");
	}
	if (FETCH(model, iterate_next, iter, &key) != NULL)
		require(model, false, "RT_ITERATE_NEXT", key,
				"returned it after the last key");
	CALL(model, end_iterate, iter);
}

/*
 * Set or delete a key, and try the keys around it.  One that differs in a high bit leads to
 * the same slot, in a tree that is not yet so tall.
 */
static void
change(Model *model, uint64 key, bool is_set)
{
	Entry *entry;

	report_turn("patched", is_set ? "load" : "delete");
	(is_set ? check_set : check_delete)(model, key);

	report_turn("patched", "lookup");
	for (int step = -1; step <= 1; step++)
		check_find(model, key + step);
	for (int bit = 0; bit < 64; bit++)
		check_find(model, key ^ UINT64CONST(1) << bit);

	report_turn("patched", "delete");
	key ^= UINT64CONST(1) << rng_below(&model->rng, 64);
	if (!locate(model, key, &entry))
		check_delete(model, key);
	check_contents(model);
}

static void
renew_tree(Model *model)
{
	report_turn("patched", "destroy");
	if (model->tree != NULL)
		CALL(model, free, model->tree);
	report_turn("patched", "load");
	MemoryContextReset(model->context);
	model->tree = FETCH(model, create, model->context);
	model->count = 0;
	check_contents(model);
}

/* Take one node through every size, overwrite all that it has, and empty it. */
static void
check_node(Model *model, uint64 base, int shift, int stride)
{
	renew_tree(model);
	for (int i = 0; i < 3 * 256; i++)
		change(model, base ^ (uint64) (uint8) (i * stride) << shift,
			   i < 2 * 256);
}

/* Make the tree taller by any number of levels: from nothing, from one key, and emptied. */
static void
check_heights(Model *model, uint64 first, uint64 second)
{
	renew_tree(model);
	change(model, first, true);
	change(model, second, true);
	change(model, first, false);
	change(model, second, false);
	change(model, second, true);
	change(model, first, true);
}

/* Nodes grow and shrink again and again, and take over the memory of others. */
static void
check_random_changes(Model *model, uint64 mask)
{
	renew_tree(model);
	for (int i = 0; i < RANDOM_STEPS; i++)
	{
		bool is_filling = i / 1000 % 2 == 0;

		change(model, rng_next(&model->rng) & mask,
			   is_filling == (rng_below(&model->rng, 64) > 0));
	}
}

/* With both parities, each key is once present and once absent. */
static void
check_low_keys(Model *model, int parity)
{
	renew_tree(model);
	report_turn("patched", "load");
	for (int key = parity; key < NUM_LOW_KEYS; key += 2)
		check_set(model, key);
	require(model,
			CALL(model, memory_usage, model->tree) >=
				model->count * sizeof(uint32),
			"RT_MEMORY_USAGE", NUM_LOW_KEYS - 1,
			"and all below it is less than their values need");
	check_contents(model);
	report_turn("patched", "lookup");
	for (int key = 1 - parity; key < NUM_LOW_KEYS; key += 2)
		check_find(model, key);
	report_turn("patched", "delete");
	for (int key = NUM_LOW_KEYS - 1; key >= 0; key--)
		check_delete(model, key);
	check_contents(model);
}

static void
check_tree(Model *model)
{
	for (int shift = 0; shift < 64; shift += BITS_PER_BYTE)
	{
		uint64 lowest = UINT64CONST(1) << shift;

		/* These strides go up, down and all over. */
		check_node(model, 0, shift, 1);
		check_node(model, PG_UINT64_MAX, shift, 1);
		check_node(model, 1, shift, 101);
		for (int bits = 0; bits < 64; bits++)
		{
			check_heights(model, lowest - 1, UINT64CONST(1) << bits);
			check_heights(model, PG_UINT64_MAX >> bits, lowest);
		}
	}
	check_random_changes(model, 0xFF);
	check_random_changes(model, UINT64CONST(0x8000000100009F01));
	check_low_keys(model, 0);
	check_low_keys(model, 1);
}

/* () -> void.  A wrong answer is an error. */
Datum
bench_patch_check(PG_FUNCTION_ARGS)
{
	Model model = {
		.context = AllocSetContextCreate(CurrentMemoryContext, "checked tree",
										 ALLOCSET_DEFAULT_SIZES),
		.entries = palloc(NUM_LOW_KEYS / 2 * sizeof(Entry)),
	};

	check_tree(&model);
	model.is_varlen = true;
	model.tree = NULL;
	check_tree(&model);
	PG_RETURN_VOID();
}
