/*-------------------------------------------------------------------------
 *
 * checked_bitmap.h
 *	  tid_bitmap = checked: our bitmap, with core's beside it as the judge.
 *
 *-------------------------------------------------------------------------
 */
#ifndef ART_CHECKED_BITMAP_H
#define ART_CHECKED_BITMAP_H

#include "nodes/tidbitmap.h"

/*
 * Reads "ours" to its end.  Raises an error that names the first TID which one of the bitmaps
 * has without a recheck, and the other rules out.
 */
extern void art_checked_bitmap(TBMIterator *ours, TIDBitmap *core);

#endif /* ART_CHECKED_BITMAP_H */
