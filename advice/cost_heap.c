/*-------------------------------------------------------------------------
 *
 * cost_heap.c
 *	  The work of VACUUM's two phases on the heap.
 *
 * Pages are of four kinds: with dead items, others that are not all-visible, all-visible
 * ones, and frozen ones.  The visibility map and the scan tell how many there are of each.
 * We follow a sample of each kind through VACUUM, and multiply.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <math.h>

#include "access/multixact.h"
#include "access/visibilitymap.h"
#include "access/xlog.h"
#include "common/hashfn.h"
#include "miscadmin.h"
#include "postmaster/autovacuum.h"

#include "advice/cost_model.h"

/* All-visible pages are read only to tell how many will be frozen. */
#define VISIBLE_SAMPLE_PAGES 256
#define MAX_VISIBLE_PROBES 65536

/* From 18 on, a VACUUM that is not aggressive freezes up to this share of them. */
#define EAGER_SUCCESS_SHARE 0.2
#define EAGER_MIN_TABLE_PAGES 8192

/* The record that marks a page all-visible also names a page of the map. */
#define VISIBLE_RECORD_BYTES 59
#define PAGES_PER_MAP_PAGE (BLCKSZ * BITS_PER_BYTE / BITS_PER_HEAPBLOCK)

/* 16 logs one plan for all rows that are frozen alike; before, each row had its own. */
#define FREEZE_PLAN_BYTES 12
#define FROZEN_ROW_BYTES \
	(PG_VERSION_NUM >= 160000 ? sizeof(OffsetNumber) : FREEZE_PLAN_BYTES)

/* Some of the pages of one kind, and how many the real table has. */
typedef struct PageKind
{
	double pages;
	List *sample;		 /* of SampledPage; NIL if none was read */
	SampledPage typical; /* stands in for an empty sample */
} PageKind;

struct HeapBasis
{
	const CostScenario *scenario;
	const Storage *storage;
	double pages;
	double purged_pages;
	PageKind dead;
	PageKind open;
	PageKind visible;
	PageKind frozen;
	CacheShares open_cache;
	CacheShares visible_cache;
	TransactionId relfrozenxid;
	MultiXactId relminmxid;
	double eager_failure_rate; /* the table's option, or negative */
};

/* A page is frozen if it has an ID that precedes its limit. */
typedef struct FreezeRules
{
	TransactionId xid_limit;
	MultiXactId multixact_limit;
	bool is_aggressive;
} FreezeRules;

/* One VACUUM on its way through the sample. */
typedef struct HeapWalk
{
	const HeapBasis *basis;
	const Retention *retention;
	FreezeRules rules;
	bool has_indexes;
	bool frees_items;
	double stays_dirty;	 /* the chance of a page in which rows are yet to die */
	double stays_imaged; /* likewise, that no checkpoint follows its change */
	HeapWork work;
} HeapWalk;

/* Of two IDs of either kind.  An invalid one precedes nothing. */
static bool
id_precedes(uint32 id, uint32 limit)
{
	return id != 0 && (int32) (id - limit) < 0;
}

static FreezeRules
freeze_rules(const HeapBasis *basis, const VacuumSettings *settings)
{
	const double *value = settings->value;
	const Progress *progress = basis->scenario->progress;
	TransactionId next_xid = ReadNextTransactionId();
	MultiXactId next_multixact = ReadNextMultiXactId();

	/* A standby does not keep track of the space that multixacts take. */
	int multixact_max_age = RecoveryInProgress() ?
								autovacuum_multixact_freeze_max_age :
								MultiXactMemberFreezeThreshold();

	return (FreezeRules){
		.xid_limit = next_xid - (uint32) Min(value[SETTING_FREEZE_MIN_AGE],
											 autovacuum_freeze_max_age / 2),
		.multixact_limit = next_multixact -
						   (uint32) Min(value[SETTING_MULTIXACT_FREEZE_MIN_AGE],
										multixact_max_age / 2),
		.is_aggressive = (progress != NULL && progress->is_aggressive) ||
						 (int32) (next_xid - basis->relfrozenxid) >=
							 Min(value[SETTING_FREEZE_TABLE_AGE],
								 autovacuum_freeze_max_age * 0.95) ||
						 (int32) (next_multixact - basis->relminmxid) >=
							 Min(value[SETTING_MULTIXACT_FREEZE_TABLE_AGE],
								 multixact_max_age * 0.95),
	};
}

static bool
table_may_freeze(const HeapBasis *basis, const FreezeRules *rules)
{
	return id_precedes(basis->relfrozenxid, rules->xid_limit) ||
		   id_precedes(basis->relminmxid, rules->multixact_limit);
}

static bool
page_must_freeze(const HeapPageRows *rows, const FreezeRules *rules)
{
	return id_precedes(rows->oldest_xid, rules->xid_limit) ||
		   id_precedes(rows->oldest_multixact, rules->multixact_limit);
}

static void
take_visible_page(void *sample, const HeapPageReport *page)
{
	page_sample_add(sample, page);
}

/* Up to "wanted" of the pages that are all-visible but not frozen. */
static List *
sample_visible_pages(Relation heap, const HeapBasis *basis, uint32 wanted)
{
	uint64 pages = basis->pages;
	uint64 nprobes = Min(ceil(wanted * basis->pages / basis->visible.pages),
						 Min(pages, MAX_VISIBLE_PROBES));
	BlockNumber blocks[VISIBLE_SAMPLE_PAGES];
	HeapSelection selection = {
		.wants_details = true, .gives_way = true, .blocks = blocks};
	Buffer map = InvalidBuffer;
	PageSample *sample = NULL;

	Assert(wanted <= lengthof(blocks));
	for (uint64 i = 0; i < nprobes && selection.nblocks < wanted; i++)
	{
		uint64 first = i * pages / nprobes;
		BlockNumber block =
			first + murmurhash32(i) % ((i + 1) * pages / nprobes - first);

		CHECK_FOR_INTERRUPTS();
		if (visibilitymap_get_status(heap, block, &map) ==
			VISIBILITYMAP_ALL_VISIBLE)
			blocks[selection.nblocks++] = block;
	}
	if (BufferIsValid(map))
		ReleaseBuffer(map);

	heap_read_pages(heap, &selection, take_visible_page, &sample);
	return sample != NULL ? sample->visible.pages : NIL;
}

/* A full page, whose rows are as old as the table allows. */
static SampledPage
typical_page(const HeapBasis *basis, double rows, double dead_items,
			 bool is_all_visible, bool is_frozen)
{
	int stored = Min(Max(rint(rows), ceil(dead_items)), MaxHeapTuplesPerPage);
	int dead = Min(ceil(dead_items), stored);
	int header_bytes = SizeOfPageHeaderData + stored * sizeof(ItemIdData);

	return (SampledPage){
		.block = InvalidBlockNumber,
		.dead_items = dead,
		.facts = {
			.rows = {.stored = stored,
					 .kept = stored - dead,
					 .unfrozen = is_frozen ? 0 : stored - dead,
					 .oldest_xid = is_frozen ? 0 : basis->relfrozenxid},
			.is_all_visible = is_all_visible,
			.header_bytes = header_bytes,
			.row_bytes = stored > 0 ? BLCKSZ - header_bytes : 0,
		}};
}

static void
count_kinds(HeapBasis *basis, const HeapTotals *totals,
			const Visibility *visibility)
{
	double per_page =
		totals->dead_pages / Max(list_length(basis->dead.sample), 1);
	double all_visible = visibility->pages - visibility->open_pages;
	double unfrozen =
		Max((double) visibility->unfrozen_pages - visibility->open_pages, 0);
	double opened = 0; /* by a purge */
	double rest;
	ListCell *cell;

	foreach(cell, basis->dead.sample)
	{
		const HeapPageFacts *facts = &((SampledPage *) lfirst(cell))->facts;

		opened += per_page * facts->is_all_visible;
		basis->purged_pages += per_page * (facts->assumed_rows > 0);
	}
	rest = Max(all_visible - opened, 0);
	basis->dead.pages = totals->dead_pages;
	basis->open.pages = Max(visibility->pages - totals->dead_pages - rest, 0);
	basis->visible.pages = rest * Min(unfrozen / Max(all_visible, 1), 1);
	basis->frozen.pages = rest - basis->visible.pages;
}

HeapBasis *
heap_basis_observe(Relation heap, const HeapState *state,
				   const Visibility *visibility, const CostScenario *scenario,
				   const Storage *storage)
{
	const HeapTotals *totals = &state->totals;
	HeapBasis *basis = palloc(sizeof(HeapBasis));
	double rows = (totals->rows + totals->dead_items + totals->held_items) /
				  Max(totals->pages, 1);
	VacuumSettings session = session_vacuum_settings();
	FreezeRules manual;
	FreezeRules autovacuum;
	int64 pages_left = scenario->max_pages;

	*basis = (HeapBasis){scenario,
						 storage,
						 visibility->pages,
						 .relfrozenxid = heap->rd_rel->relfrozenxid,
						 .relminmxid = heap->rd_rel->relminmxid,
						 .eager_failure_rate = -1};
#if PG_VERSION_NUM >= 180000
	if (heap->rd_options != NULL)
		basis->eager_failure_rate = ((StdRdOptions *) heap->rd_options)
										->vacuum_max_eager_freeze_failure_rate;
#endif
	if (totals->sample != NULL)
	{
		basis->dead.sample = totals->sample->dead.pages;
		basis->open.sample = totals->sample->open.pages;
		pages_left -= totals->sample->pages_read;
	}
	count_kinds(basis, totals, visibility);

	manual = freeze_rules(basis, &session);
	autovacuum = freeze_rules(basis, &state->table->autovacuum);
	if (pages_left > 0 && basis->visible.pages >= 1 &&
		(table_may_freeze(basis, &manual) ||
		 table_may_freeze(basis, &autovacuum)))
		basis->visible.sample = sample_visible_pages(
			heap, basis, Min(pages_left, VISIBLE_SAMPLE_PAGES));

	basis->dead.typical = typical_page(
		basis, rows, totals->dead_items / Max(totals->dead_pages, 1), false,
		false);
	basis->open.typical = typical_page(basis, rows, 0, false, false);
	basis->visible.typical = typical_page(basis, rows, 0, true, false);
	basis->frozen.typical = typical_page(basis, rows, 0, true, true);

	/* Last, since our own reading leaves some pages in the cache. */
	basis->open_cache = cache_shares(heap, false);
	basis->visible_cache = cache_shares(heap, true);
	return basis;
}

/* What VACUUM does to a page at its first visit. */
typedef struct PageChange
{
	double removed; /* rows */
	double survivors;
	double unfrozen;
	bool sets_hint;
	bool prunes;
	bool must_freeze;
	bool becomes_visible; /* now, or once its dead items are freed */
	bool marks_visible;	  /* now */
	double bytes_before;
	double bytes_after;
} PageChange;

static PageChange
foresee_change(const HeapWalk *walk, const SampledPage *page, double dying)
{
	const HeapPageFacts *facts = &page->facts;
	const HeapPageRows *rows = &facts->rows;
	double deleted = facts->assumed_rows + dying;
	int held = facts->is_released ? 0 : rows->recently_dead;
	bool has_dead = page->dead_items + dying > 0;
	PageChange change = {.survivors = Max(rows->kept - deleted, 0) + held};

	change.removed = rows->stored - change.survivors;
	change.unfrozen = Min(rows->unfrozen, change.survivors);
	change.sets_hint = rows->lacks_hint || deleted > 0;
	change.prunes = change.removed > 0 || (has_dead && !walk->has_indexes);
	change.must_freeze =
		change.unfrozen > 0 && page_must_freeze(rows, &walk->rules);
	change.becomes_visible =
		held == 0 && (facts->is_released || !rows->has_new_row);
	change.marks_visible =
		change.becomes_visible && facts->header_bytes > 0 &&
		(has_dead ? !walk->has_indexes : !facts->is_all_visible);
	change.bytes_before = facts->header_bytes + facts->row_bytes;
	change.bytes_after = facts->header_bytes + facts->row_bytes *
												   change.survivors /
												   Max(rows->stored, 1);
	return change;
}

/* An image takes the place of the data in the record that it comes with. */
static double
scan_wal_bytes(const PageChange *change, bool takes_image, bool hint_is_first)
{
	/* From 16 on, a page that costs an image anyway is frozen early. */
	bool freezes = change->must_freeze ||
				   (PG_VERSION_NUM >= 160000 && takes_image &&
					(change->prunes || hint_is_first) &&
					change->becomes_visible && change->unfrozen > 0);
	double prune_data = change->removed * sizeof(OffsetNumber);
	double freeze_data =
		freezes * (FREEZE_PLAN_BYTES + change->unfrozen * FROZEN_ROW_BYTES);
	bool has_one_record = PG_VERSION_NUM >= 170000 || !change->prunes;
	int nrecords = has_one_record ? change->prunes || freezes : 1 + freezes;
	double bytes =
		nrecords * RECORD_BYTES + change->marks_visible * VISIBLE_RECORD_BYTES;

	if (!takes_image)
		return bytes + prune_data + freeze_data;
	if (hint_is_first)
		return RECORD_BYTES + change->bytes_before + bytes + prune_data +
			   freeze_data;
	return bytes + change->bytes_after + (has_one_record ? 0 : freeze_data);
}

/* Returns the page's chances after the visit. */
static PageChances
scan_page(HeapWalk *walk, const PageChange *change, PageChances chances,
		  double weight)
{
	PageWork *work = &walk->work.scan;
	bool logs_hints = XLogHintBitIsNeeded();
	bool is_logged =
		change->prunes || change->must_freeze ||
		(logs_hints && (change->sets_hint || change->marks_visible));
	double image = is_logged * chances.needs_image;

	work->visits += weight;
	work->misses += weight * (1 - chances.cached);
	work->wal_bytes +=
		weight *
		(image * scan_wal_bytes(change, true, logs_hints && change->sets_hint) +
		 (1 - image) * scan_wal_bytes(change, false, false));
	walk->work.uncached_scanned += weight * (1 - chances.cached);
	walk->work.frozen_pages += weight * change->must_freeze;

	chances.needs_image -= image;
	if (is_logged || change->sets_hint || change->marks_visible)
	{
		double dirtied = weight * (1 - chances.dirty);

		/* The visibility map changes too. */
		work->dirtyings += dirtied * (1 + 1.0 / PAGES_PER_MAP_PAGE);
		chances.dirty = 1;
	}
	return chances;
}

/* "found" is the page as the scan found it, and "left" as it left it. */
static void
vacuum_page(HeapWalk *walk, const PageChange *change, double dead_items,
			PageChances found, PageChances left, double stays, double weight)
{
	PageWork *work = &walk->work.vacuum;
	double image = left.needs_image +
				   (1 - left.needs_image) * walk->retention->checkpointed;

	work->visits += weight;
	work->misses += weight * (1 - stays);
	work->extra_hits += weight;
	work->dirtyings +=
		weight * (1 - (left.dirty == 1 ? stays : Min(found.dirty, stays)));
	work->wal_bytes +=
		weight * (RECORD_BYTES + image * change->bytes_after +
				  (1 - image) * dead_items * sizeof(OffsetNumber) +
				  change->becomes_visible * VISIBLE_RECORD_BYTES);
}

/* "weight" pages like this one, in each of which so many more rows are yet to die. */
static void
walk_page(HeapWalk *walk, const SampledPage *page, PageChances chances,
		  double dying, double weight)
{
	const Progress *progress = walk->basis->scenario->progress;
	const Retention *retention = walk->retention;
	PageChange change = foresee_change(walk, page, dying);
	double dead_items = page->dead_items + dying;
	bool is_revisited = dead_items > 0 && walk->frees_items;
	double ahead = 1;
	double stored = 0;
	PageChances left;

	/* Where a page that was not read lies, we cannot tell. */
	if (progress != NULL && page->block == InvalidBlockNumber)
	{
		double pages =
			Min(progress->end, walk->basis->pages) - progress->unfreed;

		stored = Min((progress->scanned - progress->unfreed) / Max(pages, 1), 1);
		ahead = pages > 0 ? 1 - stored : 0;
	}
	else if (progress != NULL)
	{
		ahead = page->block >= progress->scanned && page->block < progress->end;
		stored =
			page->block >= progress->unfreed && page->block < progress->scanned;
	}

	if (page->facts.assumed_rows + dying > 0)
	{
		chances.dirty = Max(chances.dirty, walk->stays_dirty);
		chances.cached = Max(chances.cached, chances.dirty);
		chances.needs_image =
			walk->basis->storage->takes_images * (1 - walk->stays_imaged);
		walk->work.has_deletions_to_come = true;
	}

	left = scan_page(walk, &change, chances, weight * ahead);
	if (!is_revisited)
	{
		/* Each page's free space is recorded once. */
		walk->work.scan.extra_hits += weight * ahead;
		return;
	}
	vacuum_page(walk, &change, dead_items, chances, left,
				chances.cached * retention->cached_stays +
					(1 - chances.cached) * retention->heap_stays,
				weight * ahead);
	vacuum_page(walk, &change, dead_items, chances, chances, chances.cached,
				weight * stored);
}

static double
chance_of_a_death(const SampledPage *page, double dying_share)
{
	return 1 - pow(1 - dying_share,
				   Max(page->facts.rows.kept - page->facts.assumed_rows, 0));
}

/*
 * VACUUM reads a page in which a row dies.  Of the others it reads one share of those that
 * it must freeze, and another of the rest.
 */
static void
walk_kind(HeapWalk *walk, const PageKind *kind, double old_share,
		  double young_share)
{
	const CostScenario *scenario = walk->basis->scenario;
	const Storage *storage = walk->basis->storage;
	int count = Max(list_length(kind->sample), 1);
	double weight = kind->pages * scenario->scale / count;

	for (int i = 0; i < count && weight > 0; i++)
	{
		const SampledPage *page =
			kind->sample != NIL ? list_nth(kind->sample, i) : &kind->typical;
		const HeapPageFacts *facts = &page->facts;
		CacheShares cache = facts->is_all_visible ? walk->basis->visible_cache :
													walk->basis->open_cache;
		PageChances chances =
			kind->sample != NIL ?
				page_chances(storage, cache, facts->is_dirty, facts->lsn) :
				average_chances(storage, cache);
		double hit = chance_of_a_death(page, scenario->dying_share);
		double share = page_must_freeze(&facts->rows, &walk->rules) ?
						   old_share :
						   young_share;

		walk_page(walk, page, chances, 0, weight * (1 - hit) * share);
		if (hit > 0)
			walk_page(walk, page, chances,
					  (facts->rows.kept - facts->assumed_rows) *
						  scenario->dying_share / hit,
					  weight * hit);
	}
}

/* The pages of a kind in which a row is yet to die. */
static double
pages_with_deaths(const PageKind *kind, const CostScenario *scenario)
{
	return kind->pages * scenario->scale *
		   chance_of_a_death(&kind->typical, scenario->dying_share);
}

#if PG_VERSION_NUM >= 180000
/* It goes on until it has frozen its share, but gives up in a region where it often fails. */
static void
add_eager_scanning(const HeapWalk *walk, const VacuumSettings *settings,
				   double *old_share, double *young_share)
{
	const HeapBasis *basis = walk->basis;
	const PageKind *visible = &basis->visible;
	double rate = basis->eager_failure_rate >= 0 ?
					  basis->eager_failure_rate :
					  settings->value[SETTING_EAGER_FAILURE_RATE];
	double old = visible->sample == NIL;
	ListCell *cell;

	if (rate == 0 || !table_may_freeze(basis, &walk->rules) ||
		basis->pages * basis->scenario->scale < EAGER_MIN_TABLE_PAGES)
		return;
	foreach(cell, visible->sample)
		old += page_must_freeze(&((SampledPage *) lfirst(cell))->facts.rows,
								&walk->rules) /
			   (double) list_length(visible->sample);

	*old_share =
		Max(*old_share, EAGER_SUCCESS_SHARE / Max(old, EAGER_SUCCESS_SHARE));
	if (old < EAGER_SUCCESS_SHARE)
		*young_share = Max(*young_share, rate);
}
#endif

HeapWork
heap_work(const HeapBasis *basis, const HeapTotals *totals,
		  const CostRequest *request, const Retention *retention)
{
	const CostScenario *scenario = basis->scenario;
	const Progress *progress = scenario->progress;
	double newly_open = pages_with_deaths(&basis->visible, scenario) +
						pages_with_deaths(&basis->frozen, scenario);
	double changed = Max(basis->purged_pages * scenario->scale + newly_open +
							 pages_with_deaths(&basis->open, scenario) +
							 pages_with_deaths(&basis->dead, scenario),
						 1);
	double open =
		(basis->dead.pages + basis->open.pages) * scenario->scale + newly_open;

	/* The short stretches between open pages, which VACUUM reads through. */
	double gap_share = Min(
		Max(totals->scanned_pages - open, 0) / Max(totals->pages - open, 1), 1);
	double old_share = gap_share;
	double young_share = gap_share;
	HeapWalk walk = {
		.basis = basis,
		.retention = retention,
		.rules = freeze_rules(basis, request->settings),
		.has_indexes = request->how->policy != INDEXES_NONE,
		.frees_items = request->passes->index_passes > 0 ||
					   (progress != NULL && progress_has_full_store(progress)),
		.stays_dirty = Min(basis->storage->buffers / changed, 1),
		.stays_imaged = Min(checkpoint_distance() / (changed * BLCKSZ), 1),
	};

	if (walk.rules.is_aggressive)
		old_share = young_share = 1;
#if PG_VERSION_NUM >= 180000
	else
		add_eager_scanning(&walk, request->settings, &old_share, &young_share);
#endif

	walk_kind(&walk, &basis->dead, 1, 1);
	walk_kind(&walk, &basis->open, 1, 1);
	walk_kind(&walk, &basis->visible, old_share, young_share);
	walk_kind(&walk, &basis->frozen, gap_share, gap_share);
	walk.work.is_aggressive = walk.rules.is_aggressive;
	return walk.work;
}
