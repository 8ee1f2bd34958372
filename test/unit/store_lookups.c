/*-------------------------------------------------------------------------
 *
 * test/unit/store_lookups.c
 *	  The ways in which a lookup can go: window, filter, regions, and a batch's steps.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "store_rig.h"

/* Singly, and then in batches of about a leaf page. */
static void
look_up_all(StoreRig *rig, const ItemPointerData *tids, int n)
{
	for (int i = 0; i < n; i++)
		store_has(rig, ItemPointerGetBlockNumberNoCheck(&tids[i]),
				  tids[i].ip_posid);
	for (int i = 0; i < n; i += 407)
		store_has_batch(rig, tids + i, Min(n - i, 407));
}

/* Every row of the first "nblocks" blocks, and one beyond each end of a block. */
static void
look_up_table(StoreRig *rig, uint32 nblocks, int rows, bool shuffled)
{
	int n = nblocks * (rows + 2);
	ItemPointerData *tids = fake_realloc(NULL, n * sizeof(ItemPointerData));

	for (int i = 0; i < n; i++)
	{
		uint32 row = shuffled ? scattered(i, n) : (uint32) i;

		ItemPointerSet(&tids[i], row / (rows + 2), row % (rows + 2));
	}
	look_up_all(rig, tids, n);
	free(tids);
}

TEST(every_shape_in_heap_order_and_shuffled)
{
	static const int widths[] = {7, 150, 513};

	for (Size w = 0; w < lengthof(widths); w++)
		for (GroupShape shape = 0;
			 shape<NUM_GROUP_SHAPES; shape += widths[w]> 500 ? 4 : 1)
		{
			StoreRig *rig = store_open(shape % 2);
			Dice dice = dice_from_seed(test_seed + shape);
			GroupPlan plan = plan_group(&dice, shape, widths[w]);

			NOTE("shape %d at width %d", shape, widths[w]);
			store_set_group(rig, &plan, 0);
			store_set_range(rig, GROUP + 3, 1, widths[w], 2);
			store_switch_process(rig);
			look_up_table(rig, GROUP + 20, widths[w], false);
			look_up_table(rig, GROUP + 20, widths[w], true);
			store_close(rig);
		}
}

STORE_TEST(window_does_not_outlive_a_change)
{
	for (int round = 0; round < 6; round++)
	{
		look_up_table(rig, 12, 60, false);
		store_switch_process(rig);
		if (round % 2 == 0)
			store_add(rig, 11, 7);
		else
			store_remove(rig, 11, 7);
		store_switch_process(rig);
		CHECK_THAT(store_has(rig, 11, 7), ==, round % 2 == 0);
	}
}

/* "one_in" of the rows, at random. */
static void
set_random_groups(StoreRig *rig, uint32 first, uint32 end, int rows, int one_in)
{
	GroupPlan plan = {.shape = SHAPE_SPARSE,
					  .width = rows,
					  .nblocks = GROUP,
					  .spacing = one_in};

	for (uint32 group = first; group < end; group++)
	{
		plan.seed = group;
		store_set_group(rig, &plan, group);
	}
}

/* The rig's max_bytes is 64kB, and a store stops being small at half of that. */
STORE_TEST(store_that_outgrows_small_becomes_compact)
{
	const int rows = 250;

	set_random_groups(rig, 0, 3, rows, 10);
	CHECK(strcmp(store_kind_of_group(rig, 0), "bits") == 0);
	look_up_table(rig, GROUP, rows, true);

	set_random_groups(rig, 3, 6, rows, 10);
	for (uint32 group = 0; group < 5; group++)
		CHECK(strcmp(store_kind_of_group(rig, group), "nibbles") == 0);
	look_up_table(rig, GROUP, rows, true);
	look_up_table(rig, GROUP, rows, false);
}

/* A batch goes in stages once the data is over 256kB.  Each shape is the commonest in turn. */
TEST(batch_in_a_large_store)
{
	StoreRig *rig = store_open(false);
	Dice dice = dice_from_seed(test_seed);
	ItemPointerData tids[1000];

	set_random_groups(rig, 100, 100 + 5 * 2048 / MaxOffsetNumber + 1,
					  MaxOffsetNumber, 3);
	CHECK_THAT(ArtTidStoreMemoryUsage(rig->ts), >, 300 * 1024);
	for (int shape = 0; shape < 3 * NUM_GROUP_SHAPES; shape++)
	{
		GroupPlan plan = plan_group(&dice, shape % NUM_GROUP_SHAPES, 140);

		if (plan.shape == SHAPE_SPARSE || plan.shape == SHAPE_SKEWED)
			plan.spacing = 10 << shape / NUM_GROUP_SHAPES;
		store_set_group(rig, &plan, shape);
	}
	for (uint32 group = 0; group < 3 * NUM_GROUP_SHAPES; group++)
	{
		for (Size i = 0; i < lengthof(tids); i++)
		{
			BlockNumber blkno =
				(i % 9 ? group : i % 34) * GROUP + dice_below(&dice, GROUP);

			ItemPointerSet(&tids[i], blkno, dice_below(&dice, 143));
		}
		look_up_all(rig, tids, lengthof(tids));
	}
	store_close(rig);
}

/* With a filter and without, and with regions that can be remembered and not. */
TEST(groups_far_apart)
{
	static const uint32 strides[] = {3, 40, 300, 13000};

	for (Size s = 0; s < 2 * lengthof(strides); s++)
	{
		StoreRig *rig = store_open(s % 2);
		uint32 stride = strides[s / 2] * GROUP;
		ItemPointerData tids[3 * 1200];

		NOTE("a group in %u", strides[s / 2]);
		for (uint32 i = 0; i < lengthof(tids); i++)
			ItemPointerSet(
				&tids[i],
				scattered(i / 3, 1200) * stride + i % 3 * (stride / 3), 5);

		/* The second half comes after the filter was made. */
		for (uint32 i = 0; i < 1200; i++)
		{
			store_set_range(rig, scattered(i, 1200) * stride, 5,
							i % 50 ? 5 : 30, 1);
			if (i % 300 == 299)
			{
				store_switch_process(rig);
				look_up_all(rig, tids, lengthof(tids));
			}
		}
		store_remove_blocks(rig, 0, 600 * stride);
		look_up_all(rig, tids, lengthof(tids));
		store_close(rig);
	}
}

/* Each end falls before, on and after each block, in groups with few TIDs and with many. */
STORE_TEST(a_range_has_both_its_ends_and_nothing_beyond)
{
	static const BlockNumber blocks[] = {0,
										 7,
										 255,
										 256,
										 300,
										 511,
										 1024,
										 1279,
										 70000,
										 PG_UINT32_MAX - 1,
										 PG_UINT32_MAX};

	store_scan_range(rig, 0, PG_UINT32_MAX, MaxOffsetNumber);
	for (int count = 1; count <= 41; count += 40)
	{
		for (Size i = 0; i < lengthof(blocks); i++)
			store_set_range(rig, blocks[i], 1, count, 2);
		for (Size first = 0; first < 3 * lengthof(blocks); first++)
			for (Size last = 0; last < 3 * lengthof(blocks); last++)
				store_scan_range(rig, blocks[first / 3] + first % 3 - 1,
								 blocks[last / 3] + last % 3 - 1,
								 MaxOffsetNumber);
	}
}
