/*-------------------------------------------------------------------------
 *
 * test/unit/rig/tree_random.c
 *	  Random operations on a tree, for the seeded tests and the fuzzer.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "tree_rig.h"

/* Bulk inserts stop here, so that checking everything stays cheap. */
#define MAX_KEYS 3000

/* Each byte is one of a few that lie at the edges of signed and unsigned. */
static uint64
edge_bytes(Dice *dice)
{
	static const uint8 edges[] = {0x00, 0x7F, 0x80, 0xFF};
	uint64 choices = dice_bytes(dice, 2);
	uint64 key = 0;

	for (int i = 0; i < 8; i++)
		key = key << 8 | edges[choices >> (2 * i) & 3];
	return key;
}

uint64
tree_random_key(Dice *dice, int key_shape)
{
	uint64 bits;

	if (key_shape == NUM_KEY_SHAPES - 1)
		key_shape = dice_below(dice, NUM_KEY_SHAPES - 1);
	switch (key_shape)
	{
		case 0: /* within one node */
			return dice_bytes(dice, 1);
		case 1: /* dense */
			return dice_below(dice, 2000);
		case 2: /* dense, at the very top */
			return PG_UINT64_MAX - dice_below(dice, 1000);
		case 3: /* uniform */
			return dice_bytes(dice, 8);
		case 4:
			return edge_bytes(dice);
		case 5: /* one byte anywhere, so that paths split at every level */
			bits = dice_bytes(dice, 2);
			return (bits & 0xFF) << (bits >> 8 & 7) * 8;
		case 6: /* a file and a block, with a long path between them */
			bits = dice_bytes(dice, 2);
			return (bits & 7) << 48 | (bits >> 3) % 300;
		case 7: /* timestamps */
			return UINT64CONST(0x0002F1A3B4000000) + dice_bytes(dice, 2) * 97;
		default: /* a wide top over few children */
			bits = dice_bytes(dice, 2);
			return (bits & 0xFF) << 56 | (bits & 0x100) << 16 | (bits >> 9 & 1);
	}
}

static uint64
present_key(TreeRig *rig, Dice *dice)
{
	return rig->count > 0 ? rig->entries[dice_below(dice, rig->count)].key : 0;
}

/* A key of the shape, one that is there, or one that nearly is. */
static uint64
choose_key(TreeRig *rig, Dice *dice, int key_shape)
{
	uint64 key;

	switch (dice_below(dice, 8))
	{
		case 0:
		case 1:
			return present_key(rig, dice);
		case 2:
			key = present_key(rig, dice);
			return key ^ UINT64CONST(1) << dice_below(dice, 64);
		case 3:
			key = present_key(rig, dice);
			return key + dice_below(dice, 5) - 2;
		default:
			return tree_random_key(dice, key_shape);
	}
}

static void
set_one(TreeRig *rig, Dice *dice, uint64 key)
{
	uint16 stamp = dice_below(dice, 8);
	Size size = MIN_VARLEN + dice_below(dice, 16);

	if (size == MIN_VARLEN + 15)
		size = MAX_VARLEN - dice_below(dice, MAX_VARLEN - MIN_VARLEN);
	tree_set_value(rig, key, stamp, size);
}

/* Set or delete keys that differ in one byte, which makes a node grow or shrink. */
static void
sweep(TreeRig *rig, Dice *dice, uint64 key, bool set)
{
	int shift = dice_one_in(dice, 2) ? dice_below(dice, 8) * 8 : 0;
	uint64 stride = (uint64) (dice_below(dice, 4) * 2 + 1) << shift;
	int n = dice_below(dice, 300);

	if (dice_one_in(dice, 2))
		stride = -stride;
	for (int i = 0; i < n; i++, key += stride)
		if (!set)
			tree_delete(rig, key);
		else if (rig->count < MAX_KEYS && n % 4 == 0 &&
				 rig->type->value_size != 0)
			tree_find_or_insert(rig, key);
		else if (rig->count < MAX_KEYS)
			tree_set(rig, key);
}

static void
thin_out(TreeRig *rig, Dice *dice)
{
	int keep = rig->count * (int) dice_below(dice, 4) / 4;
	Dice victims = dice_fork(dice);

	while (rig->count > keep)
		tree_delete(rig, present_key(rig, &victims));
}

static void
find_many(TreeRig *rig, Dice *dice, int key_shape)
{
	int n = dice_below(dice, 100);
	uint64 *keys = fake_realloc(NULL, n * sizeof(uint64));
	Dice choices = dice_fork(dice);

	for (int i = 0; i < n; i++)
		keys[i] = choose_key(rig, &choices, key_shape);
	tree_find_batch(rig, keys, n);
	free(keys);
}

/* With memory short, a set may fail as a whole, and a delete must work. */
static void
write_with_little_memory(TreeRig *rig, Dice *dice, uint64 key)
{
	fake_limit_memory(dice_below(dice, 3));
	if (dice_one_in(dice, 8))
		tree_delete_range(rig, key, present_key(rig, dice));
	else if (dice_one_in(dice, 3))
		sweep(rig, dice, key, false);
	else if (RAISES(sweep(rig, dice, key, true)))
		CHECK(fake_error_code == ERRCODE_OUT_OF_MEMORY);
	fake_restore_memory();
}

typedef struct Walker
{
	Dice dice;
	int key_shape;
} Walker;

static void
write_while_walking(TreeRig *rig, uint64 key, void *arg)
{
	Walker *walker = arg;
	uint32 choice = dice_below(&walker->dice, 16);
	uint64 other = choose_key(rig, &walker->dice, walker->key_shape);

	if (choice < 2)
		tree_delete(rig, choice == 0 ? key : other);
	else if (choice < 4)
		set_one(rig, &walker->dice, choice == 2 ? key : other);
	else if (choice == 4)
		tree_switch_process(rig);
	else if (choice == 5)
		tree_delete_range(rig, other, other + 3);
}

static void
rare_step(TreeRig *rig, Dice *dice, int key_shape, uint64 key)
{
	switch (dice_below(dice, 17))
	{
		case 0:
		case 1:
		case 2:
			sweep(rig, dice, key, true);
			break;
		case 3:
		case 4:
			sweep(rig, dice, key, false);
			break;
		case 5:
			thin_out(rig, dice);
			break;
		case 6:
			write_with_little_memory(rig, dice, key);
			break;
		case 7:
			find_many(rig, dice, key_shape);
			break;
		case 8:
			tree_scan(rig, key, choose_key(rig, dice, key_shape));
			break;
		case 9:
			tree_scan(rig, key, key + (dice_below(dice, 256) << 4));
			break;
		case 10:
			tree_reattach(rig);
			break;
		case 11:
			tree_walk(rig, key, PG_UINT64_MAX, write_while_walking,
					  &(Walker){dice_fork(dice), key_shape});
			break;
		case 12:
			tree_delete_range(rig, key, choose_key(rig, dice, key_shape));
			break;
		case 13:
			tree_delete_range(rig, key, key + (dice_below(dice, 256) << 2));
			break;
		case 14:
			rig->uses_lanes = rig->type->concurrent && !dice_one_in(dice, 3);
			break;
		case 15:
			/* A writer that finds its lane taken moves to another, or adds one. */
			fake_busy_tries = rig->uses_lanes ? dice_below(dice, 8) : 0;
			tree_delete(rig, key);
			fake_busy_tries = 0;
			break;
		default:
			tree_check(rig);
			break;
	}
}

void
tree_random_step(TreeRig *rig, Dice *dice, int key_shape)
{
	uint32 choice = dice_below(dice, 32);
	uint64 key = choose_key(rig, dice, key_shape);

	if (choice < 2 && rig->type->value_size != 0)
		tree_find_or_insert(rig, key);
	else if (choice < 12)
		set_one(rig, dice, key);
	else if (choice < 13 && rig->count > 0)
		tree_copy_value(rig, key, present_key(rig, dice));
	else if (choice < 20)
		tree_delete(rig, key);
	else if (choice < 25)
		tree_find(rig, key);
	else if (choice < 28)
		tree_find_nearest(rig, key);
	else if (choice < 31)
	{
		/* Whatever this process now remembers, the other one makes stale. */
		tree_find(rig, key);
		tree_switch_process(rig);
		if (!tree_delete(rig, key))
			tree_set(rig, key);
		if (choice == 30)
			tree_switch_process(rig);
		tree_find(rig, key);
	}
	else
		rare_step(rig, dice, key_shape, key);
}
