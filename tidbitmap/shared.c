/*-------------------------------------------------------------------------
 *
 * tidbitmap/shared.c
 *	  An iteration that several processes share.
 *
 * A bitmap is built in local memory, and moves to its area when it is first prepared.  Nothing
 * there changes after that, but for two counters.  So there is no lock: each process passes all
 * pages with an iterator of its own, and returns those whose numbers it draws from the counter.
 *
 *-------------------------------------------------------------------------
 */

/* A run is this fraction of the pages so far, so that all processes end at about the same time. */
#define RUN_FRACTION 64

/* Neighbouring buffers share a page table of the kernel's, which covers 256 of them. */
#define MAX_RUN 256

/* "words" has an array's entries; or else the words of the marks, and then their keys. */
typedef struct SharedBitmap
{
	pg_atomic_uint32 npasses; /* the last one to be freed frees this */
	bool is_large;
	bool recheck_all;
	dsa_pointer store; /* frozen; or invalid */
	uint32 nwords;
	uint64 words[FLEXIBLE_ARRAY_MEMBER];
} SharedBitmap;

/* One iteration. */
typedef struct SharedPass
{
	pg_atomic_uint64 ndrawn;
	dsa_pointer bitmap;
} SharedPass;

struct ArtTBMSharedIterator
{
	SharedPass *pass;
	SharedBitmap *bitmap;
	ArtTBMPrivateIterator *pages;
	uint64 npassed;

	/* The numbers that it has drawn, and not yet returned. */
	uint64 next;
	uint64 end;
	uint32 max_run;
};

static inline uint32 *
shared_keys(SharedBitmap *shared)
{
	return (uint32 *) (shared->words + shared->nwords);
}

static dsa_pointer
allocate_shared(ArtTIDBitmap *tbm, Size size)
{
	dsa_pointer block = dsa_allocate_extended(tbm->area, size, DSA_ALLOC_HUGE);

	tbm->shared_bytes += size;
	note_peak(tbm, 0);
	return block;
}

static void
move_to_area(ArtTIDBitmap *tbm)
{
	const Large *large = is_large(tbm) ? tbm->large : NULL;
	uint32 nwords =
		large != NULL ? marks_count_words(&large->marks) : tbm->array.count;
	dsa_pointer store = large != NULL && large->store != NULL ?
							art_store_freeze(large->store, tbm->area) :
							InvalidDsaPointer;
	SharedBitmap *shared;

	tbm->shared = allocate_shared(
		tbm, offsetof(SharedBitmap, words) +
				 nwords * (large != NULL ? FLAT_BYTES_A_WORD : sizeof(Entry)));
	shared = dsa_get_address(tbm->area, tbm->shared);
	pg_atomic_init_u32(&shared->npasses, 0);
	shared->is_large = large != NULL;
	shared->recheck_all = large != NULL && large->recheck_all;
	shared->store = store;
	shared->nwords = nwords;
	if (large != NULL)
		marks_flatten(&large->marks, shared->words, shared_keys(shared));
	else
		memcpy(shared->words, tbm->array.entries, nwords * sizeof(Entry));
}

dsa_pointer
art_tbm_prepare_shared_iterate(ArtTIDBitmap *tbm)
{
	dsa_pointer pointer;
	SharedPass *pass;
	SharedBitmap *shared;

	if (tbm->area == NULL)
		elog(ERROR, "TID bitmap was created without a DSA area");
	make_read_only(tbm);
	if (!DsaPointerIsValid(tbm->shared))
		move_to_area(tbm);

	pointer = dsa_allocate_extended(tbm->area, sizeof(SharedPass), 0);
	pass = dsa_get_address(tbm->area, pointer);
	pg_atomic_init_u64(&pass->ndrawn, 0);
	pass->bitmap = tbm->shared;
	shared = dsa_get_address(tbm->area, tbm->shared);
	pg_atomic_fetch_add_u32(&shared->npasses, 1);
	return pointer;
}

ArtTBMSharedIterator *
art_tbm_attach_shared_iterate(dsa_area *dsa, dsa_pointer dp)
{
	ArtTBMSharedIterator *iterator = palloc(sizeof(ArtTBMSharedIterator));
	SharedPass *pass = dsa_get_address(dsa, dp);
	SharedBitmap *shared = dsa_get_address(dsa, pass->bitmap);

	iterator->pass = pass;
	iterator->bitmap = shared;
	iterator->npassed = iterator->next = iterator->end = 0;
	iterator->max_run = 1;
	if (shared->is_large)
	{
		FlatMarks marks = {shared->words, shared_keys(shared), shared->nwords};

		iterator->pages = begin_large(
			DsaPointerIsValid(shared->store) ?
				art_store_iterate_frozen(dsa, shared->store) :
				NULL,
			cursor_on_flat(marks, MARK_LOSSY),
			cursor_on_flat(marks, MARK_RECHECK), shared->recheck_all);
	}
	else
		iterator->pages = begin_array(shared->words, shared->nwords);
	return iterator;
}

void
art_tbm_shared_take_runs(ArtTBMSharedIterator *iterator)
{
	iterator->max_run = MAX_RUN;
}

/* No error can come between drawing a page and returning it, so there is no check for one. */
bool
art_tbm_shared_iterate(ArtTBMSharedIterator *iterator,
					   ArtTBMIterateResult *tbmres)
{
	uint64 drawn;

	if (iterator->next == iterator->end)
	{
		uint64 run =
			Min(1 + iterator->npassed / RUN_FRACTION, iterator->max_run);

		iterator->next = pg_atomic_fetch_add_u64(&iterator->pass->ndrawn, run);
		iterator->end = iterator->next + run;
	}
	drawn = iterator->next++;

	Assert(drawn >= iterator->npassed);
	while (art_tbm_private_iterate(iterator->pages, tbmres))
		if (iterator->npassed++ == drawn)
			return true;
	return false;
}

int
art_tbm_shared_get_page(ArtTBMSharedIterator *iterator, BlockNumber pageno,
						OffsetNumber *offsets, uint32 max_offsets)
{
	SharedBitmap *shared = iterator->bitmap;
	const Entry *end = shared->words + shared->nwords;

	if (shared->is_large)
		return art_store_get_frozen_block(
			iterator->pages->large->iter, pageno, offsets,
			(int) Min(max_offsets, MaxOffsetNumber));
	return decode_entries(entries_search(shared->words, shared->nwords, pageno),
						  end, pageno, offsets, max_offsets);
}

void
art_tbm_end_shared_iterate(ArtTBMSharedIterator *iterator)
{
	art_tbm_end_private_iterate(iterator->pages);
	pfree(iterator);
}

void
art_tbm_free_shared_area(dsa_area *dsa, dsa_pointer dp)
{
	dsa_pointer bitmap = ((SharedPass *) dsa_get_address(dsa, dp))->bitmap;
	SharedBitmap *shared = dsa_get_address(dsa, bitmap);

	dsa_free(dsa, dp);
	if (pg_atomic_fetch_sub_u32(&shared->npasses, 1) > 1)
		return;
	if (DsaPointerIsValid(shared->store))
		art_store_free_frozen(dsa, shared->store);
	dsa_free(dsa, bitmap);
}
