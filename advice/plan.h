/*-------------------------------------------------------------------------
 *
 * plan.h
 *	  The plan of each heap: every kind of VACUUM, at the moment that was asked for.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_ADVICE_PLAN_H
#define BENCH_ADVICE_PLAN_H

#include "advice/cost.h"

typedef enum Moment
{
	MOMENT_NOW,
	MOMENT_RELEASED,
	MOMENT_THRESHOLD,
} Moment;

#define ALL_PAGES PG_INT64_MAX

typedef struct PlanRequest
{
	Oid function;	   /* that was called */
	Oid root;		   /* InvalidOid for the database */
	int64 work_mem_kb; /* 0 for each run's own */
	Moment moment;
	const char *delete_where; /* or NULL */
	double dead_fraction;	  /* 0 adds nothing */
	double scale;
	int64 sample_pages;
	bool for_settings; /* wants shared needs, and no costs or running VACUUM */

	/* Set by plan_request_begin(). */
	VacuumSettings manual;
	VacuumSettings autovacuum;
} PlanRequest;

typedef enum RunKind
{
	RUN_RUNNING,
	RUN_AUTOVACUUM,
	RUN_MANUAL,
} RunKind;

typedef struct RunPlan
{
	RunKind kind;
	PassRequest how;
	PassEstimate passes;
	CostEstimate cost;
	bool is_exact;
	double dead_items;
	double held_items;
	char *note;
} RunPlan;

typedef struct HeapPlan
{
	Oid relid;
	const char *skip_reason; /* or NULL; the runs then have only their kind */
	List *runs;				 /* of RunPlan */
	double index_pages;
	double dead_or_held_items;
} HeapPlan;

/* Called with no lock held, in a context that is reset afterwards. */
typedef void (*PlanCallback)(const HeapPlan *plan, void *arg);

/* From the arguments that both SQL functions have. */
extern PlanRequest plan_request_begin(FunctionCallInfo fcinfo, int moment_argno,
									  int scale_argno, int sample_argno);

/* plan_tables.c */
extern void plan_each_heap(const PlanRequest *request, PlanCallback callback,
						   void *arg);

/* plan_heap.c.  This closes the heap, as soon as it can.  "purged" may be NULL. */
extern void plan_heap(HeapPlan *plan, Relation heap, const PlanRequest *request,
					  ArtTidStore *purged);

#endif /* BENCH_ADVICE_PLAN_H */
