/*-------------------------------------------------------------------------
 *
 * tidstore/iterate.c
 *	  Visiting a store's blocks in ascending order.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "store.h"

StaticAssertDecl(sizeof(((ArtTidStoreIterResult *) 0)->internal_offsets) ==
					 LISTED_OFFSETS * sizeof(OffsetNumber),
				 "a result must hold the offsets that a listing keeps");

/* How many blocks of FEW containers to list in one go. */
#define READ_AHEAD 32

struct ArtTidStoreIter
{
	ArtTidStoreIterResult result;
	const ListedBlock *next; /* within "blocks" */
	const ListedBlock *end;

	ArtTidStore *ts;
	uint64 version; /* the store's, which must not change */
	DirectoryIter groups;
	ListedBlock blocks[1 + READ_AHEAD + FEW_MAX + GROUP_BLOCKS];
};

ArtTidStoreIter *
ArtTidStoreBeginIterate(ArtTidStore *ts)
{
	ArtTidStoreIter *iter;

	store_refresh(ts);
	iter = MemoryContextAllocZero(ts->arena.space->context,
								  sizeof(ArtTidStoreIter));
	iter->ts = ts;
	iter->version = ts->ctl->version;
	iter->groups = directory_begin_iterate(ts->directory);
	return iter;
}

/*
 * List the next blocks.  FEW containers need no decoding later, so any number of
 * those can come before the one container that the result refers to.
 */
static bool
list_more(ArtTidStoreIter *iter)
{
	ListedBlock *last = iter->blocks;
	const Container *container;
	uint64 group;

	while (last < iter->blocks + READ_AHEAD &&
		   (container = DIRECTORY_CALL(iter->groups, iterate_next, &group)) !=
			   NULL)
	{
		if (container_tag(*container) == CONTAINER_FEW)
		{
			Listing listing = listing_start(last, (uint32) group, 0);

			few_list(*container, &listing);
			last = listing.last;
			continue;
		}
		iter->result.internal_container = *container;
		iter->result.internal_page =
			group_data_if_any(&iter->ts->arena, *container);
		last += group_list((uint32) group, *container,
						   iter->result.internal_page, last);

		/* The draft can be empty. */
		if (last != iter->blocks)
			break;
	}
	iter->next = iter->blocks + 1;
	iter->end = last + 1;
	return last != iter->blocks;
}

static inline ArtTidStoreIterResult *
take_listed(ArtTidStoreIter *iter)
{
	ListedBlock block = *iter->next++;

	iter->result.blkno = block.blkno;
	iter->result.internal_count = block.count;
	memcpy(iter->result.internal_offsets, block.offsets, sizeof(block.offsets));
	return &iter->result;
}

static pg_noinline ArtTidStoreIterResult *
take_unlisted(ArtTidStoreIter *iter)
{
	return list_more(iter) ? take_listed(iter) : NULL;
}

ArtTidStoreIterResult *
ArtTidStoreIterateNext(ArtTidStoreIter *iter)
{
	Assert(iter->version == iter->ts->ctl->version);
	return iter->next != iter->end ? take_listed(iter) : take_unlisted(iter);
}

void
ArtTidStoreEndIterate(ArtTidStoreIter *iter)
{
	DIRECTORY_CALL(iter->groups, end_iterate);
	pfree(iter);
}

static pg_noinline int
decode(const ArtTidStoreIterResult *result, OffsetNumber *out)
{
	return group_decode(result->internal_container, result->internal_page,
						result->blkno % GROUP_BLOCKS, out);
}

/* For a caller whose array may be too short. */
static pg_noinline int
decode_some(ArtTidStoreIterResult *result, OffsetNumber *offsets,
			int max_offsets)
{
	OffsetNumber buffer[MaxOffsetNumber + DECODE_SLACK];
	int count = ArtTidStoreGetBlockOffsets(result, buffer, lengthof(buffer));

	if (max_offsets > 0)
		memcpy(offsets, buffer, Min(count, max_offsets) * sizeof(OffsetNumber));
	return count;
}

int
ArtTidStoreGetBlockOffsets(ArtTidStoreIterResult *result, OffsetNumber *offsets,
						   int max_offsets)
{
	if (result->internal_count > LISTED_OFFSETS)
	{
		if (max_offsets >=
			(int) container_width(result->internal_container) + DECODE_SLACK)
			return decode(result, offsets);
	}
	else if (max_offsets >= LISTED_OFFSETS)
	{
		memcpy(offsets, result->internal_offsets,
			   sizeof(result->internal_offsets));
		return (int) result->internal_count;
	}
	return decode_some(result, offsets, max_offsets);
}
