/*-------------------------------------------------------------------------
 *
 * btree_page.c
 *	  Private, validated copies of B-tree pages.
 *
 * A page is locked only while it is copied.  The checks then establish what
 * makes it safe to read: every item, posting list and, on request, attribute
 * lies where it should.  Whether the keys are in order is amcheck's question.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/tupmacs.h"
#include "utils/rel.h"

#include "common/relation/btree_page.h"

#define BTREE_SPECIAL_SIZE MAXALIGN(sizeof(BTPageOpaqueData))

static void
copy_page(const BTreeReader *reader, const PageVisit *visit, Page copy)
{
	Buffer buffer = page_lock(visit, reader->strategy);

	memcpy(copy, BufferGetPage(buffer), BLCKSZ);
	UnlockReleaseBuffer(buffer);
}

void
btree_reader_begin(BTreeReader *reader, Relation index, bool check_keys)
{
	const BTMetaPageData *meta = &reader->meta;
	PGAlignedBlock copy;
	PageVisit visit;

	reader->index = index;
	reader->strategy = GetAccessStrategy(BAS_BULKREAD);
	reader->check_keys = check_keys;

	page_enter(&visit, index, BTREE_METAPAGE);
	copy_page(reader, &visit, copy.data);
	page_check_header(&visit, copy.data, BTREE_SPECIAL_SIZE, MaxOffsetNumber);
	reader->meta = *BTPageGetMeta(copy.data);
	reader->nblocks = RelationGetNumberOfBlocks(index);

	if (!P_ISMETA(btree_page_opaque(copy.data)) ||
		meta->btm_magic != BTREE_MAGIC || meta->btm_version < BTREE_MIN_VERSION ||
		meta->btm_version > BTREE_VERSION)
		page_report_damage(index, BTREE_METAPAGE, "It is not a metapage.");
	if (meta->btm_root >= reader->nblocks ||
		meta->btm_fastroot >= reader->nblocks)
		page_report_damage(index, BTREE_METAPAGE,
						   "The root is beyond the end of the index.");
	page_leave(&visit);
}

void
btree_reader_end(BTreeReader *reader)
{
	FreeAccessStrategy(reader->strategy);
}

/* Where a varlena that starts at pos ends; beyond limit if it is malformed. */
static Size
varlena_end(const char *tuple, Size pos, char align, Size limit)
{
	const char *value = tuple + pos;
	Size malformed = limit + 1;

	/* An index never points into a TOAST relation. */
	if (pos >= limit || VARATT_IS_EXTERNAL(value))
		return malformed;
	if (VARATT_IS_SHORT(value))
		return pos + VARSIZE_SHORT(value);
	if (pos != att_align_nominal(pos, align) || pos + VARHDRSZ > limit ||
		VARSIZE(value) <
			(VARATT_IS_COMPRESSED(value) ? VARHDRSZ_COMPRESSED : VARHDRSZ))
		return malformed;
	return pos + VARSIZE(value);
}

/* Do all of the tuple's attributes end within its first limit bytes? */
static bool
attributes_fit(Relation index, IndexTuple itup, Size limit)
{
	const char *tuple = (const char *) itup;
	const uint8 *nulls = (const uint8 *) (tuple + sizeof(IndexTupleData));
	int natts = BTreeTupleGetNAtts(itup, index);
	Size pos = IndexInfoFindDataOffset(itup->t_info);

	if (natts > IndexRelationGetNumberOfAttributes(index))
		return false;
	for (int i = 0; i < natts && pos <= limit; i++)
	{
		Form_pg_attribute att = TupleDescAttr(RelationGetDescr(index), i);

		if (IndexTupleHasNulls(itup) && att_isnull(i, nulls))
			continue;

		/* Without that flag, the server takes every length to be fixed. */
		if (pos == limit || (att->attlen < 0 && !IndexTupleHasVarwidths(itup)))
			return false;
		pos = att_align_pointer(pos, att->attalign, att->attlen, tuple + pos);
		if (att->attlen > 0)
			pos += att->attlen;
		else if (att->attlen == -1)
			pos = varlena_end(tuple, pos, att->attalign, limit);
		else
			pos += strnlen(tuple + pos, limit - Min(pos, limit)) + 1;
	}
	return pos <= limit;
}

/* Where the keys end and the heap TIDs begin, or 0 if those do not fit. */
static Size
key_length(IndexTuple itup)
{
	Size size = IndexTupleSize(itup);

	if (BTreeTupleIsPosting(itup))
	{
		Size start = BTreeTupleGetPostingOffset(itup);
		Size ntids = BTreeTupleGetNPosting(itup);

		if (ntids == 0 || start != SHORTALIGN(start) ||
			start + ntids * sizeof(ItemPointerData) > size)
			return 0;
		return start;
	}
	if (BTreeTupleIsPivot(itup) && BTreeTupleGetHeapTID(itup) != NULL)
		return size - sizeof(ItemPointerData);
	return size;
}

static void
check_tuple(const BTreeReader *reader, const PageVisit *visit, Page page,
			OffsetNumber offnum)
{
	bool heapkeyspace = reader->meta.btm_version > BTREE_NOVAC_VERSION;
	BTPageOpaque opaque = btree_page_opaque(page);
	bool is_minus_infinity =
		!P_ISLEAF(opaque) && offnum == P_FIRSTDATAKEY(opaque);
	ItemId item = PageGetItemId(page, offnum);
	const char *fault = NULL;
	IndexTuple itup;

	page_check_item(visit, page, offnum, sizeof(IndexTupleData));
	itup = (IndexTuple) PageGetItem(page, item);

	if (!ItemIdIsNormal(item) && !ItemIdIsDead(item))
		fault = "a line pointer that is not in use";
	else if (IndexTupleSize(itup) != ItemIdGetLength(item))
		fault = "a length that differs from its line pointer's";
	else if (key_length(itup) < sizeof(IndexTupleData))
		fault = "heap TIDs that do not fit it";
	else if (!_bt_check_natts(reader->index, heapkeyspace, page, offnum))
		fault = "the wrong form or number of attributes";
	else if (reader->check_keys && !is_minus_infinity &&
			 !attributes_fit(reader->index, itup, key_length(itup)))
		fault = "an attribute that does not fit it";

	if (fault != NULL)
		page_report_damage(visit->rel, visit->blkno, "Item %u has %s.", offnum,
						   fault);
}

/* Returns whether it is a live leaf.  A new or deleted page has no items. */
bool
btree_check_page(const BTreeReader *reader, const PageVisit *visit, Page page)
{
	BTPageOpaque opaque;
	OffsetNumber maxoff;
	Size tuple_bytes = 0;

	if (PageIsNew(page))
		return false;
	page_check_header(visit, page, BTREE_SPECIAL_SIZE, MaxIndexTuplesPerPage);

	opaque = btree_page_opaque(page);
	if (P_ISDELETED(opaque))
		return false;
	if (P_ISMETA(opaque) || P_ISLEAF(opaque) != (opaque->btpo_level == 0))
		page_report_damage(visit->rel, visit->blkno,
						   "It has flags 0x%04X at level %u.",
						   opaque->btpo_flags, opaque->btpo_level);

	/* A leaf may hold no data, but an internal page has a downlink. */
	maxoff = PageGetMaxOffsetNumber(page);
	if (maxoff + (P_ISLEAF(opaque) ? 1 : 0) < P_FIRSTDATAKEY(opaque))
		page_report_damage(visit->rel, visit->blkno,
						   "It lacks a high key or a downlink.");

	for (OffsetNumber offnum = FirstOffsetNumber; offnum <= maxoff; offnum++)
	{
		check_tuple(reader, visit, page, offnum);
		tuple_bytes += MAXALIGN(ItemIdGetLength(PageGetItemId(page, offnum)));
	}

	/* This bounds the page's TIDs, and lets a caller rearrange its tuples. */
	if (tuple_bytes > BLCKSZ - BTREE_SPECIAL_SIZE - ((PageHeader) page)->pd_upper)
		page_report_damage(visit->rel, visit->blkno, "Its items overlap.");

	return P_ISLEAF(opaque) && !P_ISHALFDEAD(opaque);
}

bool
btree_read_page(BTreeReader *reader, BlockNumber blkno, Page copy)
{
	PageVisit visit;
	bool is_live_leaf;

	/* To the buffer manager, this number is a request to extend the index. */
	if (blkno == P_NEW)
		page_report_damage(reader->index, blkno, "A link leads to it.");

	page_enter(&visit, reader->index, blkno);
	copy_page(reader, &visit, copy);
	is_live_leaf = btree_check_page(reader, &visit, copy);
	page_leave(&visit);
	return is_live_leaf;
}

int
btree_leaf_heap_tids(Page leaf, ItemPointerData *tids)
{
	OffsetNumber maxoff = PageGetMaxOffsetNumber(leaf);
	int ntids = 0;

	for (OffsetNumber offnum = P_FIRSTDATAKEY(btree_page_opaque(leaf));
		 offnum <= maxoff; offnum++)
	{
		IndexTuple itup = page_tuple(leaf, offnum);
		int n = tuple_entry_count(itup);

		memcpy(&tids[ntids], BTreeTupleGetHeapTID(itup),
			   n * sizeof(ItemPointerData));
		ntids += n;
	}
	return ntids;
}
