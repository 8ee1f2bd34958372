/*-------------------------------------------------------------------------
 *
 * index_sample.c
 *	  A sample of each index, with the pages that hold a heap's dead TIDs.
 *
 * Each pass dirties the leaves that have one of its TIDs.  So for each leaf of the sample we
 * keep when VACUUM meets its dead TIDs, from which any number of passes can be worked out.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <math.h>

#include "access/amapi.h"
#include "access/gist.h"
#include "access/hash.h"
#include "access/spgist_private.h"
#include "catalog/pg_am.h"
#include "utils/fmgroids.h"

#include "advice/index_sample.h"
#include "common/random.h"
#include "common/relation/btree_page.h"
#include "common/relation/gate.h"
#include "common/relation/give_way.h"

#define SAMPLE_PAGES 512
#define MADE_UP_LEAVES 32

/* Ranges of blocks, within each of which we take the dead pages to lie evenly. */
#define PROFILE_RANGES 256

/* With no dead item, a B-tree is scanned only if this share of its pages awaits recycling. */
#define RECYCLED_SHARE 0.05

/* Tells whether a TID will be dead, and how far into the dead pages VACUUM meets it. */
typedef struct Prober
{
	Relation heap;
	const HeapState *state;
	const CostScenario *scenario;
	const Storage *storage;
	double dying_share; /* at random, beside those in the state's store */
	double dead_share;	/* of all TIDs, in the end */
	BlockNumber first;	/* the blocks whose dead items count */
	BlockNumber end;
	Rng rng;
	double before[PROFILE_RANGES + 1]; /* the dead pages in all earlier ranges */
	ItemPointerData *tids;			   /* room for those of any page */
} Prober;

static void
prober_begin(Prober *prober)
{
	const HeapState *state = prober->state;
	const HeapTotals *totals = &state->totals;
	const TableInfo *table = state->table;
	const Progress *progress = prober->scenario->progress;
	double dying_share = prober->scenario->dying_share;
	double dying_per_range =
		Min(dying_share * totals->rows, totals->pages) / PROFILE_RANGES;
	const uint8 *outline = table->outline;
	OutlinePage page = {0};

	prober->rng = rng_start(STREAM_PLAN_LEAVES);
	prober->first = progress != NULL ? progress->unfreed : 0;
	prober->end = progress != NULL ? progress->end : MaxBlockNumber;
	prober->dead_share = (totals->dead_items + dying_share * totals->rows) /
						 Max(totals->dead_items + totals->rows, 1);

	/* The blocks of a miniature are not the table's. */
	prober->dying_share = state->shrink > 1 ? prober->dead_share : dying_share;

	for (uint32 left = table->stored_pages; left > 0; left--)
	{
		outline_next(&outline, &page);
		if (page.block * state->shrink >= prober->first)
			prober->before[1 + (uint64) page.block * PROFILE_RANGES /
								   table->heap.rel_pages] += state->shrink;
	}
	for (int range = 1; range <= PROFILE_RANGES; range++)
		prober->before[range] += prober->before[range - 1] + dying_per_range;
}

static bool
will_be_dead(Prober *prober, ItemPointer tid)
{
	BlockNumber block = ItemPointerGetBlockNumberNoCheck(tid);

	if (!OffsetNumberIsValid(ItemPointerGetOffsetNumberNoCheck(tid)) ||
		block < prober->first || block >= prober->end)
		return false;
	return (prober->state->shrink == 1 &&
			ArtTidStoreIsMember(prober->state->table->dead, tid)) ||
		   rng_fraction(&prober->rng) < prober->dying_share;
}

/* From 0 to 1. */
static float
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

static Leaf *
add_leaf(IndexSample *index, const Leaf *model)
{
	Leaf *leaf =
		palloc(offsetof(Leaf, progress) + leaf_nprogress(model) * sizeof(float));

	Assert(model->ndead > 0);
	memcpy(leaf, model, offsetof(Leaf, progress));
	index->leaves = lappend(index->leaves, leaf);
	return leaf;
}

/* The page's TIDs are in the prober.  It lies at "place" in the index, from 0 to 1. */
static void
probe_leaf(IndexSample *index, Prober *prober, Leaf *model, double place)
{
	const Progress *progress = prober->scenario->progress;
	ItemPointerData *tids = prober->tids;
	Leaf *leaf;
	int count;

	model->ndead = 0;
	for (int i = 0; i < model->ntids; i++)
	{
		if (!will_be_dead(prober, &tids[i]))
			continue;
		if (progress != NULL &&
			ItemPointerGetBlockNumberNoCheck(&tids[i]) < progress->scanned)
			index->first_stored = Min(index->first_stored, place);
		tids[model->ndead++] = tids[i];
	}
	if (model->ndead == 0)
	{
		index->untouched_leaves += model->weight;
		return;
	}
	index->touched_leaves += model->weight;

	leaf = add_leaf(index, model);
	count = leaf_nprogress(leaf);
	for (int i = 0; i < count; i++)
		leaf->progress[i] = progress_at(
			prober,
			ItemPointerGetBlockNumberNoCheck(&tids[i * leaf->ndead / count]));
	qsort(leaf->progress, count, sizeof(float), compare_floats);
}

/*
 * For "weight" pages of "ntids" TIDs each, which are in random order.  The cost comes out too
 * high for an index whose dead entries really lie together.
 */
static void
make_up_leaves(IndexSample *index, Prober *prober, Leaf *model,
			   double dead_share)
{
	double hit = 1 - pow(1 - dead_share, model->ntids);

	if (hit <= 0 || model->weight <= 0)
		return;
	model->weight *= hit / MADE_UP_LEAVES;
	for (int i = 0; i < MADE_UP_LEAVES; i++)
	{
		Leaf *leaf;

		model->ndead =
			Max(model->ntids * dead_share / hit + rng_fraction(&prober->rng), 1);
		leaf = add_leaf(index, model);
		for (int j = 0; j < leaf_nprogress(leaf); j++)
			leaf->progress[j] = rng_fraction(&prober->rng);
		qsort(leaf->progress, leaf_nprogress(leaf), sizeof(float),
			  compare_floats);
	}
}

/* Hash and GiST keep a plain tuple for each TID. */
static void
describe_plain_page(IndexSample *index, const PageVisit *visit, Page page,
					Leaf *leaf, ItemPointerData *tids)
{
	IndexKind kind = index->kind;

	page_check_header(visit, page,
					  kind == INDEX_HASH ? MAXALIGN(sizeof(HashPageOpaqueData)) :
										   MAXALIGN(sizeof(GISTPageOpaqueData)),
					  MaxOffsetNumber);
	if (kind == INDEX_HASH)
	{
		HashPageOpaque opaque = (HashPageOpaque) PageGetSpecialPointer(page);

		if (!(opaque->hasho_flag & (LH_BUCKET_PAGE | LH_OVERFLOW_PAGE)))
			return;
		if (BlockNumberIsValid(opaque->hasho_nextblkno))
			leaf->kind = LEAF_HASH_CHAINED;
		else if (opaque->hasho_flag & LH_OVERFLOW_PAGE)
			index->long_buckets += leaf->weight;
	}
	else if (!GistPageIsLeaf(page) || GistPageIsDeleted(page))
		return;

	for (int i = FirstOffsetNumber; i <= PageGetMaxOffsetNumber(page); i++)
	{
		page_check_item(visit, page, i, sizeof(IndexTupleData));
		tids[leaf->ntids++] = page_tuple(page, i)->t_tid;
	}
}

/* A leaf of SP-GiST keeps a placeholder for each tuple that is removed. */
static void
describe_spgist_page(const PageVisit *visit, Page page, Leaf *leaf,
					 ItemPointerData *tids)
{
	page_check_header(visit, page, MAXALIGN(sizeof(SpGistPageOpaqueData)),
					  MaxOffsetNumber);
	if (!SpGistPageIsLeaf(page))
		return;
	for (int i = FirstOffsetNumber; i <= PageGetMaxOffsetNumber(page); i++)
	{
		SpGistLeafTuple tuple;

		page_check_item(visit, page, i, sizeof(SpGistLeafTupleData));
		tuple = (SpGistLeafTuple) PageGetItem(page, PageGetItemId(page, i));
		if (tuple->tupstate == SPGIST_LIVE)
			tids[leaf->ntids++] = tuple->heapPtr;
		leaf->lasting_bytes += SGDTSIZE + sizeof(ItemIdData);
	}
}

/* The merge of the pending list comes first, and leaves the pages that it changes dirty. */
static void
describe_gin_page(IndexSample *index, const PageVisit *visit, Page page,
				  Leaf *leaf, Prober *prober)
{
	PendingMerge *merge = &index->merge;
	GinLeaf found = gin_read_leaf(visit, page, &merge->list, prober->tids);
	double real_pages = leaf->weight / prober->scenario->scale;

	leaf->ntids = found.ntids;
	leaf->kind =
		found.is_posting_tree ? LEAF_GIN_POSTING_TREE : LEAF_GIN_ENTRIES;
	index->entry_pages += leaf->weight * found.has_entries;
	index->entry_keys += leaf->weight * found.nkeys;
	index->entry_bytes += leaf->weight * found.has_entries * leaf->bytes;
	index->posting_pages += leaf->weight * found.is_posting_tree;
	index->posting_trees += leaf->weight * found.ends_posting_tree;
	if (!found.gets_pending_key)
		return;

	merge->known_keys += real_pages * found.pending_keys;
	merge->known_trees += real_pages * found.pending_trees;
	if (found.pending_keys > 0 && found.pending_keys == found.pending_trees)
		return;
	merge->pages += real_pages;
	merge->free_bytes += real_pages * (BLCKSZ - leaf->bytes);
	merge->dirtyings += real_pages * (1 - leaf->chances.dirty);
	merge->image_bytes += real_pages * leaf->chances.needs_image * leaf->bytes;
	leaf->may_get_pending_key = prober->scenario->scale <= 1;
}

/*
 * Of most types we cannot tell where a key belongs, so every leaf seems to get one.  But each
 * key goes to only one leaf, which the merge leaves dirty.
 */
static void
spread_pending_keys(IndexSample *index)
{
	PendingMerge *merge = &index->merge;
	double share = Min(merge->list.keys / Max(merge->pages, 1), 1);
	ListCell *cell;

	merge->pages *= share;
	merge->free_bytes *= share;
	merge->dirtyings *= share;
	merge->image_bytes *= share;
	foreach(cell, index->leaves)
	{
		Leaf *leaf = lfirst(cell);

		if (!leaf->may_get_pending_key)
			continue;
		leaf->chances.dirty += share * (1 - leaf->chances.dirty);
		leaf->chances.cached += share * (1 - leaf->chances.cached);
		leaf->chances.needs_image *= 1 - share;
	}
}

/* Returns whether it has heap TIDs, which it puts in the prober. */
static bool
describe_page(IndexSample *index, BTreeReader *reader, BlockNumber block,
			  Leaf *leaf, Prober *prober)
{
	PGAlignedBlock copy;
	PageHeader header = (PageHeader) copy.data;
	PageVisit visit;
	Buffer buffer;
	bool is_dirty;

	page_enter(&visit, reader->index, block);
	buffer = page_lock(&visit, reader->strategy);
	memcpy(copy.data, BufferGetPage(buffer), BLCKSZ);
	is_dirty = cache_is_dirty(buffer);
	UnlockReleaseBuffer(buffer);

	leaf->ntids = 0;
	leaf->bytes = BLCKSZ - Max(header->pd_upper - header->pd_lower, 0);
	leaf->chances = page_chances(prober->storage, (CacheShares){0}, is_dirty,
								 PageGetLSN(copy.data));
	if (index->kind == INDEX_BTREE)
	{
		if (btree_check_page(reader, &visit, copy.data))
			leaf->ntids = btree_leaf_heap_tids(copy.data, prober->tids);
	}
	else if (!PageIsNew(copy.data))
	{
		if (index->kind == INDEX_GIN)
			describe_gin_page(index, &visit, copy.data, leaf, prober);
		else if (index->kind == INDEX_SPGIST)
			describe_spgist_page(&visit, copy.data, leaf, prober->tids);
		else
			describe_plain_page(index, &visit, copy.data, leaf, prober->tids);
	}
	page_leave(&visit);
	return leaf->ntids > 0;
}

/* One page at random from each of so many equal parts.  Only GiST has no metapage. */
static void
sample_pages(IndexSample *index, BTreeReader *reader, Prober *prober,
			 int64 max_pages)
{
	BlockNumber first = index->kind != INDEX_GIST;
	uint64 npages = reader->nblocks - Min(first, reader->nblocks);
	int count = Min(npages, (uint64) Min(max_pages, SAMPLE_PAGES));

	for (int i = 0; i < count; i++)
	{
		uint64 start = i * npages / count;
		uint64 length = (i + 1) * npages / count - start;
		Leaf leaf = {.weight = length * prober->scenario->scale};

		if (i % 64 == 63)
			give_way_to_waiter(prober->heap);
		if (describe_page(index, reader,
						  first + start + rng_below(&prober->rng, length),
						  &leaf, prober))
			probe_leaf(index, prober, &leaf, (double) i / count);
	}
}

static void
read_index(IndexSample *index, Relation rel, Prober *prober)
{
	int64 max_pages = prober->scenario->max_pages;
	BTreeReader reader = {rel};

	if (index->kind == INDEX_BTREE)
	{
		btree_reader_begin(&reader, rel, false);
		index->needs_cleanup = reader.meta.btm_version < BTREE_NOVAC_VERSION ||
							   reader.meta.btm_last_cleanup_num_delpages >
								   reader.nblocks * RECYCLED_SHARE;
	}
	else
	{
		reader.strategy = GetAccessStrategy(BAS_BULKREAD);
		reader.nblocks = RelationGetNumberOfBlocks(rel);
	}
	if (index->kind == INDEX_GIN)
		index->merge.list = gin_read_pending_list(rel, prober->heap,
												  reader.strategy, max_pages);

	if (prober->dead_share > 0 || index->merge.list.pages > 0)
		sample_pages(index, &reader, prober, max_pages);
	if (index->merge.list.pages > 0)
		spread_pending_keys(index);
	btree_reader_end(&reader);
	index->is_sampled = true;
}

static IndexKind
kind_of_index(Relation rel)
{
	switch (rel->rd_amhandler)
	{
		case F_BTHANDLER:
			return INDEX_BTREE;
		case F_HASHHANDLER:
			return INDEX_HASH;
		case F_GISTHANDLER:
			return INDEX_GIST;
		case F_SPGHANDLER:
			return INDEX_SPGIST;
		case F_GINHANDLER:
			return INDEX_GIN;
		case F_BRINHANDLER:
			return INDEX_BRIN;
		default:
			return INDEX_OTHER;
	}
}

static IndexSample *
sample_index(Relation rel, Prober *prober)
{
	const HeapState *state = prober->state;
	const Progress *progress = prober->scenario->progress;
	IndexSample *index = palloc(sizeof(IndexSample));
	BlockNumber pages = RelationGetNumberOfBlocks(rel);
	CacheShares cache;
	ListCell *cell;

	*index = (IndexSample){
		.relid = RelationGetRelid(rel),
		.name = pstrdup(RelationGetRelationName(rel)),
		.kind = kind_of_index(rel),
		.pages = pages * prober->scenario->scale,
		.suits_workers = rel->rd_indam->amparallelvacuumoptions &
						 VACUUM_OPTION_PARALLEL_BULKDEL,
		.dead_share = prober->dead_share,
		.first_stored = 1,
	};
	if (progress != NULL && progress_has_full_store(progress))
		index->stored_progress = progress->scanned >= progress->end ?
									 2 :
									 progress_at(prober, progress->scanned);
	if (index->kind < INDEX_BRIN && prober->scenario->max_pages > 0)
		read_index(index, rel, prober);
	index->has_real_tids = index->is_sampled && state->is_exact;
	index->shows_progress =
		index->has_real_tids &&
		(index->kind == INDEX_BTREE || index->kind == INDEX_GIST);

	/* Only now, and from other pages: our own reading leaves some in the cache. */
	cache = cache_shares(rel, false);
	index->average = average_chances(prober->storage, cache);
	foreach(cell, index->leaves)
	{
		PageChances *chances = &((Leaf *) lfirst(cell))->chances;

		chances->cached =
			Max(chances->cached,
				page_chances(prober->storage, cache, false, 0).cached);
	}

	if (!index->is_sampled && index->kind != INDEX_BRIN)
	{
		double tids =
			(state->totals.rows + state->totals.dead_items) / Max(pages, 1);
		Leaf model = {LEAF_PLAIN, index->pages, index->average, BLCKSZ * 3 / 4,
					  Min(ceil(tids), BLCKSZ)};

		make_up_leaves(index, prober, &model, prober->dead_share);
	}
	else if (index->merge.list.pages > 0)
	{
		const GinPendingList *list = &index->merge.list;
		double added = gin_added_pages(&index->merge);
		Leaf model = {LEAF_GIN_ENTRIES,
					  added,
					  {.dirty = 1, .cached = 1},
					  BLCKSZ / 2,
					  Min(ceil(list->items / Max(added, 1)), BLCKSZ)};

		make_up_leaves(index, prober, &model, prober->dead_share);
	}
	return index;
}

List *
sample_indexes(Relation heap, const HeapState *state,
			   const CostScenario *scenario, const Storage *storage)
{
	List *indexes = gate_open_indexes(heap);
	Prober prober = {heap, state, scenario, storage};
	List *samples = NIL;
	ListCell *cell;

	StaticAssertStmt(MAX_GIN_PAGE_TIDS >= MaxOffsetNumber,
					 "no page has more TIDs than one of GIN");
	prober.tids = palloc(MAX_GIN_PAGE_TIDS * sizeof(ItemPointerData));
	prober_begin(&prober);
	foreach(cell, indexes)
		samples = lappend(samples, sample_index(lfirst(cell), &prober));
	pfree(prober.tids);
	gate_close_indexes(indexes);
	return samples;
}
