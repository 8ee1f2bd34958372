/*-------------------------------------------------------------------------
 *
 * test/unit/store_writes.c
 *	  Writers, single TIDs and set operations, each at its edges.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "store_rig.h"

static void
write_tid(WriterRig *writer, BlockNumber blkno, OffsetNumber offset)
{
	ItemPointerData tid;

	ItemPointerSet(&tid, blkno, offset);
	writer_tids(writer, &tid, 1);
}

static void
set_shape(StoreRig *rig, GroupShape shape, int width, uint32 group, uint64 seed)
{
	Dice dice = dice_from_seed(seed);
	GroupPlan plan = plan_group(&dice, shape, width);

	store_set_group(rig, &plan, group);
}

/* The advice replays ascending offsets, and must get the size that VACUUM's store has. */
STORE_TEST(order_of_offsets_changes_neither_content_nor_size)
{
	static const int widths[] = {3, 64, 65, 291, MaxOffsetNumber};
	static OffsetNumber offsets[MaxOffsetNumber];
	StoreRig *in_order = store_open_beside(rig->shared);
	Dice dice = dice_from_seed(test_seed);
	BlockNumber blkno = 0;

	for (GroupShape shape = 0; shape < NUM_GROUP_SHAPES; shape++)
		for (Size i = 0; i < lengthof(widths); i++)
		{
			GroupPlan plan = plan_group(&dice, shape, widths[i]);

			for (int block = 0; block < GROUP; block++, blkno++)
			{
				int count = plan_offsets(&plan, block, offsets);

				store_set_shuffled(rig, &dice, blkno, offsets, count);
				store_set(in_order, blkno, offsets, count);
				CHECK_THAT(ArtTidStoreMemoryUsage(rig->ts), ==,
						   ArtTidStoreMemoryUsage(in_order->ts));
			}
		}
	store_close_beside(in_order);
}

STORE_TEST(unordered_block_with_a_bad_offset_changes_nothing)
{
	static const OffsetNumber bad[] = {InvalidOffsetNumber, MaxOffsetNumber + 1,
									   PG_UINT16_MAX};

	store_set_range(rig, 7, 2, 30, 3);
	for (Size i = 0; i < lengthof(bad); i++)
		for (int at = 0; at < 6; at++)
		{
			OffsetNumber offsets[] = {9, 4, 8, 1, 70, 3};

			offsets[at] = bad[i];
			CHECK(RAISES(ArtTidStoreSetBlock(rig->ts, 7, offsets, at + 1)));
			CHECK(fake_error_code == ERRCODE_INVALID_PARAMETER_VALUE);
		}
	CHECK(RAISES(ArtTidStoreSetBlock(rig->ts, 7, bad, -1)));
	store_check(rig);
}

/* From a few groups, which are counted, to all block numbers, which are sorted. */
STORE_TEST(writer_takes_tids_in_any_order_and_twice)
{
	static const uint32 spans[] = {600, 70000, 20000000, PG_UINT32_MAX};

	for (Size i = 0; i < lengthof(spans); i++)
	{
		WriterRig *writer = writer_begin(rig, i % 2 ? 0 : 100000);
		Dice dice = dice_from_seed(test_seed);

		for (int j = 0; j < 24000; j++)
		{
			BlockNumber blkno;

			if (j == 18000)
				dice = dice_from_seed(test_seed);
			blkno = dice_below(&dice, spans[i]);
			write_tid(writer, blkno,
					  1 + dice_below(&dice, j % 6000 ? 200 : MaxOffsetNumber));
		}
		write_tid(writer, PG_UINT32_MAX, MaxOffsetNumber);
		write_tid(writer, 0, 1);
		writer_end(writer);
		store_switch_process(rig);
		store_check(rig);
		store_remove_blocks(rig, 0, PG_UINT32_MAX);
	}
}

STORE_TEST(writer_adds_to_a_block_and_to_the_draft)
{
	static const OffsetNumber unsorted[] = {70, 3, 70, 9, 1};
	OffsetNumber all[MaxOffsetNumber];
	WriterRig *writer = writer_begin(rig, 0);

	for (int i = 0; i < MaxOffsetNumber; i++)
		all[i] = (OffsetNumber) (i + 1);
	store_set_range(rig, GROUP + 5, 2, 20, 2);
	store_set_range(rig, 5, 2, 20, 2);
	writer_block(writer, GROUP + 5, unsorted, lengthof(unsorted));
	writer_block(writer, 5, unsorted, lengthof(unsorted));
	writer_block(writer, 6, all, lengthof(all));
	writer_block(writer, 7, NULL, 0);
	writer_flush(writer);
	CHECK(store_has(rig, 5, 2) && store_has(rig, 5, 70) &&
		  store_has(rig, GROUP + 5, 3));

	/* The store's own draft goes on, and so does the writer. */
	store_set_range(rig, 8, 1, 9, 2);
	write_tid(writer, 8, 4);
	writer_end(writer);
}

STORE_TEST(bad_offset_adds_nothing_of_that_call)
{
	static const OffsetNumber bad[] = {0, MaxOffsetNumber + 1, 0xFFFF};
	ArtTidStoreWriter *writer = ArtTidStoreBeginWrite(rig->ts, 0);

	for (Size i = 0; i < lengthof(bad); i++)
		for (int n = 1; n <= 6; n++)
		{
			OffsetNumber offsets[6];
			ItemPointerData tids[6];

			for (int j = 0; j < n; j++)
			{
				offsets[j] = j == n - 1 ? bad[i] : j + 1;
				ItemPointerSet(&tids[j], 3, offsets[j]);
			}
			CHECK(RAISES(ArtTidStoreWriteTids(writer, tids, n)));
			CHECK(RAISES(ArtTidStoreWriteBlock(writer, 3, offsets, n)));
			CHECK(RAISES(ArtTidStoreAdd(rig->ts, &tids[n - 1])));
			CHECK(RAISES(ArtTidStoreRemove(rig->ts, &tids[n - 1])));
			CHECK(strstr(fake_error_message, "tuple offset out of range") !=
				  NULL);
		}
	CHECK(RAISES(ArtTidStoreWriteTids(writer, NULL, -1)));
	CHECK(RAISES(ArtTidStoreWriteBlock(writer, 3, NULL, -1)));
	CHECK(fake_error_code == ERRCODE_INVALID_PARAMETER_VALUE);
	ArtTidStoreEndWrite(writer);
	CHECK_THAT(ArtTidStoreNumTids(rig->ts), ==, 0);
}

/* Waiting for the lock here would be a deadlock, which ends the program. */
TEST(writer_goes_on_while_the_lock_is_held)
{
	StoreRig *rig = store_open(true);
	WriterRig *writer = writer_begin(rig, 100000);

	store_switch_process(rig);
	ArtTidStoreLockShare(rig->ts);
	for (BlockNumber blkno = 0; blkno < 20 * GROUP; blkno += 3)
	{
		ItemPointerData tid;

		ItemPointerSet(&tid, blkno, 1 + blkno % 50);
		writer_tids(writer, &tid, 1);
	}
	CHECK_THAT(ArtTidStoreNumTids(rig->ts), ==, 0);
	ArtTidStoreUnlock(rig->ts);

	/* Someone else gets to one of the waiting groups first. */
	store_set_range(rig, GROUP + 1, 1, 9, 1);
	writer_end(writer);
	store_close(rig);
}

/* A shared store's own bytes are not local, so all that is local is the writer's. */
TEST(outbox_keeps_within_the_buffer)
{
	StoreRig *rig = store_open(true);
	WriterRig *writer = writer_begin(rig, 0);
	Size before = fake_local_bytes;
	Size builder = 4096;

	for (BlockNumber blkno = 0; blkno < 100 * GROUP; blkno++)
	{
		fake_busy_tries = 1;
		write_tid(writer, blkno, 1 + scramble(blkno) % 60);
		CHECK_THAT(fake_local_bytes - before, <=, 8192 + builder);
	}
	fake_busy_tries = 0;
	writer_end(writer);
	store_close(rig);
}

STORE_TEST(add_and_remove_say_whether_the_store_changed)
{
	for (GroupShape shape = 0; shape < NUM_GROUP_SHAPES; shape++)
		set_shape(rig, shape, 150, shape, test_seed);
	for (int i = 0; i < 3 * NUM_GROUP_SHAPES; i++)
	{
		BlockNumber blkno = i % NUM_GROUP_SHAPES * GROUP + i;
		OffsetNumber offset = i % 4 ? 1 + i : MaxOffsetNumber;

		store_add(rig, blkno, offset);
		store_switch_process(rig);
		CHECK(!store_add(rig, blkno, offset) && store_has(rig, blkno, offset));
		CHECK(store_remove(rig, blkno, offset));
		CHECK(!store_remove(rig, blkno, offset) &&
			  !store_has(rig, blkno, offset));
		store_probe_block(rig, blkno);
	}
}

TEST(set_operations_on_every_pair_of_shapes)
{
	for (SetOperation operation = 0; operation < NUM_SET_OPERATIONS; operation++)
		for (GroupShape ours = 0; ours < NUM_GROUP_SHAPES; ours++)
		{
			StoreRig *rig = store_open(ours % 2);
			StoreRig *other = store_open_beside(ours / 2 % 2);

			NOTE("operation %d on shape %d", operation, ours);
			for (GroupShape theirs = 0; theirs < NUM_GROUP_SHAPES; theirs++)
			{
				set_shape(rig, ours, theirs % 3 ? 40 : 140, theirs,
						  test_seed + theirs);
				set_shape(other, theirs, ours % 3 ? 70 : 30, theirs,
						  test_seed + 100 + ours);
			}
			store_combine(rig, operation, other);
			store_close_beside(other);
			store_close(rig);
		}
}

STORE_TEST(set_operations_of_a_store_with_itself)
{
	uint64 ntids;

	for (GroupShape shape = 0; shape < NUM_GROUP_SHAPES; shape++)
		set_shape(rig, shape, 90, NUM_GROUP_SHAPES - shape, test_seed);
	ntids = rig->ntids;
	ArtTidStoreUnion(rig->ts, rig->ts);
	ArtTidStoreIntersect(rig->ts, rig->ts);
	store_combine(rig, SET_UNION, rig);
	store_combine(rig, SET_INTERSECT, rig);
	store_check(rig);
	CHECK(ntids > 0 && rig->ntids == ntids);
	store_combine(rig, SET_SUBTRACT, rig);
	CHECK_THAT(rig->ntids, ==, 0);
}

STORE_TEST(range_of_blocks_includes_both_ends)
{
	for (BlockNumber blkno = 0; blkno < 4 * GROUP; blkno++)
		store_set_range(rig, blkno, 1, 30, 1 + blkno % 4);
	store_set_range(rig, PG_UINT32_MAX, 1, 1, 1);
	store_remove_blocks(rig, 9, 8);
	store_remove_blocks(rig, GROUP - 1, 2 * GROUP);
	store_remove_blocks(rig, 3 * GROUP + 7, PG_UINT32_MAX);
	CHECK_THAT(rig->nblocks, ==, GROUP - 1 + GROUP - 1 + 7);
}
