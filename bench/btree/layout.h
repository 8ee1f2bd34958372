/*-------------------------------------------------------------------------
 *
 * layout.h
 *	  Orders in which the tuple bodies of a B-tree page can be stored.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BTREE_LAYOUT_H
#define BTREE_LAYOUT_H

#include "storage/bufpage.h"

typedef enum PageLayout
{
	LAYOUT_AS_IS,
	LAYOUT_SEQUENTIAL,
	LAYOUT_EYTZINGER,
	LAYOUT_VEB,
	LAYOUT_PAIRED
} PageLayout;

#define NUM_PAGE_LAYOUTS (LAYOUT_PAIRED + 1)

/* Write a validated page to another, with the tuple bodies rearranged. */
extern void lay_out_page(Page source, Page target, PageLayout layout);

#endif /* BTREE_LAYOUT_H */
