/*-------------------------------------------------------------------------
 *
 * test/unit/tree_sizes.c
 *	  How many nodes, and how much memory, a tree has as it grows and shrinks.
 *
 * No test names a size class or a number of bytes, so those can be tuned.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "tree_rig.h"

#define FANOUT 256
#define MIN_CLASSES 5
#define FAR_KEY PG_UINT64_MAX
#define MANY_KEYS 10000

static bool
has_large_values(const TreeRig *rig)
{
	return rig->type->value_size > sizeof(uint64);
}

/* With FAR_KEY, the node that is watched is not the top one once it is large. */
TREE_TEST(node_grows_and_shrinks_through_its_classes)
{
	int size_class = 0;
	int steps = 0;

	tree_set(rig, FAR_KEY);
	for (int i = 0; i < FANOUT; i++)
	{
		tree_set(rig, scattered(i, FANOUT));
		CHECK_THAT(tree_shape(rig).leaves, ==,
				   has_large_values(rig) ? i + 2 : 0);
		CHECK_THAT(tree_shape(rig).bottoms, <=, 2);
		steps += tree_shape(rig).largest_bottom > size_class;
		size_class = tree_shape(rig).largest_bottom;
	}
	CHECK_THAT(steps, >=, MIN_CLASSES - 1);

	steps = 0;
	for (int i = 1; i < FANOUT; i++)
	{
		tree_delete(rig, i);
		steps += tree_shape(rig).largest_bottom < size_class;
		size_class = tree_shape(rig).largest_bottom;
	}

	/* So small a shared tree has no spare block, and a delete does not ask for one. */
	CHECK(rig->type->shared || (size_class <= 1 && steps >= MIN_CLASSES - 1));
	tree_delete(rig, 0);
	CHECK(tree_shape(rig).branches == 0 && tree_shape(rig).bottoms == 1);
}

TREE_TEST(node_on_a_border_does_not_flap)
{
	for (int i = 0; i < FANOUT; i++)
	{
		int size_class;

		tree_set(rig, scattered(i, FANOUT));
		size_class = tree_shape(rig).largest_bottom;
		tree_delete(rig, scattered(i, FANOUT));
		CHECK(i == 0 || tree_shape(rig).largest_bottom == size_class);
		tree_set(rig, scattered(i, FANOUT));
	}
}

TREE_TEST(a_few_keys_share_a_bucket_wherever_they_part)
{
	const uint64 key = UINT64CONST(0x0102030405060708);

	CHECK_THAT(tree_shape(rig).height, ==, 0);
	tree_set(rig, key);
	for (int i = 0; i < 8; i++)
	{
		tree_set(rig, key ^ UINT64CONST(0x80) << 8 * scattered(i * 3, 8));
		CHECK_THAT(tree_shape(rig).height, ==, 1);
	}
}

TREE_TEST(dense_keys_fill_their_nodes)
{
	for (int i = 0; i < 10 * FANOUT; i++)
		tree_set(rig, i);
	CHECK(tree_shape(rig).branches == 1 && tree_shape(rig).bottoms == 10);
	CHECK_THAT(tree_shape(rig).leaves, ==,
			   has_large_values(rig) ? 10 * FANOUT : 0);
}

/* A node at the high end is made too large, so each has to be cut when the keys move on. */
TREE_TEST(ascending_keys_take_no_more_memory_than_descending_ones)
{
	const int nkeys = 40000;
	uint64 value = 1;
	uint64 bytes[2];

	if (rig->type->value_size != sizeof(value))
		return;
	for (int ascending = 0; ascending <= 1; ascending++)
	{
		/* Each 256 numbers have from 1 to 60 keys, and then a long gap. */
		for (int i = 0; i < nkeys; i++)
		{
			uint64 number = ascending ? i : nkeys - 1 - i;

			if (number % 60 <= scramble(number / 60) % 60)
				rig->type->set(rig->tree, number / 60 << 16 | number % 60 * 3,
							   &value);
		}
		bytes[ascending] = tree_memory(rig);
		rig->type->remove_range(rig->tree, 0, PG_UINT64_MAX);
	}
	CHECK_THAT(bytes[1], <, bytes[0] * 11 / 10);
}

/* These two bypass the model, which is slow with so many keys in no order. */
static void
add_keys(TreeRig *rig, uint64 salt)
{
	union
	{
		Varlen varlen;
		uint64 words[3];
	} value = {.words = {0}};

	value.varlen.size_low = sizeof(value);
	for (int i = 0; i < MANY_KEYS; i++)
		CHECK(!rig->type->set(rig->tree, scramble(salt + i), &value));
}

static void
remove_tenths(TreeRig *rig, uint64 salt, int first, int last)
{
	for (int i = 0; i < MANY_KEYS; i++)
		if (i % 10 >= first && i % 10 <= last)
			CHECK(rig->type->remove(rig->tree, scramble(salt + i)));
	CHECK(rig->type->verify(rig->tree, NULL));
}

/*
 * The keys that stay are spread evenly, so they would pin every slab.  They do pin
 * the blocks of large values, which must not move.
 */
TREE_TEST(deletes_give_memory_back)
{
	uint64 peak;

	add_keys(rig, 0);
	peak = tree_memory(rig);
	remove_tenths(rig, 0, 1, 9);
	CHECK_THAT(tree_memory(rig), <,
			   has_large_values(rig) ? peak * 9 / 10 : peak / 3);
	remove_tenths(rig, 0, 0, 0);
	CHECK_THAT(tree_memory(rig), <, peak / (rig->type->concurrent ? 5 : 8));

	add_keys(rig, MANY_KEYS);
	CHECK_THAT(tree_memory(rig), <, peak + peak / 8);
	remove_tenths(rig, MANY_KEYS, 0, 9);
}

/* As in a queue, whole blocks of values empty, and the holes in others are used. */
TREE_TEST(memory_follows_keys_that_go_in_the_order_they_came)
{
	uint64 peak;

	add_keys(rig, 0);
	peak = tree_memory(rig);
	for (int i = 0; i < MANY_KEYS * 9 / 10; i++)
		CHECK(rig->type->remove(rig->tree, scramble(i)));
	CHECK_THAT(tree_memory(rig), <, peak / 3);
	for (int i = MANY_KEYS * 9 / 10; i < MANY_KEYS; i++)
		CHECK(rig->type->remove(rig->tree, scramble(i)));
}

TREE_TEST(memory_is_bounded_under_churn)
{
	static const uint64 strides[] = {1, 5, 90, 1000, 0x9E3779B97F4A7C15};
	const uint64 window = 700;
	uint64 settled = 0;

	for (uint64 lap = 0; lap < 8; lap++)
	{
		for (Size s = 0; s < lengthof(strides); s++)
		{
			uint64 base = scramble(lap * 10 + s);

			for (uint64 i = 0; i < 4 * window; i++)
			{
				if (i < 3 * window)
					tree_set(rig, base + i * strides[s]);
				if (i >= window)
					CHECK(tree_delete(rig, base + (i - window) * strides[s]));
				if (lap == 0)
					settled = Max(settled, tree_memory(rig));
			}
		}
		CHECK_THAT(tree_memory(rig), <=, settled + settled / 8);
	}
}

TREE_TEST(small_tree_takes_little_memory)
{
	for (int i = 0; i < 20; i++)
		tree_set(rig, scramble(i));
	CHECK_THAT(tree_memory(rig), <, (rig->type->concurrent ? 32 : 16) * 1024);
}

TREE_TEST(replacing_a_value_frees_the_old_one)
{
	uint64 bytes;

	tree_set_value(rig, 1, 1, 500);
	bytes = tree_memory(rig);
	for (int i = 0; i < 100; i++)
		tree_set_value(rig, 1, i, i % 2 ? 500 : MIN_VARLEN + i);
	CHECK_THAT(tree_memory(rig), ==, bytes);
}
