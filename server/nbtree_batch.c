/*-------------------------------------------------------------------------
 *
 * nbtree_batch.c
 *	  The dead entries of a B-tree leaf, from one lookup of all its TIDs.
 *
 * With a callback for each TID, a mispredicted branch on one answer throws away the
 * lookups that the CPU has begun for the next.  Here all are answered before any is used.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/nbtree_batch.h"
#include "utils/rel.h"

#include "radixtree/port.h"

#define CACHE_LINE 64

/* Entries are numbered from 0, and do not include the high key. */
typedef struct Leaf
{
	Page page;
	OffsetNumber first_offset;
	int nentries;
	int ntids;

	/* Entry i has the TIDs from starts[i] up to starts[i + 1]. */
	uint16 starts[MaxIndexTuplesPerPage + 1];
	ItemPointerData tids[MaxTIDsPerBTreePage];
	bool is_dead[MaxTIDsPerBTreePage];
} Leaf;

static inline IndexTuple
leaf_entry(Page page, OffsetNumber offset)
{
	return (IndexTuple) PageGetItem(page, PageGetItemId(page, offset));
}

/* False if the page is damaged in a way that would overrun the arrays. */
static bool
gather_tids(Leaf *leaf)
{
	Page page = leaf->page;
	OffsetNumber first_offset = leaf->first_offset;
	int nentries = leaf->nentries;
	int ntids = 0;

	if (nentries > MaxIndexTuplesPerPage)
		return false;

	/* The CPU fetches far more lines at once for this loop than for the next. */
	for (Size at = ((PageHeader) page)->pd_upper; at < BLCKSZ; at += CACHE_LINE)
		art_prefetch(page + at);

	for (int i = 0; i < nentries; i++)
	{
		IndexTuple entry = leaf_entry(page, first_offset + i);

		Assert(!BTreeTupleIsPivot(entry));
		leaf->starts[i] = ntids;
		if (!BTreeTupleIsPosting(entry))
			leaf->tids[ntids++] = entry->t_tid;
		else
		{
			int count = BTreeTupleGetNPosting(entry);

			/* Leave room for one TID of each entry that follows. */
			if (count < 2 ||
				ntids + count + (nentries - 1 - i) > MaxTIDsPerBTreePage)
				return false;
			memcpy(&leaf->tids[ntids], BTreeTupleGetPosting(entry),
				   count * sizeof(ItemPointerData));
			ntids += count;
		}
	}
	leaf->starts[nentries] = leaf->ntids = ntids;
	return true;
}

/* List the places of the answers that are true.  A branch on each would be mispredicted. */
static inline int
list_dead(const bool *is_dead, int n, uint16 first_place, uint16 *places)
{
	int count = 0;

	for (int i = 0; i < n; i++)
	{
		places[count] = first_place + i;
		count += is_dead[i];
	}
	return count;
}

static BTVacuumPosting
describe_update(Page page, OffsetNumber offset, const uint16 *places, int count)
{
	BTVacuumPosting update = palloc(offsetof(BTVacuumPostingData, deletetids) +
									count * sizeof(uint16));

	update->itup = leaf_entry(page, offset);
	update->updatedoffset = offset;
	update->ndeletedtids = count;
	memcpy(update->deletetids, places, count * sizeof(uint16));
	return update;
}

void
art_btree_find_dead(BTVacState *vstate, Buffer buffer, OffsetNumber *deletable,
					int *ndeletable, BTVacuumPosting *updatable,
					int *nupdatable, int *ndead, int *nlive)
{
	Leaf leaf;

	Assert(vstate->callback == TidStoreBatchCallback);
	leaf.page = BufferGetPage(buffer);
	leaf.first_offset = P_FIRSTDATAKEY(BTPageGetOpaque(leaf.page));
	leaf.nentries =
		Max(PageGetMaxOffsetNumber(leaf.page) + 1 - leaf.first_offset, 0);
	if (!gather_tids(&leaf))
		ereport(
			ERROR,
			(errcode(ERRCODE_INDEX_CORRUPTED),
			 errmsg("index \"%s\" has an impossible number of TIDs in block %u",
					RelationGetRelationName(vstate->info->index),
					BufferGetBlockNumber(buffer)),
			 errhint("Please REINDEX it.")));
	TidStoreIsMemberBatch(vstate->callback_state, leaf.tids, leaf.ntids,
						  leaf.is_dead);

	*ndeletable = *nupdatable = *ndead = 0;
	if (leaf.ntids == leaf.nentries)
		*ndead = *ndeletable =
			list_dead(leaf.is_dead, leaf.ntids, leaf.first_offset, deletable);
	else
	{
		for (int i = 0; i < leaf.nentries; i++)
		{
			uint16 places[MaxTIDsPerBTreePage];
			OffsetNumber offset = leaf.first_offset + i;
			int ntids = leaf.starts[i + 1] - leaf.starts[i];
			int count =
				list_dead(&leaf.is_dead[leaf.starts[i]], ntids, 0, places);

			*ndead += count;
			if (count == ntids)
				deletable[(*ndeletable)++] = offset;
			else if (count > 0)
				updatable[(*nupdatable)++] =
					describe_update(leaf.page, offset, places, count);
		}
	}
	*nlive = leaf.ntids - *ndead;
}
