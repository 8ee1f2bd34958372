/*-------------------------------------------------------------------------
 *
 * test/unit/fake/nodes/tidbitmap.h
 *	  Stands in for the server's bitmap, as far as it is read.
 *
 * A test fills in the pages, in ascending order.  There is one iteration at a time.
 *
 *-------------------------------------------------------------------------
 */
#ifndef TIDBITMAP_H
#define TIDBITMAP_H

#include "access/htup_details.h"
#include "storage/itemptr.h"

/* As a result is before 18. */
typedef struct FakePage
{
	BlockNumber blockno;
	int ntuples; /* -1 if it is lossy */
	bool recheck;
	OffsetNumber offsets[MaxHeapTuplesPerPage];
} FakePage;

typedef struct TIDBitmap
{
	FakePage *pages;
	int npages;
	int next;
} TIDBitmap;

static inline TIDBitmap *
fake_begin_iterate(TIDBitmap *tbm)
{
	tbm->next = 0;
	return tbm;
}

static inline FakePage *
fake_iterate(TIDBitmap *tbm)
{
	return tbm->next < tbm->npages ? &tbm->pages[tbm->next++] : NULL;
}

#if PG_VERSION_NUM >= 180000

typedef TIDBitmap TBMPrivateIterator;

typedef struct TBMIterateResult
{
	BlockNumber blockno;
	bool lossy;
	bool recheck;
	const FakePage *page;
} TBMIterateResult;

#define tbm_begin_private_iterate fake_begin_iterate
#define tbm_end_private_iterate(iterator) ((void) 0)

static inline bool
tbm_private_iterate(TBMPrivateIterator *iterator, TBMIterateResult *result)
{
	const FakePage *page = fake_iterate(iterator);

	if (page != NULL)
		*result = (TBMIterateResult){page->blockno, page->ntuples < 0,
									 page->recheck, page};
	return page != NULL;
}

static inline int
tbm_extract_page_tuple(TBMIterateResult *result, OffsetNumber *offsets,
					   uint32 max_offsets)
{
	Assert(!result->lossy);
	memcpy(offsets, result->page->offsets,
		   Min(max_offsets, (uint32) result->page->ntuples) *
			   sizeof(OffsetNumber));
	return result->page->ntuples;
}

#else

typedef TIDBitmap TBMIterator;
typedef FakePage TBMIterateResult;

#define tbm_begin_iterate fake_begin_iterate
#define tbm_iterate fake_iterate
#define tbm_end_iterate(iterator) ((void) 0)

#endif

#endif /* TIDBITMAP_H */
