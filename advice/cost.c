/*-------------------------------------------------------------------------
 *
 * cost.c
 *	  The pages that a VACUUM reads and dirties, and the sleep that they cost it.
 *
 * VACUUM is charged for each page that it finds in shared buffers, more for one that it must
 * read, and most for making a clean one dirty.  A page that was cached stays so, and is
 * charged for that once.  Any other goes through a small ring of buffers, and so is read and
 * dirtied anew at every visit.  That is why more passes cost so much: each dirties the index
 * leaves that have one of its TIDs, which a sample of the leaves tells us.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <math.h>

#include "access/amapi.h"
#include "access/transam.h"
#include "catalog/pg_am.h"
#include "miscadmin.h"
#include "postmaster/autovacuum.h"
#include "utils/fmgroids.h"

#include "advice/cost.h"
#include "common/random.h"
#include "common/relation/btree_page.h"
#include "common/relation/gate.h"
#include "common/relation/give_way.h"

#define SAMPLE_LEAVES 512

/* Ranges of blocks, within each of which we take the dead pages to lie evenly. */
#define PROFILE_RANGES 256

/* To unlink an empty leaf, VACUUM descends the tree and locks both its neighbours. */
#define VISITS_PER_EMPTIED_LEAF 8

/* A sleep is at most so many times the delay, however much is owed. */
#define LONGEST_SLEEP 4

typedef struct Leaf
{
	int ndead;
	float progress[FLEXIBLE_ARRAY_MEMBER]; /* of each dead TID, ascending */
} Leaf;

typedef struct IndexBasis
{
	double pages;
	CacheShares cache;
	bool suits_workers;
	int sampled_pages; /* 0 if it has no sample */
	int emptied_leaves;
	List *leaves; /* those of the sample that have a dead TID */
} IndexBasis;

/* Tells whether a TID will be dead, and how far into the dead pages VACUUM meets it. */
typedef struct Prober
{
	const HeapState *state;
	double dying_share; /* at random, beside those in the heap state's store */
	Rng rng;
	double before[PROFILE_RANGES + 1]; /* the dead pages in all earlier ranges */
} Prober;

static double
dead_share(const HeapTotals *totals)
{
	return totals->dead_items / Max(totals->dead_items + totals->rows, 1);
}

static void
prober_begin(Prober *prober, const HeapState *state, double dying_share)
{
	const TableInfo *table = state->table;
	const uint8 *outline = table->outline;
	OutlinePage page = {0};
	double dying_per_range =
		Min(dying_share * state->totals.rows, state->totals.pages) /
		PROFILE_RANGES;

	*prober = (Prober){state, dying_share, rng_start(STREAM_PLAN_LEAVES)};

	/* The blocks of a miniature are not the table's. */
	if (state->shrink > 1)
		prober->dying_share += (1 - dying_share) * dead_share(&state->totals);

	for (uint32 left = table->stored_pages; left > 0; left--)
	{
		outline_next(&outline, &page);
		prober->before[1 + (uint64) page.block * PROFILE_RANGES /
							   table->heap.rel_pages] += state->shrink;
	}
	for (int range = 1; range <= PROFILE_RANGES; range++)
		prober->before[range] += prober->before[range - 1] + dying_per_range;
}

static bool
will_be_dead(Prober *prober, ItemPointer tid)
{
	return (prober->state->shrink == 1 &&
			ArtTidStoreIsMember(prober->state->table->dead, tid)) ||
		   rng_fraction(&prober->rng) < prober->dying_share;
}

/* From 0 to 1. */
static double
progress_at(const Prober *prober, BlockNumber block)
{
	const double *before = prober->before;
	double place =
		Min(block / Max(prober->state->totals.pages, 1), 1) * PROFILE_RANGES;
	int range = Min(place, PROFILE_RANGES - 1);

	return (before[range] +
			(before[range + 1] - before[range]) * (place - range)) /
		   Max(before[PROFILE_RANGES], 1);
}

static int
compare_floats(const void *a, const void *b)
{
	return (*(const float *) a > *(const float *) b) -
		   (*(const float *) a < *(const float *) b);
}

static void
probe_leaf(IndexBasis *index, Prober *prober, Page page)
{
	ItemPointerData tids[MaxTIDsPerBTreePage];
	int ntids = btree_leaf_heap_tids(page, tids);
	int ndead = 0;
	Leaf *leaf;

	for (int i = 0; i < ntids; i++)
	{
		if (will_be_dead(prober, &tids[i]))
			tids[ndead++] = tids[i];
	}
	if (ndead == 0)
		return;

	leaf = palloc(offsetof(Leaf, progress) + ndead * sizeof(float));
	leaf->ndead = ndead;
	for (int i = 0; i < ndead; i++)
		leaf->progress[i] =
			progress_at(prober, ItemPointerGetBlockNumberNoCheck(&tids[i]));
	qsort(leaf->progress, ndead, sizeof(float), compare_floats);
	index->leaves = lappend(index->leaves, leaf);
	index->emptied_leaves += ndead == ntids;
}

/* One page at random from each of so many equal parts. */
static void
sample_btree(IndexBasis *index, Relation btree, Relation heap, Prober *prober,
			 int64 max_leaves)
{
	PGAlignedBlock page;
	BTreeReader reader;
	uint64 npages;

	btree_reader_begin(&reader, btree, false);
	npages = reader.nblocks - 1;
	index->sampled_pages = Min(npages, (uint64) Min(max_leaves, SAMPLE_LEAVES));
	for (int i = 0; i < index->sampled_pages; i++)
	{
		BlockNumber block =
			1 + i * npages / index->sampled_pages +
			rng_below(&prober->rng, npages / index->sampled_pages);

		if (i % 64 == 63)
			give_way_to_waiter(heap);
		if (btree_read_page(&reader, block, page.data))
			probe_leaf(index, prober, page.data);
	}
	btree_reader_end(&reader);
}

/* A larger table gets no more of the cache than there is. */
static CacheShares
project_cache(CacheShares now, double all_pages, double scale, bool is_present)
{
	double kept = scale > 1 ? Min(NBuffers / Max(all_pages * scale, 1), 1) : 1;

	return (CacheShares){now.cached * kept, is_present ? now.dirty : 0};
}

CostBasis
cost_observe(Relation heap, const HeapState *state, const Visibility *visibility,
			 double scale, double dying_share, int64 max_leaves, bool is_present)
{
	double all_pages = state->totals.pages + state->table->index_bytes / BLCKSZ;
	bool has_dead = state->totals.dead_items > 0 || dying_share > 0;
	CostBasis basis = {
		.heap_cache =
			project_cache(cache_shares(heap), all_pages, scale, is_present),
		.unfrozen_pages = visibility->unfrozen_pages * scale,
		.xid_age = ReadNextTransactionId() - heap->rd_rel->relfrozenxid,
	};
	List *indexes = has_dead ? gate_open_indexes(heap) : NIL;
	Prober prober;
	ListCell *cell;

	prober_begin(&prober, state, dying_share);
	foreach(cell, indexes)
	{
		Relation rel = lfirst(cell);
		IndexBasis *index = palloc0(sizeof(IndexBasis));

		/* BRIN holds no TIDs, so a pass has nothing to read there. */
		if (rel->rd_amhandler == F_BRINHANDLER)
			continue;
		index->pages = RelationGetNumberOfBlocks(rel) * scale;
		index->suits_workers = rel->rd_indam->amparallelvacuumoptions &
							   VACUUM_OPTION_PARALLEL_BULKDEL;
		index->cache =
			project_cache(cache_shares(rel), all_pages, scale, is_present);
		if (rel->rd_rel->relam == BTREE_AM_OID && max_leaves > 0)
			sample_btree(index, rel, heap, &prober, max_leaves);
		basis.indexes = lappend(basis.indexes, index);
	}
	gate_close_indexes(indexes);
	return basis;
}

/* The work on one relation. */
typedef struct Visits
{
	double reads;
	double extra_hits; /* of pages that are always cached, such as a map's */
	double dirtyings;  /* if every visit finds its page clean */
	double dirtied;	   /* distinct pages */
} Visits;

/* Adds the pages to the cost, and returns the seconds that VACUUM sleeps for them. */
static double
charge_visits(CostEstimate *cost, Visits visits, CacheShares cache,
			  const VacuumSettings *settings)
{
	const double *value = settings->value;
	double most = LONGEST_SLEEP * value[SETTING_COST_LIMIT];
	double hit = Min(value[SETTING_COST_HIT], most);
	double read =
		Min(cache.cached * hit + (1 - cache.cached) * value[SETTING_COST_MISS],
			most);
	double dirty = Min(value[SETTING_COST_DIRTY], most - read);
	double dirtied = (cache.cached - cache.dirty) * visits.dirtied +
					 (1 - cache.cached) * visits.dirtyings;

	cost->pages_read += visits.reads;
	cost->pages_dirtied += dirtied;
	return (visits.reads * read + visits.extra_hits * hit + dirtied * dirty) /
		   value[SETTING_COST_LIMIT] * value[SETTING_COST_DELAY] / 1000;
}

static Visits
heap_visits(const CostBasis *basis, const HeapTotals *totals, bool has_pass,
			const CostRequest *request)
{
	double aggressive_age =
		Min(request->settings->value[SETTING_FREEZE_TABLE_AGE],
			autovacuum_freeze_max_age * 0.95);
	double scanned = basis->xid_age >= aggressive_age ?
						 Max(totals->scanned_pages, basis->unfrozen_pages) :
						 totals->scanned_pages;

	/* With no index, the first visit frees the dead items too. */
	double dirtied = request->policy == INDEXES_NONE ? totals->touched_pages :
													   totals->dirtied_pages;

	/* Each page's free space is recorded once. */
	Visits visits = {
		scanned * request->share_to_scan, scanned * request->share_to_scan,
		dirtied * request->share_to_scan, dirtied * request->share_to_scan};

	if (has_pass)
	{
		visits.reads += totals->dead_pages;
		visits.dirtyings += totals->dead_pages;
		visits.dirtied = Max(totals->touched_pages * request->share_to_scan,
							 totals->dead_pages);
	}
	return visits;
}

static int
count_passes_that_dirty(const Leaf *leaf, double fills)
{
	int count = 1;

	for (int i = 1; i < leaf->ndead; i++)
		count += floor(leaf->progress[i] * fills) !=
				 floor(leaf->progress[i - 1] * fills);
	return count;
}

static Visits
index_visits(const IndexBasis *index, const HeapTotals *totals,
			 const PassEstimate *passes, double share)
{
	double pages = index->pages * share;
	double fills = passes->index_passes > 1 ? passes->fills : 0;
	Visits visits = {pages * passes->index_passes};
	ListCell *cell;

	/* With no sample, we take the entries to be in random order. */
	if (index->sampled_pages == 0)
	{
		double entries =
			(totals->rows + totals->dead_items) / Max(index->pages, 1);
		double npasses = Max(fills, 1);

		visits.dirtied = pages * (1 - pow(1 - dead_share(totals), entries));
		visits.dirtyings = pages * npasses *
						   (1 - pow(1 - dead_share(totals) / npasses, entries));
		return visits;
	}

	pages /= index->sampled_pages;
	visits.dirtied = pages * list_length(index->leaves);
	visits.extra_hits = pages * index->emptied_leaves * VISITS_PER_EMPTIED_LEAF;
	foreach(cell, index->leaves)
		visits.dirtyings += pages * count_passes_that_dirty(lfirst(cell), fills);
	return visits;
}

/*
 * Each process of a parallel VACUUM sleeps for its own pages, at the same time as the
 * others.  Whichever is free takes the next index, and the leader takes the small ones.
 */
static double
charge_indexes(CostEstimate *cost, const CostBasis *basis,
			   const HeapTotals *totals, const PassEstimate *passes,
			   const CostRequest *request)
{
	const double *value = request->settings->value;
	int nprocesses =
		1 + request->is_parallel * Min(value[SETTING_PARALLEL_WORKERS],
									   value[SETTING_ALL_PARALLEL_WORKERS]);
	double *busy = palloc0(nprocesses * sizeof(double));
	double share = 1 - (1 - request->share_of_pass) / passes->index_passes;
	double longest = 0;
	ListCell *cell;

	foreach(cell, basis->indexes)
	{
		const IndexBasis *index = lfirst(cell);
		bool is_shared_out = index->suits_workers &&
							 index->pages >= value[SETTING_PARALLEL_INDEX_PAGES];
		int taker = 0;

		for (int i = 1; is_shared_out && i < nprocesses; i++)
		{
			if (busy[i] <= busy[taker])
				taker = i;
		}
		busy[taker] +=
			charge_visits(cost, index_visits(index, totals, passes, share),
						  index->cache, request->settings);
		longest = Max(longest, busy[taker]);
	}
	return longest;
}

CostEstimate
cost_estimate(const CostBasis *basis, const HeapState *state,
			  const PassEstimate *passes, const CostRequest *request)
{
	bool has_pass = passes->index_passes > 0;
	CostEstimate cost = {0};
	double seconds = charge_visits(
		&cost, heap_visits(basis, &state->totals, has_pass, request),
		basis->heap_cache, request->settings);

	if (has_pass)
		seconds += charge_indexes(&cost, basis, &state->totals, passes, request);

	/* The failsafe turns the delay off. */
	cost.seconds = request->policy == INDEXES_FAILSAFE ? 0 : seconds;
	return cost;
}
