/*-------------------------------------------------------------------------
 *
 * bitmap.c
 *	  The two bitmaps, each called as its scan calls it.
 *
 * The server's does not check for interrupts, so with millions of pages it delays a cancel.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "nodes/tidbitmap.h"

#include "bench/bitmap/bitmap.h"
#include "tidbitmap.h"

/* On a server with our patch, the usual names would follow tid_bitmap. */
#ifdef HAVE_TID_BITMAP
#include "nodes/core_tidbitmap_names.h"
#endif

static void *
core_create(size_t work_mem_bytes)
{
	return tbm_create(work_mem_bytes, NULL);
}

static void
core_add_tids(void *bitmap, const ItemPointerData *tids, int ntids)
{
	for (int i = 0; i < ntids; i++)
		tbm_add_tuples(bitmap, unconstify(ItemPointerData *, &tids[i]), 1,
					   false);
}

static void
core_intersect(void *bitmap, void *other)
{
	tbm_intersect(bitmap, other);
	tbm_free(other);
}

#if PG_VERSION_NUM >= 180000

static void
core_read(void *bitmap, void **cursor, PageBatch *batch)
{
	TBMIterateResult page;

	if (*cursor == NULL)
		*cursor = tbm_begin_private_iterate(bitmap);
	while (batch_has_room(batch) && tbm_private_iterate(*cursor, &page))
		batch_add_page(
			batch, page.blockno,
			page.lossy ? LOSSY_PAGE :
						 tbm_extract_page_tuple(
							 &page, batch_next_offsets(batch), MaxOffsetNumber),
			page.recheck);
}

#else

static void
core_read(void *bitmap, void **cursor, PageBatch *batch)
{
	const TBMIterateResult *page;

	if (*cursor == NULL)
		*cursor = tbm_begin_iterate(bitmap);
	while (batch_has_room(batch) && (page = tbm_iterate(*cursor)) != NULL)
	{
		memcpy(batch_next_offsets(batch), page->offsets,
			   Max(page->ntuples, 0) * sizeof(OffsetNumber));
		batch_add_page(batch, page->blockno,
					   page->ntuples < 0 ? LOSSY_PAGE : page->ntuples,
					   page->recheck);
	}
}

#endif

const BitmapType tidbitmap_bitmap = {"tidbitmap", core_create, core_add_tids,
									 core_intersect, core_read};

static void *
our_create(size_t work_mem_bytes)
{
	return art_tbm_create(work_mem_bytes, NULL);
}

static void
our_add_tids(void *bitmap, const ItemPointerData *tids, int ntids)
{
	for (int i = 0; i < ntids; i++)
		art_tbm_add_tuples(bitmap, &tids[i], 1, false);
}

static void
our_intersect(void *bitmap, void *other)
{
	art_tbm_intersect(bitmap, other);
	art_tbm_free(other);
}

static void
our_read(void *bitmap, void **cursor, PageBatch *batch)
{
	ArtTBMIterateResult page;

	if (*cursor == NULL)
		*cursor = art_tbm_begin_private_iterate(bitmap);
	while (batch_has_room(batch) && art_tbm_private_iterate(*cursor, &page))
		batch_add_page(
			batch, page.blockno,
			page.lossy ? LOSSY_PAGE :
						 art_tbm_extract_page_tuple(
							 &page, batch_next_offsets(batch), MaxOffsetNumber),
			page.recheck);
	if (batch_has_room(batch))
		art_tbm_end_private_iterate(*cursor);
}

static size_t
our_usage(const void *bitmap)
{
	return art_tbm_memory_usage(bitmap);
}

static size_t
our_peak(const void *bitmap)
{
	return art_tbm_peak_memory(bitmap);
}

const BitmapType tidstore_bitmap = {"tidstore",	   our_create, our_add_tids,
									our_intersect, our_read,   our_usage,
									our_peak};
