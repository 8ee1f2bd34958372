/*-------------------------------------------------------------------------
 *
 * tidstore/read/iterate.c
 *	  Reading a store's blocks back: in ascending order, or any one.
 *
 *-------------------------------------------------------------------------
 */

StaticAssertDecl(sizeof(((ArtTidStoreIterResult *) 0)->internal_offsets) ==
					 LISTED_OFFSETS * sizeof(OffsetNumber),
				 "a result must hold the offsets that a listing keeps");

/*
 * How many blocks of FEW containers to list in one go.  Listing ahead makes
 * iteration 13% faster where one block in 1,000 has TIDs.
 */
#define READ_AHEAD 32

struct ArtTidStoreIter
{
	ArtTidStoreIterResult result;
	const ListedBlock *next; /* within "blocks" */
	const ListedBlock *end;

	/* Sets "next" and "end" for some more blocks, or returns false at the end. */
	bool (*list_more)(ArtTidStoreIter *iter);

	ArtTidStore *ts;
	DirectoryScan scan;
	BlockNumber first; /* of a range */
	BlockNumber last;
	ListedBlock blocks[1 + READ_AHEAD + FEW_MAX + GROUP_BLOCKS];
};

/* A change can have moved or freed the data that an iterator or a result points to. */
static inline void
check_unchanged(const ArtTidStoreIterResult *result)
{
	if (unlikely(*result->internal_store_version != result->internal_version))
		elog(ERROR, "TID store was changed during an iteration");
}

/*
 * List the next blocks.  FEW containers need no decoding later, so any number of
 * those can come before the one container that the result refers to.
 */
static bool
list_from_store(ArtTidStoreIter *iter)
{
	ListedBlock *last = iter->blocks;
	Container container;
	uint32 group;

	while (last < iter->blocks + READ_AHEAD &&
		   (container = directory_next(&iter->scan, &group)) != 0)
	{
		if (container_kind(container) == CONTAINER_FEW)
		{
			last = few_list(container, NULL, group, last);
			continue;
		}
		iter->result.internal_container = container;
		iter->result.internal_page = store_data(iter->ts, container);
		last = container_ops(container)->list(
			container, iter->result.internal_page, group, last);

		/* The draft can be empty. */
		if (last != iter->blocks)
			break;
	}
	iter->next = iter->blocks + 1;
	iter->end = last + 1;
	return last != iter->blocks;
}

/* The scan has whole groups, of which the first and the last can pass the range. */
static bool
list_from_range(ArtTidStoreIter *iter)
{
	while (list_from_store(iter))
	{
		while (iter->next != iter->end && iter->next->blkno < iter->first)
			iter->next++;
		while (iter->next != iter->end && iter->end[-1].blkno > iter->last)
			iter->end--;
		if (iter->next != iter->end)
			return true;
	}
	return false;
}

ArtTidStoreIter *
ArtTidStoreBeginIterateRange(ArtTidStore *ts, BlockNumber first,
							 BlockNumber last)
{
	ArtTidStoreIter *iter;

	store_catch_up(ts);
	iter = palloc0(sizeof(ArtTidStoreIter));
	iter->list_more = list_from_range;
	iter->ts = ts;
	iter->first = first;
	iter->last = last;
	iter->result.internal_version = ts->ctl->version;
	iter->result.internal_store_version = &ts->ctl->version;
	directory_scan(&ts->directory, first >> GROUP_SHIFT, last >> GROUP_SHIFT,
				   &iter->scan);
	return iter;
}

ArtTidStoreIter *
ArtTidStoreBeginIterate(ArtTidStore *ts)
{
	ArtTidStoreIter *iter = ArtTidStoreBeginIterateRange(ts, 0, PG_UINT32_MAX);

	iter->list_more = list_from_store;
	return iter;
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
	return iter->list_more(iter) ? take_listed(iter) : NULL;
}

ArtTidStoreIterResult *
ArtTidStoreIterateNext(ArtTidStoreIter *iter)
{
	check_unchanged(&iter->result);
	return iter->next != iter->end ? take_listed(iter) : take_unlisted(iter);
}

void
ArtTidStoreEndIterate(ArtTidStoreIter *iter)
{
	pfree(iter);
}

static int
give_offsets(const OffsetNumber *found, int count, OffsetNumber *offsets,
			 int max_offsets)
{
	if (max_offsets > 0)
		memcpy(offsets, found, Min(count, max_offsets) * sizeof(OffsetNumber));
	return count;
}

static pg_noinline int
decode_for_short_array(Container container, const void *data, uint32 block,
					   OffsetNumber *offsets, int max_offsets)
{
	OffsetNumber buffer[MaxOffsetNumber + DECODE_SLACK];
	int count = container_decode(container, data, block, buffer);

	return give_offsets(buffer, count, offsets, max_offsets);
}

static inline int
decode(Container container, const void *data, BlockNumber blkno,
	   OffsetNumber *offsets, int max_offsets)
{
	if (max_offsets >= (int) container_any_width(container) + DECODE_SLACK)
		return container_decode(container, data, blkno % GROUP_BLOCKS, offsets);
	return decode_for_short_array(container, data, blkno % GROUP_BLOCKS,
								  offsets, max_offsets);
}

static pg_noinline int
decode_result(const ArtTidStoreIterResult *result, OffsetNumber *offsets,
			  int max_offsets)
{
	check_unchanged(result);
	return decode(result->internal_container, result->internal_page,
				  result->blkno, offsets, max_offsets);
}

int
ArtTidStoreGetBlockOffsets(ArtTidStoreIterResult *result, OffsetNumber *offsets,
						   int max_offsets)
{
	if (result->internal_count > LISTED_OFFSETS)
		return decode_result(result, offsets, max_offsets);
	if (unlikely(max_offsets < LISTED_OFFSETS))
		return give_offsets(result->internal_offsets,
							(int) result->internal_count, offsets, max_offsets);
	memcpy(offsets, result->internal_offsets, sizeof(result->internal_offsets));
	return (int) result->internal_count;
}

int
ArtTidStoreGetBlock(ArtTidStore *ts, BlockNumber blkno, OffsetNumber *offsets,
					int max_offsets)
{
	Container container;

	store_catch_up(ts);
	container = store_get(ts, blkno >> GROUP_SHIFT);
	return decode(container, store_data(ts, container), blkno, offsets,
				  max_offsets);
}
