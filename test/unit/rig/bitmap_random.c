/*-------------------------------------------------------------------------
 *
 * test/unit/rig/bitmap_random.c
 *	  Operations on a bitmap that the dice choose.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "bitmap_rig.h"

/* Some stay in the struct, some in the array, and some need a store. */
static const int counts[] = {0, 1, 2, 5, 20, 40, 300, 1100, 3000, 12000};
static const int widths[] = {1, 7, 16, 64, 65, 200, MAX_ROWS};
static const int spans[] = {1, 3, 64, 300, NUM_SLOTS, NUM_SLOTS};
static const int batches[] = {1, 1, 7, 256, 1000};
static const Size sizes[] = {64 * KB,	64 * KB, 96 * KB, 256 * KB,
							 1024 * KB, AMPLE,	 AMPLE};

/* Shuffled, in runs of a few ascending pages, or in heap order. */
static ModelTid *
choose_tids(Dice *dice, int n)
{
	ModelTid *tids = fake_realloc(NULL, n * sizeof(ModelTid));
	int width = dice_pick(dice, widths);
	int span = dice_pick(dice, spans);
	int first = dice_below(dice, NUM_SLOTS - span + 1);
	int order = dice_below(dice, 4);
	Dice bulk = dice_fork(dice);

	for (int i = 0; i < n; i++)
	{
		tids[i].offset = 1 + dice_below(&bulk, width);
		if (order == 0)
			tids[i].slot = first + dice_below(&bulk, span);
		else if (order == 1)
			tids[i].slot = first + i % 50 * span / 50;
		else if (order == 2)
			tids[i].slot = first + (int64) i * span / n;
		else
			tids[i] = (ModelTid){first + i / width % span, 1 + i % width};
	}
	return tids;
}

static void
add_tids(BitmapRig *rig, Dice *dice)
{
	int n = dice_pick(dice, counts);
	int batch = dice_pick(dice, batches);
	ModelTid *tids = choose_tids(dice, n);

	bitmap_add(rig, tids, n, batch, dice_one_in(dice, 3));
	free(tids);
}

static void
add_pages(BitmapRig *rig, Dice *dice)
{
	int n = dice_pick(dice, counts) / 10 + 1;
	ModelTid *tids = choose_tids(dice, n);

	for (int i = 0; i < n; i++)
		bitmap_add_page(rig, tids[i].slot);
	free(tids);
}

/* Some of the offsets are 0, or one too high. */
static void
probe(BitmapRig *rig, Dice *dice)
{
	int n = dice_pick(dice, counts) / 2;
	ModelTid *tids = choose_tids(dice, n);

	for (int i = 0; i < n; i += 7)
		tids[i].offset += i % 2 ? 1 : -1;
	bitmap_probe(rig, tids, n);
	free(tids);
}

BitmapRig *
bitmap_random_open(Dice *dice, Layout layout)
{
	Size maxbytes = dice_pick(dice, sizes);
	BitmapRig *rig = bitmap_open(maxbytes, dice_one_in(dice, 3), layout);

	/* With ample memory, only this gives a store to a bitmap of few TIDs. */
	if (dice_one_in(dice, 2))
	{
		ModelTid tids[1500] = {{0}};

		for (int i = 0; i < 40; i++)
			tids[i] = (ModelTid){i * 50, 1};
		bitmap_add(rig, tids, 40, 40, dice_one_in(dice, 2));
		bitmap_probe(rig, tids, lengthof(tids));
	}
	return rig;
}

static void
combine(BitmapRig *rig, Dice *dice)
{
	BitmapRig *other =
		dice_one_in(dice, 10) ? rig : bitmap_random_open(dice, rig->layout);
	int operation = dice_below(dice, 5);

	for (int i = dice_below(dice, 4); i > 0; i--)
	{
		if (dice_one_in(dice, 5))
			add_pages(other, dice);
		else
			add_tids(other, dice);
	}

	/* It can still be read after an iteration. */
	if (other != rig && other->area == NULL && dice_one_in(dice, 4))
		bitmap_scan(other);

	if (operation < 2)
		bitmap_union(rig, other);
	else if (operation < 4)
		bitmap_intersect(rig, other);
	else
		bitmap_take_in(rig, other);
	if (other != rig)
		bitmap_close(other);
}

void
bitmap_random_step(BitmapRig *rig, Dice *dice)
{
	int choice = dice_below(dice, 10);

	if (choice < 4)
		add_tids(rig, dice);
	else if (choice < 5)
		add_pages(rig, dice);
	else if (choice < 7)
		probe(rig, dice);
	else
		combine(rig, dice);
}
