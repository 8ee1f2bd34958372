/*-------------------------------------------------------------------------
 *
 * test/unit/bitmap_calls.c
 *	  The bitmap's contract: bad input, iterators, errors, and its memory.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "bitmap_load.h"

/* The array has up to 1,024 entries at 64kB. */
static const int sizes[] = {1, 100, 4000};

/* So many TIDs in a scattered order, which "salt" varies. */
static void
fill(BitmapRig *rig, int n, int salt, int batch, bool recheck)
{
	ModelTid *tids = fake_realloc(NULL, n * sizeof(ModelTid));

	for (int i = 0; i < n; i++)
		tids[i] =
			(ModelTid){scattered(i, NUM_SLOTS), 1 + scramble(i + salt) % 60};
	bitmap_add(rig, tids, n, batch, recheck);
	free(tids);
}

static BitmapRig *
open_filled(int n, bool shared)
{
	BitmapRig *rig = bitmap_open(64 * KB, shared, LAYOUT_DENSE);

	/* It stays exact, and the checks may count on that. */
	rig->is_ample = BLCKSZ == 8192;
	fill(rig, n, 0, 1, false);
	return rig;
}

static bool
refuses(BitmapRig *rig, const ItemPointerData *tids, int n)
{
	return RAISES(art_tbm_add_tuples(rig->tbm, tids, n, false)) &&
		   fake_error_code == ERRCODE_INVALID_PARAMETER_VALUE;
}

TEST(bitmap_refuses_a_bad_offset_and_adds_nothing_of_that_call)
{
	static const OffsetNumber bad[] = {0, MAX_ROWS + 1, MaxOffsetNumber,
									   PG_UINT16_MAX};

	for (Size size = 0; size < lengthof(sizes); size++)
	{
		BitmapRig *rig = open_filled(sizes[size], false);

		for (Size i = 0; i < lengthof(bad); i++)
		{
			ItemPointerData tids[2];
			char expected[50];

			ItemPointerSet(&tids[0], 5, 61);
			ItemPointerSet(&tids[1], 5, bad[i]);
			CHECK(refuses(rig, tids, 2) && refuses(rig, &tids[1], 1));
			sprintf(expected, "tuple offset out of range: %u", bad[i]);
			CHECK(strcmp(fake_error_message, expected) == 0);
			CHECK(art_tbm_test(rig->tbm, &tids[1]) == ART_TBM_NO);
		}
		bitmap_close(rig);
	}
}

static void
check_read_only(ArtTIDBitmap *tbm)
{
	ItemPointerData tid;

	ItemPointerSet(&tid, 5, 1);
	CHECK(RAISES(art_tbm_add_tuples(tbm, &tid, 1, false)));
	CHECK(RAISES(art_tbm_add_page(tbm, 5)));
	CHECK(RAISES(art_tbm_union(tbm, tbm)));
	CHECK(RAISES(art_tbm_intersect(tbm, tbm)));
	CHECK(RAISES(art_tbm_prepare_shared_iterate(tbm)));
}

TEST(bitmap_iterators_are_independent_and_forbid_changes)
{
	for (Size size = 0; size < lengthof(sizes); size++)
	{
		BitmapRig *rig = open_filled(sizes[size], false);
		ArtTBMPrivateIterator *slow;
		ArtTBMIterateResult page;
		ModelTid probes[3000] = {{0}};
		int npages = 1;

		bitmap_add_page(rig, 0);
		slow = IN_CONTEXT(rig->context, art_tbm_begin_private_iterate(rig->tbm));
		CHECK(art_tbm_private_iterate(slow, &page) && page.lossy);
		CHECK(RAISES(art_tbm_extract_page_tuple(&page, NULL, 0)));

		/* So many lookups would otherwise turn an array into a store. */
		check_read_only(rig->tbm);
		bitmap_probe(rig, probes, lengthof(probes));
		bitmap_scan(rig);
		while (art_tbm_private_iterate(slow, &page))
			npages++;
		for (int slot = 0; slot < NUM_SLOTS; slot++)
			npages -= rig->pages[slot].may_exist;
		CHECK(npages == 0);
		art_tbm_end_private_iterate(slow);
		bitmap_close(rig);
	}
}

TEST(bitmap_shares_its_pages_in_runs)
{
	const BlockNumber npages = 40000;
	BitmapRig *rig = bitmap_open(AMPLE, true, LAYOUT_DENSE);
	MemoryContext old_context = MemoryContextSwitchTo(rig->context);
	ArtTIDBitmap *tbm = art_tbm_create(AMPLE, rig->area);
	ArtTBMSharedIterator *iterators[3];
	BlockNumber last[lengthof(iterators)] = {0};
	bool *seen = palloc0(npages);
	ArtTBMIterateResult page;
	dsa_pointer pass;
	uint32 nseen = 0;
	uint32 nneighbours = 0;

	for (BlockNumber blkno = 0; blkno < npages; blkno++)
		art_tbm_add_page(tbm, blkno);
	pass = art_tbm_prepare_shared_iterate(tbm);
	for (Size i = 0; i < lengthof(iterators); i++)
	{
		iterators[i] = art_tbm_attach_shared_iterate(rig->area, pass);
		if (i > 0)
			art_tbm_shared_take_runs(iterators[i]);
	}

	/* They take turns, so only a run gives one of them two neighbours. */
	for (uint32 turn = 0; turn < 2 * npages; turn++)
	{
		Size i = turn % lengthof(iterators);

		if (!art_tbm_shared_iterate(iterators[i], &page))
			continue;
		CHECK(page.blockno < npages && page.blockno >= last[i] &&
			  !seen[page.blockno]);
		seen[page.blockno] = true;
		nseen++;
		nneighbours += i > 0 && page.blockno == last[i] + 1;
		last[i] = page.blockno;
	}
	CHECK_THAT(nseen, ==, npages);
	CHECK_THAT(nneighbours, >, npages / 2);

	for (Size i = 0; i < lengthof(iterators); i++)
		art_tbm_end_shared_iterate(iterators[i]);
	art_tbm_free_shared_area(rig->area, pass);
	art_tbm_free(tbm);
	pfree(seen);
	MemoryContextSwitchTo(old_context);
	bitmap_close(rig);
}

TEST(bitmap_shares_the_pages_that_a_process_has_left)
{
	for (Size size = 1; size < lengthof(sizes); size++)
	{
		BitmapRig *rig = open_filled(sizes[size], true);
		MemoryContext old_context = MemoryContextSwitchTo(rig->context);
		dsa_pointer pass = art_tbm_prepare_shared_iterate(rig->tbm);
		ArtTBMPrivateIterator *all = art_tbm_begin_private_iterate(rig->tbm);
		ArtTBMIterateResult expected;
		BitmapRig *other = bitmap_open(AMPLE, false, LAYOUT_DENSE);

		/* Each process takes one page and leaves. */
		for (int i = 0; i < 100; i++)
		{
			ArtTBMSharedIterator *iterator =
				art_tbm_attach_shared_iterate(rig->area, pass);
			ArtTBMIterateResult page;

			CHECK(art_tbm_shared_iterate(iterator, &page) &&
				  art_tbm_private_iterate(all, &expected));
			CHECK_THAT(page.blockno, ==, expected.blockno);
			art_tbm_end_shared_iterate(iterator);
		}

		/* It can still be read where it was made. */
		bitmap_union(other, rig);
		bitmap_intersect(other, rig);
		bitmap_close(other);
		MemoryContextSwitchTo(old_context);
		bitmap_close(rig);
	}
}

TEST(bitmap_frees_all_and_needs_no_area_for_that)
{
	for (Size size = 0; size < lengthof(sizes); size++)
	{
		MemoryContext context =
			AllocSetContextCreate(NULL, "test", ALLOCSET_DEFAULT_SIZES);
		MemoryContext old_context = MemoryContextSwitchTo(context);
		Size before = fake_local_bytes;
		dsa_area *area = dsa_create(1);
		ArtTIDBitmap *tbm = art_tbm_create(0, area);
		ArtTBMIterator iterator;

		for (int i = 0; i < sizes[size]; i++)
		{
			ItemPointerData tid;

			ItemPointerSet(&tid, i, 1 + i % 7);
			art_tbm_add_tuples(tbm, &tid, 1, i % 2);
		}
		CHECK_THAT(art_tbm_memory_usage(tbm), ==, fake_local_bytes - before);
		iterator = art_tbm_begin_iterate(NULL, area,
										 art_tbm_prepare_shared_iterate(tbm));
		dsa_detach(area);
		art_tbm_free(tbm);
		art_tbm_end_iterate(&iterator);
		CHECK_THAT(fake_local_bytes, ==, before);
		MemoryContextSwitchTo(old_context);
		MemoryContextDelete(context);
	}
}

static int checks_left;

static void
cancel_in_time(FakeEvent event, uint64 value)
{
	if (event == FAKE_INTERRUPT_CHECK && checks_left-- == 0)
		ereport(ERROR, errcode(ERRCODE_QUERY_CANCELED), errmsg("canceled"));
}

/*
 * It passes through the array, rechecks, shedding, both set operations and the area.  With
 * less than eight pages of memory it would flush at every check, which is too slow to repeat.
 */
static void
live_through(int successes, bool cancels, BitmapRig *other)
{
	BitmapRig *rig = bitmap_open(8 * BLCKSZ, true, LAYOUT_EVERY_THIRD);

	NOTE("%s after %d", cancels ? "a cancel" : "no memory", successes);
	checks_left = successes;
	if (cancels)
		fake_observer = cancel_in_time;
	else
		fake_limit_memory(successes);
	fill(rig, 1500, 1, 1, true);
	bitmap_add_page(rig, 77);
	fill(rig, 1500, 2, 100, false);
	bitmap_intersect(rig, other);
	bitmap_union(rig, other);
	fill(rig, 12000, 3, 256, false);
	bitmap_close(rig);
	fake_observer = NULL;
	fake_restore_memory();
}

TEST(bitmap_loses_no_row_to_an_error)
{
	BitmapRig *other = bitmap_open(128 * KB, false, LAYOUT_EVERY_THIRD);
	const int step = BLCKSZ == 8192 ? 23 : 5;

	fill(other, 4000, 1, 256, false);
	fill(other, 100, 9, 256, true);
	bitmap_add_page(other, 78);
	bitmap_scan(other);

	/* Each allocation fails in its turn, and a sample of the checks for a cancel. */
	for (int cancels = 0; cancels <= 1; cancels++)
	{
		int first = bitmap_errors;

		for (int turn = 0; bitmap_errors == first + turn; turn++)
			live_through(cancels ? turn * step : turn, cancels, other);
		CHECK_THAT(bitmap_errors, >, first + 20);
	}
	bitmap_close(other);
}

static bool
is_too_deep(void)
{
	return fake_error_code == ERRCODE_STATEMENT_TOO_COMPLEX;
}

TEST(bitmap_checks_the_stack_before_it_seals)
{
	BitmapRig *a = open_filled(4000, false);
	BitmapRig *b = open_filled(4000, false);
	ItemPointerData tids[2];

	ItemPointerSet(&tids[0], 5, 61);
	tids[1] = tids[0];
	fake_stack_limit = UINTPTR_MAX;
	CHECK(RAISES(art_tbm_add_tuples(a->tbm, tids, 2, false)) && is_too_deep());
	CHECK(RAISES(art_tbm_test(a->tbm, tids)) && is_too_deep());
	CHECK(RAISES(art_tbm_union(a->tbm, b->tbm)) && is_too_deep());
	CHECK(RAISES(art_tbm_intersect(a->tbm, b->tbm)) && is_too_deep());
	CHECK(RAISES(art_tbm_begin_private_iterate(a->tbm)) && is_too_deep());
	fake_stack_limit = 0;
	bitmap_close(b);
	bitmap_close(a);
}

TEST(bitmap_sheds_its_densest_groups_first)
{
	BitmapRig *rig = bitmap_open(BLCKSZ * 12, false, LAYOUT_DENSE);
	ModelTid sparse[256];
	ItemPointerData tid;
	int nlossy;

	for (int slot = 0; slot < 256; slot++)
		sparse[slot] = (ModelTid){1024 + slot, 1 + slot % 50};
	bitmap_add(rig, sparse, 256, 256, false);
	for (int slot = 0; slot < NUM_SLOTS; slot++)
	{
		ModelTid tids[MAX_ROWS / 2];

		for (Size i = 0; i < lengthof(tids); i++)
			tids[i] =
				(ModelTid){slot, 1 + scramble(slot * MAX_ROWS + i) % MAX_ROWS};
		if (slot / 256 != 4)
			bitmap_add(rig, tids, lengthof(tids), 256, false);
	}
	nlossy = bitmap_scan(rig);
	CHECK(nlossy >= 256 && nlossy < NUM_SLOTS - 512);
	ItemPointerSet(&tid, 1024, 1);
	CHECK(art_tbm_test(rig->tbm, &tid) == ART_TBM_YES);
	bitmap_close(rig);
}

TEST(bitmap_of_a_large_table_fits_the_least_memory)
{
	for (int i = 0; i < 2 * NUM_ORDERS * test_rounds; i++)
		CHECK_THAT(bitmap_load((Load){.maxbytes = 64 * KB,
									  .pages = 300000,
									  .rows = i % 2 ? 291 : 60,
									  .ntids = 98000,
									  .order = i % NUM_ORDERS,
									  .seed = test_seed + i})
					   .peak,
				   <=, 64 * KB);
}

/* In these orders, all pages become lossy in the middle of a merge. */
TEST(bitmap_keeps_its_limit_up_to_five_pages_a_byte)
{
	for (Size maxbytes = 64 * KB; maxbytes <= 80 * KB; maxbytes += 16 * KB)
		for (uint32 pages = maxbytes * 5; pages > maxbytes * 4; pages -= 4421)
			for (uint32 step = 1; step <= 50; step += 49)
			{
				MemoryContext context =
					AllocSetContextCreate(NULL, "sweep", ALLOCSET_DEFAULT_SIZES);
				MemoryContext old_context = MemoryContextSwitchTo(context);
				ArtTIDBitmap *tbm = art_tbm_create(maxbytes, NULL);
				ItemPointerData tid;

				NOTE("one in %u of %u pages in %zu bytes", step, pages,
					 maxbytes);
				for (uint32 i = 0; i < 10000; i++)
				{
					ItemPointerSet(&tid, i * 7919 % (pages / step) * step,
								   1 + i % 60);
					art_tbm_add_tuples(tbm, &tid, 1, false);
				}
				CHECK(art_tbm_test(tbm, &tid) != ART_TBM_NO);
				CHECK_THAT(art_tbm_peak_memory(tbm), <=, maxbytes);
				MemoryContextSwitchTo(old_context);
				MemoryContextDelete(context);
			}
}

/* Wide pages need the largest builder, and the marks of this table do not fit beside that. */
TEST(bitmap_sheds_small_groups_only_after_a_merge)
{
	MemoryContext context =
		AllocSetContextCreate(NULL, "wide", ALLOCSET_DEFAULT_SIZES);
	MemoryContext old_context = MemoryContextSwitchTo(context);
	ArtTIDBitmap *tbm = art_tbm_create(64 * KB, NULL);
	ItemPointerData tid;

	for (uint32 i = 0; i < 3600; i++)
	{
		ItemPointerSet(&tid, 319999 - i * 88, 1 + i % 60);
		art_tbm_add_tuples(tbm, &tid, 1, false);
	}
	for (uint32 i = 0; i < 2400; i++)
	{
		ItemPointerSet(&tid, 300000 + i / 4 * 7919 % 725, 1 + i * 37 % 291);
		art_tbm_add_tuples(tbm, &tid, 1, false);
	}
	CHECK(art_tbm_test(tbm, &tid) != ART_TBM_NO);
	CHECK_THAT(art_tbm_peak_memory(tbm), <=, 64 * KB);
	MemoryContextSwitchTo(old_context);
	MemoryContextDelete(context);
}

/* TIDs with their own part of the table, density, order and rechecks. */
static void
add_random_phase(ArtTIDBitmap *tbm, Dice *dice, uint32 pages, bool is_last)
{
	uint32 first = is_last || dice_below(dice, 2) ? 0 : dice_below(dice, pages);
	uint32 step = dice_below(dice, 2) ? 1 : 1 + dice_below(dice, 130);
	uint32 span = Max((pages - first) / step, 1);
	uint32 ntids = is_last ? 8000 : dice_below(dice, 4000);
	uint32 order = dice_below(dice, 3);
	uint32 rows = dice_below(dice, 2) ? 60 : 291;
	uint32 rechecks = dice_below(dice, 4);

	for (uint64 i = 0; i < ntids; i++)
	{
		uint32 at = order == 0 ? dice_below(dice, span) : i * span / ntids;
		ItemPointerData tid;

		ItemPointerSet(&tid, first + (order == 2 ? span - 1 - at : at) * step,
					   1 + dice_below(dice, rows));
		art_tbm_add_tuples(tbm, &tid, 1,
						   rechecks == 0 || (rechecks == 1 && i / 300 % 2));
	}
}

TEST(bitmap_keeps_its_limit_when_its_input_changes)
{
	Dice dice = dice_from_seed(test_seed);

	for (int round = 0; round < 60 * test_rounds; round++)
	{
		MemoryContext context =
			AllocSetContextCreate(NULL, "phases", ALLOCSET_DEFAULT_SIZES);
		MemoryContext old_context = MemoryContextSwitchTo(context);
		ArtTIDBitmap *tbm = art_tbm_create(64 * KB, NULL);
		uint32 pages = 5 * 64 * KB - dice_below(&dice, 30000);

		for (int left = dice_below(&dice, 3); left >= 0; left--)
			add_random_phase(tbm, &dice, pages, left == 0);
		art_tbm_begin_private_iterate(tbm);
		CHECK_THAT(art_tbm_peak_memory(tbm), <=, 64 * KB);
		MemoryContextSwitchTo(old_context);
		MemoryContextDelete(context);
	}
}

/* The server's takes 48 bytes for each slot of a hash table that is never full. */
TEST(bitmap_passes_its_limit_rather_than_gain_pages)
{
	for (Size maxbytes = 64 * KB; maxbytes <= 256 * KB; maxbytes *= 4)
	{
		Outcome outcome = bitmap_load((Load){.maxbytes = maxbytes,
											 .pages = 100000000,
											 .rows = 1,
											 .ntids = 20000,
											 .seed = test_seed});

		CHECK_THAT(outcome.pages, ==, 20000);
		CHECK_THAT(outcome.peak, <, 20000 * 30);
	}
}

TEST(bitmap_that_needs_a_recheck_throughout_has_no_marks)
{
	Size bytes[2];

	for (int recheck = 0; recheck <= 1; recheck++)
	{
		BitmapRig *rig = bitmap_open(128 * KB, false, LAYOUT_CLUSTERS);

		fill(rig, 4000, 0, 1, recheck);
		bytes[recheck] = art_tbm_memory_usage(rig->tbm);
		bitmap_close(rig);
	}
	CHECK_THAT(bytes[1], ==, bytes[0]);
}

TEST(bitmap_estimates_take_any_input)
{
	static const double numbers[] = {-1, 0, 0.5, 1, 1000, 1e6, 4e9, 1e100};
	static const Size limits[] = {0, 64 * KB, 4096 * KB, SIZE_MAX};
	const Size n = lengthof(numbers);

	for (Size i = 0; i < n * n * n * lengthof(limits); i++)
	{
		double share = art_tbm_estimate_lossy_share(
			limits[i / n / n / n], numbers[i % n], numbers[i / n % n],
			numbers[i / n / n % n]);

		CHECK(share >= 0 && share <= 1);
	}
	for (Size i = 0; i < lengthof(limits); i++)
		CHECK(art_tbm_calculate_entries(limits[i]) >= 16);
}

TEST(bitmap_keeps_as_many_pages_exact_as_it_says)
{
	uint32 pages = art_tbm_calculate_entries(256 * KB);

	CHECK_THAT(bitmap_load((Load){.maxbytes = 256 * KB,
								  .pages = pages,
								  .rows = MAX_ROWS,
								  .ntids = pages * MAX_ROWS / 5,
								  .order = ORDER_HEAP})
				   .lossy_pages,
			   ==, 0);
}

/* With 1MB the store starts roomy, takes TIDs in place, and is compacted when that is too large. */
TEST(bitmap_spends_memory_on_speed_only_while_it_has_some)
{
	for (uint32 pages = 100000; pages <= 140000; pages += 40000)
	{
		Outcome outcome = bitmap_load((Load){.maxbytes = 1024 * KB,
											 .pages = pages,
											 .rows = 50,
											 .ntids = 500000,
											 .seed = test_seed});

		CHECK_THAT(outcome.lossy_pages, ==, 0);
		CHECK_THAT(outcome.peak, <=, 1024 * KB);
	}
}

TEST(bitmap_rechecks_all_pages_rather_than_make_some_lossy)
{
	Outcome outcome = bitmap_load((Load){.maxbytes = 256 * KB,
										 .pages = 700000,
										 .rows = 50,
										 .ntids = 25000,
										 .some_recheck = true,
										 .seed = test_seed});

	CHECK_THAT(outcome.lossy_pages, ==, 0);
	CHECK_THAT(outcome.peak, <=, 256 * KB);
}
