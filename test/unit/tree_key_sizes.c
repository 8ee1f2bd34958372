/*-------------------------------------------------------------------------
 *
 * test/unit/tree_key_sizes.c
 *	  RT_KEY_SIZE around the edges of a word, with keys that part at any byte.
 *
 * The rig's wide keys are made from numbers, and so part at only eight of their bytes.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "check.h"
#include "dice.h"

#define MAX_SIZE 64
#define NKEYS 2500

typedef struct SizedTree
{
	int size;
	void *(*create)(MemoryContext context);
	bool (*set)(void *tree, const void *key, uint32 *value);
	uint32 *(*find)(void *tree, const void *key);
	uint32 *(*find_le)(void *tree, const void *key, void *found);
	uint64 (*delete_range)(void *tree, const void *first, const void *last);
	void *(*begin_iterate)(void *tree);
	uint32 *(*iterate_next)(void *iter, void *key);
	bool (*verify)(void *tree, const char **reason);
} SizedTree;

#define SIZE 1
#include "sized_tree.h"
#define SIZE 3
#include "sized_tree.h"
#define SIZE 8
#include "sized_tree.h"
#define SIZE 9
#include "sized_tree.h"
#define SIZE 63
#include "sized_tree.h"

static const SizedTree *type;

/* Each has a malloc of just its size, so that ASan sees an access beyond it. */
static uint8 *keys[NKEYS];

static int
compare_keys(const void *a, const void *b)
{
	return memcmp(*(uint8 *const *) a, *(uint8 *const *) b, type->size);
}

/* Each is an earlier one with a byte changed, often the last.  Returns how many differ. */
static int
make_keys(Dice *dice)
{
	int count = 1;

	keys[0] = fake_zalloc(type->size);
	for (int i = 1; i < NKEYS; i++)
	{
		int at = dice_one_in(dice, 2) ? type->size - 1 :
										(int) dice_below(dice, type->size);
		int like = dice_below(dice, dice_one_in(dice, 2) ? Min(i, 5) : i);

		keys[i] = memcpy(fake_zalloc(type->size), keys[like], type->size);
		keys[i][at] = (uint8) dice_bytes(dice, 1);
	}
	qsort(keys, NKEYS, sizeof(keys[0]), compare_keys);
	for (int i = 1; i < NKEYS; i++)
		if (compare_keys(&keys[i], &keys[count - 1]) != 0)
			keys[count++] = keys[i];
		else
			free(keys[i]);
	return count;
}

/* The tree has those of the keys from "first" on whose number is even. */
static void
check_even_keys(void *tree, int first, int count)
{
	uint8 *found = fake_zalloc(type->size);
	void *iter = type->begin_iterate(tree);

	CHECK(type->verify(tree, NULL));
	for (int i = first; i < count; i++)
	{
		CHECK((type->find(tree, keys[i]) != NULL) == (i % 2 == 0));
		CHECK_THAT(*type->find_le(tree, keys[i], found), ==, i - i % 2);
		CHECK(memcmp(found, keys[i - i % 2], type->size) == 0);
		if (i % 2 != 0)
			continue;
		CHECK_THAT(*type->iterate_next(iter, found), ==, i);
		CHECK(memcmp(found, keys[i], type->size) == 0);
	}
	CHECK(type->iterate_next(iter, found) == NULL);
	free(found);
}

TEST(keys_of_any_size_keep_the_order_of_memcmp)
{
	static const SizedTree *const types[] = {&sized_1, &sized_3, &sized_8,
											 &sized_9, &sized_63};

	for (Size t = 0; t < lengthof(types); t++)
	{
		MemoryContext context = CurrentMemoryContext =
			AllocSetContextCreate(NULL, "test", ALLOCSET_DEFAULT_SIZES);
		Dice dice = dice_from_seed(test_seed + t);
		void *tree = (type = types[t])->create(context);
		int count = make_keys(&dice);
		int half = count / 4 * 2;

		NOTE("keys of %d bytes", type->size);
		for (int i = 0; i < count; i++)
		{
			uint32 number = scattered(i, count);

			CHECK(!type->set(tree, keys[number], &number));
		}
		for (int i = 1; i < count; i += 2)
			CHECK_THAT(type->delete_range(tree, keys[i], keys[i]), ==, 1);
		check_even_keys(tree, 0, count);
		CHECK_THAT(type->delete_range(tree, keys[0], keys[half - 1]), ==,
				   half / 2);
		check_even_keys(tree, half, count);

		for (int i = 0; i < count; i++)
			free(keys[i]);
		MemoryContextDelete(context);
	}
}
