/*-------------------------------------------------------------------------
 *
 * test/unit/random.c
 *	  Seeded random operations on the tree, the TidStore and the bitmap, against models.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "bitmap_rig.h"
#include "store_rig.h"
#include "tree_rig.h"

#define TREE_STEPS 2500
#define STORE_RUNS 24
#define STORE_STEPS 400
#define BITMAP_RUNS 200
#define BITMAP_STEPS 12

static void
run_tree(const TreeType *type, int key_shape, uint64 seed)
{
	TreeRig *rig = tree_open(type);
	Dice dice = dice_from_seed(scramble(seed) + key_shape);

	NOTE("a %s tree with key shape %d, SEED=%llu", type->name, key_shape,
		 (unsigned long long) seed);
	dice.state += scramble(type->value_size + type->embeddable + type->shared +
						   type->concurrent);
	for (int step = 0; step < TREE_STEPS; step++)
		tree_random_step(rig, &dice, key_shape);
	tree_close(rig);
}

TEST(tree_agrees_with_model)
{
	int segments_freed = fake_segments_freed;

	for (int round = 0; round < test_rounds; round++)
		for (int type = 0; type < NUM_TREE_TYPES; type++)
			for (int key_shape = 0; key_shape < NUM_KEY_SHAPES; key_shape++)
				run_tree(tree_types[type], key_shape, test_seed + round);

	/* Otherwise no process ever had an address that went stale. */
	CHECK(fake_segments_freed > segments_freed);
}

static void
run_store(int run, uint64 seed)
{
	StoreRig *rig = store_open(run % 2);
	Dice dice = dice_from_seed(scramble(seed) + run);

	NOTE("store run %d, SEED=%llu", run, (unsigned long long) seed);
	for (int step = 0; step < STORE_STEPS; step++)
		store_random_step(rig, &dice);
	store_close(rig);
}

TEST(store_agrees_with_model)
{
	int segments_freed = fake_segments_freed;

	for (int round = 0; round < test_rounds; round++)
		for (int run = 0; run < STORE_RUNS; run++)
			run_store(run, test_seed + round);
	CHECK(fake_segments_freed > segments_freed);
}

static void
run_bitmap(int run, uint64 seed)
{
	Dice dice = dice_from_seed(scramble(seed) + run);
	BitmapRig *rig;

	NOTE("bitmap run %d, SEED=%llu", run, (unsigned long long) seed);
	rig = bitmap_random_open(&dice, run % NUM_LAYOUTS);
	for (int step = dice_below(&dice, BITMAP_STEPS); step >= 0; step--)
		bitmap_random_step(rig, &dice);
	bitmap_close(rig);
}

TEST(bitmap_agrees_with_model)
{
	for (int round = 0; round < test_rounds; round++)
		for (int run = 0; run < BITMAP_RUNS; run++)
			run_bitmap(run, test_seed + round);
}
