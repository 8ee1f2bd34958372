/*-------------------------------------------------------------------------
 *
 * test/unit/store_pitfalls.c
 *	  Ways in which stores of TIDs have been known to break, and bad input.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "store_rig.h"

/* Shifted left by 9 bits, as 32 bits, this block number would become 0. */
#define WRAPPING_BLOCK 8388608

STORE_TEST(block_numbers_keep_all_32_bits)
{
	static const BlockNumber blocks[] = {
		PG_UINT32_MAX,	PG_UINT32_MAX - 1,	0x80000000, 0x7FFFFFFF, 0x10000,
		WRAPPING_BLOCK, WRAPPING_BLOCK - 1, 1 << 21,	1 << 24,	0};

	for (int count = 1; count <= 40; count += 39)
		for (Size i = 0; i < lengthof(blocks); i++)
		{
			CHECK(!store_has(rig, blocks[i], count));
			store_set_range(rig, blocks[i], 1, count, 1);
			for (Size j = 0; j < lengthof(blocks); j++)
				CHECK_THAT(store_has(rig, blocks[j], count), ==, j <= i);
			store_check(rig);
		}
}

/* Unused places in a slot are 0, which is also block 0's offset 0. */
STORE_TEST(offset_zero_is_never_a_member)
{
	CHECK(!store_has(rig, 0, 0));
	for (int count = 1; count <= 5; count++)
		for (BlockNumber blkno = 0; blkno < 2; blkno++)
		{
			store_set_range(rig, blkno, 1, count, 1);
			CHECK(!store_has(rig, 0, 0) && !store_has(rig, 1, 0));

			/* Again, once the group has been put in its final form. */
			store_set_range(rig, 9 * GROUP, 1, 9, 2);
			CHECK(!store_has(rig, 0, 0) && !store_has(rig, 1, 0));
			store_set(rig, blkno, NULL, 0);
		}
}

/* An offset too high for its block must not stand for one of the next. */
STORE_TEST(any_offset_can_be_looked_up)
{
	Dice dice = dice_from_seed(1);

	for (GroupShape shape = 0; shape < NUM_GROUP_SHAPES; shape++)
	{
		GroupPlan plan = plan_group(&dice, shape, 100);

		plan.first_block = 0;
		store_set_group(rig, &plan, shape);
	}
	for (BlockNumber blkno = 0; blkno < NUM_GROUP_SHAPES * GROUP; blkno += GROUP)
		for (uint32 offset = 0; offset <= PG_UINT16_MAX;
			 offset += offset < 4200 ? 1 : 61)
		{
			store_has(rig, blkno, offset);
			store_has(rig, blkno + GROUP - 1, offset);
		}
}

/* Dividing a position by a rounded reciprocal can put it in the next block. */
STORE_TEST(highest_offset_stays_in_its_block_at_any_width)
{
	for (int width = 1; width <= MaxOffsetNumber; width++)
		for (int block = GROUP - 10; block < GROUP; block += 2)
			store_set_range(rig, width * GROUP + block, width, width, 1);
}

/* In the group being written, in another, and in one that does not exist. */
static void
check_rejected(StoreRig *rig, OffsetNumber *offsets, int count,
			   const char *message)
{
	for (BlockNumber blkno = 0; blkno < 3 * GROUP; blkno += GROUP)
	{
		CHECK(RAISES(ArtTidStoreSetBlockOffsets(rig->ts, blkno, offsets, count)));
		CHECK(fake_error_code == ERRCODE_INVALID_PARAMETER_VALUE);
		if (strstr(fake_error_message, message) == NULL)
			fake_panic("got \"%s\", not \"%s\"", fake_error_message, message);
	}
	store_check(rig);
}

/* Tries the fault at every place in arrays of many lengths. */
static void
check_fault(StoreRig *rig, int step, OffsetNumber value, const char *message)
{
	store_set_range(rig, 0, 2, 30, 3);
	store_set_range(rig, GROUP, 2, 30, 3);
	for (int count = 1; count <= 20; count++)
		for (int at = step <= 0; at < count; at++)
		{
			OffsetNumber offsets[20];

			for (int i = 0; i < count; i++)
				offsets[i] = 10 + 2 * i;
			offsets[at] = step <= 0 ? offsets[at - 1] + step : value;
			check_rejected(rig, offsets, count, message);
		}
}

STORE_TEST(unsorted_offsets_are_rejected)
{
	check_fault(rig, -1, 0, "order");
}

STORE_TEST(repeated_offsets_are_rejected)
{
	check_fault(rig, 0, 0, "order");
}

STORE_TEST(offsets_out_of_range_are_rejected)
{
	static const OffsetNumber bad[] = {0, MaxOffsetNumber + 1, 0x7FFF, 0x8000,
									   0xFFFF};

	for (Size i = 0; i < lengthof(bad); i++)
	{
		char message[50];

		snprintf(message, sizeof(message), "tuple offset out of range: %u",
				 bad[i]);
		check_fault(rig, 1, bad[i], message);
	}
}

STORE_TEST(impossible_counts_are_rejected)
{
	/* As 16 bits, this count is 1. */
	static OffsetNumber offsets[65537];

	for (Size i = 0; i < lengthof(offsets); i++)
		offsets[i] = (OffsetNumber) (i % MaxOffsetNumber + 1);
	check_rejected(rig, offsets, -1, "negative");
	check_rejected(rig, offsets, MaxOffsetNumber + 1, "order");
	check_rejected(rig, offsets, lengthof(offsets), "order");
}

STORE_TEST(block_replaced_across_the_slot_boundary)
{
	static const int counts[] = {0, 1, 3, 4, 5, 300};

	for (Size from = 0; from < lengthof(counts); from++)
		for (Size to = 0; to < lengthof(counts); to++)
			for (int turn = 0; turn < 2; turn++)
			{
				store_set_range(rig, 5, 2 + turn,
								1 + 2 * counts[turn ? to : from], 2);
				store_probe_block(rig, 5);
				store_set_range(rig, 9 * GROUP, 1, 9, 2);
				store_probe_block(rig, 5);
				store_check(rig);
			}
}

STORE_TEST(process_that_attached_can_iterate_the_store)
{
	for (BlockNumber blkno = 0; blkno < 40 * GROUP; blkno += 3)
		store_set_range(rig, blkno, 1 + blkno % 5, 60, 1 + blkno % 7);
	store_switch_process(rig);
	store_scan(rig, MaxOffsetNumber);
	store_reattach(rig);
	store_scan(rig, MaxOffsetNumber);
}

/* As after an error, it is never ended. */
STORE_TEST(store_iterator_goes_with_the_callers_context)
{
	MemoryContext caller;
	ArtTidStoreIter *iter;
	Size bytes;

	store_set_range(rig, 1, 1, 9, 2);
	bytes = fake_local_bytes;
	caller = AllocSetContextCreate(NULL, "caller", ALLOCSET_DEFAULT_SIZES);
	iter = IN_CONTEXT(caller, ArtTidStoreBeginIterate(rig->ts));
	CHECK_THAT(ArtTidStoreIterateNext(iter)->blkno, ==, 1);
	MemoryContextDelete(caller);
	CHECK_THAT(fake_local_bytes, ==, bytes);
}

STORE_TEST(remembered_group_does_not_outlive_a_write)
{
	for (int round = 0; round < 200; round++)
	{
		store_has(rig, 7, 3);
		store_switch_process(rig);
		store_set_range(rig, 7, 2 + round % 2, 3 + round, 2);
		if (round % 3 == 0)
			store_set_range(rig, GROUP + round, 1, 300, 3);
		store_switch_process(rig);
		CHECK_THAT(store_has(rig, 7, 3), ==, round % 2);
	}
}

/* With 32kB pages, the draft then has more words than 16 bits can count. */
STORE_TEST(widest_rows_can_be_set_again)
{
	for (int step = 7; step <= 9; step++)
	{
		for (BlockNumber blkno = 0; blkno < GROUP; blkno++)
			store_set_range(rig, blkno, step, MaxOffsetNumber, step);
		for (BlockNumber blkno = 3; blkno < GROUP; blkno += 16)
		{
			store_set_range(rig, blkno, 1 + blkno % step, MaxOffsetNumber, step);
			store_probe_block(rig, blkno);
		}
		store_check(rig);
		store_set_range(rig, GROUP, 1, 9, 2);
		store_check(rig);
	}
}

STORE_TEST(stale_iterator_or_result_never_reads_the_store)
{
	OffsetNumber offsets[MaxOffsetNumber];
	ArtTidStoreIterResult results[2];
	ArtTidStoreIter *iter;

	/* A result holds the first block's offsets itself, and points to the second's. */
	store_set_range(rig, 1, 1, 1, 1);
	store_set_range(rig, 300, 1, 99, 2);
	store_set_range(rig, 301, 1, 99, 2); /* is listed with the second */
	iter = store_begin_iterate(rig);
	results[0] = *ArtTidStoreIterateNext(iter);
	results[1] = *ArtTidStoreIterateNext(iter);
	CHECK_THAT(
		ArtTidStoreGetBlockOffsets(&results[1], offsets, lengthof(offsets)), ==,
		50);

	store_switch_process(rig);
	store_set_range(rig, 300, 1, 9, 2);
	CHECK(RAISES(ArtTidStoreIterateNext(iter)));
	CHECK(strstr(fake_error_message, "changed during an iteration") != NULL);
	CHECK_THAT(
		ArtTidStoreGetBlockOffsets(&results[0], offsets, lengthof(offsets)), ==,
		1);
	CHECK_THAT(offsets[0], ==, 1);
	CHECK(RAISES(
		ArtTidStoreGetBlockOffsets(&results[1], offsets, lengthof(offsets))));
	ArtTidStoreEndIterate(iter);
}

TEST(store_refuses_a_wrong_handle)
{
	dsa_area *area = dsa_create(1);
	dsa_pointer other = dsa_allocate_extended(area, 1024, DSA_ALLOC_ZERO);

	CHECK(RAISES(ArtTidStoreAttach(dsa_get_handle(area), other)));
	CHECK(strstr(fake_error_message, "invalid TID store handle") != NULL);
	fake_detach_all();
}
