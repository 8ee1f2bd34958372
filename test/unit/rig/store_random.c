/*-------------------------------------------------------------------------
 *
 * test/unit/rig/store_random.c
 *	  Random operations on a TidStore, for the seeded tests and the fuzzer.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "store_rig.h"

/* Beyond this, groups are emptied rather than filled, to keep checks cheap. */
#define MAX_TIDS 60000

/* Few enough that they are often written again, and spread over all 32 bits. */
static uint32
choose_group(Dice *dice)
{
	static const uint32 groups[] = {0,		  1,		2,		  3,
									0xFF,	  0x100,	0x8000,	  0x7FFFFF,
									0x800000, 0xFFFF00, 0xFFFFFE, 0xFFFFFF};

	if (dice_one_in(dice, 8))
		return (uint32) dice_bytes(dice, 1) << dice_below(dice, 3) * 8;
	return dice_pick(dice, groups);
}

static BlockNumber
choose_block(StoreRig *rig, Dice *dice)
{
	BlockNumber blkno;

	if (rig->nblocks > 0 && dice_one_in(dice, 2))
	{
		blkno = rig->blocks[dice_below(dice, rig->nblocks)].blkno;
		return dice_one_in(dice, 4) ? blkno + dice_below(dice, 3) - 1 : blkno;
	}
	blkno = choose_group(dice) * GROUP;
	return blkno + dice_below(dice, GROUP);
}

static int
choose_width(Dice *dice)
{
	if (dice_one_in(dice, 16))
		return MaxOffsetNumber - dice_below(dice, MaxOffsetNumber);
	return 1 + dice_below(dice, dice_one_in(dice, 3) ? 300 : 70);
}

static GroupPlan
choose_plan(StoreRig *rig, Dice *dice)
{
	GroupShape shape = dice_below(dice, NUM_GROUP_SHAPES);
	int width = choose_width(dice);

	return plan_group(dice, rig->ntids > MAX_TIDS ? SHAPE_EMPTY : shape, width);
}

/* Offsets that the dice spell out one by one. */
static void
set_spelled_block(StoreRig *rig, Dice *dice, BlockNumber blkno)
{
	OffsetNumber offsets[8];
	int wanted = dice_below(dice, lengthof(offsets) + 1);
	int offset = dice_one_in(dice, 8) ? dice_below(dice, MaxOffsetNumber) : 0;
	int count = 0;

	while (count < wanted &&
		   (offset += 1 + dice_below(dice, 16)) <= MaxOffsetNumber)
		offsets[count++] = (OffsetNumber) offset;
	if (dice_one_in(dice, 2))
		store_set_shuffled(rig, dice, blkno, offsets, count);
	else
		store_set(rig, blkno, offsets, count);
}

/* Any 16-bit numbers: an error unless they happen to be valid. */
static void
set_arbitrary_offsets(StoreRig *rig, Dice *dice, BlockNumber blkno)
{
	OffsetNumber offsets[14] = {0};
	int count = 1 + dice_below(dice, lengthof(offsets));
	bool valid = true;

	for (int i = 0; i < count; i++)
	{
		int previous = i > 0 ? offsets[i - 1] : 0;

		offsets[i] = (OffsetNumber) (dice_one_in(dice, 16) ?
										 dice_bytes(dice, 2) :
										 previous + dice_below(dice, 16));
		valid &= offsets[i] > previous && offsets[i] <= MaxOffsetNumber;
	}
	CHECK_THAT(RAISES(store_set(rig, blkno, offsets, count)), ==, !valid);
	CHECK(valid || fake_error_code == ERRCODE_INVALID_PARAMETER_VALUE);
}

static void
look_up_many(StoreRig *rig, Dice *dice)
{
	int n = dice_below(dice, 200);
	ItemPointerData *tids = fake_realloc(NULL, n * sizeof(ItemPointerData));
	Dice choices = dice_fork(dice);
	BlockNumber blkno = 0;

	for (int i = 0; i < n; i++)
	{
		if (dice_one_in(&choices, 2))
			blkno = choose_block(rig, &choices);
		ItemPointerSet(&tids[i], blkno,
					   dice_one_in(&choices, 16) ? dice_bytes(&choices, 2) :
												   choose_width(&choices) - 1);
	}
	store_has_batch(rig, tids, n);
	for (int i = 0; i < n; i++)
		store_has(rig, ItemPointerGetBlockNumberNoCheck(&tids[i]),
				  tids[i].ip_posid);
	free(tids);
}

/* With memory short, the block being set fails as a whole. */
static void
set_group_with_little_memory(StoreRig *rig, Dice *dice, uint32 group)
{
	GroupPlan plan = choose_plan(rig, dice);

	fake_limit_memory(dice_below(dice, 4));
	if (RAISES(store_set_group(rig, &plan, group)))
		CHECK(fake_error_code == ERRCODE_OUT_OF_MEMORY);
	fake_restore_memory();
}

/* In heap order, for long enough that the window comes into play. */
static void
look_up_in_order(StoreRig *rig, Dice *dice, BlockNumber blkno)
{
	ItemPointerData tids[600];
	int rows = choose_width(dice);

	for (int i = 0; i < (int) lengthof(tids); i++)
	{
		ItemPointerSet(&tids[i], blkno + i / rows, i % rows + 1);
		store_has(rig, blkno + i / rows, i % rows + 1);
	}
	store_has_batch(rig, tids, lengthof(tids));
}

/* A planned group in scattered order, or the same number of lone TIDs. */
static void
write_some(StoreRig *rig, WriterRig *writer, Dice *dice)
{
	GroupPlan plan = choose_plan(rig, dice);
	BlockNumber first = choose_group(dice) * GROUP;
	bool in_order = dice_one_in(dice, 2);
	bool as_blocks = dice_one_in(dice, 2);
	int nblocks = 1 + dice_below(dice, plan.width > 300 ? 16 : GROUP);

	for (int i = 0; i < nblocks; i++)
	{
		OffsetNumber offsets[MaxOffsetNumber];
		ItemPointerData tids[MaxOffsetNumber];
		int block = in_order ? i : (int) scattered(i, GROUP);
		int n = plan_offsets(&plan, block, offsets);

		/* Out of order, and with a repeat. */
		if (!in_order && n > 2 && i % 2)
			offsets[0] = offsets[n - 1];
		for (int j = 0; j < n; j++)
			ItemPointerSet(&tids[j],
						   first + block + (in_order ? 0 : j % 3 * GROUP),
						   offsets[j]);
		if (as_blocks)
			writer_block(writer, first + block, offsets, n);
		else
			writer_tids(writer, tids, n);
	}
}

/* Two writers take turns; in a shared store, from two processes and with a busy lock. */
static void
write_with_two_writers(StoreRig *rig, Dice *dice)
{
	WriterRig *writers[2];

	for (int i = 0; i < 2; i++)
	{
		writers[i] = writer_begin(rig, (size_t) dice_below(dice, 4) * 10000);
		store_switch_process(rig);
	}
	if (dice_one_in(dice, 3))
		fake_limit_memory(dice_below(dice, 20));
	for (int turns = dice_below(dice, 6); turns > 0; turns--)
	{
		WriterRig *writer = dice_pick(dice, writers);

		fake_busy_tries = dice_below(dice, 3);
		write_some(rig, writer, dice);
		if (dice_one_in(dice, 4))
			writer_flush(writer);
	}
	writer_end(writers[0]);
	writer_end(writers[1]);
	fake_busy_tries = 0;
	fake_restore_memory();
}

static void
combine_with_another(StoreRig *rig, Dice *dice, BlockNumber blkno)
{
	StoreRig *other =
		dice_one_in(dice, 16) ? rig : store_open_beside(dice_one_in(dice, 2));
	SetOperation operation = dice_below(dice, NUM_SET_OPERATIONS);

	/* Most of an intersection should be left for the steps to come. */
	if (other != rig && operation == SET_INTERSECT && !dice_one_in(dice, 4))
		store_combine(other, SET_UNION, rig);
	for (int i = dice_below(dice, 3); i >= 0 && other != rig; i--)
	{
		GroupPlan plan = choose_plan(rig, dice);

		store_set_group(other, &plan,
						i == 0 ? blkno / GROUP : choose_group(dice));
	}

	if (dice_one_in(dice, 3))
		fake_limit_memory(dice_below(dice, 6));
	store_combine(rig, operation, other);
	fake_restore_memory();
	if (other != rig)
		store_close_beside(other);
}

static void
rare_step(StoreRig *rig, Dice *dice, BlockNumber blkno)
{
	GroupPlan plan;

	switch (dice_below(dice, 14))
	{
		case 0:
			set_group_with_little_memory(rig, dice, blkno / GROUP);
			break;
		case 1:
			store_reattach(rig);
			break;
		case 2:
			store_scan(rig, choose_width(dice) - 1);
			store_scan_range(rig, blkno, blkno + dice_below(dice, 3 * GROUP),
							 MaxOffsetNumber);
			break;
		case 3:
			store_check(rig);
			break;
		case 4:
			write_with_two_writers(rig, dice);
			break;
		case 5:
			combine_with_another(rig, dice, blkno);
			break;
		case 6:
			store_remove_blocks(rig, blkno, blkno + dice_below(dice, 2 * GROUP));
			break;
		case 7:
			look_up_in_order(rig, dice, blkno);
			break;
		default:
			plan = choose_plan(rig, dice);
			store_set_group(rig, &plan, blkno / GROUP);
			break;
	}
}

void
store_random_step(StoreRig *rig, Dice *dice)
{
	uint32 choice = dice_below(dice, 16);
	BlockNumber blkno = choose_block(rig, dice);

	/* Whatever this process now remembers, the step may make stale. */
	store_has(rig, blkno, 1);
	if (choice % 2 == 1)
		store_switch_process(rig);

	if (choice < 4)
		set_spelled_block(rig, dice, blkno);
	else if (choice < 6)
	{
		GroupPlan plan = choose_plan(rig, dice);

		store_set_planned(rig, &plan, blkno);
	}
	else if (choice < 8)
		store_set(rig, blkno, NULL, 0);
	else if (choice < 9)
		set_arbitrary_offsets(rig, dice, blkno);
	else if (choice < 11)
		look_up_many(rig, dice);
	else if (choice == 11)
		store_add(rig, blkno, choose_width(dice));
	else if (choice == 12)
		store_remove(rig, blkno, choose_width(dice));
	else
		rare_step(rig, dice, blkno);

	if (dice_one_in(dice, 2))
		store_switch_process(rig);
	store_probe_block(rig, blkno);
}
