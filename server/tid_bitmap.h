/*-------------------------------------------------------------------------
 *
 * tid_bitmap.h
 *	  What bench_radix_tree's patch adds to nodes/tidbitmap.h, which includes this.
 *
 * The functions of nodes/tidbitmap.h pass each call on to PostgreSQL's own bitmap, to ours,
 * or to both.  A bitmap keeps the choice that was in force when it was created.  With ours, the
 * offsets of a shared iterator's result must be extracted before that iterator is ended.
 *
 *-------------------------------------------------------------------------
 */
#ifndef TID_BITMAP_H
#define TID_BITMAP_H

/* Tells an extension that it is being built for a patched server. */
#define HAVE_TID_BITMAP 1

typedef enum TidBitmapChoice
{
	TID_BITMAP_CORE,
	TID_BITMAP_ART,
	TID_BITMAP_CHECKED,
} TidBitmapChoice;

extern PGDLLIMPORT int tid_bitmap;

/* For the planner: the share of its pages, from 0 to 1, that our bitmap will make lossy. */
extern double tbm_estimate_lossy_share(Size maxbytes, double ntids,
									   double table_pages, double table_rows);

/*
 * PostgreSQL's own bitmap, whatever the setting; see core_tidbitmap_names.h.  Do not mix its
 * bitmaps and iterators with those of the usual functions, although the types are the same.
 */
#if PG_VERSION_NUM >= 190000
typedef const ItemPointerData *TBMTids;
#else
typedef ItemPointer TBMTids;
#endif

extern TIDBitmap *core_tbm_create(Size maxbytes, dsa_area *dsa);
extern void core_tbm_free(TIDBitmap *tbm);
extern void core_tbm_free_shared_area(dsa_area *dsa, dsa_pointer dp);
extern void core_tbm_add_tuples(TIDBitmap *tbm, TBMTids tids, int ntids,
								bool recheck);
extern void core_tbm_add_page(TIDBitmap *tbm, BlockNumber pageno);
extern void core_tbm_union(TIDBitmap *a, const TIDBitmap *b);
extern void core_tbm_intersect(TIDBitmap *a, const TIDBitmap *b);
extern int core_tbm_extract_page_tuple(TBMIterateResult *result,
									   OffsetNumber *offsets,
									   uint32 max_offsets);
extern bool core_tbm_is_empty(const TIDBitmap *tbm);
extern TBMPrivateIterator *core_tbm_begin_private_iterate(TIDBitmap *tbm);
extern bool core_tbm_private_iterate(TBMPrivateIterator *iterator,
									 TBMIterateResult *result);
extern void core_tbm_end_private_iterate(TBMPrivateIterator *iterator);
extern dsa_pointer core_tbm_prepare_shared_iterate(TIDBitmap *tbm);
extern TBMSharedIterator *core_tbm_attach_shared_iterate(dsa_area *dsa,
														 dsa_pointer dp);
extern bool core_tbm_shared_iterate(TBMSharedIterator *iterator,
									TBMIterateResult *result);
extern void core_tbm_end_shared_iterate(TBMSharedIterator *iterator);
extern int core_tbm_calculate_entries(Size maxbytes);
extern TBMIterator core_tbm_begin_iterate(TIDBitmap *tbm, dsa_area *dsa,
										  dsa_pointer dp);
extern bool core_tbm_iterate(TBMIterator *iterator, TBMIterateResult *result);
extern void core_tbm_end_iterate(TBMIterator *iterator);

#endif /* TID_BITMAP_H */
