/*-------------------------------------------------------------------------
 *
 * test/unit/fake/access/htup_details.h
 *	  Stands in for the server's limit on the rows of a heap page.
 *
 *-------------------------------------------------------------------------
 */
#ifndef HTUP_DETAILS_H
#define HTUP_DETAILS_H

/* After the page's header, a row takes at least a line pointer and a header of its own. */
#define MaxHeapTuplesPerPage ((BLCKSZ - 24) / 28)

#endif /* HTUP_DETAILS_H */
