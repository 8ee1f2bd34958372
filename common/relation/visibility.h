/*-------------------------------------------------------------------------
 *
 * visibility.h
 *	  What a heap's visibility map tells of its next VACUUM.
 *
 * A page is "open" if it is not all-visible.  Only such a page can have a dead item.
 *
 *-------------------------------------------------------------------------
 */
#ifndef RELATION_VISIBILITY_H
#define RELATION_VISIBILITY_H

#include "storage/block.h"
#include "utils/relcache.h"

/* As many as share a node in the server's radix tree, and a container in ours. */
#define GROUP_PAGES 256

/* VACUUM reads through a shorter stretch of all-visible pages. */
#define SHORTEST_SKIP 32

typedef struct Visibility
{
	BlockNumber pages;
	BlockNumber open_pages;
	BlockNumber scanned_pages;	/* by a VACUUM that is not aggressive */
	BlockNumber unfrozen_pages; /* which an aggressive one scans */
	uint32 ngroups;
	uint16 *open_in_group;
	bool is_all_open; /* whatever the map says */
} Visibility;

/* It takes two bytes for each group.  See give_way_to_waiter() for the flag. */
extern Visibility visibility_read(Relation heap, bool gives_way);

/* The same heap, as if it had so many pages and a DELETE had touched them all. */
extern Visibility visibility_open_all(const Visibility *visibility,
									  BlockNumber pages);

/* Store the open pages of a group as they are now, and return their number. */
extern int visibility_open_pages(Relation heap, const Visibility *visibility,
								 uint32 group, BlockNumber *blocks);

#endif /* RELATION_VISIBILITY_H */
