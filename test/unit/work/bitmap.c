/*-------------------------------------------------------------------------
 *
 * test/unit/work/bitmap.c
 *	  Bitmaps of real sizes: their memory, how they become lossy, and their work.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <math.h>

#include "bitmap_load.h"
#include "steps.h"

static double
lossy_share(Outcome outcome)
{
	return (double) outcome.lossy_pages / outcome.pages;
}

TEST(a_tenth_of_20_million_rows_is_exact_in_4_megabytes)
{
	static const uint32 rows[] = {20, 61, 226};

	for (Size i = 0; i < lengthof(rows); i++)
		for (int way = 0; way <= NUM_ORDERS; way++)
		{
			Outcome outcome = bitmap_load((Load){.maxbytes = 4096 * KB,
												 .pages = 20000000 / rows[i],
												 .rows = rows[i],
												 .ntids = 2000000,
												 .order = way % NUM_ORDERS,
												 .as_union = way == NUM_ORDERS,
												 .shared = (i + way) % 2,
												 .seed = test_seed});

			CHECK_THAT(outcome.lossy_pages, ==, 0);
			CHECK_THAT(outcome.peak, <=, 4096 * KB);
		}
}

TEST(any_load_keeps_within_memory_that_its_marks_fit)
{
	Dice dice = dice_from_seed(test_seed);

	for (int i = 0; i < 200 * test_rounds; i++)
	{
		Load load = {.seed = test_seed + i};

		load.maxbytes = (64 << dice_below(&dice, 4)) * KB;
		load.maxbytes += dice_below(&dice, 2) * dice_below(&dice, load.maxbytes);
		load.shared = dice_one_in(&dice, 3);
		load.as_union = dice_one_in(&dice, 3);
		load.some_recheck = dice_one_in(&dice, 4);
		load.order = dice_below(&dice, NUM_ORDERS);
		load.rows = 1 + dice_below(&dice, MAX_ROWS);

		/* Up to the number of pages that the header promises. */
		load.pages =
			1000 +
			dice_below(&dice, load.maxbytes * (load.shared ? 2 : 5) - 1000);
		load.pages >>= dice_below(&dice, 2) * dice_below(&dice, 8);
		load.ntids = 500000 >> dice_below(&dice, 8);
		load.ntids = Min(load.ntids, load.pages * load.rows);
		CHECK_THAT(bitmap_load(load).peak, <=, load.maxbytes);
	}
}

TEST(pages_become_lossy_gradually_and_as_estimated)
{
	static const struct
	{
		Size maxbytes;
		uint32 pages;
		uint32 rows;
	} tables[] = {
		{256 * KB, 100000, 60}, {512 * KB, 60000, 226}, {1024 * KB, 600000, 20}};

	for (Size i = 0; i < lengthof(tables); i++)
	{
		double last = 0;
		int nbetween = 0;

		for (uint32 ntids = tables[i].maxbytes / 8;
			 ntids < tables[i].maxbytes * 2; ntids += ntids / 2)
		{
			Load load = {.maxbytes = tables[i].maxbytes,
						 .pages = tables[i].pages,
						 .rows = tables[i].rows,
						 .ntids = ntids,
						 .seed = test_seed};
			double share = lossy_share(bitmap_load(load));
			double estimate =
				art_tbm_estimate_lossy_share(load.maxbytes, ntids, load.pages,
											 (double) load.pages * load.rows);

			printf("# %u TIDs: %.2f lossy, and %.2f estimated\n", ntids, share,
				   estimate);
			CHECK(fabs(share - estimate) < 0.25);
			CHECK(share < last + 0.6);
			nbetween += share > 0 && share < 0.8;
			last = share;
		}
		CHECK_THAT(nbetween, >=, 2);
	}
}

/* Each group has about 25 TIDs, so its marks are not much smaller. */
TEST(a_sparse_bitmap_becomes_lossy_gradually_too)
{
	double share = lossy_share(bitmap_load((Load){.maxbytes = 1024 * KB,
												  .pages = 3000000,
												  .rows = 60,
												  .ntids = 320000,
												  .seed = test_seed}));

	CHECK(share > 0 && share < 0.9);
}

/* Just full; full of marks; and beyond all hope, with sparse pages and with dense ones. */
TEST(a_bitmap_that_is_short_of_memory_takes_linear_work)
{
	static const Load loads[] = {
		{.maxbytes = 256 * KB, .pages = 100000, .rows = 100, .ntids = 200000},
		{.maxbytes = 64 * KB, .pages = 100000, .rows = 100, .ntids = 50000},
		{.maxbytes = 64 * KB, .pages = 400000000, .rows = 100, .ntids = 30000},
		{.maxbytes = 256 * KB, .pages = 3000000, .rows = 100, .ntids = 100000},
	};

	for (Size i = 0; i < lengthof(loads); i++)
		for (Order order = 0; order < NUM_ORDERS; order++)
		{
			Load load = loads[i];
			uint64 work[2];

			load.order = order;
			for (int large = 0; large <= 1; large++, load.ntids *= 8)
			{
				steps = 0;
				bitmap_load(load);
				work[large] = steps / load.ntids;
			}
			printf("# steps a TID: %llu, then %llu\n",
				   (unsigned long long) work[0], (unsigned long long) work[1]);
			CHECK_THAT(work[1], <, work[0] * 2);
		}
}

TEST(tests_between_adds_take_linear_work)
{
	uint64 work[2];

	for (int large = 0; large <= 1; large++)
	{
		MemoryContext context =
			AllocSetContextCreate(NULL, "test", ALLOCSET_DEFAULT_SIZES);
		ArtTIDBitmap *tbm = IN_CONTEXT(context, art_tbm_create(AMPLE, NULL));
		uint32 ntids = large ? 32000 : 2000;

		steps = 0;
		for (uint32 i = 0; i < ntids; i++)
		{
			ItemPointerData tid;

			ItemPointerSet(&tid, scattered(i, ntids) * 50, 1);
			art_tbm_add_tuples(tbm, &tid, 1, false);
			CHECK(art_tbm_test(tbm, &tid) == ART_TBM_YES);
		}
		work[large] = steps / ntids;
		MemoryContextDelete(context);
	}
	CHECK_THAT(work[1], <, work[0] * 2);
}
