/*-------------------------------------------------------------------------
 *
 * tid_bitmap.c
 *	  The functions of nodes/tidbitmap.h, on the bitmap that tid_bitmap chooses.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "miscadmin.h"
#include "nodes/nodes.h"
#include "nodes/tidbitmap.h"

#include "checked_bitmap.h"
#include "tidbitmap.h"

int tid_bitmap = TID_BITMAP_ART;

/* What callers know as a TIDBitmap.  Either bitmap is NULL unless the choice has it. */
typedef struct ChosenBitmap
{
	NodeTag type; /* the executor checks that it is T_TIDBitmap */
	TidBitmapChoice choice;
	Size maxbytes;
	dsa_area *area;
	TIDBitmap *core;
	ArtTIDBitmap *art;
} ChosenBitmap;

/* What they know as either kind of iterator.  A checked bitmap is read through ours. */
typedef struct ChosenIterator
{
	TBMIterator core;
	ArtTBMIterator art;
	char *page_source; /* NULL for core's */
} ChosenIterator;

/*
 * A result of ours would not fit in a TBMIterateResult, and a larger one would break modules
 * that are built already.  So it only points to where its page can be found again, with one of
 * these added.  They are 0 in the pointer of a result of core's.
 */
#define SOURCE_IS_BITMAP 1
#define SOURCE_IS_SHARED_ITERATOR 2
#define SOURCE_MASK 3

/* A process that attaches must follow the creator's choice, so that is in the handle's low bit. */
#define HANDLE_IS_ART ((dsa_pointer) 1)

static inline ChosenBitmap *
chosen(const TIDBitmap *tbm)
{
	Assert(IsA(tbm, TIDBitmap));
	return (ChosenBitmap *) tbm;
}

static TIDBitmap *
create_bitmap(TidBitmapChoice choice, Size maxbytes, dsa_area *area)
{
	ChosenBitmap *bitmap = palloc(sizeof(ChosenBitmap));

	*bitmap = (ChosenBitmap){T_TIDBitmap, choice, maxbytes, area};
	if (choice != TID_BITMAP_CORE)
		bitmap->art = art_tbm_create(maxbytes, area);
	if (choice != TID_BITMAP_ART)
		bitmap->core =
			core_tbm_create(maxbytes, choice == TID_BITMAP_CORE ? area : NULL);
	return (TIDBitmap *) bitmap;
}

TIDBitmap *
tbm_create(Size maxbytes, dsa_area *dsa)
{
	return create_bitmap(tid_bitmap, maxbytes, dsa);
}

void
tbm_free(TIDBitmap *tbm)
{
	ChosenBitmap *bitmap = chosen(tbm);

	if (bitmap->art != NULL)
		art_tbm_free(bitmap->art);
	if (bitmap->core != NULL)
		core_tbm_free(bitmap->core);
	pfree(bitmap);
}

static pg_noinline void
add_to_both(ChosenBitmap *bitmap, TBMTids tids, int ntids, bool recheck)
{
	art_tbm_add_tuples(bitmap->art, tids, ntids, recheck);
	core_tbm_add_tuples(bitmap->core, tids, ntids, recheck);
}

/* This is called for each TID, so each way is a mere jump. */
void
tbm_add_tuples(TIDBitmap *tbm, TBMTids tids, int ntids, bool recheck)
{
	ChosenBitmap *bitmap = chosen(tbm);

	if (bitmap->core == NULL)
		art_tbm_add_tuples(bitmap->art, tids, ntids, recheck);
	else if (bitmap->art == NULL)
		core_tbm_add_tuples(bitmap->core, tids, ntids, recheck);
	else
		add_to_both(bitmap, tids, ntids, recheck);
}

void
tbm_add_page(TIDBitmap *tbm, BlockNumber pageno)
{
	ChosenBitmap *bitmap = chosen(tbm);

	if (bitmap->art != NULL)
		art_tbm_add_page(bitmap->art, pageno);
	if (bitmap->core != NULL)
		core_tbm_add_page(bitmap->core, pageno);
}

/* A function can change the setting between two scans of one query.  "tbm" is then read-only. */
static TIDBitmap *
copy_with_choice(const TIDBitmap *tbm, TidBitmapChoice choice)
{
	TIDBitmap *copy = create_bitmap(choice, chosen(tbm)->maxbytes, NULL);
	TBMPrivateIterator *iterator =
		tbm_begin_private_iterate(unconstify(TIDBitmap *, tbm));
	TBMIterateResult page;

	while (tbm_private_iterate(iterator, &page))
	{
		OffsetNumber offsets[ART_TBM_MAX_TUPLES_PER_PAGE];
		int count = page.lossy ? 0 :
								 tbm_extract_page_tuple(&page, offsets,
														lengthof(offsets));

		CHECK_FOR_INTERRUPTS();
		if (page.lossy)
			tbm_add_page(copy, page.blockno);
		for (int i = 0; i < count; i++)
		{
			ItemPointerData tid;

			ItemPointerSet(&tid, page.blockno, offsets[i]);
			tbm_add_tuples(copy, &tid, 1, page.recheck);
		}
	}
	tbm_end_private_iterate(iterator);
	return copy;
}

static void
combine(TIDBitmap *a, const TIDBitmap *b,
		void (*ours)(ArtTIDBitmap *, const ArtTIDBitmap *),
		void (*theirs)(TIDBitmap *, const TIDBitmap *))
{
	ChosenBitmap *left = chosen(a);
	TIDBitmap *copy = chosen(b)->choice != left->choice ?
						  copy_with_choice(b, left->choice) :
						  NULL;
	const ChosenBitmap *right = chosen(copy != NULL ? copy : b);

	if (left->art != NULL)
		ours(left->art, right->art);
	if (left->core != NULL)
		theirs(left->core, right->core);
	if (copy != NULL)
		tbm_free(copy);
}

void
tbm_union(TIDBitmap *a, const TIDBitmap *b)
{
	combine(a, b, art_tbm_union, core_tbm_union);
}

void
tbm_intersect(TIDBitmap *a, const TIDBitmap *b)
{
	combine(a, b, art_tbm_intersect, core_tbm_intersect);
}

/* If only one of a checked pair is empty, the caller must go on to iterate, which compares them. */
bool
tbm_is_empty(const TIDBitmap *tbm)
{
	const ChosenBitmap *bitmap = chosen(tbm);

	return (bitmap->art == NULL || art_tbm_is_empty(bitmap->art)) &&
		   (bitmap->core == NULL || core_tbm_is_empty(bitmap->core));
}

/* With no check. */
static TBMIterator
begin_iterate(const ChosenBitmap *bitmap, dsa_area *area, dsa_pointer handle)
{
	ChosenIterator *iterator = palloc(sizeof(ChosenIterator));
	bool shared = DsaPointerIsValid(handle);

	if (shared && (handle & HANDLE_IS_ART) != 0)
	{
		iterator->art =
			art_tbm_begin_iterate(NULL, area, handle & ~HANDLE_IS_ART);
		iterator->page_source = (char *) iterator->art.i.shared_iterator +
								SOURCE_IS_SHARED_ITERATOR;

		/* Each process reads ahead of its scan anyway, and keeps what it has read. */
		art_tbm_shared_take_runs(iterator->art.i.shared_iterator);
	}
	else if (!shared && bitmap->art != NULL)
	{
		iterator->art =
			art_tbm_begin_iterate(bitmap->art, NULL, InvalidDsaPointer);
		iterator->page_source = (char *) bitmap->art + SOURCE_IS_BITMAP;
	}
	else
	{
		iterator->core =
			core_tbm_begin_iterate(shared ? NULL : bitmap->core, area, handle);
		iterator->page_source = NULL;
	}
	return (TBMIterator){shared, {(TBMPrivateIterator *) iterator}};
}

/* Ours is read in just the way that the caller will read it. */
static void
check_bitmap(const ChosenBitmap *bitmap, dsa_pointer handle)
{
	TBMIterator ours = begin_iterate(bitmap, bitmap->area, handle);

	art_checked_bitmap(&ours, bitmap->core);
	tbm_end_iterate(&ours);
}

TBMIterator
tbm_begin_iterate(TIDBitmap *tbm, dsa_area *dsa, dsa_pointer dsp)
{
	if (DsaPointerIsValid(dsp))
		return begin_iterate(NULL, dsa, dsp);
	if (chosen(tbm)->choice == TID_BITMAP_CHECKED)
		check_bitmap(chosen(tbm), InvalidDsaPointer);
	return begin_iterate(chosen(tbm), NULL, InvalidDsaPointer);
}

TBMPrivateIterator *
tbm_begin_private_iterate(TIDBitmap *tbm)
{
	return tbm_begin_iterate(tbm, NULL, InvalidDsaPointer).i.private_iterator;
}

TBMSharedIterator *
tbm_attach_shared_iterate(dsa_area *dsa, dsa_pointer dp)
{
	return begin_iterate(NULL, dsa, dp).i.shared_iterator;
}

dsa_pointer
tbm_prepare_shared_iterate(TIDBitmap *tbm)
{
	ChosenBitmap *bitmap = chosen(tbm);
	dsa_pointer handle = bitmap->art != NULL ?
							 art_tbm_prepare_shared_iterate(bitmap->art) :
							 core_tbm_prepare_shared_iterate(bitmap->core);

	Assert((handle & HANDLE_IS_ART) == 0);
	if (bitmap->choice == TID_BITMAP_CHECKED)
	{
		dsa_pointer trial = art_tbm_prepare_shared_iterate(bitmap->art);

		check_bitmap(bitmap, trial | HANDLE_IS_ART);
		art_tbm_free_shared_area(bitmap->area, trial);
	}
	return bitmap->art != NULL ? handle | HANDLE_IS_ART : handle;
}

void
tbm_free_shared_area(dsa_area *dsa, dsa_pointer dp)
{
	if ((dp & HANDLE_IS_ART) != 0)
		art_tbm_free_shared_area(dsa, dp & ~HANDLE_IS_ART);
	else
		core_tbm_free_shared_area(dsa, dp);
}

static inline bool
next_page(ChosenIterator *iterator, TBMIterateResult *result)
{
	ArtTBMIterateResult page;

	if (iterator->page_source == NULL)
		return core_tbm_iterate(&iterator->core, result);
	if (!art_tbm_iterate(&iterator->art, &page))
	{
		result->blockno = InvalidBlockNumber;
		return false;
	}
	*result = (TBMIterateResult){page.blockno, page.lossy, page.recheck,
								 page.lossy ? NULL : iterator->page_source};
	return true;
}

bool
tbm_iterate(TBMIterator *iterator, TBMIterateResult *tbmres)
{
	return next_page((ChosenIterator *) iterator->i.private_iterator, tbmres);
}

bool
tbm_private_iterate(TBMPrivateIterator *iterator, TBMIterateResult *tbmres)
{
	return next_page((ChosenIterator *) iterator, tbmres);
}

bool
tbm_shared_iterate(TBMSharedIterator *iterator, TBMIterateResult *tbmres)
{
	return next_page((ChosenIterator *) iterator, tbmres);
}

int
tbm_extract_page_tuple(TBMIterateResult *iteritem, OffsetNumber *offsets,
					   uint32 max_offsets)
{
	uintptr_t kind = (uintptr_t) iteritem->internal_page & SOURCE_MASK;
	void *source = (char *) iteritem->internal_page - kind;

	Assert(!iteritem->lossy);
	if (kind == SOURCE_IS_BITMAP)
		return art_tbm_get_page(source, iteritem->blockno, offsets, max_offsets);
	if (kind == SOURCE_IS_SHARED_ITERATOR)
		return art_tbm_shared_get_page(source, iteritem->blockno, offsets,
									   max_offsets);
	return core_tbm_extract_page_tuple(iteritem, offsets, max_offsets);
}

static void
end_iterate(ChosenIterator *iterator)
{
	if (iterator->page_source != NULL)
		art_tbm_end_iterate(&iterator->art);
	else
		core_tbm_end_iterate(&iterator->core);
	pfree(iterator);
}

void
tbm_end_iterate(TBMIterator *iterator)
{
	Assert(!tbm_exhausted(iterator));
	end_iterate((ChosenIterator *) iterator->i.private_iterator);
	memset(iterator, 0, sizeof(*iterator));
}

void
tbm_end_private_iterate(TBMPrivateIterator *iterator)
{
	end_iterate((ChosenIterator *) iterator);
}

void
tbm_end_shared_iterate(TBMSharedIterator *iterator)
{
	end_iterate((ChosenIterator *) iterator);
}

int
tbm_calculate_entries(Size maxbytes)
{
	return tid_bitmap == TID_BITMAP_CORE ? core_tbm_calculate_entries(maxbytes) :
										   art_tbm_calculate_entries(maxbytes);
}

double
tbm_estimate_lossy_share(Size maxbytes, double ntids, double table_pages,
						 double table_rows)
{
	return art_tbm_estimate_lossy_share(maxbytes, ntids, table_pages,
										table_rows);
}
