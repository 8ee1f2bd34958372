/*-------------------------------------------------------------------------
 *
 * tidbitmap/lookup.c
 *	  What does a bitmap know of this page, or of this TID?
 *
 * These take a const bitmap, as its pages stay the same.  Their form does not: an array is
 * sorted first, and a writer flushed.
 *
 *-------------------------------------------------------------------------
 */

/* Lookups in an array may cost so many steps, and so many more for each entry. */
#define ARRAY_WORK 1024
#define ARRAY_WORK_AN_ENTRY 4

#define LOOKUP_BATCH 256

typedef struct PageOffsets
{
	bool lossy;
	bool recheck;
	bool exists;
	uint64 words[PAGE_WORDS]; /* bit 0 is offset 1; not valid if it is lossy */
} PageOffsets;

static inline ArtTIDBitmap *
ready_for_reading(const ArtTIDBitmap *bitmap)
{
	ArtTIDBitmap *tbm = unconstify(ArtTIDBitmap *, bitmap);

	if (is_large(tbm))
		flush(tbm);
	else
		sort_array(tbm);
	return tbm;
}

/*
 * A search of an array is slower than a lookup in a store, and an array that is added to in
 * between is sorted again and again.  Once that has cost as much as making a store, make one.
 */
static inline ArtTIDBitmap *
ready_for_lookups(const ArtTIDBitmap *bitmap, int ntids)
{
	ArtTIDBitmap *tbm = unconstify(ArtTIDBitmap *, bitmap);
	EntryArray *array = &tbm->array;

	if (array->count > FEW_ENTRIES && !tbm->is_read_only)
	{
		tbm->array_work += ntids + (array_is_sorted(array) ? 0 : array->count);
		if (tbm->array_work > ARRAY_WORK + array->count * ARRAY_WORK_AN_ENTRY)
			make_large(tbm);
	}
	return ready_for_reading(tbm);
}

/* The bitmap must be ready for reading. */
static void
get_page(const ArtTIDBitmap *tbm, BlockNumber blkno, PageOffsets *page)
{
	const Large *large = tbm->large;

	*page = (PageOffsets){0};
	if (!is_large(tbm))
	{
		const Entry *end = tbm->array.entries + tbm->array.count;

		for (const Entry *entry = array_search(&tbm->array, blkno);
			 entry < end && entry_block(*entry) == blkno; entry++)
		{
			page->exists = true;
			page->lossy |= (*entry & ENTRY_LOSSY) != 0;
			page->recheck |= (*entry & ENTRY_RECHECK) != 0;
			page->words[entry_base(*entry) / 64] |= (uint64) entry_bits(*entry)
													<< entry_base(*entry) % 64;
		}
	}
	else if (marks_test(&large->marks, MARK_LOSSY, blkno))
		page->exists = page->lossy = page->recheck = true;
	else if (large->store != NULL)
	{
		OffsetNumber offsets[MaxOffsetNumber];
		int count =
			ArtTidStoreGetBlock(large->store, blkno, offsets, MaxOffsetNumber);

		for (int i = 0; i < count; i++)
			set_bit(page->words, offsets[i] - 1);
		page->exists = count > 0;
		page->recheck =
			page->exists && (large->recheck_all ||
							 marks_test(&large->marks, MARK_RECHECK, blkno));
	}
}

static inline ArtTBMMatch
test_array(const EntryArray *array, const ItemPointerData *tid)
{
	BlockNumber blkno = ItemPointerGetBlockNumberNoCheck(tid);
	uint32 index = ItemPointerGetOffsetNumberNoCheck(tid) - 1U;
	const Entry *end = array->entries + array->count;
	Entry flags = 0;
	bool found = false;

	for (const Entry *entry = array_search(array, blkno);
		 entry < end && entry_block(*entry) == blkno; entry++)
	{
		flags |= *entry;
		found |= index - entry_base(*entry) < ENTRY_OFFSETS &&
				 (entry_bits(*entry) >> index % ENTRY_OFFSETS & 1);
	}
	if (!found && !(flags & ENTRY_LOSSY))
		return ART_TBM_NO;
	return flags & ENTRY_RECHECK ? ART_TBM_RECHECK : ART_TBM_YES;
}

/* "found" is the store's answer. */
static inline ArtTBMMatch
test_marks(const Large *large, const ItemPointerData *tid, bool found)
{
	BlockNumber blkno = ItemPointerGetBlockNumberNoCheck(tid);

	if (marks_test(&large->marks, MARK_LOSSY, blkno))
		return ART_TBM_RECHECK;
	if (!found)
		return ART_TBM_NO;
	return large->recheck_all || marks_test(&large->marks, MARK_RECHECK, blkno) ?
			   ART_TBM_RECHECK :
			   ART_TBM_YES;
}

ArtTBMMatch
art_tbm_test(const ArtTIDBitmap *tbm, const ItemPointerData *tid)
{
	const Large *large = ready_for_lookups(tbm, 1)->large;

	if (!is_large(tbm))
		return test_array(&tbm->array, tid);
	return test_marks(large, tid,
					  large->store != NULL &&
						  ArtTidStoreIsMember(large->store, tid));
}

void
art_tbm_test_batch(const ArtTIDBitmap *tbm, const ItemPointerData *tids,
				   int ntids, ArtTBMMatch *matches)
{
	const Large *large = ready_for_lookups(tbm, Max(ntids, 0))->large;

	for (int done = 0, n; done < ntids; done += n)
	{
		bool found[LOOKUP_BATCH] = {0};

		CHECK_FOR_INTERRUPTS();
		n = Min(ntids - done, LOOKUP_BATCH);
		if (!is_large(tbm))
		{
			for (int i = done; i < done + n; i++)
				matches[i] = test_array(&tbm->array, &tids[i]);
			continue;
		}

		if (large->store != NULL)
			ArtTidStoreIsMemberBatch(large->store, tids + done, n, found);
		if (marks_count_words(&large->marks) > 0)
			for (int i = 0; i < n; i++)
				matches[done + i] = test_marks(large, &tids[done + i], found[i]);
		else
		{
			int if_found = large->recheck_all ? ART_TBM_RECHECK : ART_TBM_YES;

			for (int i = 0; i < n; i++)
				matches[done + i] = (ArtTBMMatch) (found[i] * if_found);
		}
	}
}

bool
art_tbm_is_empty(const ArtTIDBitmap *tbm)
{
	const Large *large = tbm->large;

	if (!is_large(tbm))
		return tbm->array.count == 0;

	/* Mostly there is no need to flush. */
	if (large->marks.nlossy_words > 0 ||
		(large->store != NULL && ArtTidStoreNumTids(large->store) > 0))
		return false;
	ready_for_reading(tbm);
	return large->marks.nlossy_words == 0 &&
		   (large->store == NULL || ArtTidStoreNumTids(large->store) == 0);
}
