/*-------------------------------------------------------------------------
 *
 * tidbitmap.h
 *	  The set of TIDs of a bitmap scan, in a TidStore.
 *
 * The interface is that of PostgreSQL 18's nodes/tidbitmap.h on every version, with
 * "art_" before each function and "Art" before each type, plus a few functions.
 * docs/design.md shows how it works.
 *
 * A page is exact or lossy.  An exact page lists its offsets, and may be marked for a
 * recheck: some of those rows may not match.  Any row of a lossy page may match.
 *
 * A bitmap is first filled, and then iterated.  Tests and set operations can come between
 * the adds.  Once an iteration has begun, any attempt to change it raises an error.
 *
 * After an error, such as a cancel or a lack of memory, a bitmap has every row that
 * earlier calls gave it, and perhaps some of the failed call's.  It can be used or freed.
 * Any call that takes a bitmap may finish earlier work, and so raise such an error.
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

/* Either kind of iterator. */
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
 * One page.  The first three fields are public.  It can be copied, and decoded later, until
 * its iterator is ended.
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
	ART_TBM_RECHECK, /* its page is lossy, or has it and is marked for a recheck */
} ArtTBMMatch;

#ifdef __GNUC__
#pragma GCC visibility push(hidden)
#endif

/*
 * The bitmap lives in CurrentMemoryContext, and in children of that.  Give an area if it
 * may be iterated by several processes.  It takes nothing from the area until then.
 *
 * Its memory stays within maxbytes at every moment; less than 64kB counts as 64kB.  When
 * that is too little, pages become lossy, up to 256 neighbours at a time and the densest
 * first.  If many pages need a recheck, all may then get one.
 *
 * It never gains a page that it was not given.  So if even lossy pages do not fit, it takes
 * more, as the server's does.  They always fit if the table has at most five pages for each
 * byte of maxbytes, or two with an area.
 */
extern ArtTIDBitmap *art_tbm_create(Size maxbytes, dsa_area *dsa);

/* End its private iterators first.  This does not touch the area: shared passes go on. */
extern void art_tbm_free(ArtTIDBitmap *tbm);

/*
 * TIDs can come in any order, repeats allowed.  "recheck" marks their whole pages.  An offset
 * outside 1 to ART_TBM_MAX_TUPLES_PER_PAGE raises an error, and adds nothing of that call.
 */
extern void art_tbm_add_tuples(ArtTIDBitmap *tbm, const ItemPointerData *tids,
							   int ntids, bool recheck);

/* Add a lossy page. */
extern void art_tbm_add_page(ArtTIDBitmap *tbm, BlockNumber pageno);

/* Add all that one of the server's bitmaps has.  That one can then only be read. */
extern void art_tbm_add_server_bitmap(ArtTIDBitmap *tbm, TIDBitmap *theirs);

/*
 * These change "a" only, and both may be the same.  In an intersection, a page that is lossy
 * in "a" stays so if "b" has it.  One that is lossy only in "b" keeps its offsets, to be
 * rechecked.  After an error, "a" lies between what it was and what it should become.
 */
extern void art_tbm_union(ArtTIDBitmap *a, const ArtTIDBitmap *b);
extern void art_tbm_intersect(ArtTIDBitmap *a, const ArtTIDBitmap *b);

extern bool art_tbm_is_empty(const ArtTIDBitmap *tbm);

/*
 * Any TID at all may be asked for.  A batch is faster.  The first test after an add takes
 * microseconds or more, so do not alternate them if you can help it.
 */
extern ArtTBMMatch art_tbm_test(const ArtTIDBitmap *tbm,
								const ItemPointerData *tid);
extern void art_tbm_test_batch(const ArtTIDBitmap *tbm,
							   const ItemPointerData *tids, int ntids,
							   ArtTBMMatch *matches);

/*
 * Pages come in ascending order.  After the last, the result is false and blockno is
 * InvalidBlockNumber.  There can be any number of iterators.  Each lives in
 * CurrentMemoryContext, and takes up to about 6kB that do not count as the bitmap's.
 */
extern ArtTBMPrivateIterator *art_tbm_begin_private_iterate(ArtTIDBitmap *tbm);
extern bool art_tbm_private_iterate(ArtTBMPrivateIterator *iterator,
									ArtTBMIterateResult *tbmres);
extern void art_tbm_end_private_iterate(ArtTBMPrivateIterator *iterator);

/*
 * Start a pass over the pages that any number of processes can attach to.  Each page goes
 * to exactly one of them, and each gets its pages in ascending order.  One that ends its
 * iterator early leaves all other pages to the rest.  Each call starts an independent pass.
 *
 * The first call moves the bitmap's data to the area, and ends its private iterators.  The
 * bitmap can still be read, until its last pass is freed.
 */
extern dsa_pointer art_tbm_prepare_shared_iterate(ArtTIDBitmap *tbm);
extern ArtTBMSharedIterator *art_tbm_attach_shared_iterate(dsa_area *dsa,
														   dsa_pointer dp);
extern bool art_tbm_shared_iterate(ArtTBMSharedIterator *iterator,
								   ArtTBMIterateResult *tbmres);

/*
 * Let this process take runs of neighbouring pages.  That is faster, above all in a new worker,
 * which then maps only its own part of the shared buffers.  But if it ends its iterator early,
 * nobody gets the rest of its run, as in a parallel sequential scan.
 */
extern void art_tbm_shared_take_runs(ArtTBMSharedIterator *iterator);

/* This does not touch the area, so it may come after the pass is freed. */
extern void art_tbm_end_shared_iterate(ArtTBMSharedIterator *iterator);

/*
 * Free a pass, from any process, once none is reading it or decoding its pages.  The last
 * pass takes the bitmap's data with it, and only art_tbm_free may follow.
 */
extern void art_tbm_free_shared_area(dsa_area *dsa, dsa_pointer dp);

/* A shared iterator if "dsp" is valid, and then "tbm" may be NULL; or else a private one. */
extern ArtTBMIterator art_tbm_begin_iterate(ArtTIDBitmap *tbm, dsa_area *dsa,
											dsa_pointer dsp);
extern bool art_tbm_iterate(ArtTBMIterator *iterator,
							ArtTBMIterateResult *tbmres);
extern void art_tbm_end_iterate(ArtTBMIterator *iterator);

/*
 * Returns how many offsets an exact page has, and gives the first max_offsets of them,
 * ascending.  The rest of those max_offsets entries may be overwritten.
 */
extern int art_tbm_extract_page_tuple(ArtTBMIterateResult *iteritem,
									  OffsetNumber *offsets,
									  uint32 max_offsets);

/*
 * The same by a page's number, for a caller that cannot keep whole results.  The page must be an
 * exact one that an iterator has returned: a private one on this bitmap, or this shared one.
 */
extern int art_tbm_get_page(const ArtTIDBitmap *tbm, BlockNumber pageno,
							OffsetNumber *offsets, uint32 max_offsets);
extern int art_tbm_shared_get_page(ArtTBMSharedIterator *iterator,
								   BlockNumber pageno, OffsetNumber *offsets,
								   uint32 max_offsets);

/*
 * The bytes that it holds now, and the most that it has held at any moment.  They include
 * its buffers, and what it has taken from the area.
 */
extern Size art_tbm_memory_usage(const ArtTIDBitmap *tbm);
extern Size art_tbm_peak_memory(const ArtTIDBitmap *tbm);

/*
 * For a planner: the share of the bitmap's pages, from 0 to 1, that will probably be lossy if
 * it gets so many TIDs, scattered over such a table.  Clustered TIDs need less memory.
 */
extern double art_tbm_estimate_lossy_share(Size maxbytes, double ntids,
										   double table_pages,
										   double table_rows);

/* How many neighbouring pages stay exact, however many rows they have.  Most take far less. */
extern int art_tbm_calculate_entries(Size maxbytes);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif

/* Has it been ended, or never begun?  It must then be all zeros. */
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
