/*-------------------------------------------------------------------------
 *
 * cost.h
 *	  What a VACUUM reads, dirties and logs in each phase, and the sleep that this costs it.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_ADVICE_COST_H
#define BENCH_ADVICE_COST_H

#include "advice/index_passes.h"
#include "advice/progress.h"

/* What must be found out while the heap is open. */
typedef struct CostBasis CostBasis;

/* How the table that VACUUM will meet comes from the one that was read. */
typedef struct CostScenario
{
	double scale;
	double dying_share;
	int64 max_pages;		  /* to read of each relation */
	const Progress *progress; /* NULL unless the VACUUM has begun */
} CostScenario;

typedef struct CostRequest
{
	const VacuumSettings *settings;
	bool is_autovacuum;
	const PassRequest *how;

	/* Of a running VACUUM, only those that it has yet to begin. */
	const PassEstimate *passes;
} CostRequest;

typedef enum CostPhase
{
	COST_SCAN_HEAP,
	COST_VACUUM_INDEX,
	COST_VACUUM_HEAP,
} CostPhase;

/* The pages and bytes are whole numbers, so that parts add up to their total. */
typedef struct CostFigures
{
	double pages_read;
	double pages_dirtied;
	double wal_bytes;
	double seconds; /* NaN if unknown */
} CostFigures;

typedef struct CostPart
{
	CostPhase phase;
	Oid index; /* or InvalidOid */
	CostFigures cost;
	List *notes; /* that hold for this part alone */
} CostPart;

typedef struct CostEstimate
{
	CostFigures total;
	List *parts; /* of CostPart, in VACUUM's order */
	List *notes; /* on what the costs assume */
} CostEstimate;

/* "state" is of the real table. */
extern CostBasis *cost_observe(Relation heap, const HeapState *state,
							   const Visibility *visibility,
							   const CostScenario *scenario);

/* "totals" are those of the scenario. */
extern CostEstimate cost_estimate(const CostBasis *basis,
								  const HeapTotals *totals,
								  const CostRequest *request);

/* For a VACUUM whose cost delay is unknown. */
extern void cost_forget_time(CostEstimate *estimate);

#endif /* BENCH_ADVICE_COST_H */
