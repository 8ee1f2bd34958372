/*-------------------------------------------------------------------------
 *
 * cost.c
 *	  What a VACUUM reads, dirties and logs in each phase, and the sleep that this costs it.
 *
 * VACUUM is charged for each page that it finds in shared buffers, more for one that it must
 * read, and most for making a clean one dirty.  A page that was cached stays so, and is
 * charged for that once.  Any other goes through a ring of buffers.  Unless it is still there
 * at the next visit, it is read and dirtied anew, which is why more passes cost so much.
 *
 * cost_heap.c and cost_index.c count the pages.  This file decides what stays in the ring,
 * and puts a price on the counts.
 *
 * The time is only the sleep.  It leaves out the work itself, waits for the disk, for locks
 * and for pins, the truncation, and any ANALYZE that follows.  A checkpoint between two passes
 * adds page images to our WAL figure, but we do not charge for dirtying those pages again.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <math.h>

#include "access/xlog.h"
#include "miscadmin.h"
#include "postmaster/bgwriter.h"
#include "utils/guc.h"

#include "advice/index_sample.h"

/* A sleep is at most so many times the delay, however much is owed. */
#define LONGEST_SLEEP 4

/* The size of the ring before it became a setting, and its limit since. */
#define FIXED_RING_KB 256
#define MAX_RING_PAGES (NBuffers / 8)

struct CostBasis
{
	CostScenario scenario;
	Storage storage;
	HeapBasis *heap;
	List *indexes; /* of IndexSample, in the order in which VACUUM takes them */
	bool manual_failsafe;
	bool autovacuum_failsafe;
};

double
checkpoint_distance(void)
{
	return (double) CheckPointSegments * wal_segment_size;
}

static Storage
observe_storage(Relation heap, const HeapState *state, double scale)
{
	double pages = state->totals.pages + state->table->index_bytes / BLCKSZ;

	/* A larger table gets no more of the cache than there is. */
	return (Storage){
		.is_temp = RelationUsesLocalBuffers(heap),
		.buffers = RelationUsesLocalBuffers(heap) ? num_temp_buffers : NBuffers,
		.is_logged = RelationNeedsWAL(heap),
		.takes_images = RelationNeedsWAL(heap) && fullPageWrites,
		.checkpoint = GetRedoRecPtr(),
		.cache_kept = scale > 1 ? Min(NBuffers / Max(pages * scale, 1), 1) : 1,
	};
}

CostBasis *
cost_observe(Relation heap, const HeapState *state,
			 const Visibility *visibility, const CostScenario *scenario)
{
	CostBasis *basis = palloc0(sizeof(CostBasis));
	VacuumSettings session = session_vacuum_settings();

	basis->scenario = *scenario;
	basis->storage = observe_storage(heap, state, scenario->scale);
	basis->manual_failsafe = failsafe_would_trigger(heap, &session);
	basis->autovacuum_failsafe =
		failsafe_would_trigger(heap, &state->table->autovacuum);
	basis->indexes = sample_indexes(heap, state, scenario, &basis->storage);
	basis->heap = heap_basis_observe(heap, state, visibility, &basis->scenario,
									 &basis->storage);
	return basis;
}

/* 0 if VACUUM may use any buffer. */
static double
ring_pages(const VacuumSettings *settings)
{
#if PG_VERSION_NUM >= 160000
	double kb = settings->value[SETTING_RING_KB];
#else
	double kb = FIXED_RING_KB;
#endif

	return Min(floor(kb * 1024 / BLCKSZ), MAX_RING_PAGES);
}

/*
 * From 18 on, the scan has pinned its next pages when a pass begins.  The ring cannot reuse
 * their buffers, and so leaves them to the cache.
 */
static double
pages_read_ahead(double ring)
{
#if PG_VERSION_NUM >= 180000
	return Min(ring / 2, (maintenance_io_concurrency + 1) * io_combine_limit);
#else
	return 0;
#endif
}

/*
 * A ring drops a page once as many others have been read as it has buffers.  With no ring
 * the whole cache does much the same, but it favours the pages that are used again.
 */
static Retention
estimate_retention(const CostBasis *basis, const HeapWork *heap,
				   const CostRequest *request)
{
	double fills = Max(request->passes->fills, 1);
	double ring = basis->storage.is_temp ? 0 : ring_pages(request->settings);
	double scanned = heap->uncached_scanned / fills;
	double index_pages = 0;
	double uncached = 0;
	Retention retention = {.cached_stays = 1, .passes_per_read = 1};
	ListCell *cell;

	foreach(cell, basis->indexes)
	{
		const IndexSample *index = lfirst(cell);

		if (index->kind == INDEX_BRIN)
			continue;
		index_pages += index->pages;
		uncached += index->pages * (1 - index->average.cached);
	}

	if (ring == 0)
	{
		double pool = basis->storage.buffers;
		double excess = (index_pages + heap->scan.visits / fills) / pool - 1;

		retention.heap_stays = excess <= 0;
		if (excess <= 0)
			retention.passes_per_read = INFINITY;
		else
			retention.cached_stays = Max(1 - excess, 0);
		return retention;
	}

	if (uncached + scanned > ring)
		retention.heap_stays = Min(pages_read_ahead(ring) * (ceil(fills) - 1) /
									   Max(heap->uncached_scanned, 1),
								   1);
	else
	{
		retention.heap_stays = 1;
		retention.passes_per_read +=
			floor((ring - uncached) / Max(scanned, 1e-9));
	}
	return retention;
}

static int
count_workers(const VacuumSettings *settings)
{
	return Min(settings->value[SETTING_PARALLEL_WORKERS],
			   settings->value[SETTING_ALL_PARALLEL_WORKERS]);
}

static bool
is_shared_out(const IndexSample *index, const VacuumSettings *settings)
{
	return index->suits_workers &&
		   index->pages >= settings->value[SETTING_PARALLEL_INDEX_PAGES];
}

/* The leader has begun the first index before a worker has started. */
static List *
indexes_of_workers(const CostBasis *basis, const CostRequest *request)
{
	List *indexes = NIL;
	ListCell *cell;

	if (!request->how->shares_indexes || count_workers(request->settings) == 0)
		return NIL;
	foreach(cell, basis->indexes)
	{
		if (is_shared_out(lfirst(cell), request->settings))
			indexes = lappend(indexes, lfirst(cell));
	}
	return list_delete_first(indexes);
}

/*
 * Each pass has new workers, with new rings, and what their last rings held stays in the
 * cache.  So a worker's index moves there a ring at a time, as far as there is room.
 */
static Retention
retention_with_workers(Retention retention, const IndexSample *index,
					   List *of_workers, const CostRequest *request)
{
	double passes = request->passes->index_passes;
	double ring = ring_pages(request->settings);
	double all_pages = 0;
	double rings;
	double moving_passes;
	double reads;
	ListCell *cell;

	if (passes < 2 || ring == 0 || !list_member_ptr(of_workers, index))
		return retention;
	foreach(cell, of_workers)
		all_pages += ((IndexSample *) lfirst(cell))->pages;

	rings = Max(index->pages * (1 - index->average.cached) / ring, 1);
	moving_passes = Min(passes, rings);
	reads = moving_passes * (1 - (moving_passes - 1) / (2 * rings));
	reads += (passes - reads) * Max(1 - NBuffers / Max(all_pages, 1), 0);
	retention.passes_per_read = Max(retention.passes_per_read, passes / reads);
	return retention;
}

static void
add_cost_of(CostFigures *cost, const PageWork *work, const Storage *storage,
			const VacuumSettings *settings)
{
	const double *value = settings->value;
	double most = LONGEST_SLEEP * value[SETTING_COST_LIMIT];
	double dirty = storage->is_temp ? 0 : value[SETTING_COST_DIRTY];
	double points = (work->visits - work->misses + work->extra_hits) *
						value[SETTING_COST_HIT] +
					work->misses * value[SETTING_COST_MISS];

	if (work->pauses > 0)
		points = Min(points + work->dirtyings * dirty, work->pauses * most);
	else if (work->visits > 0)
	{
		double per_visit = Min(points / work->visits, most);

		points = work->visits * per_visit +
				 work->dirtyings * Min(dirty, most - per_visit);
	}

	cost->pages_read += rint(work->visits);
	cost->pages_dirtied += rint(work->dirtyings);
	cost->wal_bytes += storage->is_logged ? rint(work->wal_bytes) : 0;
	cost->seconds +=
		points / value[SETTING_COST_LIMIT] * value[SETTING_COST_DELAY] / 1000;
}

static CostPart *
add_part(CostEstimate *estimate, CostPhase phase)
{
	CostPart *part = palloc0(sizeof(CostPart));

	part->phase = phase;
	estimate->parts = lappend(estimate->parts, part);
	return part;
}

/*
 * Each process of a parallel VACUUM sleeps for its own pages, at the same time as the
 * others.  Whichever is free takes the next index, and the leader takes the small ones.
 * The parts are shortened in proportion, so that they add up to the time of all.
 */
static void
overlap_indexes(List *parts, const CostBasis *basis,
				const VacuumSettings *settings)
{
	int nprocesses = 1 + count_workers(settings);
	double *busy = palloc0(nprocesses * sizeof(double));
	double longest = 0;
	double sum = 0;
	ListCell *part_cell;
	ListCell *index_cell;

	forboth(part_cell, parts, index_cell, basis->indexes)
	{
		const IndexSample *index = lfirst(index_cell);
		double seconds = ((CostPart *) lfirst(part_cell))->cost.seconds;
		int taker = 0;

		for (int i = 1; is_shared_out(index, settings) && i < nprocesses; i++)
		{
			if (busy[i] <= busy[taker])
				taker = i;
		}
		busy[taker] += seconds;
		longest = Max(longest, busy[taker]);
		sum += seconds;
	}
	if (longest >= sum)
		return;

	foreach(part_cell, parts)
	{
		CostPart *part = lfirst(part_cell);

		part->cost.seconds *= longest / sum;
		part->notes = lappend(
			part->notes,
			"parallel workers sleep side by side, so each index has its share of their time");
	}
}

/*
 * The share of each index that a running VACUUM has yet to read in its present pass or
 * cleanup.  From 17 on it counts the indexes that are done.  A sample tells more: the pass
 * has not come to a page that still has one of the TIDs in its store.
 */
static double *
shares_left(const CostBasis *basis, bool is_parallel)
{
	const Progress *progress = basis->scenario.progress;
	int nindexes = list_length(basis->indexes);
	double *left = palloc0((nindexes + 1) * sizeof(double));
	bool is_past_the_one_at_hand = false;

	if (progress == NULL || (progress->phase != VACUUM_IN_INDEXES &&
							 progress->phase != VACUUM_IN_CLEANUP))
		return left;

	for (int i = 0; i < nindexes; i++)
	{
		const IndexSample *index = list_nth(basis->indexes, i);

		if (is_past_the_one_at_hand)
			left[i] = 1;
		else if (!is_parallel && i < progress->indexes_done)
			left[i] = 0;
		else if (progress->phase == VACUUM_IN_INDEXES && index->shows_progress)
			left[i] = 1 - index->first_stored;
		else
			left[i] = 0.5;

		if (!is_parallel && (i == progress->indexes_done ||
							 (index->shows_progress && left[i] > 0)))
			is_past_the_one_at_hand = true;
	}
	return left;
}

static CostEstimate
add_up(const CostBasis *basis, const HeapWork *heap, const CostRequest *request,
	   const Retention *retention)
{
	const Storage *storage = &basis->storage;
	const VacuumSettings *settings = request->settings;
	const double *left = shares_left(basis, request->how->shares_indexes);
	List *of_workers = indexes_of_workers(basis, request);
	CostEstimate estimate = {0};
	ListCell *cell;

	add_cost_of(&add_part(&estimate, COST_SCAN_HEAP)->cost, &heap->scan,
				storage, settings);
	foreach(cell, basis->indexes)
	{
		const IndexSample *index = lfirst(cell);
		Retention kept =
			retention_with_workers(*retention, index, of_workers, request);
		IndexWork work = index_work(index, left[foreach_current_index(cell)],
									&basis->scenario, request, &kept);
		CostPart *part = add_part(&estimate, COST_VACUUM_INDEX);

		part->index = index->relid;
		part->notes = work.notes;
		add_cost_of(&part->cost, &work.pages, storage, settings);
		add_cost_of(&part->cost, &work.posting_trees, storage, settings);
		add_cost_of(&part->cost, &work.pending_list, storage, settings);
		estimate.notes = list_concat(estimate.notes, work.omissions);
	}
	if (request->how->shares_indexes)
		overlap_indexes(list_copy_tail(estimate.parts, 1), basis, settings);
	add_cost_of(&add_part(&estimate, COST_VACUUM_HEAP)->cost, &heap->vacuum,
				storage, settings);

	foreach(cell, estimate.parts)
	{
		const CostFigures *cost = &((CostPart *) lfirst(cell))->cost;

		estimate.total.pages_read += cost->pages_read;
		estimate.total.pages_dirtied += cost->pages_dirtied;
		estimate.total.wal_bytes += cost->wal_bytes;
		estimate.total.seconds += cost->seconds;
	}
	return estimate;
}

static void
describe_heap(CostEstimate *estimate, const HeapWork *heap,
			  const Storage *storage)
{
	CostPart *scan = linitial(estimate->parts);

	if (heap->frozen_pages >= 1)
		scan->notes = lappend(
			scan->notes,
			psprintf("about %.0f pages have rows that are old enough to freeze",
					 heap->frozen_pages));
	if (heap->is_aggressive)
		estimate->notes = lappend(
			estimate->notes,
			"VACUUM is aggressive, and so reads every page that is not frozen");
	if (heap->has_deletions_to_come)
		estimate->notes = lappend(
			estimate->notes,
			"the costs assume that VACUUM follows the deletions at once; after a checkpoint it dirties and logs more");
	if (storage->takes_images && wal_compression)
		for (int i = 0; i < list_length(estimate->parts); i++)
		{
			CostPart *part = list_nth(estimate->parts, i);

			part->notes =
				lappend(part->notes, "wal_bytes is before wal_compression");
		}
}

/*
 * How many workers share the limit on average, until a running one ends that would sleep so
 * long by itself.  Each page that another has yet to analyze costs a hit at least.
 */
static double
mean_workers(const Progress *progress, const VacuumSettings *settings,
			 double seconds)
{
	const double *value = settings->value;
	double analyzing = progress->blocks_to_analyze * value[SETTING_COST_HIT] /
					   value[SETTING_COST_LIMIT] * value[SETTING_COST_DELAY] /
					   1000;

	Assert(seconds > 0);
	return progress->mean_workers +
		   Min(analyzing / seconds, progress->analyzers);
}

CostEstimate
cost_estimate(const CostBasis *basis, const HeapTotals *totals,
			  const CostRequest *request)
{
	VacuumSettings settings = *request->settings;
	const Progress *progress = basis->scenario.progress;
	CostRequest priced = *request;
	Retention retention = {.cached_stays = 1, .passes_per_read = 1};
	HeapWork heap = heap_work(basis->heap, totals, request, &retention);
	CostEstimate estimate;
	double checkpoints;

	/* The failsafe turns the delay off, whether or not there is an index to skip. */
	if (request->how->policy == INDEXES_FAILSAFE ||
		(request->is_autovacuum ? basis->autovacuum_failsafe :
								  basis->manual_failsafe))
		settings.value[SETTING_COST_DELAY] = 0;
	priced.settings = &settings;

	/* Each round needs a figure of the one before: the pages scanned, the time, the WAL. */
	retention = estimate_retention(basis, &heap, request);
	heap = heap_work(basis->heap, totals, request, &retention);
	estimate = add_up(basis, &heap, &priced, &retention);
	if (progress != NULL && progress->workers > 1 && estimate.total.seconds > 0)
	{
		double *limit = &settings.value[SETTING_COST_LIMIT];

		*limit = Max(
			*limit / mean_workers(progress, &settings, estimate.total.seconds),
			1);
		estimate = add_up(basis, &heap, &priced, &retention);
	}

	checkpoints = floor(Max(estimate.total.wal_bytes / checkpoint_distance(),
							estimate.total.seconds / CheckPointTimeout));
	if (checkpoints > 0 && basis->storage.takes_images)
	{
		retention.checkpointed =
			Min(checkpoints / Max(request->passes->index_passes, 1), 1);
		heap = heap_work(basis->heap, totals, request, &retention);
		estimate = add_up(basis, &heap, &priced, &retention);
	}
	describe_heap(&estimate, &heap, &basis->storage);
	return estimate;
}

void
cost_forget_time(CostEstimate *estimate)
{
	ListCell *cell;

	estimate->total.seconds = NAN;
	foreach(cell, estimate->parts)
		((CostPart *) lfirst(cell))->cost.seconds = NAN;
}
