/*-------------------------------------------------------------------------
 *
 * inputs.c
 *	  Filling our bitmap from the server's tree of BitmapAnd, BitmapOr and index scans.
 *
 * Those nodes can only fill the server's bitmap.  So we let them compute their keys and
 * restart as usual, but run them ourselves, and ask each index for one TID at a time.  An
 * index that cannot do that, such as GIN or BRIN, fills the server's bitmap first.
 *
 * The inputs of an OR all go into one bitmap.  In an AND, each input keeps only the TIDs that
 * those before it have too.  So no bitmap but the first grows larger than the result so far.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/amapi.h"
#include "access/genam.h"
#include "access/relscan.h"
#include "executor/executor.h"
#include "executor/instrument.h"
#include "executor/nodeIndexscan.h"
#include "miscadmin.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "common/compat.h"
#include "scan/node.h"

#define BATCH_TIDS 256

/* Where the TIDs of an input go. */
typedef struct Target
{
	RadixScanState *scan;
	ArtTIDBitmap *bitmap;
	const ArtTIDBitmap *filter; /* only those that this has; or NULL for all */
	Size other_bytes;			/* of all other bitmaps that exist meanwhile */
} Target;

static void collect(PlanState *input, Target target);

static bool
gives_single_tids(const BitmapIndexScanState *input)
{
	return input->biss_RelationDesc->rd_indam->amgettuple != NULL;
}

static bool
has_runtime_keys(const BitmapIndexScanState *input)
{
	return input->biss_NumRuntimeKeys > 0 || input->biss_NumArrayKeys > 0;
}

static void
restart_index(const BitmapIndexScanState *input)
{
	index_rescan(input->biss_ScanDesc, input->biss_ScanKeys,
				 input->biss_NumScanKeys, NULL, 0);
}

/* A scan that was begun for a bitmap cannot give single TIDs, so begin another. */
static void
prepare_index(BitmapIndexScanState *input, Relation table)
{
	IndexScanDesc old = input->biss_ScanDesc;

	input->biss_ScanDesc =
		compat_index_beginscan(table, input->biss_RelationDesc,
							   old->xs_snapshot, input->biss_NumScanKeys);
#if PG_VERSION_NUM >= 180000
	input->biss_ScanDesc->instrument = old->instrument;
#endif
	index_endscan(old);
	if (!has_runtime_keys(input))
		restart_index(input);
}

/* The inputs of a BitmapAnd or a BitmapOr.  Returns their number. */
static int
inputs_of(PlanState *node, PlanState ***inputs)
{
	if (IsA(node, BitmapAndState))
	{
		*inputs = ((BitmapAndState *) node)->bitmapplans;
		return ((BitmapAndState *) node)->nplans;
	}
	*inputs = castNode(BitmapOrState, node)->bitmapplans;
	return ((BitmapOrState *) node)->nplans;
}

void
inputs_prepare(PlanState *input, Relation table)
{
	check_stack_depth();
	if (!IsA(input, BitmapIndexScanState))
	{
		PlanState **inputs;
		int ninputs = inputs_of(input, &inputs);

		for (int i = 0; i < ninputs; i++)
			inputs_prepare(inputs[i], table);
	}
	else if (gives_single_tids((BitmapIndexScanState *) input))
		prepare_index((BitmapIndexScanState *) input, table);
}

/* Each bitmap gets all of work_mem, as each of the server's does. */
static ArtTIDBitmap *
create_bitmap(dsa_area *area)
{
	return art_tbm_create((Size) work_mem * 1024, area);
}

static void
count_memory(Target target)
{
	radix_scan_count_memory(
		target.scan,
		target.other_bytes + art_tbm_peak_memory(target.bitmap) +
			(target.filter != NULL ? art_tbm_memory_usage(target.filter) : 0));
}

/* A new bitmap, on the way to "target". */
static Target
create_step(Target target, const ArtTIDBitmap *filter)
{
	Size other_bytes = target.other_bytes + art_tbm_memory_usage(target.bitmap);

	if (target.filter != NULL && target.filter != filter)
		other_bytes += art_tbm_memory_usage(target.filter);
	return (Target){target.scan, create_bitmap(NULL), filter, other_bytes};
}

/* This overwrites "tids". */
static void
add_batch(Target target, ItemPointerData *tids, int ntids, bool recheck)
{
	CHECK_FOR_INTERRUPTS();
	if (target.filter != NULL)
	{
		ArtTBMMatch matches[BATCH_TIDS];
		ItemPointerData doubtful[BATCH_TIDS];
		int ndoubtful = 0;
		int nsure = 0;

		/* The answers cannot be predicted, so there is no branch on them. */
		art_tbm_test_batch(target.filter, tids, ntids, matches);
		for (int i = 0; i < ntids; i++)
		{
			tids[nsure] = doubtful[ndoubtful] = tids[i];
			nsure += matches[i] == ART_TBM_YES;
			ndoubtful += matches[i] == ART_TBM_RECHECK;
		}
		art_tbm_add_tuples(target.bitmap, doubtful, ndoubtful, true);
		ntids = nsure;
	}
	art_tbm_add_tuples(target.bitmap, tids, ntids, recheck);
}

/* Returns how many TIDs the index gave. */
static uint64
read_index(IndexScanDesc index, Target target)
{
	ItemPointerData tids[BATCH_TIDS];
	const ItemPointerData *tid;
	uint64 total = 0;
	int ntids = 0;
	bool recheck = false;

	while ((tid = index_getnext_tid(index, ForwardScanDirection)) != NULL)
	{
		if (ntids == BATCH_TIDS || index->xs_recheck != recheck)
		{
			add_batch(target, tids, ntids, recheck);
			total += ntids;
			ntids = 0;
			recheck = index->xs_recheck;
		}
		tids[ntids++] = *tid;
	}
	add_batch(target, tids, ntids, recheck);
	return total + ntids;
}

static uint64
collect_index(BitmapIndexScanState *input, Target target)
{
	uint64 ntids = 0;

	/* If the keys are still not ready after that, an array of them is empty. */
	if (has_runtime_keys(input) && !input->biss_RuntimeKeysReady)
	{
		ExecReScan(&input->ss.ps);
		if (!input->biss_RuntimeKeysReady)
			return 0;
	}

	/* An index that takes no arrays is scanned once for each of their elements. */
	for (;;)
	{
		ntids += read_index(input->biss_ScanDesc, target);
		if (!ExecIndexAdvanceArrayKeys(input->biss_ArrayKeys,
									   input->biss_NumArrayKeys))
			break;
		restart_index(input);
	}
	count_memory(target);
	return ntids;
}

/* The server's bitmap gets a context of its own, which tells us its size. */
static void
add_through_server(BitmapIndexScanState *input, Target target)
{
	MemoryContext context = AllocSetContextCreate(
		CurrentMemoryContext, "radix_scan input", ALLOCSET_SMALL_SIZES);
	MemoryContext old_context = MemoryContextSwitchTo(context);

	input->biss_result = tbm_create((Size) work_mem * 1024, NULL);
	MemoryContextSwitchTo(old_context);
	art_tbm_add_server_bitmap(target.bitmap,
							  (TIDBitmap *) MultiExecProcNode(&input->ss.ps));
	target.other_bytes += MemoryContextMemAllocated(context, true);
	count_memory(target);
	MemoryContextDelete(context);
}

static void
collect_through_server(BitmapIndexScanState *input, Target target)
{
	Target all;
	Target both;

	if (target.filter == NULL)
	{
		add_through_server(input, target);
		return;
	}
	all = create_step(target, target.filter);
	add_through_server(input, all);

	/* In this order, the filter's TIDs stay exact where the input is lossy, as all of BRIN is. */
	both = create_step(all, target.filter);
	art_tbm_union(both.bitmap, target.filter);
	art_tbm_intersect(both.bitmap, all.bitmap);
	count_memory(both);
	art_tbm_free(all.bitmap);

	art_tbm_union(target.bitmap, both.bitmap);
	target.other_bytes += art_tbm_memory_usage(both.bitmap);
	count_memory(target);
	art_tbm_free(both.bitmap);
}

static void
collect_and(PlanState **inputs, int ninputs, Target target)
{
	ArtTIDBitmap *so_far = NULL;

	Assert(ninputs > 0);
	for (int i = 0; i < ninputs - 1; i++)
	{
		Target step =
			create_step(target, so_far != NULL ? so_far : target.filter);

		collect(inputs[i], step);
		if (so_far != NULL)
			art_tbm_free(so_far);
		so_far = step.bitmap;
		if (art_tbm_is_empty(so_far))
		{
			art_tbm_free(so_far);
			return;
		}
	}

	if (so_far != NULL)
	{
		if (target.filter != NULL)
			target.other_bytes += art_tbm_memory_usage(target.filter);
		target.filter = so_far;
	}
	collect(inputs[ninputs - 1], target);
	if (so_far != NULL)
		art_tbm_free(so_far);
}

/* In place of MultiExecProcNode. */
static void
collect(PlanState *input, Target target)
{
	uint64 ntids = 0;

	check_stack_depth();
	if (IsA(input, BitmapIndexScanState) &&
		!gives_single_tids((BitmapIndexScanState *) input))
	{
		collect_through_server((BitmapIndexScanState *) input, target);
		return;
	}

	if (input->chgParam != NULL)
		ExecReScan(input);
	if (input->instrument != NULL)
		InstrStartNode(input->instrument);

	if (IsA(input, BitmapIndexScanState))
		ntids = collect_index((BitmapIndexScanState *) input, target);
	else
	{
		PlanState **inputs;
		int ninputs = inputs_of(input, &inputs);

		if (IsA(input, BitmapAndState))
			collect_and(inputs, ninputs, target);
		else
			for (int i = 0; i < ninputs; i++)
				collect(inputs[i], target);
	}

	if (input->instrument != NULL)
		InstrStopNode(input->instrument, ntids);
}

/* With an area, the bitmap can be shared through that. */
ArtTIDBitmap *
inputs_collect(RadixScanState *scan, dsa_area *area)
{
	Target target = {.scan = scan, .bitmap = create_bitmap(area)};

	collect(outerPlanState(scan), target);
	return target.bitmap;
}

ArtTIDBitmap *
radix_scan_fill_bitmap(PlanState *node)
{
	Assert(is_radix_scan(node->plan));
	return inputs_collect((RadixScanState *) node, NULL);
}
