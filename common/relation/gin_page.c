/*-------------------------------------------------------------------------
 *
 * gin_page.c
 *	  The heap TIDs on a GIN index's pages, and the keys in its pending list.
 *
 * The server's own decoder trusts the page, and to compare keys would run the operator class's
 * code on bytes that we have not checked.  So we decode with bounds, and know a key by a
 * fingerprint of its bytes.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <math.h>

#include "access/ginblock.h"
#include "access/htup_details.h"
#include "access/itup.h"
#include "common/hashfn.h"
#include "lib/qunique.h"
#include "utils/rel.h"

#include "common/memory.h"
#include "common/relation/cache.h"
#include "common/relation/gin_page.h"
#include "common/relation/give_way.h"

/* Twice the longest list that the default gin_pending_list_limit allows. */
#define MAX_PENDING_PAGES 1024

/* A compressed TID is a number, with the offset in its low bits. */
#define OFFSET_BITS 11

#define GIN_SPECIAL_SIZE MAXALIGN(sizeof(GinPageOpaqueData))

typedef struct GinKeyPrint
{
	uint32 rank; /* never falls as keys rise, for integers and for text in the C locale */
	uint32 hash;
} GinKeyPrint;

static int
compare_prints(const void *left, const void *right)
{
	const GinKeyPrint *a = left;
	const GinKeyPrint *b = right;

	if (a->rank != b->rank)
		return a->rank < b->rank ? -1 : 1;
	return (a->hash > b->hash) - (a->hash < b->hash);
}

/* 0 where we cannot tell. */
static uint32
key_rank(Relation index, const uint8 *key, int length)
{
	int type_length = TupleDescAttr(RelationGetDescr(index), 0)->attlen;
	uint32 rank = 0;

	if (RelationGetNumberOfAttributes(index) > 1 || length < (int) sizeof(int64))
		return 0;
	if (type_length == sizeof(int32))
		return *(const uint32 *) key ^ (uint32) PG_INT32_MIN;
	if (type_length == sizeof(int64))
	{
		int64 value;

		memcpy(&value, key, sizeof(value));
		return Min(Max(value, 0), PG_UINT32_MAX);
	}
	if (type_length == -1 && VARATT_IS_1B(key))
	{
		for (int i = 0; i < (int) sizeof(rank); i++)
			rank = rank << BITS_PER_BYTE | key[VARHDRSZ_SHORT + i];
	}
	return rank;
}

/* The key takes the tuple's first "size" bytes, with the header and padding. */
static GinKeyPrint
key_print(Relation index, IndexTuple tuple, int size)
{
	const uint8 *key = (const uint8 *) tuple + sizeof(IndexTupleData);
	int length = size - sizeof(IndexTupleData);
	uint32 rank = IndexTupleHasNulls(tuple) ? 0 : key_rank(index, key, length);

	while (length > 0 && key[length - 1] == 0)
		length--;
	return (GinKeyPrint){rank, hash_bytes(key, length)};
}

static IndexTuple
checked_tuple(const PageVisit *visit, Page page, OffsetNumber offset, int *size)
{
	ItemId item = PageGetItemId(page, offset);

	page_check_item(visit, page, offset, sizeof(IndexTupleData));
	*size = ItemIdGetLength(item);
	return (IndexTuple) PageGetItem(page, item);
}

/* Returns whether its buffer is dirty. */
static bool
copy_page(const PageVisit *visit, BufferAccessStrategy strategy, Page copy)
{
	Buffer buffer = page_lock(visit, strategy);
	bool is_dirty = cache_is_dirty(buffer);

	memcpy(copy, BufferGetPage(buffer), BLCKSZ);
	UnlockReleaseBuffer(buffer);
	page_check_header(visit, copy, GIN_SPECIAL_SIZE, MaxOffsetNumber);
	return is_dirty;
}

static void
sort_prints(GinPendingList *list)
{
	if (list->nprints == 0)
		return;
	qsort(list->prints, list->nprints, sizeof(GinKeyPrint), compare_prints);
	list->nprints = qunique(list->prints, list->nprints, sizeof(GinKeyPrint),
							compare_prints);
}

static void
add_pending_page(GinPendingList *list, uint64 *capacity, const PageVisit *visit,
				 Page page)
{
	int count = PageGetMaxOffsetNumber(page);

	list->prints =
		memory_limit_grow(list->prints, capacity, list->nprints + count,
						  sizeof(GinKeyPrint), "a GIN index's pending keys");
	for (int offset = FirstOffsetNumber; offset <= count; offset++)
	{
		int size;
		IndexTuple tuple = checked_tuple(visit, page, offset, &size);

		list->prints[list->nprints++] = key_print(visit->rel, tuple, size);
		list->key_bytes += size;
	}
	list->items += count;
}

GinPendingList
gin_read_pending_list(Relation index, Relation heap,
					  BufferAccessStrategy strategy, int64 max_pages)
{
	GinPendingList list = {.key_growth = 1};
	PGAlignedBlock copy;
	PageVisit visit;
	BlockNumber block;
	BlockNumber nblocks;
	uint64 capacity = 0;
	int keys_at_half = 0;
	int wanted;
	int npages;

	page_enter(&visit, index, GIN_METAPAGE_BLKNO);
	copy_page(&visit, strategy, copy.data);
	page_leave(&visit);
	nblocks = RelationGetNumberOfBlocks(index);
	block = GinPageGetMeta(copy.data)->head;
	list.pages = Min(GinPageGetMeta(copy.data)->nPendingPages, nblocks);
	wanted = Min(list.pages, Min(max_pages, MAX_PENDING_PAGES));

	/* Another process may merge the list meanwhile, and then it ends early. */
	for (npages = 0; npages < wanted && block < nblocks; npages++)
	{
		bool is_in_list;

		if (npages % 64 == 63)
			give_way_to_waiter(heap);
		page_enter(&visit, index, block);
		list.dirty_share += copy_page(&visit, strategy, copy.data);
		is_in_list = GinPageIsList(copy.data) && !GinPageIsDeleted(copy.data);
		if (is_in_list)
			add_pending_page(&list, &capacity, &visit, copy.data);
		page_leave(&visit);
		if (!is_in_list)
			break;

		block = GinPageGetOpaque(copy.data)->rightlink;
		if (npages + 1 == wanted / 2)
		{
			sort_prints(&list);
			keys_at_half = list.nprints;
		}
	}
	if (list.items == 0)
		return (GinPendingList){0};

	sort_prints(&list);
	if (keys_at_half > 0)
		list.key_growth = Min(log2((double) list.nprints / keys_at_half), 1);
	list.keys = list.nprints * pow(list.pages / npages, list.key_growth);
	list.key_bytes /= list.items;
	list.items *= list.pages / npages;
	list.dirty_share = Min(list.dirty_share / npages, 1);
	return list;
}

/* Appends the TIDs of the compressed segments in these bytes. */
static void
decode_segments(const PageVisit *visit, const char *at, const char *end,
				GinLeaf *leaf, ItemPointerData *tids)
{
	while (end - at >= (ptrdiff_t) offsetof(GinPostingList, bytes) &&
		   leaf->ntids < MAX_GIN_PAGE_TIDS)
	{
		const GinPostingList *segment = (const GinPostingList *) at;
		uint64 number = (uint64) GinItemPointerGetBlockNumber(&segment->first)
							<< OFFSET_BITS |
						GinItemPointerGetOffsetNumber(&segment->first);
		int shift = 0;

		/* What is left may be the tuple's padding. */
		if (number == 0)
			break;
		if ((ptrdiff_t) SizeOfGinPostingList(segment) > end - at)
			page_report_damage(visit->rel, visit->blkno,
							   "A list of TIDs is longer than its place.");
		tids[leaf->ntids++] = segment->first;

		/* Each further one is a difference, in seven bits a byte. */
		for (int i = 0; i < segment->nbytes && leaf->ntids < MAX_GIN_PAGE_TIDS;
			 i++)
		{
			number += (uint64) (segment->bytes[i] & 0x7F) << (shift % 64);
			shift = segment->bytes[i] & 0x80 ? shift + 7 : 0;
			if (shift != 0)
				continue;

			/* Before 16 this is a macro, which uses its arguments more than once. */
			ItemPointerSet(&tids[leaf->ntids], number >> OFFSET_BITS,
						   number % (1 << OFFSET_BITS));
			leaf->ntids++;
		}
		at += SizeOfGinPostingList(segment);
	}
}

/* The first of the pending keys that is not below this one. */
static int
find_print(const GinPendingList *pending, GinKeyPrint print)
{
	int low = 0;
	int high = pending->nprints;

	while (low < high)
	{
		int middle = low + (high - low) / 2;

		if (compare_prints(&pending->prints[middle], &print) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static void
read_entries(const PageVisit *visit, Page page, const GinPendingList *pending,
			 GinLeaf *leaf, ItemPointerData *tids)
{
	uint32 lowest = PG_UINT32_MAX;
	uint32 highest = GinPageRightMost(page) ? PG_UINT32_MAX : 0;
	int place;

	leaf->has_entries = true;
	leaf->nkeys = PageGetMaxOffsetNumber(page);
	for (int offset = FirstOffsetNumber; offset <= leaf->nkeys; offset++)
	{
		int size;
		IndexTuple tuple = checked_tuple(visit, page, offset, &size);
		bool has_tree = GinIsPostingTree(tuple);
		uint32 key_size = has_tree ? (uint32) size : GinGetPostingOffset(tuple);
		GinKeyPrint print;

		if (key_size < sizeof(IndexTupleData) || key_size > (uint32) size ||
			(!has_tree && key_size != SHORTALIGN(key_size)))
			page_report_damage(visit->rel, visit->blkno,
							   "Item %d has its TIDs at %u.", offset, key_size);

		/* Lists from before 9.4 are not compressed, and are passed over. */
		if (!has_tree && GinItupIsCompressed(tuple))
			decode_segments(visit, (char *) tuple + key_size,
							(char *) tuple + size, leaf, tids);

		print = key_print(visit->rel, tuple, key_size);
		lowest = Min(lowest, print.rank);
		highest = Max(highest, print.rank);
		place = find_print(pending, print);
		if (place < pending->nprints &&
			compare_prints(&pending->prints[place], &print) == 0)
		{
			leaf->pending_keys++;
			leaf->pending_trees += has_tree;
		}
	}

	place = find_print(pending, (GinKeyPrint){Min(lowest, highest), 0});
	leaf->gets_pending_key =
		place < pending->nprints && pending->prints[place].rank <= highest;
}

GinLeaf
gin_read_leaf(const PageVisit *visit, Page page, const GinPendingList *pending,
			  ItemPointerData *tids)
{
	GinLeaf leaf = {0};

	page_check_header(visit, page, GIN_SPECIAL_SIZE, MaxOffsetNumber);
	if (!GinPageIsLeaf(page) || GinPageIsDeleted(page) || GinPageIsList(page))
		return leaf;

	if (!GinPageIsData(page))
		read_entries(visit, page, pending, &leaf, tids);
	else
	{
		leaf.is_posting_tree = true;
		leaf.ends_posting_tree = GinPageRightMost(page);
		if (GinPageIsCompressed(page))
			decode_segments(visit, (char *) GinDataLeafPageGetPostingList(page),
							(char *) page + ((PageHeader) page)->pd_lower,
							&leaf, tids);
	}
	return leaf;
}
