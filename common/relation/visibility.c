/*-------------------------------------------------------------------------
 *
 * visibility.c
 *	  What a heap's visibility map tells of its next VACUUM.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/visibilitymap.h"
#include "miscadmin.h"
#include "storage/bufmgr.h"

#include "common/relation/give_way.h"
#include "common/relation/visibility.h"

/* Some milliseconds' worth. */
#define GROUPS_PER_CHECK 1024

int
visibility_open_pages(Relation heap, const Visibility *visibility, uint32 group,
					  BlockNumber *blocks)
{
	BlockNumber first = group * GROUP_PAGES;
	BlockNumber end = first + Min(GROUP_PAGES, visibility->pages - first);
	Buffer buffer = InvalidBuffer;
	int count = 0;

	Assert(group < visibility->ngroups);
	CHECK_FOR_INTERRUPTS();
	for (BlockNumber block = first; block < end; block++)
	{
		if (visibility->is_all_open || !VM_ALL_VISIBLE(heap, block, &buffer))
			blocks[count++] = block;
	}
	if (BufferIsValid(buffer))
		ReleaseBuffer(buffer);
	return count;
}

Visibility
visibility_read(Relation heap, bool gives_way)
{
	Visibility visibility = {RelationGetNumberOfBlocks(heap)};
	BlockNumber after_last_open = 0;
	BlockNumber all_visible;
	BlockNumber all_frozen;

	visibility.ngroups =
		((uint64) visibility.pages + GROUP_PAGES - 1) / GROUP_PAGES;
	visibility.open_in_group = palloc(visibility.ngroups * sizeof(uint16));
	for (uint32 group = 0; group < visibility.ngroups; group++)
	{
		BlockNumber blocks[GROUP_PAGES];
		int count = visibility_open_pages(heap, &visibility, group, blocks);

		if (gives_way && group % GROUPS_PER_CHECK == GROUPS_PER_CHECK - 1)
			give_way_to_waiter(heap);
		visibility.open_in_group[group] = count;
		visibility.open_pages += count;
		for (int i = 0; i < count; i++)
		{
			BlockNumber gap = blocks[i] - after_last_open;

			visibility.scanned_pages += 1 + (gap < SHORTEST_SKIP ? gap : 0);
			after_last_open = blocks[i] + 1;
		}
	}

	visibilitymap_count(heap, &all_visible, &all_frozen);
	visibility.unfrozen_pages =
		visibility.pages - Min(all_frozen, visibility.pages);
	return visibility;
}

Visibility
visibility_open_all(const Visibility *visibility, BlockNumber pages)
{
	Visibility all = *visibility;

	all.pages = all.open_pages = pages;
	all.is_all_open = true;
	all.ngroups = ((uint64) pages + GROUP_PAGES - 1) / GROUP_PAGES;
	all.open_in_group = palloc(all.ngroups * sizeof(uint16));
	for (uint32 group = 0; group < all.ngroups; group++)
		all.open_in_group[group] = Min(GROUP_PAGES, pages - group * GROUP_PAGES);
	return all;
}
