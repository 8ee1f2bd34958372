/*-------------------------------------------------------------------------
 *
 * bitmap_prefetch.h
 *	  Has the CPU load the rows that a bitmap heap scan is about to visit.
 *
 * With the table in memory, such a scan mostly waits for cache misses: on the page's header,
 * and then on each line pointer and row in turn.  Asked for together, they overlap.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BITMAP_PREFETCH_H
#define BITMAP_PREFETCH_H

#include "storage/bufpage.h"

/* The page must be pinned.  With no lock a line pointer may be wrong, but that does no harm. */
static inline void
prefetch_listed_rows(Page page, const OffsetNumber *offsets, int noffsets)
{
#ifdef __GNUC__
	__builtin_prefetch(page);
	for (int i = 0; i < noffsets; i++)
	{
		const char *row =
			(char *) page +
			ItemIdGetOffset(PageGetItemId(page, offsets[i])) % BLCKSZ;

		/* The header and the first columns can span two lines. */
		__builtin_prefetch(row);
		__builtin_prefetch(row + 63);
	}
#endif
}

#endif /* BITMAP_PREFETCH_H */
