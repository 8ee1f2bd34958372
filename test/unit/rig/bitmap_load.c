/*-------------------------------------------------------------------------
 *
 * test/unit/rig/bitmap_load.c
 *	  Filling a bitmap with some rows of a large table, and watching its memory.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "bitmap_load.h"

#define BATCH 256
#define NUM_RUNS 40

/* The i'th TID in heap order: any row from its own stretch of the table. */
static ItemPointerData
nth_tid(const Load *load, uint32 i)
{
	uint64 nrows = (uint64) load->pages * load->rows;
	uint64 first = nrows * i / load->ntids;
	uint64 row = first + scramble(load->seed << 32 | i) %
							 (nrows * (i + 1) / load->ntids - first);
	ItemPointerData tid;

	ItemPointerSet(&tid, row / load->rows, row % load->rows + 1);
	return tid;
}

static ItemPointerData *
ordered_tids(const Load *load)
{
	ItemPointerData *tids = fake_zalloc(load->ntids * sizeof(ItemPointerData));
	Dice dice = dice_from_seed(load->seed);
	uint32 nruns = load->order == ORDER_RUNS ? NUM_RUNS : 1;
	uint32 n = 0;

	for (uint32 run = 0; run < nruns; run++)
		for (uint32 i = run; i < load->ntids; i += nruns, n++)
		{
			uint32 other =
				load->order == ORDER_SHUFFLED ? dice_below(&dice, n + 1) : n;

			tids[n] = tids[other];
			tids[other] = nth_tid(load, i);
		}
	return tids;
}

static void
add_all(const Load *load, ArtTIDBitmap *tbm, const ItemPointerData *tids,
		uint32 n)
{
	for (uint32 i = 0; i < n; i += BATCH)
		art_tbm_add_tuples(tbm, tids + i, Min(BATCH, n - i),
						   load->some_recheck && i / BATCH % 2);
}

static void
check_pages(const Load *load, ArtTBMIterator *iterator, Outcome *outcome)
{
	ArtTBMIterateResult page;
	uint32 next = 0;

	while (art_tbm_iterate(iterator, &page))
	{
		OffsetNumber offsets[MAX_ROWS];
		int count = page.lossy ? 0 :
								 art_tbm_extract_page_tuple(&page, offsets,
															lengthof(offsets));
		int found = 0;

		for (; next < load->ntids; next++, found++)
		{
			ItemPointerData tid = nth_tid(load, next);

			if (ItemPointerGetBlockNumberNoCheck(&tid) != page.blockno)
				break;
			CHECK(page.lossy ||
				  (found < count && offsets[found] == tid.ip_posid));
		}
		CHECK(found > 0 && (page.lossy || found == count));
		outcome->pages++;
		outcome->lossy_pages += page.lossy;
	}
	CHECK_THAT(next, ==, load->ntids);
}

Outcome
bitmap_load(Load load)
{
	MemoryContext context =
		AllocSetContextCreate(NULL, "load", ALLOCSET_DEFAULT_SIZES);
	MemoryContext old_context = MemoryContextSwitchTo(context);
	dsa_area *area = load.shared ? dsa_create(1) : NULL;
	ItemPointerData *tids = ordered_tids(&load);
	uint32 nothers = load.as_union ? load.ntids / 2 : 0;
	ArtTIDBitmap *other = art_tbm_create(load.maxbytes, NULL);
	ArtTIDBitmap *tbm;
	dsa_pointer pass = InvalidDsaPointer;
	ArtTBMIterator iterator;
	Outcome outcome = {0};
	Size before;

	NOTE("%u TIDs of %u x %u in %zu bytes, order %d, shared %d, union %d, recheck %d, seed %llu",
		 load.ntids, load.pages, load.rows, load.maxbytes, load.order,
		 load.shared, load.as_union, load.some_recheck,
		 (unsigned long long) load.seed);
	add_all(&load, other, tids, nothers);
	art_tbm_end_private_iterate(art_tbm_begin_private_iterate(other));

	fake_peak_bytes = before = fake_local_bytes + fake_shared_bytes;
	tbm = art_tbm_create(load.maxbytes, area);
	add_all(&load, tbm, tids + nothers, load.ntids - nothers);
	art_tbm_union(tbm, other);
	if (load.shared)
		pass = art_tbm_prepare_shared_iterate(tbm);
	else
		art_tbm_test(tbm, &tids[0]);

	/* A pass is an iterator, and those are not the bitmap's. */
	outcome.peak = fake_peak_bytes - before;
	CHECK_THAT(art_tbm_peak_memory(tbm), <=, outcome.peak);
	CHECK_THAT(art_tbm_peak_memory(tbm) + 32, >=, outcome.peak);

	iterator = art_tbm_begin_iterate(tbm, area, pass);
	check_pages(&load, &iterator, &outcome);
	if (area != NULL)
		dsa_detach(area);
	MemoryContextSwitchTo(old_context);
	MemoryContextDelete(context);
	free(tids);
	return outcome;
}
