/*-------------------------------------------------------------------------
 *
 * tidbitmap.h
 *	  The TIDs of a bitmap scan, kept within a memory limit.
 *
 * The interface is that of PostgreSQL 18's nodes/tidbitmap.h, with "art_" before
 * each function and "Art" before each type, plus a few functions.  The comments
 * here are the reference.  docs/embedding.md has an example, and docs/design.md
 * shows how it works.
 *
 * The bitmap holds a page in one of two ways.  For an exact page it lists the
 * offsets of the rows.  Such a page can be marked "recheck", which means that some
 * of the listed rows may not match.  For a lossy page it lists nothing, and any row
 * of the page may match.
 *
 * First fill a bitmap, and then iterate over it.  Once an iteration has begun, any
 * attempt to change the bitmap raises an error.
 *
 * Any call, even on a const bitmap, can be cancelled, or run out of memory.
 * After such an error the bitmap still has every row that earlier calls gave it,
 * and you can use it or free it.
 *
 *-------------------------------------------------------------------------
 */
#ifndef ART_TIDBITMAP_H
#define ART_TIDBITMAP_H

#include "tidstore.h"

/* clang-format off */
#ifdef __cplusplus
extern "C" {
#endif

#include "access/htup_details.h"
#include "nodes/tidbitmap.h"

#define ART_TBM_MAX_TUPLES_PER_PAGE MaxHeapTuplesPerPage

typedef struct ArtTIDBitmap ArtTIDBitmap;
typedef struct ArtTBMPrivateIterator ArtTBMPrivateIterator;
typedef struct ArtTBMSharedIterator ArtTBMSharedIterator;

/* An iterator, either private to this process or shared with others. */
typedef struct ArtTBMIterator
{
	bool shared;
	union
	{
		ArtTBMPrivateIterator *private_iterator;
		ArtTBMSharedIterator *shared_iterator;
	} i;
} ArtTBMIterator;

/*
 * One page of an iteration.  The first three fields are public, and
 * art_tbm_extract_page_tuple gives the offsets.  You may copy the struct, and use
 * the copy until its iterator is ended.
 */
typedef struct ArtTBMIterateResult
{
	BlockNumber blockno;
	bool lossy;
	bool recheck; /* always, if it is lossy */
	uint32 internal_nentries; /* 0 if it comes from the store */
	union
	{
		const uint64 *entries;
		ArtTidStoreIterResult block;
	} internal_page;
} ArtTBMIterateResult;

/* What a bitmap knows of a TID. */
typedef enum ArtTBMMatch
{
	ART_TBM_NO,
	ART_TBM_YES,
	ART_TBM_RECHECK, /* it may match, so the caller must test the row */
} ArtTBMMatch;

#ifdef __GNUC__
#pragma GCC visibility push(hidden)
#endif

/*
 * Create an empty bitmap in CurrentMemoryContext.  Give a DSA area if several
 * processes may iterate over it, and otherwise NULL.
 *
 * The bitmap keeps within maxbytes, which is raised to at least 64kB.  When
 * memory runs short, it makes pages lossy, starting with the parts of the table
 * that have the most TIDs.  If many pages are marked "recheck", it may also mark
 * all the others.
 *
 * A lossy page still takes a little memory.  If the lossy pages alone do not fit,
 * the bitmap goes over its limit, as the server's does.  With 4MB, that takes a
 * table of over 160GB, or 64GB with a DSA area.  Those sizes grow in proportion
 * to maxbytes.
 */
extern ArtTIDBitmap *art_tbm_create(Size maxbytes, dsa_area *dsa);

/*
 * Free the bitmap.  End its private iterators first.  Shared iterations can go on
 * afterwards, since this frees nothing in the DSA area.
 */
extern void art_tbm_free(ArtTIDBitmap *tbm);

/*
 * Add TIDs.  They can come in any order, and can repeat.  "recheck" marks their
 * whole pages.  If an offset is not between 1 and ART_TBM_MAX_TUPLES_PER_PAGE, the
 * call raises an error and adds none of its TIDs.
 */
extern void art_tbm_add_tuples(ArtTIDBitmap *tbm, const ItemPointerData *tids,
							   int ntids, bool recheck);

/* Add a lossy page. */
extern void art_tbm_add_page(ArtTIDBitmap *tbm, BlockNumber pageno);

/*
 * Add the contents of one of the server's bitmaps, such as one from a GIN or BRIN
 * index.  "theirs" becomes read-only, and you still have to free it.
 */
extern void art_tbm_add_server_bitmap(ArtTIDBitmap *tbm, TIDBitmap *theirs);

/*
 * These change "a", and only read "b".  They may be the same bitmap.  After an
 * error, the operation may be partly done.
 *
 * In an intersection, a page that is lossy in "a" stays lossy if "b" has that page.
 * A page that is lossy only in "b" keeps its offsets, and is marked "recheck".
 */
extern void art_tbm_union(ArtTIDBitmap *a, const ArtTIDBitmap *b);
extern void art_tbm_intersect(ArtTIDBitmap *a, const ArtTIDBitmap *b);

extern bool art_tbm_is_empty(const ArtTIDBitmap *tbm);

/*
 * Is the TID in the bitmap?  Any TID may be given, even an invalid one.  One that
 * an exact page does not list gives ART_TBM_NO, even if the page is marked
 * "recheck".  For many TIDs, one batch is usually faster than single calls.  The
 * first test after an add takes microseconds or more, so avoid switching between
 * adds and tests.
 */
extern ArtTBMMatch art_tbm_test(const ArtTIDBitmap *tbm,
								const ItemPointerData *tid);
extern void art_tbm_test_batch(const ArtTIDBitmap *tbm,
							   const ItemPointerData *tids, int ntids,
							   ArtTBMMatch *matches);

/*
 * Visit the pages in ascending order, in this process alone.  At the end, the
 * result is false and blockno is InvalidBlockNumber.  A bitmap can have any number
 * of iterators.  Each takes up to about 6kB in CurrentMemoryContext, which does not
 * count against the bitmap's limit.
 */
extern ArtTBMPrivateIterator *art_tbm_begin_private_iterate(ArtTIDBitmap *tbm);
extern bool art_tbm_private_iterate(ArtTBMPrivateIterator *iterator,
									ArtTBMIterateResult *tbmres);
extern void art_tbm_end_private_iterate(ArtTBMPrivateIterator *iterator);

/*
 * Prepare a shared iteration, and return a pointer with which any number of
 * processes can attach to it.  Each page goes to exactly one of them, and each
 * process gets its pages in ascending order.  If one stops early, the others get
 * all remaining pages.
 *
 * Each call prepares a new iteration over all pages.  The first call moves the
 * bitmap's data to the DSA area, after which its private iterators cannot be used.
 * You can still read the bitmap until its last shared iteration is freed.
 */
extern dsa_pointer art_tbm_prepare_shared_iterate(ArtTIDBitmap *tbm);
extern ArtTBMSharedIterator *art_tbm_attach_shared_iterate(dsa_area *dsa,
														   dsa_pointer dp);
extern bool art_tbm_shared_iterate(ArtTBMSharedIterator *iterator,
								   ArtTBMIterateResult *tbmres);

/*
 * Let this process claim many neighbouring pages at a time.  That makes a
 * parallel scan of the table faster.  But if the process stops early, nobody gets
 * the pages that it has claimed.
 */
extern void art_tbm_shared_take_runs(ArtTBMSharedIterator *iterator);

/*
 * End this process's iterator.  You may call this after
 * art_tbm_free_shared_area.
 */
extern void art_tbm_end_shared_iterate(ArtTBMSharedIterator *iterator);

/*
 * Free a shared iteration.  Any process may do so, once none is using it or its
 * results.  Freeing the last one also frees the bitmap's data, and after that only
 * art_tbm_free may be called on the bitmap.
 */
extern void art_tbm_free_shared_area(dsa_area *dsa, dsa_pointer dp);

/*
 * For code that serves both kinds of iteration.  If "dsp" is valid, this attaches
 * to that shared iteration, and "tbm" may be NULL.  Otherwise it begins a private
 * one.
 */
extern ArtTBMIterator art_tbm_begin_iterate(ArtTIDBitmap *tbm, dsa_area *dsa,
											dsa_pointer dsp);
extern bool art_tbm_iterate(ArtTBMIterator *iterator,
							ArtTBMIterateResult *tbmres);
extern void art_tbm_end_iterate(ArtTBMIterator *iterator);

/*
 * Copy up to max_offsets of an exact page's offsets to the array, in ascending
 * order.  Returns how many the page has, which can be more than were copied.  The
 * array's unused entries may be overwritten.  A lossy page raises an error.
 */
extern int art_tbm_extract_page_tuple(ArtTBMIterateResult *iteritem,
									  OffsetNumber *offsets,
									  uint32 max_offsets);

/*
 * The same by a page's number, so that you need not keep the result.  It must be
 * an exact page that an iterator has already returned.  If that was a private
 * iterator, pass the bitmap.  If it was a shared one, pass that iterator.
 */
extern int art_tbm_get_page(const ArtTIDBitmap *tbm, BlockNumber pageno,
							OffsetNumber *offsets, uint32 max_offsets);
extern int art_tbm_shared_get_page(ArtTBMSharedIterator *iterator,
								   BlockNumber pageno, OffsetNumber *offsets,
								   uint32 max_offsets);

/*
 * The bytes that the bitmap holds now, and the most that it has ever held.  Both
 * include its buffers, and what it has taken from the DSA area.
 */
extern Size art_tbm_memory_usage(const ArtTIDBitmap *tbm);
extern Size art_tbm_peak_memory(const ArtTIDBitmap *tbm);

/*
 * For a planner: estimate the share of the bitmap's pages, from 0 to 1, that will
 * be lossy.  It assumes that the TIDs are scattered over the table.  If they are
 * clustered, fewer pages will be lossy.
 */
extern double art_tbm_estimate_lossy_share(Size maxbytes, double ntids,
										   double table_pages,
										   double table_rows);

/*
 * A lower bound on the number of consecutive pages that stay exact in maxbytes.
 * Usually far more do.
 */
extern int art_tbm_calculate_entries(Size maxbytes);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif

/*
 * True if the iterator has been ended.  Also true if it has never been begun,
 * provided that the caller has zeroed it.
 */
static inline bool
art_tbm_exhausted(ArtTBMIterator *iterator)
{
	return iterator->shared ? iterator->i.shared_iterator == NULL :
							  iterator->i.private_iterator == NULL;
}

#ifdef __cplusplus
}
#endif
/* clang-format on */

#endif /* ART_TIDBITMAP_H */
