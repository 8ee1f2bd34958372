/*-------------------------------------------------------------------------
 *
 * cost.h
 *	  The pages that a VACUUM reads and dirties, and the sleep that they cost it.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_ADVICE_COST_H
#define BENCH_ADVICE_COST_H

#include "advice/index_passes.h"
#include "common/relation/cache.h"

/* What must be found out while the heap is open. */
typedef struct CostBasis
{
	CacheShares heap_cache;
	List *indexes; /* of IndexBasis, in the order in which VACUUM takes them */
	double unfrozen_pages;
	int32 xid_age;
} CostBasis;

typedef struct CostRequest
{
	const VacuumSettings *settings;
	IndexPolicy policy;
	bool is_parallel;

	/* Both are 1 unless the VACUUM has begun. */
	double share_to_scan; /* of the heap */
	double share_of_pass; /* that is left of the first pass still to finish */
} CostRequest;

typedef struct CostEstimate
{
	double pages_read;
	double pages_dirtied;
	double seconds;
} CostEstimate;

/*
 * "state" is of the real table, and the two numbers are those of its projection.  Up to
 * "max_leaves" pages of each B-tree are read.  What is dirty now stays so only if
 * "is_present".
 */
extern CostBasis cost_observe(Relation heap, const HeapState *state,
							  const Visibility *visibility, double scale,
							  double dying_share, int64 max_leaves,
							  bool is_present);

/* Here "state" is the projection. */
extern CostEstimate cost_estimate(const CostBasis *basis, const HeapState *state,
								  const PassEstimate *passes,
								  const CostRequest *request);

#endif /* BENCH_ADVICE_COST_H */
