/*-------------------------------------------------------------------------
 *
 * tidbitmap.h
 *	  The set of TIDs of a bitmap scan, in a TidStore.
 *
 * The interface is that of PostgreSQL 18's nodes/tidbitmap.h on every version, with
 * "art_" before each function and "Art" before each type, plus a few functions.
 *
 * A page is exact or lossy.  An exact page lists its offsets, and may be marked for a
 * recheck: some of those rows may not match.  Any row of a lossy page may match.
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

/* One page.  It can be copied, and decoded later, until its iterator is ended. */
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

extern ArtTIDBitmap *art_tbm_create(Size maxbytes, dsa_area *dsa);
extern void art_tbm_free(ArtTIDBitmap *tbm);

extern void art_tbm_add_tuples(ArtTIDBitmap *tbm, const ItemPointerData *tids,
							   int ntids, bool recheck);
extern void art_tbm_add_page(ArtTIDBitmap *tbm, BlockNumber pageno);

/* Add all that one of the server's bitmaps has.  That one can then only be read. */
extern void art_tbm_add_server_bitmap(ArtTIDBitmap *tbm, TIDBitmap *theirs);

extern void art_tbm_union(ArtTIDBitmap *a, const ArtTIDBitmap *b);
extern void art_tbm_intersect(ArtTIDBitmap *a, const ArtTIDBitmap *b);

extern bool art_tbm_is_empty(const ArtTIDBitmap *tbm);
extern ArtTBMMatch art_tbm_test(const ArtTIDBitmap *tbm,
								const ItemPointerData *tid);
extern void art_tbm_test_batch(const ArtTIDBitmap *tbm,
							   const ItemPointerData *tids, int ntids,
							   ArtTBMMatch *matches);

extern ArtTBMPrivateIterator *art_tbm_begin_private_iterate(ArtTIDBitmap *tbm);
extern bool art_tbm_private_iterate(ArtTBMPrivateIterator *iterator,
									ArtTBMIterateResult *tbmres);
extern void art_tbm_end_private_iterate(ArtTBMPrivateIterator *iterator);

extern dsa_pointer art_tbm_prepare_shared_iterate(ArtTIDBitmap *tbm);
extern ArtTBMSharedIterator *art_tbm_attach_shared_iterate(dsa_area *dsa,
														   dsa_pointer dp);
extern bool art_tbm_shared_iterate(ArtTBMSharedIterator *iterator,
								   ArtTBMIterateResult *tbmres);
extern void art_tbm_end_shared_iterate(ArtTBMSharedIterator *iterator);
extern void art_tbm_free_shared_area(dsa_area *dsa, dsa_pointer dp);

extern ArtTBMIterator art_tbm_begin_iterate(ArtTIDBitmap *tbm, dsa_area *dsa,
											dsa_pointer dsp);
extern bool art_tbm_iterate(ArtTBMIterator *iterator,
							ArtTBMIterateResult *tbmres);
extern void art_tbm_end_iterate(ArtTBMIterator *iterator);

extern int art_tbm_extract_page_tuple(ArtTBMIterateResult *iteritem,
									  OffsetNumber *offsets,
									  uint32 max_offsets);

/* The bytes that it holds now, and the most that it has held, buffers included. */
extern Size art_tbm_memory_usage(const ArtTIDBitmap *tbm);
extern Size art_tbm_peak_memory(const ArtTIDBitmap *tbm);

/* For a planner: the share of the pages, from 0 to 1, that will probably be lossy. */
extern double art_tbm_estimate_lossy_share(Size maxbytes, double ntids,
										   double table_pages,
										   double table_rows);
extern int art_tbm_calculate_entries(Size maxbytes);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif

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
