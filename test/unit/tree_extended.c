/*-------------------------------------------------------------------------
 *
 * test/unit/tree_extended.c
 *	  The functions of RT_USE_EXTENDED, at their edges.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "tree_rig.h"

/* With set_landmarks, these are at the edges of nodes at several levels. */
static const uint64 landmarks[] = {
	0,
	1,
	0xFF,
	0x100,
	0x1FE,
	0x1FF,
	0x123400,
	0x123480,
	0xFF0000,
	UINT64CONST(0x7700000000000005),
	UINT64CONST(0x7700000000000006),
	UINT64CONST(0x8000000000000000),
	PG_UINT64_MAX - 1,
	PG_UINT64_MAX,
};

static void
set_landmarks(TreeRig *rig, bool with_crowds)
{
	for (Size i = 0; i < lengthof(landmarks); i++)
		tree_set(rig, landmarks[i]);
	for (int i = 0; with_crowds && i < 60; i++)
	{
		tree_set(rig, 0x123410 + i);
		tree_set(rig, UINT64CONST(0x7700000000000007) + i * 999);
	}
}

TREE_TEST(nearest_key_from_beside_each_key_as_they_go)
{
	set_landmarks(rig, true);
	for (Size gone = 0; gone < lengthof(landmarks); gone++)
	{
		for (Size i = 0; i < lengthof(landmarks); i++)
			for (int shift = 0; shift < 64; shift += 8)
				for (int step = -1; step <= 1; step++)
					tree_find_nearest(rig,
									  landmarks[i] + ((uint64) step << shift));
		CHECK(tree_delete(rig, landmarks[scattered(gone, lengthof(landmarks))]));
	}
	tree_find_nearest(rig, 0);
	tree_find_nearest(rig, PG_UINT64_MAX);
}

TREE_TEST(range_between_any_two_keys_is_deleted)
{
	for (Size first = 0; first < lengthof(landmarks); first++)
		for (Size last = 0; last < lengthof(landmarks); last++)
		{
			set_landmarks(rig, (first + last) % 4 == 0);
			CHECK_THAT(tree_delete_range(rig, landmarks[first], landmarks[last]),
					   >=, first <= last ? last - first + 1 : 0);
			tree_check(rig);
		}
}

TREE_TEST(range_is_deleted_with_no_memory_and_leaves_no_node)
{
	static const uint64 strides[] = {1, 7, 129, 300, 70001};

	for (Size s = 0; s < lengthof(strides); s++)
	{
		for (int i = 0; i < 2000; i++)
			tree_set(rig, i * strides[s]);
		fake_limit_memory(0);
		CHECK_THAT(
			tree_delete_range(rig, 100 * strides[s], 1900 * strides[s] - 1), ==,
			1800);
		fake_restore_memory();
		tree_check(rig);

		CHECK_THAT(tree_delete_range(rig, 0, PG_UINT64_MAX), ==, 200);
		CHECK(tree_shape(rig).height == 0 && tree_shape(rig).leaves == 0);
	}
}

/* A delete leaves a stale word in a list's slot, and a link in an indexed node's. */
TREE_TEST(inserted_value_is_zero_where_another_has_been)
{
	if (rig->type->value_size == 0)
		return;
	for (int fanout = 1; fanout <= 256; fanout *= 2)
	{
		for (int i = 0; i < fanout; i++)
			tree_set_value(rig, i, 1, 0);
		for (int i = 0; i < fanout; i += 3)
			tree_delete(rig, i);
		for (int i = 0; i < fanout; i++)
			CHECK(tree_find_or_insert(rig, i) == (i % 3 != 0));
	}
}
