/*-------------------------------------------------------------------------
 *
 * cost_index.c
 *	  The work of VACUUM's passes over one index, and of its cleanup.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <math.h>

#include "advice/index_sample.h"

/* To unlink an empty leaf, VACUUM descends the B-tree and locks both its neighbours. */
#define VISITS_PER_EMPTIED_LEAF 8
#define EMPTIED_LEAF_WAL_BYTES 180

/* A posting tree's leaf logs each segment that changes, of about this size. */
#define GIN_SEGMENT_BYTES 256

/* What a TID takes in a compressed list: the first one, and each further one. */
#define GIN_FIRST_TID_BYTES 8
#define GIN_TID_BYTES 2

/* What a merge keeps in memory for each key, and each TID in an array that doubles. */
#define MERGE_KEY_BYTES 128
#define MERGE_TID_BYTES 9

/* The passes of one VACUUM over one index. */
typedef struct Passes
{
	const IndexSample *index;
	const Retention *retention;
	double fills;	  /* by the TIDs that are not in a full store */
	double pass_left; /* as for index_work() */
} Passes;

/* The number of turns, of so many passes each, that remove a TID from the leaf. */
static int
count_turns(const Passes *passes, const Leaf *leaf, double passes_per_turn)
{
	double stored = passes->index->stored_progress;
	double last = -1;
	int count = 0;

	for (int i = 0; i < leaf_nprogress(leaf); i++)
	{
		double progress = leaf->progress[i];
		double pass = 0;

		if (progress < stored && passes->pass_left == 0)
			continue;
		if (progress >= stored)
			pass = (stored > 0) + floor(Min(progress - stored, 0.999999) /
										Max(1 - stored, 1e-6) * passes->fills);
		pass = floor(pass / passes_per_turn);
		count += pass != last;
		last = pass;
	}
	return count;
}

/* An image takes the place of the data in the record that it comes with. */
static double
leaf_wal_bytes(const Passes *passes, const Leaf *leaf, int changes)
{
	double dead_share = (double) leaf->ndead / leaf->ntids;
	double per_change = (double) leaf->ndead / changes;
	double images = leaf->chances.needs_image +
					(changes - 1) * passes->retention->checkpointed;
	double image = leaf->bytes -
				   (leaf->bytes - leaf->lasting_bytes) * dead_share / changes;
	double data = per_change * sizeof(OffsetNumber);

	if (leaf->kind == LEAF_GIN_ENTRIES)
		data = image = leaf->bytes * (1 - dead_share / 4);
	else if (leaf->kind == LEAF_GIN_POSTING_TREE)
		data = leaf->bytes * (1 - dead_share / 2) *
			   (1 - pow(1 - Min((double) GIN_SEGMENT_BYTES / leaf->bytes, 1),
						per_change));
	return changes * RECORD_BYTES + images * image + (changes - images) * data;
}

/*
 * VACUUM fills the gaps in a hash bucket with tuples from the bucket's last pages.  That
 * changes those pages too, which costs more only if they have no dead TID of their own.
 */
static void
add_squeeze(PageWork *work, const IndexSample *index, const Leaf *leaf,
			double weight)
{
	double emptied = weight * leaf->ndead / leaf->ntids;
	double last_pages =
		weight * Min(index->long_buckets / index->touched_leaves, 1);
	double untouched = (emptied + last_pages) * index->untouched_leaves /
					   (index->touched_leaves + index->untouched_leaves);

	work->dirtyings += untouched * (1 - index->average.dirty);
	work->wal_bytes += (emptied + untouched * index->average.needs_image) *
					   leaf->bytes * (1 - index->dead_share);
}

static void
add_leaf(IndexWork *work, const Passes *passes, const Leaf *leaf)
{
	const Retention *retention = passes->retention;
	PageWork *pages = leaf->kind == LEAF_GIN_POSTING_TREE ?
						  &work->posting_trees :
						  &work->pages;
	int changes = count_turns(passes, leaf, 1);
	double stays = leaf->chances.cached * retention->cached_stays;
	double weight = leaf->weight;

	if (changes == 0)
		return;

	/* Unless real TIDs were looked up, the leaves that a pass has done still count. */
	if (!passes->index->has_real_tids &&
		leaf->progress[leaf_nprogress(leaf) - 1] < passes->index->stored_progress)
		weight *= passes->pass_left;

	pages->dirtyings +=
		weight *
		(1 - leaf->chances.dirty * retention->cached_stays +
		 (1 - stays) *
			 (count_turns(passes, leaf, retention->passes_per_read) - 1));
	pages->wal_bytes += weight * leaf_wal_bytes(passes, leaf, changes);
	if (leaf->kind == LEAF_HASH_CHAINED)
		add_squeeze(pages, passes->index, leaf, weight);
	if (leaf->ndead == leaf->ntids && passes->index->kind == INDEX_BTREE)
	{
		pages->extra_hits += weight * VISITS_PER_EMPTIED_LEAF;

		/* That logs the next leaf too, which is still full. */
		pages->wal_bytes += weight * (EMPTIED_LEAF_WAL_BYTES +
									  leaf->chances.needs_image * leaf->bytes);
	}
}

static double
new_keys(const PendingMerge *merge)
{
	return Max(merge->list.keys - merge->known_keys, 0);
}

/* Keys go in in their order, so a page that splits stays half empty. */
double
gin_added_pages(const PendingMerge *merge)
{
	const GinPendingList *list = &merge->list;
	double bytes = new_keys(merge) * (list->key_bytes + sizeof(ItemIdData) +
									  GIN_FIRST_TID_BYTES) +
				   Max(list->items - new_keys(merge), 0) * GIN_TID_BYTES;

	return Max(bytes - merge->free_bytes / 2, 0) / (BLCKSZ / 2);
}

/* The average depth of the tree of entries, while it grows by so many leaves. */
static double
entry_tree_depth(double leaves, double added, double key_bytes)
{
	double fanout = Max(BLCKSZ / 2 / (key_bytes + sizeof(ItemIdData)), 2);
	double depth = 1;

	/* A root is full before it splits, and the pages below it are half full. */
	for (double most = 1; most < leaves + added;
		 most *= most == 1 ? 2 * fanout : fanout)
		depth += leaves > most ? 1 : (leaves + added - most) / added;
	return depth;
}

/*
 * VACUUM gathers the pending list in memory, and descends the index once for each key.  It
 * does that without its ring, so what it reads stays in the cache.
 */
static PageWork
merge_pending_list(const IndexSample *index, const CostRequest *request)
{
	const PendingMerge *merge = &index->merge;
	const GinPendingList *list = &merge->list;
	double memory = list->keys * MERGE_KEY_BYTES + list->items * MERGE_TID_BYTES;
	double batches = Max(memory / (request->how->setting_kb * 1024.0), 1);
	double descents = list->keys * pow(batches, 1 - list->key_growth);
	double trees = Min(merge->known_trees, list->keys);
	double added = gin_added_pages(merge);
	double entry_bytes = index->entry_bytes / Max(index->entry_keys, 1);
	PageWork work = {.pauses = descents + list->pages};

	/* A page of the list is read for its keys, and again to be freed. */
	work.visits =
		2 * list->pages + added + descents * trees / Max(list->keys, 1) +
		descents * entry_tree_depth(index->entry_pages, added, list->key_bytes);
	work.misses =
		(list->pages + merge->pages + trees) * (1 - index->average.cached);
	work.dirtyings = list->pages * (1 - list->dirty_share) + merge->dirtyings +
					 trees * (1 - index->average.dirty) + added;

	/* A key's record has its whole entry, and a split logs both halves. */
	work.wal_bytes =
		descents * (RECORD_BYTES + list->key_bytes + GIN_FIRST_TID_BYTES) +
		Max(Min(merge->known_keys, list->keys) - trees, 0) *
			Max(entry_bytes - list->key_bytes - GIN_FIRST_TID_BYTES, 0) +
		list->items * GIN_TID_BYTES + added * BLCKSZ + merge->image_bytes +
		trees * (GIN_SEGMENT_BYTES + index->average.needs_image * BLCKSZ / 2);
	return work;
}

/* Does the cleanup read the whole index? */
static bool
cleanup_scans(const IndexSample *index, bool had_pass)
{
	switch (index->kind)
	{
		case INDEX_BTREE:
			return !had_pass && index->needs_cleanup;
		case INDEX_HASH:
			return false;
		case INDEX_GIN:
		case INDEX_BRIN:
			return true;
		case INDEX_GIST:
		case INDEX_SPGIST:
		case INDEX_OTHER:
			return !had_pass;
	}
	pg_unreachable();
}

static void
add_scans(PageWork *work, const Passes *passes, double pages, double scans)
{
	const Retention *retention = passes->retention;
	double stays = passes->index->average.cached * retention->cached_stays;
	double reads = Min(Max(scans / retention->passes_per_read, 1), scans);

	work->visits += pages * scans;
	work->misses += pages * reads * (1 - stays);
}

static void
describe_index(IndexWork *work, const IndexSample *index, bool has_pass)
{
	if (index->kind == INDEX_BRIN)
		work->omissions = list_make1(psprintf(
			"the costs leave out the summarizing of new pages for \"%s\"",
			index->name));
	else if (index->kind == INDEX_GIN && !index->is_sampled)
		work->omissions = list_make1(psprintf(
			"the costs leave out the pending list of \"%s\", which was not read",
			index->name));
	if (has_pass && !index->is_sampled && index->kind != INDEX_BRIN)
		work->notes = list_make1(
			"its pages were not read, so its entries are taken to be in random order");
	if (work->pending_list.visits > 0)
		work->notes = lappend(work->notes,
							  psprintf("includes a pending list of %.0f pages",
									   index->merge.list.pages));
}

IndexWork
index_work(const IndexSample *index, double pass_left,
		   const CostScenario *scenario, const CostRequest *request,
		   const Retention *retention)
{
	const Progress *progress = scenario->progress;
	VacuumPhase phase = progress != NULL ? progress->phase : VACUUM_IN_SCAN;
	int64 to_begin = request->passes->index_passes;
	bool had_pass = progress != NULL && progress->has_scanned_indexes;
	Passes passes = {index, retention, to_begin > 1 ? request->passes->fills : 0,
					 phase == VACUUM_IN_INDEXES ? pass_left : 0};
	double scans = index->kind == INDEX_BRIN ? 0 : to_begin + passes.pass_left;
	double cleanups = cleanup_scans(index, had_pass || to_begin > 0) *
					  (phase == VACUUM_IN_CLEANUP ? pass_left : 1);
	IndexWork work = {0};
	double other_pages = index->pages;
	ListCell *cell;

	if (!scans_indexes(request->how->policy) || phase == VACUUM_IN_TRUNCATION)
		return work;

	/* Only the first pass merges the pending list, or else the cleanup. */
	if (index->merge.list.pages > 0 &&
		(phase == VACUUM_IN_INDEXES ?
			 progress->passes_done == 0 && pass_left > 0 :
			 !had_pass))
	{
		work.pending_list = merge_pending_list(index, request);
		work.pending_list.visits +=
			gin_added_pages(&index->merge) * (scans + cleanups);
		work.pending_list.pauses +=
			gin_added_pages(&index->merge) * (scans + cleanups);
	}

	/* A pass follows GIN's leaves, and does not pause within a posting tree. */
	if (index->kind == INDEX_GIN && index->is_sampled)
	{
		other_pages -=
			Min(index->entry_pages + index->posting_pages, other_pages);
		add_scans(&work.posting_trees, &passes, index->posting_pages, scans);
		work.posting_trees.pauses = Max(index->posting_trees, 1) * ceil(scans);
		add_scans(&work.pages, &passes, index->entry_pages, scans + cleanups);
		add_scans(&work.pages, &passes, other_pages + index->posting_pages,
				  cleanups);
	}
	else
		add_scans(&work.pages, &passes, other_pages, scans + cleanups);

	/* BRIN does not pause at all. */
	work.pages.pauses = index->kind == INDEX_BRIN;

	if (scans > 0)
	{
		foreach(cell, index->leaves)
			add_leaf(&work, &passes, lfirst(cell));
	}
	describe_index(&work, index, scans > 0);
	return work;
}
