/*-------------------------------------------------------------------------
 *
 * tidbitmap/server.c
 *	  Taking in one of the server's bitmaps.
 *
 * GIN, BRIN and bloom indexes can only fill one of those.
 *
 *-------------------------------------------------------------------------
 */

static void
add_server_page(ArtTIDBitmap *tbm, BlockNumber blkno,
				const OffsetNumber *offsets, int count, bool recheck)
{
	ItemPointerData tids[ART_TBM_MAX_TUPLES_PER_PAGE];

	Assert(count <= ART_TBM_MAX_TUPLES_PER_PAGE);
	for (int i = 0; i < count; i++)
		ItemPointerSet(&tids[i], blkno, offsets[i]);
	art_tbm_add_tuples(tbm, tids, count, recheck);
}

#if PG_VERSION_NUM >= 180000

void
art_tbm_add_server_bitmap(ArtTIDBitmap *tbm, TIDBitmap *theirs)
{
	TBMPrivateIterator *iterator = tbm_begin_private_iterate(theirs);
	TBMIterateResult page;

	while (tbm_private_iterate(iterator, &page))
	{
		OffsetNumber offsets[ART_TBM_MAX_TUPLES_PER_PAGE];

		CHECK_FOR_INTERRUPTS();
		if (page.lossy)
			art_tbm_add_page(tbm, page.blockno);
		else
			add_server_page(
				tbm, page.blockno, offsets,
				tbm_extract_page_tuple(&page, offsets, lengthof(offsets)),
				page.recheck);
	}
	tbm_end_private_iterate(iterator);
}

#else

void
art_tbm_add_server_bitmap(ArtTIDBitmap *tbm, TIDBitmap *theirs)
{
	TBMIterator *iterator = tbm_begin_iterate(theirs);
	const TBMIterateResult *page;

	while ((page = tbm_iterate(iterator)) != NULL)
	{
		CHECK_FOR_INTERRUPTS();
		if (page->ntuples < 0)
			art_tbm_add_page(tbm, page->blockno);
		else
			add_server_page(tbm, page->blockno, page->offsets, page->ntuples,
							page->recheck);
	}
	tbm_end_iterate(iterator);
}

#endif
