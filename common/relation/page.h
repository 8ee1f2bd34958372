/*-------------------------------------------------------------------------
 *
 * page.h
 *	  What the heap and B-tree readers share: naming the page in errors, and
 *	  the checks that hold for any page.
 *
 *-------------------------------------------------------------------------
 */
#ifndef RELATION_PAGE_H
#define RELATION_PAGE_H

#include "storage/bufmgr.h"
#include "storage/bufpage.h"
#include "utils/relcache.h"

#include "common/compat.h"

/* The page being read.  Lives on the stack from page_enter to page_leave. */
typedef struct PageVisit
{
	Relation rel;
	BlockNumber blkno; /* InvalidBlockNumber while it is not known */
	ErrorContextCallback callback;
} PageVisit;

/*
 * Between these two, the server's own errors name the page as well.
 * page_enter() checks for interrupts.
 */
extern void page_enter(PageVisit *visit, Relation rel, BlockNumber blkno);
extern void page_leave(PageVisit *visit);

/* Pin and share-lock the page. */
extern Buffer page_lock(const PageVisit *visit, BufferAccessStrategy strategy);

/* Raise "block N of ... is damaged", with the given sentence as its detail. */
compat_noreturn extern void page_report_damage(Relation rel, BlockNumber blkno,
											   const char *detail, ...)
	pg_attribute_printf(3, 4);

extern void page_check_header(const PageVisit *visit, Page page,
							  Size special_size, int max_items);

/* Raise an error unless the item is aligned and lies among the page's tuples. */
static inline void
page_check_item(const PageVisit *visit, Page page, OffsetNumber offnum,
				Size min_length)
{
	PageHeader header = (PageHeader) page;
	ItemId item = PageGetItemId(page, offnum);
	unsigned start = ItemIdGetOffset(item);
	unsigned length = ItemIdGetLength(item);

	if (unlikely(start < header->pd_upper || start != MAXALIGN(start) ||
				 length < min_length || start + length > header->pd_special))
		page_report_damage(visit->rel, visit->blkno,
						   "Item %u has position %u and length %u.", offnum,
						   start, length);
}

#endif /* RELATION_PAGE_H */
