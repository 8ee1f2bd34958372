/*-------------------------------------------------------------------------
 *
 * test/unit/rig/bitmap_rig.c
 *	  A bitmap beside a model of it.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "bitmap_rig.h"

#define TRANCHE_ID 79

#define FOR_EACH_WORD(i) for (int i = 0; i <= MAX_ROWS / 64; i++)

int bitmap_errors;

BlockNumber
slot_block(Layout layout, uint32 slot)
{
	switch (layout)
	{
		case LAYOUT_DENSE:
			return slot;
		case LAYOUT_AT_THE_TOP:
			return InvalidBlockNumber - NUM_SLOTS + slot;
		case LAYOUT_EVERY_THIRD:
			return 65000 + slot * 3;
		case LAYOUT_SPARSE:
			return slot * 40503;
		case LAYOUT_CLUSTERS:
			break;
	}
	return slot / 100 * 200000003 + slot % 100;
}

static bool
has_row(const RowSet *set, uint32 offset)
{
	return offset <= MAX_ROWS && (set->words[offset / 64] >> offset % 64 & 1);
}

static void
add_row(RowSet *set, uint32 offset)
{
	set->words[offset / 64] |= UINT64CONST(1) << offset % 64;
}

static bool
is_subset(const RowSet *part, const RowSet *whole)
{
	FOR_EACH_WORD(i)
	{
		if (part->words[i] & ~whole->words[i])
			return false;
	}
	return true;
}

static bool
has_no_rows(const RowSet *set)
{
	return is_subset(set, &(RowSet){{0}});
}

static bool
exists_if_ample(const ModelPage *page)
{
	return page->lossy || !has_no_rows(&page->rows);
}

/* A retry would hide a lost row.  This asks for a few of each page. */
static void
check_needed(const BitmapRig *rig)
{
	for (int slot = 0; slot < NUM_SLOTS; slot++)
		FOR_EACH_WORD(i)
		{
			uint64 word = rig->pages[slot].needed.words[i];
			ItemPointerData tid;

			if (word == 0)
				continue;
			ItemPointerSet(&tid, slot_block(rig->layout, slot),
						   i * 64 + __builtin_ctzll(word));
			CHECK(art_tbm_test(rig->tbm, &tid) != ART_TBM_NO);
		}
}

static void
recover(const BitmapRig *rig)
{
	CHECK(fake_error_code == ERRCODE_OUT_OF_MEMORY ||
		  fake_error_code == ERRCODE_QUERY_CANCELED);
	fake_restore_memory();
	fake_observer = NULL;

	/* Every other time, the next call finds the bitmap just as the error left it. */
	if (bitmap_errors++ % 2 == 0)
		check_needed(rig);
}

#define RETRYING(rig, statement) \
	do \
	{ \
		if (RAISES(statement)) \
		{ \
			recover(rig); \
			statement; \
		} \
	} while (0)

BitmapRig *
bitmap_open(Size maxbytes, bool shared, Layout layout)
{
	BitmapRig *rig = fake_zalloc(sizeof(BitmapRig));

	rig->context = AllocSetContextCreate(TopMemoryContext, "bitmap",
										 ALLOCSET_DEFAULT_SIZES);
	rig->area = shared ? dsa_create(TRANCHE_ID) : NULL;
	rig->maxbytes = maxbytes;
	rig->layout = layout;
	rig->is_ample = maxbytes >= AMPLE;
	rig->tbm = IN_CONTEXT(rig->context, art_tbm_create(maxbytes, rig->area));
	return rig;
}

void
bitmap_close(BitmapRig *rig)
{
	bitmap_scan(rig);
	if (rig->layout != LAYOUT_SPARSE)
		CHECK_THAT(art_tbm_peak_memory(rig->tbm), <=, rig->maxbytes);

	/* Freeing must not need the area. */
	if (rig->area != NULL)
		dsa_detach(rig->area);
	art_tbm_free(rig->tbm);
	MemoryContextDelete(rig->context);
	free(rig);
}

static ItemPointerData *
real_tids(const BitmapRig *rig, const ModelTid *tids, int n)
{
	ItemPointerData *real = fake_realloc(NULL, n * sizeof(ItemPointerData));

	for (int i = 0; i < n; i++)
		ItemPointerSet(&real[i], slot_block(rig->layout, tids[i].slot),
					   tids[i].offset);
	return real;
}

static void
add_batch(BitmapRig *rig, const ItemPointerData *tids, int n, bool recheck)
{
	RETRYING(rig, art_tbm_add_tuples(rig->tbm, tids, n, recheck));
}

void
bitmap_add(BitmapRig *rig, const ModelTid *tids, int n, int batch, bool recheck)
{
	ItemPointerData *real = real_tids(rig, tids, n);

	for (int i = 0; i < n; i++)
	{
		ModelPage *page = &rig->pages[tids[i].slot];

		if (i % batch == 0)
			add_batch(rig, &real[i], Min(batch, n - i), recheck);
		page->may_exist = true;
		page->recheck |= recheck;
		add_row(&page->needed, tids[i].offset);
		add_row(&page->rows, tids[i].offset);
		if (!recheck)
			add_row(&page->sure, tids[i].offset);
	}
	free(real);
}

void
bitmap_add_page(BitmapRig *rig, uint32 slot)
{
	ModelPage *page = &rig->pages[slot];

	RETRYING(rig, art_tbm_add_page(rig->tbm, slot_block(rig->layout, slot)));
	page->may_exist = page->lossy = page->recheck = true;
	for (int offset = 1; offset <= MAX_ROWS; offset++)
		add_row(&page->needed, offset);
}

static void
unite_models(BitmapRig *rig, const BitmapRig *other)
{
	for (int slot = 0; slot < NUM_SLOTS; slot++)
	{
		ModelPage *ours = &rig->pages[slot];
		const ModelPage *theirs = &other->pages[slot];

		if (!theirs->may_exist)
			continue;
		ours->may_exist = true;
		ours->lossy |= theirs->lossy;
		ours->recheck |= theirs->recheck;
		FOR_EACH_WORD(i)
		{
			ours->needed.words[i] |= theirs->needed.words[i];
			ours->sure.words[i] |= theirs->sure.words[i];
			ours->rows.words[i] |= theirs->rows.words[i];
		}
	}
}

void
bitmap_union(BitmapRig *rig, const BitmapRig *other)
{
	RETRYING(rig, art_tbm_union(rig->tbm, other->tbm));
	unite_models(rig, other);
	rig->is_ample &= other->is_ample;
}

static void
take_in(BitmapRig *rig, TIDBitmap *theirs)
{
	RETRYING(rig, art_tbm_add_server_bitmap(rig->tbm, theirs));
}

void
bitmap_take_in(BitmapRig *rig, const BitmapRig *other)
{
	TIDBitmap theirs = {fake_realloc(NULL, NUM_SLOTS * sizeof(FakePage))};

	for (int slot = 0; slot < NUM_SLOTS; slot++)
	{
		const ModelPage *model = &other->pages[slot];
		FakePage *page = &theirs.pages[theirs.npages];

		if (!exists_if_ample(model))
			continue;
		theirs.npages++;
		page->blockno = slot_block(other->layout, slot);
		page->ntuples = model->lossy ? -1 : 0;
		page->recheck = model->recheck;
		for (int offset = 1; offset <= MAX_ROWS && !model->lossy; offset++)
			if (has_row(&model->rows, offset))
				page->offsets[page->ntuples++] = offset;
	}
	take_in(rig, &theirs);
	unite_models(rig, other);
	free(theirs.pages);
}

static void
intersect_pages(ModelPage *ours, ModelPage theirs)
{
	ours->may_exist &= theirs.may_exist;
	ours->lossy &= exists_if_ample(&theirs);
	FOR_EACH_WORD(i)
	{
		ours->needed.words[i] &= theirs.needed.words[i];
		ours->sure.words[i] &= theirs.sure.words[i];
		if (!theirs.lossy)
			ours->rows.words[i] &= theirs.rows.words[i];
	}
	ours->recheck = exists_if_ample(ours) && (ours->recheck || theirs.recheck);
}

void
bitmap_intersect(BitmapRig *rig, const BitmapRig *other)
{
	for (int slot = 0; slot < NUM_SLOTS; slot++)
		if (rig->pages[slot].may_exist)
			intersect_pages(&rig->pages[slot], other->pages[slot]);
	rig->is_ample &= other->is_ample;
	RETRYING(rig, art_tbm_intersect(rig->tbm, other->tbm));
}

static void
check_match(const BitmapRig *rig, ModelTid tid, ArtTBMMatch match)
{
	const ModelPage *page = &rig->pages[tid.slot];

	if (match == ART_TBM_NO)
		CHECK(!has_row(&page->needed, tid.offset));
	else
		CHECK(match == ART_TBM_YES ? has_row(&page->sure, tid.offset) :
									 page->may_exist);
	if (!rig->is_ample)
		return;
	if (page->lossy || has_row(&page->rows, tid.offset))
		CHECK_THAT(match, ==, page->recheck ? ART_TBM_RECHECK : ART_TBM_YES);
	else
		CHECK_THAT(match, ==, ART_TBM_NO);
}

static void
check_is_empty(const BitmapRig *rig, bool is_empty)
{
	bool may_have_pages = false;

	for (int slot = 0; slot < NUM_SLOTS; slot++)
	{
		const ModelPage *page = &rig->pages[slot];

		may_have_pages |=
			page->may_exist && (!rig->is_ample || exists_if_ample(page));
		CHECK(!is_empty || has_no_rows(&page->needed));
	}
	CHECK(is_empty || may_have_pages);
}

void
bitmap_probe(BitmapRig *rig, const ModelTid *tids, int n)
{
	ItemPointerData *real = real_tids(rig, tids, n);
	ArtTBMMatch *matches = fake_realloc(NULL, n * sizeof(ArtTBMMatch));

	RETRYING(rig, check_is_empty(rig, art_tbm_is_empty(rig->tbm)));
	RETRYING(rig, art_tbm_test_batch(rig->tbm, real, n, matches));
	for (int i = 0; i < n; i++)
		check_match(rig, tids[i], matches[i]);
	RETRYING(rig, for (int i = 0; i < n; i++) check_match(
					  rig, tids[i], art_tbm_test(rig->tbm, &real[i])));
	free(matches);
	free(real);
}

/* "result" is NULL if the iteration has passed the page by. */
static void
check_page(const BitmapRig *rig, const ModelPage *page,
		   ArtTBMIterateResult *result)
{
	OffsetNumber offsets[MAX_ROWS];
	OffsetNumber first_two[2];
	RowSet rows = {{0}};
	int count;

	if (rig->is_ample)
		CHECK((result != NULL) == exists_if_ample(page));
	if (result == NULL)
	{
		CHECK(has_no_rows(&page->needed));
		return;
	}
	CHECK(page->may_exist);
	if (rig->is_ample)
		CHECK(result->lossy == page->lossy && result->recheck == page->recheck);
	if (result->lossy)
	{
		CHECK(result->recheck);
		return;
	}

	count = art_tbm_extract_page_tuple(result, offsets, lengthof(offsets));
	CHECK(count >= 1 && count <= MAX_ROWS);
	CHECK_THAT(art_tbm_extract_page_tuple(result, first_two, 2), ==, count);
	CHECK(memcmp(first_two, offsets, Min(count, 2) * sizeof(OffsetNumber)) == 0);
	for (int i = 0; i < count; i++)
	{
		CHECK(offsets[i] > (i > 0 ? offsets[i - 1] : 0) &&
			  offsets[i] <= MAX_ROWS);
		add_row(&rows, offsets[i]);
	}
	CHECK(is_subset(&page->needed, &rows));
	CHECK(result->recheck || is_subset(&rows, &page->sure));
	if (rig->is_ample)
		CHECK(memcmp(&rows, &page->rows, sizeof(rows)) == 0);
}

/* A page that is asked for by its number must have the offsets of its result. */
static void
check_page_by_number(const BitmapRig *rig, ArtTBMIterator *iterator,
					 ArtTBMIterateResult *result)
{
	OffsetNumber expected[MAX_ROWS];
	OffsetNumber offsets[MAX_ROWS];
	int count = art_tbm_extract_page_tuple(result, expected, MAX_ROWS);

	CHECK_THAT(iterator->shared ?
				   art_tbm_shared_get_page(iterator->i.shared_iterator,
										   result->blockno, offsets, MAX_ROWS) :
				   art_tbm_get_page(rig->tbm, result->blockno, offsets, MAX_ROWS),
			   ==, count);
	CHECK(memcmp(offsets, expected, count * sizeof(OffsetNumber)) == 0);
}

/* The iterators take turns at random.  All pages are decoded only at the end. */
static int
check_pages(const BitmapRig *rig, ArtTBMIterator *iterators, int niterators)
{
	ArtTBMIterateResult *results =
		fake_realloc(NULL, (NUM_SLOTS + 1) * sizeof(ArtTBMIterateResult));
	Dice dice = dice_from_seed(rig->maxbytes);
	int count = 0;
	int next = 0;
	int nlossy = 0;
	int *readers = fake_realloc(NULL, (NUM_SLOTS + 1) * sizeof(int));

	for (;;)
	{
		readers[count] = dice_below(&dice, niterators);
		if (!art_tbm_iterate(&iterators[readers[count]], &results[count]))
			break;
		nlossy += results[count++].lossy;
		CHECK(count <= NUM_SLOTS);
	}
	for (int i = 0; i < niterators; i++)
		CHECK(!art_tbm_iterate(&iterators[i], &results[count]) &&
			  results[count].blockno == InvalidBlockNumber);

	for (int slot = 0; slot < NUM_SLOTS; slot++)
	{
		bool found = next < count &&
					 results[next].blockno == slot_block(rig->layout, slot);

		check_page(rig, &rig->pages[slot], found ? &results[next++] : NULL);
	}
	CHECK_THAT(next, ==, count);
	for (int i = 0; i < count; i++)
		if (!results[i].lossy)
			check_page_by_number(rig, &iterators[readers[i]], &results[i]);
	free(readers);
	free(results);
	return nlossy;
}

static void
begin(BitmapRig *rig, dsa_area *area, dsa_pointer pass, ArtTBMIterator *iterator)
{
	RETRYING(rig, *iterator =
					  IN_CONTEXT(rig->context,
								 art_tbm_begin_iterate(rig->tbm, area, pass)));
}

static void
prepare(BitmapRig *rig, dsa_pointer *pass)
{
	RETRYING(rig, *pass = art_tbm_prepare_shared_iterate(rig->tbm));
}

static void
attach(BitmapRig *rig, dsa_area **area)
{
	RETRYING(rig, *area = dsa_attach(dsa_get_handle(rig->area)));
}

/* Two passes, of which the second outlives the first.  The other process frees them. */
static int
scan_shared(BitmapRig *rig)
{
	Size bytes_before = fake_shared_bytes;
	dsa_area *areas[2] = {rig->area};
	dsa_pointer passes[2];
	int nlossy = 0;

	attach(rig, &areas[1]);
	for (int pass = 0; pass < 2; pass++)
		prepare(rig, &passes[pass]);
	for (int pass = 0; pass < 2; pass++)
	{
		ArtTBMIterator iterators[2];

		for (int i = 0; i < 2; i++)
			begin(rig, areas[i], passes[pass], &iterators[i]);
		nlossy = check_pages(rig, iterators, 2);
		art_tbm_free_shared_area(areas[1], passes[pass]);
		for (int i = 0; i < 2; i++)
			art_tbm_end_iterate(&iterators[i]);
	}
	CHECK_THAT(fake_shared_bytes, ==, bytes_before);
	dsa_detach(areas[1]);
	return nlossy;
}

int
bitmap_scan(BitmapRig *rig)
{
	ArtTBMIterator iterator;
	int nlossy;

	if (rig->area != NULL)
		return scan_shared(rig);
	begin(rig, NULL, InvalidDsaPointer, &iterator);
	nlossy = check_pages(rig, &iterator, 1);
	art_tbm_end_iterate(&iterator);
	CHECK(art_tbm_exhausted(&iterator));
	return nlossy;
}
