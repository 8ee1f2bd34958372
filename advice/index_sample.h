/*-------------------------------------------------------------------------
 *
 * index_sample.h
 *	  A sample of each index, with the pages that hold a heap's dead TIDs.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_ADVICE_INDEX_SAMPLE_H
#define BENCH_ADVICE_INDEX_SAMPLE_H

#include "advice/cost_model.h"
#include "common/relation/gin_page.h"

typedef enum IndexKind
{
	INDEX_BTREE,
	INDEX_HASH,
	INDEX_GIST,
	INDEX_SPGIST,
	INDEX_GIN,
	INDEX_BRIN,
	INDEX_OTHER, /* whose pages we cannot read */
} IndexKind;

typedef enum LeafKind
{
	LEAF_PLAIN,
	LEAF_HASH_CHAINED, /* its bucket goes on in another page */
	LEAF_GIN_ENTRIES,
	LEAF_GIN_POSTING_TREE,
} LeafKind;

/* A page with dead TIDs, which stands for "weight" pages. */
typedef struct Leaf
{
	LeafKind kind;
	double weight;
	PageChances chances;
	int bytes; /* in use */
	int ntids;
	int ndead;
	int lasting_bytes; /* in use even when all TIDs are gone */
	bool may_get_pending_key;

	/* How far into the dead pages VACUUM meets each dead TID: from 0 to 1, ascending. */
	float progress[FLEXIBLE_ARRAY_MEMBER];
} Leaf;

/* Of more dead TIDs, "progress" has an even choice. */
static inline int
leaf_nprogress(const Leaf *leaf)
{
	return Min(leaf->ndead, 512);
}

/* What a GIN index's pending list meets when it is merged into the rest. */
typedef struct PendingMerge
{
	GinPendingList list;
	double known_keys;	/* that the index has already */
	double known_trees; /* those of them with a posting tree */
	double pages;		/* of entries, that get a key */
	double free_bytes;	/* on those */
	double dirtyings;
	double image_bytes;
} PendingMerge;

/* All figures are at the scenario's scale, but for the pending list, which does not grow. */
typedef struct IndexSample
{
	Oid relid;
	char *name;
	IndexKind kind;
	double pages;
	PageChances average;
	bool suits_workers;
	bool is_sampled;	/* or else the leaves are made up */
	bool needs_cleanup; /* a B-tree has many deleted pages to recycle */
	List *leaves;

	/* Hash */
	double dead_share;		 /* of the heap's TIDs */
	double touched_leaves;	 /* the pages with a dead TID */
	double untouched_leaves; /* and those with only live ones */
	double long_buckets;	 /* of more than one page */

	/* Of a running VACUUM.  Dead TIDs before this progress, if any, are in its full store. */
	float stored_progress;
	bool has_real_tids;	 /* so those that a pass has removed are gone */
	bool shows_progress; /* and a pass reads the pages in their order */
	double first_stored; /* where the first page with such a TID lies, from 0 to 1 */

	/* GIN */
	double entry_pages;
	double entry_keys;
	double entry_bytes;
	double posting_pages;
	double posting_trees;
	PendingMerge merge;
} IndexSample;

/* cost_index.c: the pages that the merge adds to the index. */
extern double gin_added_pages(const PendingMerge *merge);

extern List *sample_indexes(Relation heap, const HeapState *state,
							const CostScenario *scenario,
							const Storage *storage);

#endif /* BENCH_ADVICE_INDEX_SAMPLE_H */
