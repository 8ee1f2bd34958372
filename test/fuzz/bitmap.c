/*-------------------------------------------------------------------------
 *
 * test/fuzz/bitmap.c
 *	  A libFuzzer target: operations on a bitmap, against a model.
 *
 * The input chooses the layout and the memory, then each operation.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "bitmap_rig.h"

/* A step can add thousands of TIDs, and more steps find nothing new. */
#define MAX_STEPS 10

extern int LLVMFuzzerTestOneInput(const uint8 *input, size_t size);

int
LLVMFuzzerTestOneInput(const uint8 *input, size_t size)
{
	Dice dice = dice_from_input(input, size);
	Layout layout = dice_below(&dice, NUM_LAYOUTS);
	BitmapRig *rig = bitmap_random_open(&dice, layout);

	NOTE("a bitmap of %zu bytes in layout %d", rig->maxbytes, layout);
	for (int step = 0; step < MAX_STEPS && dice.input_left > 0; step++)
		bitmap_random_step(rig, &dice);
	bitmap_close(rig);
	return 0;
}
