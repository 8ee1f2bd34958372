/*-------------------------------------------------------------------------
 *
 * cost_model.h
 *	  What the parts of the cost model share.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_ADVICE_COST_MODEL_H
#define BENCH_ADVICE_COST_MODEL_H

#include "advice/cost.h"
#include "common/relation/cache.h"

/* A WAL record about one page, without the data that is logged for that page. */
#define RECORD_BYTES 52

/* Pages that VACUUM goes through in one way. */
typedef struct PageWork
{
	double visits;
	double misses;	   /* those of the visits that find no buffer */
	double extra_hits; /* beside the visits, such as of the free space map */
	double dirtyings;
	double wal_bytes;
	double pauses; /* chances to sleep, if it has not one for each visit */
} PageWork;

/* The chances that a page is in some state when VACUUM first comes to it. */
typedef struct PageChances
{
	double dirty;
	double cached;		/* including dirty */
	double needs_image; /* in WAL, with its next change */
} PageChances;

/* What becomes of a page between two visits. */
typedef struct Retention
{
	double cached_stays;	/* the chance, if VACUUM found it in the cache */
	double heap_stays;		/* if VACUUM had to read it */
	double passes_per_read; /* of an index page that it had to read */
	double checkpointed;	/* the chance that it needs another image */
} Retention;

/* What holds for every page of a heap and its indexes. */
typedef struct Storage
{
	bool is_temp;
	int buffers; /* in its cache */
	bool is_logged;
	bool takes_images;
	XLogRecPtr checkpoint; /* a page with no later change needs an image */
	double cache_kept;	   /* of what is cached now, at a larger scale */
} Storage;

/* "cache" is of the page's kind.  To read a page may bring it in, but never dirties it. */
static inline PageChances
page_chances(const Storage *storage, CacheShares cache, bool is_dirty,
			 XLogRecPtr lsn)
{
	double clean_cached =
		cache.dirty < 1 ? (cache.cached - cache.dirty) / (1 - cache.dirty) : 1;
	double kept = storage->cache_kept;

	return (PageChances){is_dirty * kept, (is_dirty ? 1 : clean_cached) * kept,
						 storage->takes_images *
							 (1 - (lsn > storage->checkpoint) * kept)};
}

/* For a page that was not read.  A dirty one has changed since the checkpoint. */
static inline PageChances
average_chances(const Storage *storage, CacheShares cache)
{
	double kept = storage->cache_kept;

	return (PageChances){cache.dirty * kept, cache.cached * kept,
						 storage->takes_images * (1 - cache.dirty * kept)};
}

/* The bytes of WAL that the server lets pass between two checkpoints. */
extern double checkpoint_distance(void);

/* cost_heap.c */
typedef struct HeapBasis HeapBasis;

typedef struct HeapWork
{
	PageWork scan;
	PageWork vacuum;
	double uncached_scanned; /* pages */
	double frozen_pages;
	bool is_aggressive;
	bool has_deletions_to_come;
} HeapWork;

extern HeapBasis *heap_basis_observe(Relation heap, const HeapState *state,
									 const Visibility *visibility,
									 const CostScenario *scenario,
									 const Storage *storage);
extern HeapWork heap_work(const HeapBasis *basis, const HeapTotals *totals,
						  const CostRequest *request,
						  const Retention *retention);

/* cost_index.c */
struct IndexSample;

typedef struct IndexWork
{
	PageWork pages;
	PageWork posting_trees; /* these two of GIN */
	PageWork pending_list;
	List *notes;
	List *omissions; /* notes on what is not counted, which the total needs too */
} IndexWork;

/* "pass_left" is the share of the index that a pass which has begun has yet to read. */
extern IndexWork index_work(const struct IndexSample *index, double pass_left,
							const CostScenario *scenario,
							const CostRequest *request,
							const Retention *retention);

#endif /* BENCH_ADVICE_COST_MODEL_H */
