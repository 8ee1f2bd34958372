/*-------------------------------------------------------------------------
 *
 * tidbitmap.c
 *	  The bitmap "tidbitmap": the server's own, called as the executor calls it.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "nodes/tidbitmap.h"

#include "bench/bitmap/bitmap.h"

static void *
create(size_t work_mem_bytes, uint64 table_blocks)
{
	return tbm_create(work_mem_bytes, NULL);
}

static void
add_tids(void *bitmap, const ItemPointerData *tids, int ntids)
{
	for (int i = 0; i < ntids; i++)
		tbm_add_tuples(bitmap, unconstify(ItemPointerData *, &tids[i]), 1,
					   false);
}

static uint64
add_scan(void *bitmap, IndexScanDesc scan)
{
	return index_getbitmap(scan, bitmap);
}

static void *
intersect(void *bitmap, void *other)
{
	tbm_intersect(bitmap, other);
	tbm_free(other);
	return bitmap;
}

#if PG_VERSION_NUM >= 180000

static void
read_pages(void *bitmap, void **cursor, PageBatch *batch)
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
read_pages(void *bitmap, void **cursor, PageBatch *batch)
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

const BitmapType tidbitmap_bitmap = {
	.name = "tidbitmap",
	.create = create,
	.add_tids = add_tids,
	.add_scan = add_scan,
	.takes_bitmap_scan = true,
	.intersect = intersect,
	.read = read_pages,
};
