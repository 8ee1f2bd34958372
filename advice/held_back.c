/*-------------------------------------------------------------------------
 *
 * held_back.c
 *	  Whether an old xmin keeps anything of some heaps from VACUUM.
 *
 * On a busy server every snapshot is old within a moment, yet most hold back no row of a
 * given table.  The statistics lag, and do not say when a row died, so we look at the pages.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/ginblock.h"
#include "access/gist.h"
#include "access/nbtree.h"
#include "access/relation.h"
#include "access/visibilitymap.h"
#include "access/xact.h"
#include "catalog/pg_am.h"
#include "miscadmin.h"
#include "storage/lmgr.h"

#include "advice/held_back.h"
#include "common/relation/gate.h"
#include "common/relation/heap_page.h"
#include "common/relation/read_only.h"

/* The call must stay quick on any database.  Other work counts as so many pages. */
#define PAGE_BUDGET 16384
#define PAGES_PER_OPEN 4
#define SKIPS_PER_PAGE 4096

typedef struct Search Search;

/* Returns false if it has left out any page that matters. */
typedef bool (*HeapSearch)(Search *search, Relation heap);

struct Search
{
	Oid root;
	List *heaps;
	HeapSearch search_heap;
	BufferAccessStrategy strategy;
	int budget;
	bool is_complete;

	/* For rows. */
	const TransactionId *xmins;
	int nxmins;
	int nholding;

	/* For index pages. */
	TransactionId newest_deletion;
};

static void
search_each_heap(void *arg)
{
	Search *search = arg;
	ListCell *cell;

	foreach(cell, search->heaps)
	{
		Oid relid = lfirst_oid(cell);
		Relation heap;
		bool goes_on;

		search->budget -= PAGES_PER_OPEN;
		if (search->budget < 0 ||
			!ConditionalLockRelationOid(relid, AccessShareLock))
			return;
		heap = gate_open_heap_under(search->root, relid, true);
		goes_on = search->search_heap(search, heap);
		gate_close_heap(heap);
		UnlockRelationOid(relid, AccessShareLock);
		if (!goes_on)
			return;
	}
	search->is_complete = true;
}

/* A heap that is damaged, gone or not the caller's to read still has its blockers. */
static void
run_search(Search *search)
{
	ErrorData *error;

	/* Before 17 there are no subtransactions in a parallel query. */
	if (IsInParallelMode())
		return;

	search->budget = PAGE_BUDGET;
	search->strategy = GetAccessStrategy(BAS_BULKREAD);
	error = read_only_try(search_each_heap, search);
	FreeAccessStrategy(search->strategy);
	if (error != NULL &&
		ERRCODE_TO_CATEGORY(error->sqlerrcode) == ERRCODE_OPERATOR_INTERVENTION)
		ReThrowError(error);
}

/* An xmin holds back all that a later one does, so we go on with the first that is in doubt. */
static void
judge_xmins(Search *search, HeapJudge *judge, Relation heap, BlockNumber block)
{
	OffsetNumber offsets[MaxHeapTuplesPerPage];
	PageVisit visit;
	Buffer buffer;

	page_enter(&visit, heap, block);
	buffer = page_lock(&visit, search->strategy);
	for (; search->nholding < search->nxmins; search->nholding++)
	{
		judge->horizon = search->xmins[search->nholding];
		judge->not_yet_removable = 0;
		heap_page_dead_offsets(judge, &visit, BufferGetPage(buffer), NULL, 0,
							   offsets);
		if (judge->not_yet_removable == 0)
			break;
	}
	UnlockReleaseBuffer(buffer);
	page_leave(&visit);
}

static bool
search_rows(Search *search, Relation heap)
{
	BlockNumber nblocks = RelationGetNumberOfBlocks(heap);
	Buffer map = InvalidBuffer;
	HeapJudge judge = {0};
	BlockNumber block;

	for (block = 0; block < nblocks && search->nholding < search->nxmins;
		 block++)
	{
		CHECK_FOR_INTERRUPTS();
		if (block % SKIPS_PER_PAGE == SKIPS_PER_PAGE - 1 && --search->budget < 0)
			break;
		if (VM_ALL_VISIBLE(heap, block, &map))
			continue;
		if (--search->budget < 0)
			break;
		judge_xmins(search, &judge, heap, block);
	}
	if (BufferIsValid(map))
		ReleaseBuffer(map);
	return block == nblocks && search->nholding < search->nxmins;
}

int
count_holding_rows(Oid root, List *heaps, const TransactionId *xmins, int nxmins)
{
	Search search = {.root = root,
					 .heaps = heaps,
					 .search_heap = search_rows,
					 .xmins = xmins,
					 .nxmins = nxmins};

	for (int i = 1; i < nxmins; i++)
		Assert(TransactionIdPrecedesOrEquals(xmins[i - 1], xmins[i]));
	if (nxmins > 0)
		run_search(&search);
	return search.is_complete ? search.nholding : nxmins;
}

/*
 * These do not say which table they ask for, when they test whether a deleted page can be
 * used again.  So they get the horizon of the shared catalogs.
 */
static bool
heeds_catalog_xmin(Relation index)
{
	Oid am = index->rd_rel->relam;

	return am == GIN_AM_OID || am == GIST_AM_OID ||
		   (am == BTREE_AM_OID && PG_VERSION_NUM < 160000);
}

/* Invalid unless the page is deleted. */
static TransactionId
deletion_xid(Oid am, Page page)
{
	if (am == GIN_AM_OID)
		return GinPageIsDeleted(page) ? GinPageGetDeleteXid(page) :
										InvalidTransactionId;
	if (am == GIST_AM_OID)
		return GistPageIsDeleted(page) ?
				   XidFromFullTransactionId(GistPageGetDeleteXid(page)) :
				   InvalidTransactionId;
	Assert(am == BTREE_AM_OID);
	return P_ISDELETED((BTPageOpaque) PageGetSpecialPointer(page)) &&
				   P_HAS_FULLXID((BTPageOpaque) PageGetSpecialPointer(page)) ?
			   XidFromFullTransactionId(BTPageGetDeleteXid(page)) :
			   InvalidTransactionId;
}

static void
search_index(Search *search, Relation index)
{
	Oid am = index->rd_rel->relam;
	Size special = am == GIN_AM_OID	 ? sizeof(GinPageOpaqueData) :
				   am == GIST_AM_OID ? sizeof(GISTPageOpaqueData) :
									   sizeof(BTPageOpaqueData);
	BlockNumber nblocks = RelationGetNumberOfBlocks(index);

	for (BlockNumber block = 0; block < nblocks && --search->budget >= 0;
		 block++)
	{
		TransactionId xid = InvalidTransactionId;
		PageVisit visit;
		Buffer buffer;
		Page page;

		page_enter(&visit, index, block);
		buffer = page_lock(&visit, search->strategy);
		page = BufferGetPage(buffer);
		if (!PageIsNew(page))
		{
			page_check_header(&visit, page, MAXALIGN(special), MaxOffsetNumber);
			xid = deletion_xid(am, page);
		}

		/* A B-tree counts such pages, which settles it for one of any size. */
		if (am == BTREE_AM_OID && block == BTREE_METAPAGE)
		{
			if (BTPageGetMeta(page)->btm_last_cleanup_num_delpages == 0)
				nblocks = 0;
			else if (nblocks > (BlockNumber) search->budget)
				xid = ReadNextTransactionId();
		}
		UnlockReleaseBuffer(buffer);
		page_leave(&visit);

		if (TransactionIdIsNormal(xid) &&
			(!TransactionIdIsValid(search->newest_deletion) ||
			 TransactionIdFollows(xid, search->newest_deletion)))
			search->newest_deletion = xid;
	}
}

static bool
search_indexes(Search *search, Relation heap)
{
	ListCell *cell;

	foreach(cell, RelationGetIndexList(heap))
	{
		Relation index;

		if (!ConditionalLockRelationOid(lfirst_oid(cell), AccessShareLock))
			continue;
		index = try_relation_open(lfirst_oid(cell), NoLock);
		if (index != NULL)
		{
			if (index->rd_index->indisready && heeds_catalog_xmin(index))
				search_index(search, index);
			relation_close(index, NoLock);
		}
		UnlockRelationOid(lfirst_oid(cell), AccessShareLock);
	}
	return true;
}

TransactionId
newest_holding_index_pages(Oid root, List *heaps)
{
	Search search = {.root = root, .heaps = heaps, .search_heap = search_indexes};

	run_search(&search);
	return search.newest_deletion;
}
