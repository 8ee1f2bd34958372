/*-------------------------------------------------------------------------
 *
 * test/unit/rig/store_shapes.c
 *	  Ways in which a group's TIDs can be spread.
 *
 * The shapes are those of tables, not of containers, so they outlast changes to the
 * store.  "make coverage" shows that they reach every container.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "store_rig.h"

GroupPlan
plan_group(Dice *dice, GroupShape shape, int width)
{
	GroupPlan plan = {.shape = shape, .width = width, .nblocks = GROUP};

	plan.seed = dice_bytes(dice, 2);
	if (dice_one_in(dice, 3) || shape == SHAPE_FEW)
	{
		plan.first_block = dice_below(dice, GROUP);
		plan.nblocks = 1 + dice_below(dice, shape == SHAPE_FEW ? 4 : GROUP);
	}
	if (shape == SHAPE_VERY_SPARSE)
		plan.spacing = 128 << dice_below(dice, 8);
	else if (shape == SHAPE_SPARSE || shape == SHAPE_SKEWED)
		plan.spacing = 6 + dice_below(dice, 128);
	else if (shape == SHAPE_STRETCHES)
		plan.spacing = 4 << dice_below(dice, 10);
	else
		plan.spacing = 2 + dice_below(dice, shape == SHAPE_EVERY_NTH ? 18 : 4);
	return plan;
}

/* About one in "spacing" of the offsets up to "width". */
static int
scatter(Dice *dice, int width, int spacing, OffsetNumber *offsets)
{
	int count = 0;

	for (int offset = 1 + dice_below(dice, spacing); offset <= width;
		 offset += 1 + dice_below(dice, 2 * spacing - 1))
		offsets[count++] = (OffsetNumber) offset;
	return count;
}

/* Stretches that are in and out by turns, and go on from block to block. */
static int
stretches(const GroupPlan *plan, int block, OffsetNumber *offsets)
{
	int count = 0;

	for (int offset = 1; offset <= plan->width; offset++)
	{
		uint32 position = block * plan->width + offset + (uint32) plan->seed;

		if (scramble(plan->seed + position / plan->spacing) % 3 == 0)
			offsets[count++] = (OffsetNumber) offset;
	}
	return count;
}

/* Blocks repeat; a rare one differs from its like in one inner offset only. */
static int
every_nth(const GroupPlan *plan, int block, Dice *dice, OffsetNumber *offsets)
{
	int count = 0;

	for (int offset = 1 + block * plan->width % plan->spacing;
		 offset <= plan->width; offset += plan->spacing)
		offsets[count++] = (OffsetNumber) offset;
	if (count > 2 && dice_one_in(dice, 100))
		offsets[1 + dice_below(dice, count - 2)]++;
	return count;
}

int
plan_offsets(const GroupPlan *plan, int block, OffsetNumber *offsets)
{
	Dice dice = dice_from_seed(plan->seed * GROUP + block);
	int uneven_width = 1 + dice_below(&dice, plan->width);

	if ((block + GROUP - plan->first_block) % GROUP >= plan->nblocks)
		return 0;
	switch (plan->shape)
	{
		case SHAPE_FEW:
			offsets[0] = (OffsetNumber) (block % 2 ? plan->width : uneven_width);
			return 1;
		case SHAPE_SOLID:
			return scatter(&dice, plan->width, 1, offsets);
		case SHAPE_SOLID_UNEVEN:
			return scatter(&dice, uneven_width, 1, offsets);
		case SHAPE_STRETCHES:
			return stretches(plan, block, offsets);
		case SHAPE_SKEWED:
			return scatter(&dice, plan->width,
						   dice_one_in(&dice, 20) ? 2 : plan->spacing * 4,
						   offsets);
		case SHAPE_DENSE_UNEVEN:
			return scatter(&dice, uneven_width, plan->spacing, offsets);
		case SHAPE_EVERY_NTH:
			return every_nth(plan, block, &dice, offsets);
		case SHAPE_EMPTY:
			return 0;
		default:
			return scatter(&dice, plan->width, plan->spacing, offsets);
	}
}

void
store_set_planned(StoreRig *rig, const GroupPlan *plan, BlockNumber blkno)
{
	static OffsetNumber offsets[MaxOffsetNumber];

	store_set(rig, blkno, offsets, plan_offsets(plan, blkno % GROUP, offsets));
}

void
store_set_group(StoreRig *rig, const GroupPlan *plan, uint32 group)
{
	for (int block = 0; block < GROUP; block++)
		store_set_planned(rig, plan, group * GROUP + block);
}
