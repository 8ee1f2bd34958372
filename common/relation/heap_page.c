/*-------------------------------------------------------------------------
 *
 * heap_page.c
 *	  Which items of a heap page VACUUM would collect.
 *
 * HeapTupleSatisfiesVacuum() is of no use here: it sets hint bits, which
 * dirties the buffer and may write WAL.  We judge rows by their headers and
 * the commit log, and change nothing.
 *
 * We work on the shared buffer, not on a copy.  Its share lock keeps VACUUM
 * from freezing the page, and so from truncating the part of the commit log
 * or of the multixact files that we are about to consult.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/transam.h"
#include "storage/procarray.h"
#include "utils/rel.h"

#include "radixtree/port.h"
#include "common/relation/heap_page.h"

/* Wide rows lie too far apart for the CPU to fetch them ahead by itself. */
#define PREFETCH_MAX_ROWS 100

typedef enum XidOutcome
{
	XID_ABORTED, /* zero, as is the xid in an empty cache slot */
	XID_RUNNING,
	XID_COMMITTED
} XidOutcome;

typedef enum RowState
{
	ROW_KEPT, /* live, or being inserted or deleted */
	ROW_RECENTLY_DEAD,
	ROW_DEAD
} RowState;

/* One page being judged. */
typedef struct PageScan
{
	HeapJudge *judge;
	const PageVisit *visit;
	Page page;
	OffsetNumber maxoff;
	bool any_assumed;
	bool assumed[MaxHeapTuplesPerPage + 1];
} PageScan;

#define report_item(scan, offnum, fault) \
	page_report_damage((scan)->visit->rel, (scan)->visit->blkno, \
					   "Item %u has %s.", offnum, fault)

static pg_noinline XidOutcome
look_up_outcome(const PageScan *scan, TransactionId xid)
{
	/* In this order, or a transaction that commits just now looks aborted. */
	if (!TransactionIdIsInProgress(xid))
		return TransactionIdDidCommit(xid) ? XID_COMMITTED : XID_ABORTED;

	if (TransactionIdFollowsOrEquals(xid, ReadNextTransactionId()))
		page_report_damage(scan->visit->rel, scan->visit->blkno,
						   "It refers to transaction %u, which has not begun.",
						   xid);
	return XID_RUNNING;
}

static inline XidOutcome
xid_outcome(const PageScan *scan, TransactionId xid)
{
	HeapJudge *judge = scan->judge;
	int slot = xid % XID_CACHE_SIZE;

	if (judge->cached_xid[slot] != xid)
	{
		judge->cached_outcome[slot] = look_up_outcome(scan, xid);
		judge->cached_xid[slot] = xid;
	}
	return judge->cached_outcome[slot];
}

static inline XidOutcome
insert_outcome(const PageScan *scan, HeapTupleHeader tuple, uint16 infomask)
{
	if (infomask & HEAP_XMIN_COMMITTED)
		return XID_COMMITTED;
	if (infomask & HEAP_XMIN_INVALID)
		return XID_ABORTED;

	/* VACUUM FULL moved rows before 9.0, and pg_upgrade keeps them. */
	if (unlikely(infomask & HEAP_MOVED))
	{
		bool moved =
			xid_outcome(scan, HeapTupleHeaderGetXvac(tuple)) == XID_COMMITTED;

		return moved == ((infomask & HEAP_MOVED_IN) != 0) ? XID_COMMITTED :
															XID_ABORTED;
	}
	return xid_outcome(scan, HeapTupleHeaderGetRawXmin(tuple));
}

static inline RowState
judge_row(const PageScan *scan, HeapTupleHeader tuple)
{
	/* Read it once: others set hint bits under a share lock. */
	uint16 infomask = tuple->t_infomask;
	XidOutcome inserted = insert_outcome(scan, tuple, infomask);
	TransactionId xmax;

	if (inserted != XID_COMMITTED)
		return inserted == XID_ABORTED ? ROW_DEAD : ROW_KEPT;
	if ((infomask & HEAP_XMAX_INVALID) || HEAP_XMAX_IS_LOCKED_ONLY(infomask))
		return ROW_KEPT;

	xmax = HeapTupleHeaderGetUpdateXid(tuple);
	if (!(infomask & HEAP_XMAX_COMMITTED) &&
		xid_outcome(scan, xmax) != XID_COMMITTED)
		return ROW_KEPT;
	return (int32) (xmax - scan->judge->horizon) < 0 ? ROW_DEAD :
													   ROW_RECENTLY_DEAD;
}

/* Judging a row twice is cheaper than storing the verdict on every row. */
static inline RowState
row_state(const PageScan *scan, OffsetNumber offnum, HeapTupleHeader tuple)
{
	if (scan->any_assumed && scan->assumed[offnum])
		return ROW_DEAD;
	return judge_row(scan, tuple);
}

/*
 * The header of an LP_NORMAL item, once it has passed the checks.  It can have
 * more columns than its table, after an ADD COLUMN that was rolled back.
 */
static inline HeapTupleHeader
checked_tuple(const PageScan *scan, OffsetNumber offnum)
{
	ItemId item = PageGetItemId(scan->page, offnum);
	HeapTupleHeader tuple;

	page_check_item(scan->visit, scan->page, offnum, SizeofHeapTupleHeader);
	tuple = (HeapTupleHeader) PageGetItem(scan->page, item);
	if (unlikely(tuple->t_hoff < SizeofHeapTupleHeader ||
				 tuple->t_hoff > ItemIdGetLength(item) ||
				 HeapTupleHeaderGetNatts(tuple) > MaxHeapAttributeNumber))
		report_item(scan, offnum, "an impossible header");
	return tuple;
}

/*
 * Does pruning remove all of the HOT chain that starts at offnum?  It removes
 * every member up to the last dead one, even those that are recently dead.
 */
static bool
chain_is_dead(const PageScan *scan, OffsetNumber offnum)
{
	TransactionId updater = InvalidTransactionId;
	int undecided = 0; /* recently dead members since the last dead one */

	for (int length = 0; length <= scan->maxoff; length++)
	{
		HeapTupleHeader tuple;
		RowState state;

		/* An aborted successor may be gone, and its slot reused. */
		if (offnum < FirstOffsetNumber || offnum > scan->maxoff ||
			!ItemIdIsNormal(PageGetItemId(scan->page, offnum)))
			return undecided == 0;
		tuple = checked_tuple(scan, offnum);
		if (length > 0 && HeapTupleHeaderGetXmin(tuple) != updater)
			return undecided == 0;

		state = row_state(scan, offnum, tuple);
		if (state == ROW_KEPT)
			return false;
		if (state == ROW_RECENTLY_DEAD)
			undecided++;
		else
		{
			scan->judge->not_yet_removable -= undecided;
			undecided = 0;
		}

		if (!HeapTupleHeaderIsHotUpdated(tuple))
			return undecided == 0;
		updater = HeapTupleHeaderGetUpdateXid(tuple);
		offnum = ItemPointerGetOffsetNumberNoCheck(&tuple->t_ctid);
	}
	report_item(scan, offnum, "a chain of updates that never ends");
}

/* Index entries point at the roots of chains, so only those become LP_DEAD. */
static inline bool
becomes_stub(const PageScan *scan, OffsetNumber offnum)
{
	ItemId item = PageGetItemId(scan->page, offnum);

	if (ItemIdIsNormal(item))
	{
		HeapTupleHeader tuple = checked_tuple(scan, offnum);
		RowState state = row_state(scan, offnum, tuple);

		if (state == ROW_KEPT)
			return false;
		if (state == ROW_RECENTLY_DEAD)
			scan->judge->not_yet_removable++;
		if (HeapTupleHeaderIsHeapOnly(tuple))
			return false;
		if (HeapTupleHeaderIsHotUpdated(tuple))
			return chain_is_dead(scan, offnum);
		return state == ROW_DEAD;
	}
	if (ItemIdIsRedirected(item))
	{
		OffsetNumber target = ItemIdGetRedirect(item);

		if (target < FirstOffsetNumber || target > scan->maxoff)
			report_item(scan, offnum, "a redirect that leaves the page");
		return chain_is_dead(scan, target);
	}
	return false;
}

static void
mark_assumed(PageScan *scan, const OffsetNumber *assumed, int nassumed)
{
	scan->any_assumed = nassumed > 0;
	if (scan->any_assumed)
		memset(scan->assumed, 0, sizeof(scan->assumed));

	for (int i = 0; i < nassumed; i++)
	{
		OffsetNumber offnum = assumed[i];

		if (offnum <= scan->maxoff &&
			ItemIdIsNormal(PageGetItemId(scan->page, offnum)))
		{
			scan->assumed[offnum] = true;
			scan->judge->assumed_dead++;
		}
	}
}

static bool
keeps_any_row(const PageScan *scan)
{
	for (int offnum = FirstOffsetNumber; offnum <= scan->maxoff; offnum++)
	{
		if (ItemIdIsNormal(PageGetItemId(scan->page, offnum)) &&
			row_state(scan, offnum, checked_tuple(scan, offnum)) != ROW_DEAD)
			return true;
	}
	return false;
}

int
heap_page_dead_offsets(HeapJudge *judge, const PageVisit *visit, Page page,
					   const OffsetNumber *assumed, int nassumed,
					   OffsetNumber *offsets)
{
	int maxoff = PageGetMaxOffsetNumber(page);
	PageScan scan;
	int noffsets = 0;

	if (PageIsNew(page))
		return 0;
	page_check_header(visit, page, 0, MaxHeapTuplesPerPage);

	scan.judge = judge;
	scan.visit = visit;
	scan.page = page;
	scan.maxoff = maxoff;
	mark_assumed(&scan, assumed, nassumed);
	if (maxoff <= PREFETCH_MAX_ROWS)
	{
		for (int offnum = FirstOffsetNumber; offnum <= maxoff; offnum++)
			art_prefetch(page + PageGetItemId(page, offnum)->lp_off % BLCKSZ);
	}

	for (int offnum = FirstOffsetNumber; offnum <= maxoff; offnum++)
	{
		if (ItemIdIsDead(PageGetItemId(page, offnum)) ||
			becomes_stub(&scan, offnum))
			offsets[noffsets++] = offnum;
	}
	if (PG_VERSION_NUM < 150000 && keeps_any_row(&scan))
		judge->nonempty_pages = visit->blkno + 1;
	return noffsets;
}

/* This suits multixacts as well. */
static inline void
keep_oldest(uint32 *oldest, uint32 id)
{
	if (*oldest == 0 || (int32) (id - *oldest) < 0)
		*oldest = id;
}

/* For a row that is not dead. */
static inline void
describe_survivor(const PageScan *scan, HeapTupleHeader tuple,
				  HeapPageRows *rows)
{
	uint16 infomask = tuple->t_infomask;
	TransactionId xmin = HeapTupleHeaderGetXmin(tuple);
	TransactionId xmax = HeapTupleHeaderGetRawXmax(tuple);

	if (TransactionIdIsNormal(xmin))
	{
		keep_oldest(&rows->oldest_xid, xmin);
		rows->has_new_row |= (int32) (xmin - scan->judge->horizon) >= 0;
		if (!(infomask & HEAP_XMIN_COMMITTED))
			rows->lacks_hint |=
				insert_outcome(scan, tuple, infomask) != XID_RUNNING;
	}
	rows->unfrozen += TransactionIdIsNormal(xmin) || xmax != 0;
	if (xmax == 0)
		return;

	keep_oldest(infomask & HEAP_XMAX_IS_MULTI ? &rows->oldest_multixact :
												&rows->oldest_xid,
				xmax);
	if (infomask & (HEAP_XMAX_INVALID | HEAP_XMAX_COMMITTED))
		return;
	if (infomask & HEAP_XMAX_IS_MULTI)
		rows->lacks_hint |= HEAP_XMAX_IS_LOCKED_ONLY(infomask);
	else if (xid_outcome(scan, xmax) != XID_RUNNING)
		rows->lacks_hint = true;
	else
		rows->has_new_row |= !HEAP_XMAX_IS_LOCKED_ONLY(infomask);
}

HeapPageRows
heap_page_rows(HeapJudge *judge, const PageVisit *visit, Page page)
{
	PageScan scan = {judge, visit, page, PageGetMaxOffsetNumber(page)};
	HeapPageRows rows = {0};

	for (int offnum = FirstOffsetNumber; offnum <= scan.maxoff; offnum++)
	{
		HeapTupleHeader tuple;
		RowState state;

		if (!ItemIdIsNormal(PageGetItemId(page, offnum)))
			continue;
		tuple = checked_tuple(&scan, offnum);
		state = judge_row(&scan, tuple);
		rows.stored++;
		rows.kept += state == ROW_KEPT;
		rows.recently_dead += state == ROW_RECENTLY_DEAD;
		if (state != ROW_DEAD)
			describe_survivor(&scan, tuple, &rows);
		else if (!(tuple->t_infomask & HEAP_XMAX_COMMITTED) &&
				 !HeapTupleHeaderXminInvalid(tuple))
			rows.lacks_hint = true;
	}
	return rows;
}
