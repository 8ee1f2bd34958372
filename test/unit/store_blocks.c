/*-------------------------------------------------------------------------
 *
 * test/unit/store_blocks.c
 *	  Filling a TidStore in every shape and order, and reading it back.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "store_rig.h"

/* Around every length at which a word, a vector or a 16-bit position runs out. */
static const int widths[] = {1,	  2,   3,	4,	 5,	  16,	17,
							 55,  56,  57,	63,	 64,  65,	128,
							 129, 255, 256, 257, 291, 1200, MaxOffsetNumber};

static void
probe_group(StoreRig *rig, uint32 group, int step)
{
	for (int block = 0; block < GROUP; block += step)
		store_probe_block(rig, group * GROUP + block);
}

/* Writing elsewhere makes the store put a group in its final form. */
static void
leave_group(StoreRig *rig)
{
	store_set_range(rig, PG_UINT32_MAX, 1, 9, 2);
}

TEST(every_shape_at_every_width)
{
	for (int round = 0; round < test_rounds; round++)
	{
		Dice dice = dice_from_seed(test_seed + round);

		for (GroupShape shape = 0; shape < NUM_GROUP_SHAPES; shape++)
			for (Size w = 0; w < lengthof(widths); w++)
			{
				StoreRig *rig = store_open(dice_one_in(&dice, 4));
				GroupPlan plan = plan_group(&dice, shape, widths[w]);

				NOTE("shape %d at width %d, SEED=%llu", shape, plan.width,
					 (unsigned long long) test_seed + round);
				store_set_group(rig, &plan, 1);
				probe_group(rig, 1, 51);
				store_scan(rig, MaxOffsetNumber);
				leave_group(rig);
				store_switch_process(rig);
				probe_group(rig, 1, plan.width > 300 ? 5 : 1);

				/* This takes the container apart again. */
				store_set_range(rig, GROUP + 100, 1, 1, 1);
				store_scan(rig, MaxOffsetNumber);
				leave_group(rig);
				store_close(rig);
			}
	}
}

/* The widest groups have the most buckets and runs, and test the plans' limits. */
TEST(widest_group_at_every_density)
{
	static const GroupShape shapes[] = {SHAPE_STRETCHES, SHAPE_SPARSE,
										SHAPE_EVERY_NTH};

	for (Size i = 0; i < lengthof(shapes); i++)
		for (int spacing = 5; spacing < 100000; spacing *= 3)
		{
			StoreRig *rig = store_open(false);
			GroupPlan plan = {.shape = shapes[i],
							  .width = MaxOffsetNumber,
							  .nblocks = GROUP,
							  .spacing = spacing,
							  .seed = test_seed};

			NOTE("shape %d with spacing %d", plan.shape, spacing);
			store_set_group(rig, &plan, 0);
			leave_group(rig);
			probe_group(rig, 0, 15);
			store_close(rig);
		}
}

/* Whole buckets, and those one short of it, in a group that is otherwise sparse. */
STORE_TEST(crowded_block_in_a_sparse_group)
{
	for (int others = 3; others <= GROUP; others *= 4)
		for (int count = 1; count <= 70; count++)
		{
			for (int i = 0; i < others; i++)
				store_set_range(rig, scattered(i, GROUP), 40 + i % 23, 256, 72);
			store_set_range(rig, 77, 1, 3 * count, 3);
			leave_group(rig);
			for (BlockNumber blkno = 76; blkno <= 78; blkno++)
				store_probe_block(rig, blkno);
			store_scan(rig, 256);
		}
}

STORE_TEST(lone_offset_anywhere_in_a_block)
{
	for (int offset = 1; offset <= MaxOffsetNumber; offset++)
	{
		store_set_range(rig, offset * 129, offset, offset, 1);
		store_probe_block(rig, offset * 129);
	}
}

STORE_TEST(blocks_in_any_order_give_the_same_store)
{
	const uint32 nblocks = 3 * GROUP;
	Dice dice = dice_from_seed(test_seed);
	GroupPlan plan = plan_group(&dice, SHAPE_SPARSE, 150);
	GroupPlan nothing = plan_group(&dice, SHAPE_EMPTY, 1);

	for (int order = 0; order < 3; order++)
	{
		for (uint32 i = 0; i < nblocks; i++)
			store_set_planned(rig, &plan,
							  order == 0 ? nblocks - 1 - i :
							  order == 1 ? i % 3 * GROUP + i / 3 :
										   scattered(i, nblocks));
		store_check(rig);
		for (uint32 group = 0; group < 3; group++)
		{
			probe_group(rig, group, 1);
			store_set_group(rig, &nothing, group);
		}
		CHECK_THAT(ArtTidStoreNumTids(rig->ts), ==, 0);
		store_check(rig);
	}
}

STORE_TEST(set_shows_at_once)
{
	for (BlockNumber blkno = 0; blkno < 3 * GROUP; blkno += 23)
	{
		CHECK(!store_has(rig, blkno, 4));
		store_set_range(rig, blkno, 4, 4 + blkno % 9, 2);
		CHECK(store_has(rig, blkno, 4));
		store_switch_process(rig);
		CHECK(store_has(rig, blkno, 4));
		store_scan(rig, MaxOffsetNumber);
	}
}

static void
set_each_shape(StoreRig *rig, int width)
{
	Dice dice = dice_from_seed(test_seed);

	for (GroupShape shape = 0; shape < SHAPE_EMPTY; shape++)
	{
		GroupPlan plan = plan_group(&dice, shape, width);

		store_set_group(rig, &plan, shape);
	}
}

/* The count is the block's whole one, and nothing is written past the array. */
STORE_TEST(output_array_of_any_length)
{
	set_each_shape(rig, 20);
	for (int length = 0; length <= 40; length++)
		store_scan(rig, length);
}

STORE_TEST(batch_of_tids_of_any_length)
{
	ItemPointerData tids[200];

	for (Size i = 0; i < lengthof(tids); i++)
		ItemPointerSet(&tids[i], scramble(i / 3) % (12 * GROUP), i % 70);
	store_has_batch(rig, tids, lengthof(tids));
	set_each_shape(rig, 60);
	store_switch_process(rig);
	for (Size n = 0; n <= lengthof(tids); n++)
		store_has_batch(rig, tids + lengthof(tids) - n, (int) n);
}

STORE_TEST(usage_starts_small_and_soon_rises)
{
	size_t empty = ArtTidStoreMemoryUsage(rig->ts);

	CHECK_THAT(empty, <, 16 * 1024);
	for (BlockNumber blkno = 0; blkno < 1000; blkno++)
		store_set_range(rig, blkno, 1 + blkno % 7, 60, 10);
	CHECK_THAT(ArtTidStoreMemoryUsage(rig->ts), >, empty);
	CHECK_THAT(ArtTidStoreMemoryUsage(rig->ts), <, 64 * 1024);
}

static void
set_groups(StoreRig *rig, int ngroups, GroupShape shape, uint64 seed)
{
	Dice dice = dice_from_seed(seed);
	GroupPlan plan = plan_group(&dice, shape, 200);

	plan.nblocks = GROUP;
	for (int i = 0; i < ngroups; i++)
		for (int block = 0; block < GROUP; block += 4)
			store_set_planned(rig, &plan, scattered(i, ngroups) * GROUP + block);
}

STORE_TEST(rewritten_and_removed_blocks_give_memory_back)
{
	size_t first;

	set_groups(rig, 50, SHAPE_DENSE, 1);
	first = ArtTidStoreMemoryUsage(rig->ts);
	for (int round = 0; round < 3; round++)
	{
		store_switch_process(rig);
		set_groups(rig, 50, SHAPE_DENSE, 1);
		CHECK_THAT(ArtTidStoreMemoryUsage(rig->ts), <, first * 3 / 2);
	}
	set_groups(rig, 50, SHAPE_EMPTY, 1);
	CHECK_THAT(ArtTidStoreMemoryUsage(rig->ts), <, first / 3);
}

STORE_TEST(one_block_set_over_and_over_takes_no_more_memory)
{
	size_t settled = 0;

	for (int i = 0; i < 4000; i++)
	{
		if (i == 1000)
			settled = ArtTidStoreMemoryUsage(rig->ts);
		store_set_range(rig, 3, 1 + i % 5, MaxOffsetNumber, 100);
	}
	CHECK_THAT(ArtTidStoreMemoryUsage(rig->ts), <=, settled);
}

STORE_TEST(store_lock_is_taken_only_if_shared)
{
	ArtTidStoreLockShare(rig->ts);
	CHECK(fake_shared_locks == rig->shared && fake_exclusive_locks == 0);
	ArtTidStoreUnlock(rig->ts);

	store_switch_process(rig);
	ArtTidStoreLockExclusive(rig->ts);
	CHECK(fake_shared_locks == 0 && fake_exclusive_locks == rig->shared);
	store_set_range(rig, 1, 1, 9, 1);
	ArtTidStoreUnlock(rig->ts);
}
