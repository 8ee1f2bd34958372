/*-------------------------------------------------------------------------
 *
 * plan.h
 *	  The one way from a table to a forecast, which every vacuum_*.c takes.
 *
 * plan_request.c reads the arguments, and plan_tables.c goes through the heaps, once
 * purge/ has found the rows of delete_where.  For each, plan_heap.c takes these steps:
 *
 *	table_info.c		how VACUUM treats its indexes
 *	heap_state.c		its dead items, from every page, or with heap_sample.c from some
 *	heap_projection.c	a larger table, or more dead rows: see autovacuum_threshold.c
 *	index_passes.c		passes and memory, by filling a store in store_simulator.c
 *	cost.c				the pages, the WAL and the time, from cost_heap.c and cost_index.c
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_ADVICE_PLAN_H
#define BENCH_ADVICE_PLAN_H

#include "fmgr.h"

#include "advice/cost.h"
#include "advice/purge/purge.h"
#include "common/call.h"

typedef enum Moment
{
	MOMENT_NOW,
	MOMENT_RELEASED,
	MOMENT_THRESHOLD,
} Moment;

/* How far the steps go. */
typedef enum PlanGoal
{
	GOAL_COSTS,	 /* all of them, and for a running VACUUM too */
	GOAL_MEMORY, /* up to the passes, with the shared memory at other settings */
	GOAL_DEAD_ITEMS, /* no run is planned */
} PlanGoal;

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
	PlanGoal goal;

	/*
	 * The rules of bench_vacuum_advice and bench_vacuum_ranking: wait for locks, raise
	 * errors, need the right to read, and leave out inheritance children.  A heap that is
	 * skipped is counted in a warning, and gets no plan.
	 */
	bool is_like_select;
	ArtTidStore *extra_dead; /* rows of root, or NULL */
	int nextra_dead;		 /* as given, with repeats */

	VacuumSettings manual;
	VacuumSettings autovacuum; /* unless the goal is GOAL_DEAD_ITEMS */
} PlanRequest;

typedef enum RunKind
{
	RUN_RUNNING,
	RUN_AUTOVACUUM,
	RUN_MANUAL, /* a VACUUM with no options, in this session */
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
	TableInfo *table;		 /* before any projection; NULL if it is skipped */
	bool knows_held_items;
	bool is_never_vacuumed; /* it is skipped, and no VACUUM that we plan would meet it */
	double open_pages; /* of "table" */
	double index_pages;
	double dead_or_held_items;
} HeapPlan;

/* Called with no lock held, in a context that is reset afterwards. */
typedef void (*PlanCallback)(const HeapPlan *plan, void *arg);

/* plan_request.c */
extern Oid arg_root_table(FunctionCallInfo fcinfo, int argno);
extern PlanRequest plan_request_like_select(FunctionCallInfo fcinfo,
											int rel_argno, int extra_dead_argno);
extern PlanRequest plan_request_begin(FunctionCallInfo fcinfo, int moment_argno,
									  int scale_argno, int sample_argno);

/* vacuum_plan.c, for bench_vacuum_costs too */
extern PlanRequest plan_read_arguments(FunctionCallInfo fcinfo);
extern const char *run_name(RunKind kind);
extern void row_count(BenchCall *call, double count);

/* plan_tables.c */
extern void plan_each_heap(const PlanRequest *request, PlanCallback callback,
						   void *arg);

/* plan_heap.c.  This closes the heap, as soon as it can. */
extern void plan_heap(HeapPlan *plan, Relation heap, const PlanRequest *request,
					  const PurgedRows *purged);

#endif /* BENCH_ADVICE_PLAN_H */
