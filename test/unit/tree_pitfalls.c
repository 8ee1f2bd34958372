/*-------------------------------------------------------------------------
 *
 * test/unit/tree_pitfalls.c
 *	  Ways in which adaptive radix trees have been known to break.
 *
 * Running out of memory is in out_of_memory.c.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "tree_rig.h"

#define FANOUT 256
#define BYTE(value, position) ((uint64) (value) << (8 * (position)))

/* A node that is not the top one, which can get special treatment. */
#define FAR_KEY BYTE(0xEE, 7)

/* Keys that share all of this but one byte make a long compressed path. */
#define PATH UINT64CONST(0x1122334455667700)

static void
delete_all(TreeRig *rig)
{
	while (rig->count > 0)
		tree_delete(rig, rig->entries[rig->count / 2].key);
}

TREE_TEST(key_bytes_above_127_keep_their_order)
{
	static const int fanouts[] = {2, 3, 4, 7, 15, 16, 17, 32, 47, 60, 200};

	for (int position = 0; position < 8; position++)
		for (Size f = 0; f < lengthof(fanouts); f++)
		{
			/* 128, 127, 129, 126 and so on. */
			for (int i = 0; i < fanouts[f]; i++)
				tree_set(rig, BYTE(i % 2 ? 127 - i / 2 : 128 + i / 2, position));
			CHECK_THAT(tree_scan(rig, 0, BYTE(127, position)), ==,
					   fanouts[f] / 2);
			CHECK_THAT(tree_scan(rig, BYTE(128, position), PG_UINT64_MAX), ==,
					   (fanouts[f] + 1) / 2);
			delete_all(rig);
		}
}

TREE_TEST(node_is_right_just_after_it_grows_or_shrinks)
{
	tree_set(rig, FAR_KEY);
	for (int position = 0; position < 2; position++)
		for (int i = 0; i < 2 * FANOUT; i++)
		{
			uint64 key = BYTE(scattered(i % FANOUT, FANOUT), position);

			CHECK_THAT(tree_find(rig, key), ==, i >= FANOUT);
			if (i < FANOUT)
				tree_set(rig, key);
			else
				tree_delete(rig, key);
			tree_check(rig);
		}
}

TREE_TEST(count_of_a_full_node_does_not_wrap)
{
	for (int position = 0; position < 8; position += 7)
	{
		for (int i = 0; i < FANOUT; i++)
			tree_set(rig, BYTE(i, position));
		CHECK_THAT(tree_scan(rig, 0, PG_UINT64_MAX), ==, FANOUT);

		/* A count of 0 would make this free or shrink the node. */
		CHECK(tree_delete(rig, BYTE(7, position)));
		tree_check(rig);
		tree_set(rig, BYTE(7, position));
		tree_check(rig);
		delete_all(rig);
	}
}

TREE_TEST(deleted_slots_are_reused)
{
	tree_set(rig, FAR_KEY);
	for (int fanout = 3; fanout < FANOUT; fanout += 1 + fanout / 4)
	{
		int size_class;

		for (int i = 0; i < FANOUT; i++)
			if (i < fanout)
				tree_set(rig, i);
			else
				tree_delete(rig, i);
		size_class = tree_shape(rig).largest_bottom;

		/* Slide the window of keys once round the node. */
		for (int i = 0; i < FANOUT; i++)
		{
			CHECK(tree_delete(rig, i));
			tree_set(rig, (i + fanout) % FANOUT);
		}
		CHECK_THAT(tree_shape(rig).largest_bottom, <=, size_class);
		tree_check(rig);
	}
}

/* More than a bucket holds, so that their node skips levels. */
static void
set_dense_keys(TreeRig *rig, uint64 first)
{
	for (int i = 0; i < 60; i++)
		tree_set(rig, first + i);
}

TREE_TEST(collapsing_a_branch_of_two_frees_it)
{
	set_dense_keys(rig, PATH);
	for (int position = 1; position < 8; position++)
	{
		tree_set(rig, PATH ^ BYTE(0x80, position));
		CHECK(tree_shape(rig).branches == 1 && tree_shape(rig).bottoms == 2);
		CHECK(tree_delete(rig, PATH ^ BYTE(0x80, position)));
		CHECK(tree_shape(rig).branches == 0 && tree_shape(rig).bottoms == 1);
		tree_check(rig);
	}
}

TREE_TEST(deleting_twice_frees_once)
{
	const uint64 keys[] = {PATH, PATH + 1, PATH + 2, PATH + 256, 0, FAR_KEY};

	for (Size i = 0; i < lengthof(keys); i++)
		tree_set_value(rig, keys[i], 1, 100);
	for (Size i = 0; i < lengthof(keys); i++)
	{
		CHECK(tree_delete(rig, keys[i]));
		CHECK(!tree_delete(rig, keys[i]));
		tree_check(rig);
	}
}

/* The last key may be in a node that once had more. */
TREE_TEST(deleting_the_last_key_leaves_a_usable_tree)
{
	for (int nkeys = 1; nkeys <= 3; nkeys++)
	{
		for (int i = 0; i < nkeys; i++)
			tree_set(rig, PATH + i);
		for (int i = 0; i < nkeys; i++)
		{
			CHECK(!tree_delete(rig, PATH + 9));
			CHECK(tree_delete(rig, PATH + i));
		}
		CHECK(!tree_find(rig, PATH + nkeys - 1));
		CHECK_THAT(tree_shape(rig).height + tree_shape(rig).leaves, ==, 0);
		tree_check(rig);
	}
}

/* These are also the likeliest to be mistaken for "nothing remembered". */
TREE_TEST(keys_zero_and_uint64_max)
{
	const uint64 keys[] = {0, PG_UINT64_MAX, 1, PG_UINT64_MAX - 1};

	for (Size first = 0; first < lengthof(keys); first++)
	{
		for (Size i = 0; i < lengthof(keys); i++)
		{
			uint64 key = keys[(first + i) % lengthof(keys)];

			CHECK(!tree_find(rig, key));
			tree_set_value(rig, key, 0, MIN_VARLEN);
			CHECK_THAT(tree_scan(rig, key, key), ==, 1);
			tree_find_batch(rig, keys, lengthof(keys));
			tree_check(rig);
		}
		delete_all(rig);
	}
}

/* UBSan reports a shift by 64, even where the CPU gives the right answer. */
TREE_TEST(top_level_needs_no_shift_by_64)
{
	for (int bit = 63; bit >= 0; bit--)
	{
		tree_set(rig, UINT64CONST(1) << bit);
		tree_set(rig, ~(UINT64CONST(1) << bit));
		tree_check(rig);
	}
	CHECK_THAT(tree_scan(rig, UINT64CONST(1) << 63, PG_UINT64_MAX), ==, 64);
	delete_all(rig);
}

static void
check_near_misses(TreeRig *rig, uint64 present)
{
	for (int bit = 8; bit < 64; bit++)
	{
		uint64 key = present ^ UINT64CONST(1) << bit;

		CHECK(tree_find(rig, present));
		CHECK(!tree_find(rig, key));
		CHECK(!tree_delete(rig, key));
		tree_find_batch(rig, &key, 1);
	}
}

TREE_TEST(key_that_differs_only_in_a_compressed_path_is_absent)
{
	tree_set(rig, PATH);
	check_near_misses(rig, PATH);
	tree_set(rig, PATH + 1);
	check_near_misses(rig, PATH);
	tree_set(rig, PATH ^ BYTE(3, 4));
	check_near_misses(rig, PATH);
	tree_delete(rig, PATH + 1);
	check_near_misses(rig, PATH);
	set_dense_keys(rig, PATH);
	check_near_misses(rig, PATH);
	tree_delete(rig, PATH ^ BYTE(3, 4));
	check_near_misses(rig, PATH);
}

TREE_TEST(range_of_an_empty_tree)
{
	CHECK_THAT(tree_scan(rig, 0, PG_UINT64_MAX), ==, 0);
	CHECK_THAT(tree_scan(rig, 0, 0), ==, 0);
	CHECK_THAT(tree_scan(rig, PG_UINT64_MAX, PG_UINT64_MAX), ==, 0);
	CHECK_THAT(tree_scan(rig, 9, 3), ==, 0);
}

TREE_TEST(range_of_a_tree_of_one_key)
{
	tree_set(rig, PATH);
	CHECK_THAT(tree_scan(rig, PATH, PATH), ==, 1);
	CHECK_THAT(tree_scan(rig, 0, PATH), ==, 1);
	CHECK_THAT(tree_scan(rig, PATH, PG_UINT64_MAX), ==, 1);
	CHECK_THAT(tree_scan(rig, 0, PATH - 1), ==, 0);
	CHECK_THAT(tree_scan(rig, PATH + 1, PG_UINT64_MAX), ==, 0);
	CHECK_THAT(tree_scan(rig, PATH + 1, PATH - 1), ==, 0);
}

/* The bound's last byte points the other way from the byte that counts. */
TREE_TEST(range_with_a_bound_inside_a_compressed_path)
{
	set_dense_keys(rig, PATH + 0x40);
	for (int others = 0; others <= 1; others++)
	{
		for (int position = 1; position < 8; position++)
		{
			uint64 below = PATH - BYTE(1, position) + 0xFF;
			uint64 above = PATH + BYTE(1, position);

			CHECK_THAT(tree_scan(rig, below, PG_UINT64_MAX), ==, 60 + others);
			CHECK_THAT(tree_scan(rig, above, PG_UINT64_MAX), ==, others);
			CHECK_THAT(tree_scan(rig, 0, below), ==, others);
			CHECK_THAT(tree_scan(rig, below, above), ==, 60);
		}
		tree_set(rig, 0);
		tree_set(rig, FAR_KEY);
	}
}

TREE_TEST(value_replaced_across_the_slot_boundary)
{
	static const int sizes[] = {MIN_VARLEN, 4, 5, 8, 9, 64, MAX_VARLEN};
	const uint64 keys[] = {FAR_KEY, PATH, PATH + 1};

	for (Size from = 0; from < lengthof(sizes); from++)
		for (Size to = 0; to < lengthof(sizes); to++)
			for (Size k = 0; k < lengthof(keys); k++)
			{
				tree_set_value(rig, keys[k], 1, sizes[from]);
				tree_set_value(rig, keys[k], 2, sizes[to]);
				tree_check(rig);
			}
}

TREE_TEST(process_that_attached_can_iterate)
{
	for (int i = 0; i < 1000; i++)
		tree_set(rig, (uint64) i * 1001);
	tree_switch_process(rig);
	CHECK_THAT(tree_scan(rig, 0, PG_UINT64_MAX), ==, 1000);
	tree_reattach(rig);
	CHECK_THAT(tree_scan(rig, 0, PG_UINT64_MAX), ==, 1000);
}

/*
 * The fake allocators give no more than MAXALIGN, which on 32-bit x86 is less
 * than the tags in a pointer need.  "make cross" runs this there.
 */
TREE_TEST(values_are_aligned_on_any_build)
{
	for (int i = 0; i < 600; i++)
	{
		uint64 key = i % 2 ? scramble(i) : (uint64) i * 3;

		tree_set_value(rig, key, i, MIN_VARLEN + i % 23);
		CHECK_THAT((uintptr_t) rig->type->find(rig->tree, key) % MAXIMUM_ALIGNOF,
				   ==, 0);
	}
}
