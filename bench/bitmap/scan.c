/*-------------------------------------------------------------------------
 *
 * scan.c
 *	  bench_bitmap_scan(): the two bitmaps in a whole scan of a real table.
 *
 * The visit of the heap is the same code for both.  It does what a bitmap heap scan does,
 * but never prunes a page, and has no prefetching.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/heapam.h"
#include "catalog/pg_inherits.h"
#include "executor/tuptable.h"
#include "miscadmin.h"
#include "storage/bufmgr.h"
#include "storage/predicate.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "bench/bitmap/index_input.h"
#include "bench/rivals/tid.h"
#include "common/args.h"
#include "common/mix.h"
#include "common/relation/gate.h"
#include "common/relation/read_only.h"
#include "common/relation/rights.h"

PG_FUNCTION_INFO_V1(bench_bitmap_scan);

typedef struct TableScan
{
	BenchCall *call;
	Oid relid;
	List *conditions;
	BitmapContest contest;
	Relation heap;
	Snapshot snapshot;
	TupleTableSlot *slot;
	IndexInput *inputs[MAX_BITMAP_INPUTS];
	bool any_needs_test;
	bool any_is_volatile;

	/* The first turn's answer, which every other must give too. */
	const char *first_name;
	uint64 first_rows;
	uint64 first_checksum;
	uint64 checksum; /* of the TIDs returned in the present turn */
} TableScan;

static void
feed(void *arg, int input, Feeding *feeding)
{
	index_input_feed(((TableScan *) arg)->inputs[input], feeding);
}

static void
tuple_at(const TableScan *scan, Buffer buffer, OffsetNumber offset,
		 HeapTuple tuple)
{
	Page page = BufferGetPage(buffer);
	ItemId item = PageGetItemId(page, offset);

	tuple->t_data = (HeapTupleHeader) PageGetItem(page, item);
	tuple->t_len = ItemIdGetLength(item);
	tuple->t_tableOid = RelationGetRelid(scan->heap);
	ItemPointerSet(&tuple->t_self, BufferGetBlockNumber(buffer), offset);
}

/* For a lossy page.  The buffer is locked. */
static int
find_all_visible(const TableScan *scan, Buffer buffer, OffsetNumber *visible)
{
	Page page = BufferGetPage(buffer);
	OffsetNumber last = PageGetMaxOffsetNumber(page);
	int n = 0;

	for (OffsetNumber offset = FirstOffsetNumber; offset <= last; offset++)
	{
		HeapTupleData tuple;
		bool is_visible;

		if (!ItemIdIsNormal(PageGetItemId(page, offset)))
			continue;
		tuple_at(scan, buffer, offset, &tuple);
		is_visible =
			HeapTupleSatisfiesVisibility(&tuple, scan->snapshot, buffer);
		if (is_visible)
		{
			visible[n++] = offset;
			PredicateLockTID(scan->heap, &tuple.t_self, scan->snapshot,
							 HeapTupleHeaderGetXmin(tuple.t_data));
		}
		HeapCheckForSerializableConflictOut(is_visible, scan->heap, &tuple,
											buffer, scan->snapshot);
	}
	return n;
}

/* For an exact page, whose TIDs are the starts of HOT chains.  The buffer is locked. */
static int
find_listed_visible(const TableScan *scan, Buffer buffer,
					const BitmapPage *page, OffsetNumber *visible)
{
	int n = 0;

	for (int i = 0; i < page->noffsets; i++)
	{
		ItemPointerData tid;
		HeapTupleData tuple;

		ItemPointerSet(&tid, page->blkno, page->offsets[i]);
		if (heap_hot_search_buffer(&tid, scan->heap, buffer, scan->snapshot,
								   &tuple, NULL, true))
			visible[n++] = ItemPointerGetOffsetNumber(&tid);
	}
	return n;
}

/* Under "or" we cannot tell which input a row came from, so any test means all of them. */
static bool
row_matches(const TableScan *scan, bool recheck)
{
	bool is_or = scan->contest.is_or;

	for (int i = 0; i < scan->contest.ninputs; i++)
	{
		if (index_input_matches(scan->inputs[i], scan->slot,
								recheck || (is_or && scan->any_needs_test)) ==
			is_or)
			return is_or;
	}
	return !is_or;
}

/* The conditions run with the page pinned but not locked, as they may read it too. */
static void
visit_page(TableScan *scan, const BitmapPage *page, BitmapCounts *counts)
{
	Buffer buffer = ReadBuffer(scan->heap, page->blkno);
	OffsetNumber visible[MaxOffsetNumber];
	HeapTupleData tuple;
	int nvisible;

	LockBuffer(buffer, BUFFER_LOCK_SHARE);
	nvisible = page->noffsets == LOSSY_PAGE ?
				   find_all_visible(scan, buffer, visible) :
				   find_listed_visible(scan, buffer, page, visible);
	LockBuffer(buffer, BUFFER_LOCK_UNLOCK);

	counts->rows_visited += nvisible;
	for (int i = 0; i < nvisible; i++)
	{
		tuple_at(scan, buffer, visible[i], &tuple);
		ExecStoreBufferHeapTuple(&tuple, scan->slot, buffer);
		if (row_matches(scan, page->recheck))
		{
			counts->rows_returned++;
			scan->checksum += rng_mix(
				tid_number(page->blkno, visible[i], TID_ALL_OFFSET_BITS));
		}
	}
	ExecClearTuple(scan->slot);
	ReleaseBuffer(buffer);
}

static void
check_answer(TableScan *scan, const char *name, uint64 rows)
{
	if (scan->first_name == NULL)
	{
		scan->first_name = name;
		scan->first_rows = rows;
		scan->first_checksum = scan->checksum;
	}
	else if (!scan->any_is_volatile && (rows != scan->first_rows ||
										scan->checksum != scan->first_checksum))
		ereport(
			ERROR, errcode(ERRCODE_DATA_EXCEPTION),
			errmsg(
				"the scans by \"%s\" and \"%s\" returned different rows: %llu and %llu",
				scan->first_name, name, (unsigned long long) scan->first_rows,
				(unsigned long long) rows),
			errdetail(
				"An index may be damaged, or a function less stable than it is declared to be."));
	scan->checksum = 0;
}

static void
visit_pages(void *arg, const PageBatch *batch, const char *name,
			BitmapCounts *counts)
{
	TableScan *scan = arg;

	/* A block that the table has gained meanwhile has no row for our snapshot. */
	for (int i = 0; i < batch->npages &&
					batch->pages[i].blkno < scan->contest.table_blocks;
		 i++)
	{
		CHECK_FOR_INTERRUPTS();
		visit_page(scan, &batch->pages[i], counts);
	}
	if (batch->npages == 0)
		check_answer(scan, name, counts->rows_returned);
}

static Relation
open_table(Oid relid)
{
	Relation heap = gate_open_heap(relid);

	rights_require_every_row(RelationGetRelid(heap));
	if (find_inheritance_children(relid, NoLock) != NIL)
		ereport(
			ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
			errmsg("\"%s\" has inheritance children",
				   RelationGetRelationName(heap)),
			errdetail(
				"A bitmap scan covers one table, and a query of this one would cover them too."),
			errhint("Name one of them."));
	return heap;
}

static void
run_scans(void *arg)
{
	TableScan *scan = arg;
	BitmapContest *contest = &scan->contest;

	scan->heap = open_table(scan->relid);
	for (int i = 0; i < contest->ninputs; i++)
		scan->inputs[i] =
			index_input_plan(scan->heap, list_nth(scan->conditions, i));

	/* To an older snapshot, a table that was rewritten while we waited for it is empty. */
	PushCopiedSnapshot(GetTransactionSnapshot());
	scan->snapshot = GetActiveSnapshot();
	contest->table_blocks = RelationGetNumberOfBlocks(scan->heap);
	scan->slot = table_slot_create(scan->heap, NULL);
	for (int i = 0; i < contest->ninputs; i++)
	{
		index_input_start(scan->inputs[i]);
		scan->any_needs_test |= scan->inputs[i]->needs_test;
		scan->any_is_volatile |= scan->inputs[i]->is_volatile;
	}

	bitmap_contest_run(scan->call, contest);

	for (int i = 0; i < contest->ninputs; i++)
		index_input_close(scan->inputs[i]);
	ExecDropSingleTupleTableSlot(scan->slot);
	PopActiveSnapshot();
	gate_close_heap(scan->heap);
}

Datum
bench_bitmap_scan(PG_FUNCTION_ARGS)
{
	BenchCall *call = bench_call_begin_timed(fcinfo);
	TableScan *scan = palloc0(sizeof(TableScan));
	BitmapContest *contest = &scan->contest;

	scan->call = call;
	scan->relid = DatumGetObjectId(arg_required(fcinfo, 0, "rel"));
	scan->conditions = arg_text_array(fcinfo, 1, "conditions");
	*contest = (BitmapContest){.ninputs = list_length(scan->conditions),
							   .visits_heap = true,
							   .feed = feed,
							   .consume = visit_pages,
							   .arg = scan};
	check_bitmap_inputs("conditions", contest->ninputs);
	contest->is_or = arg_operation_is_or(fcinfo, 2);
	contest->work_mem_bytes = arg_bitmap_work_mem(fcinfo, 3);

	read_only_run(run_scans, scan);
	return bench_call_end(call);
}
