/*-------------------------------------------------------------------------
 *
 * faults.c
 *	  Makes the scan's bitmap wrong on a few pages, in the way that test.fault names.
 *
 * The linker puts each of these between the scan and the real function.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "utils/guc.h"

#include "tidbitmap.h"

#define WRAPPED(name) extern __typeof__(name) __real_##name, __wrap_##name

WRAPPED(art_tbm_iterate);
WRAPPED(art_tbm_extract_page_tuple);
WRAPPED(art_tbm_test_batch);

static bool
is_planted(const char *fault, BlockNumber blkno)
{
	const char *planted;

	if (blkno % 32 != 7)
		return false;
	planted = GetConfigOption("test.fault", true, false);
	return planted != NULL && strcmp(planted, fault) == 0;
}

bool
__wrap_art_tbm_iterate(ArtTBMIterator *iterator, ArtTBMIterateResult *page)
{
	if (!__real_art_tbm_iterate(iterator, page))
		return false;
	if (is_planted(iterator->shared ? "shared_page_dropped" : "page_dropped",
				   page->blockno))
		return __real_art_tbm_iterate(iterator, page);
	if (is_planted(page->lossy ? "lossy_recheck_skipped" : "recheck_skipped",
				   page->blockno))
		page->recheck = false;
	return true;
}

int
__wrap_art_tbm_extract_page_tuple(ArtTBMIterateResult *page,
								  OffsetNumber *offsets, uint32 max_offsets)
{
	int count = __real_art_tbm_extract_page_tuple(page, offsets, max_offsets);

	return count > 1 && is_planted("row_dropped", page->blockno) ? count - 1 :
																   count;
}

void
__wrap_art_tbm_test_batch(const ArtTIDBitmap *tbm, const ItemPointerData *tids,
						  int ntids, ArtTBMMatch *matches)
{
	__real_art_tbm_test_batch(tbm, tids, ntids, matches);
	for (int i = 0; i < ntids; i++)
	{
		if (matches[i] == ART_TBM_RECHECK &&
			is_planted("and_forgets_recheck",
					   ItemPointerGetBlockNumber(&tids[i])))
			matches[i] = ART_TBM_YES;
	}
}
