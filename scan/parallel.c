/*-------------------------------------------------------------------------
 *
 * parallel.c
 *	  One scan by several processes.
 *
 * The first to arrive fills the bitmap, and the others wait.  Then all take its pages from
 * one shared iteration.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/parallel.h"
#include "pgstat.h"
#include "storage/condition_variable.h"
#include "storage/spin.h"
#include "utils/wait_event.h"

#include "scan/node.h"

struct SharedScan
{
	slock_t mutex;
	bool has_builder;
	dsa_pointer iteration; /* invalid until the bitmap is complete */
	ConditionVariable completed;
};

Size
shared_scan_size(CustomScanState *node, ParallelContext *context)
{
	return sizeof(SharedScan);
}

void
shared_scan_create(CustomScanState *node, ParallelContext *context, void *memory)
{
	SharedScan *shared = memory;

	SpinLockInit(&shared->mutex);
	shared->has_builder = false;
	shared->iteration = InvalidDsaPointer;
	ConditionVariableInit(&shared->completed);

	/* A query that got no shared memory gets no workers either. */
	if (node->ss.ps.state->es_query_dsa != NULL)
		((RadixScanState *) node)->shared = shared;
}

/* For a rescan.  The workers of the last round have ended. */
void
shared_scan_reset(CustomScanState *node, ParallelContext *context, void *memory)
{
	SharedScan *shared = memory;

	if (DsaPointerIsValid(shared->iteration))
		art_tbm_free_shared_area(node->ss.ps.state->es_query_dsa,
								 shared->iteration);
	shared->has_builder = false;
	shared->iteration = InvalidDsaPointer;
}

void
shared_scan_attach(CustomScanState *node, shm_toc *toc, void *memory)
{
	((RadixScanState *) node)->shared = memory;
}

static bool
become_builder(SharedScan *shared)
{
	bool had_builder;

	SpinLockAcquire(&shared->mutex);
	had_builder = shared->has_builder;
	shared->has_builder = true;
	SpinLockRelease(&shared->mutex);
	return !had_builder;
}

static void
build(RadixScanState *scan, dsa_area *area)
{
	ArtTIDBitmap *bitmap = inputs_collect(scan, area);
	dsa_pointer iteration = art_tbm_prepare_shared_iterate(bitmap);

	radix_scan_count_memory(scan, art_tbm_peak_memory(bitmap));
	art_tbm_free(bitmap);

	SpinLockAcquire(&scan->shared->mutex);
	scan->shared->iteration = iteration;
	SpinLockRelease(&scan->shared->mutex);
	ConditionVariableBroadcast(&scan->shared->completed);
}

/* If the builder fails, the whole query does, and that ends this wait. */
static dsa_pointer
wait_for_builder(SharedScan *shared)
{
	dsa_pointer iteration;

	for (;;)
	{
		SpinLockAcquire(&shared->mutex);
		iteration = shared->iteration;
		SpinLockRelease(&shared->mutex);
		if (DsaPointerIsValid(iteration))
			break;
		ConditionVariableSleep(&shared->completed,
							   WAIT_EVENT_PARALLEL_BITMAP_SCAN);
	}
	ConditionVariableCancelSleep();
	return iteration;
}

ArtTBMIterator
shared_scan_begin_iterate(RadixScanState *scan)
{
	dsa_area *area = scan->custom.ss.ps.state->es_query_dsa;
	ArtTBMIterator iterator;

	Assert(scan->shared != NULL && area != NULL);
	if (become_builder(scan->shared))
		build(scan, area);
	iterator = art_tbm_begin_iterate(NULL, area, wait_for_builder(scan->shared));

	/* A process stops early only if the query needs no more rows from any. */
	art_tbm_shared_take_runs(iterator.i.shared_iterator);
	return iterator;
}
