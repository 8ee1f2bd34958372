/*-------------------------------------------------------------------------
 *
 * trial.c
 *	  One run of a user's query, with or without our scan.
 *
 * Our hooks do nothing unless two hidden settings say so.  The server hands settings to
 * parallel workers, and takes them back with the trial's subtransaction however that ends.
 *
 * Before 18 a worker does not report its bitmap scan's pages, and no version reports those
 * of a query inside a function.  So each executor adds its own to a sum in shared memory.
 * It does so when it ends, so a cursor that a function leaves open is not counted.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <limits.h>

#include "access/parallel.h"
#include "catalog/pg_am.h"
#include "executor/executor.h"
#include "executor/instrument.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/paths.h"
#include "storage/bufmgr.h"
#include "storage/dsm.h"
#include "storage/spin.h"
#include "utils/guc.h"
#include "utils/memutils.h"
#include "utils/plancache.h"
#include "utils/rel.h"

#include "bench/bitmap/trial.h"

#define MODE_SETTING "bench_radix_tree.trial_mode"
#define COUNTS_SETTING "bench_radix_tree.trial_counts"
#define HIDDEN \
	(GUC_NO_SHOW_ALL | GUC_NO_RESET_ALL | GUC_NOT_IN_SAMPLE | \
	 GUC_DISALLOW_IN_FILE)

typedef struct SharedCounts
{
	slock_t mutex;
	ScanCounts counts;
} SharedCounts;

typedef struct Trial
{
	const TrialSettings *settings;
	ReadOnlyStep step;
	void *arg;
	ScanCounts *counts;
} Trial;

static int trial_mode = RADIX_SCAN_OFF;
static int counts_handle = DSM_HANDLE_INVALID; /* of the SharedCounts */

/* The last value that we gave to one of those two. */
static int own_value = 0;

static set_rel_pathlist_hook_type next_pathlist_hook;
static ExecutorStart_hook_type next_executor_start;
static ExecutorEnd_hook_type next_executor_end;

static void
add_paths(PlannerInfo *root, RelOptInfo *rel, Index rti, RangeTblEntry *rte)
{
	if (trial_mode != RADIX_SCAN_OFF)
		radix_scan_add_paths(root, rel, rte, trial_mode);
	if (next_pathlist_hook != NULL)
		next_pathlist_hook(root, rel, rti, rte);
}

static bool
collect_nodes(PlanState *node, void *nodes)
{
	*(List **) nodes = lappend(*(List **) nodes, node);
	return planstate_tree_walker(node, collect_nodes, nodes);
}

List *
plan_nodes(PlanState *top)
{
	List *reached = NIL;
	List *nodes = NIL;
	Bitmapset *seen = NULL;
	ListCell *cell;

	/* A subplan is reached once for each expression that uses it. */
	collect_nodes(top, &reached);
	foreach(cell, reached)
	{
		PlanState *node = lfirst(cell);

		if (!bms_is_member(node->plan->plan_node_id, seen))
			nodes = lappend(nodes, node);
		seen = bms_add_member(seen, node->plan->plan_node_id);
	}
	return nodes;
}

static bool
find_brin(PlanState *node, void *context)
{
	if (IsA(node, BitmapIndexScanState))
	{
		Relation index = ((BitmapIndexScanState *) node)->biss_RelationDesc;

		return index != NULL && index->rd_rel->relam == BRIN_AM_OID;
	}
	return planstate_tree_walker(node, find_brin, context);
}

bool
uses_brin(PlanState *input)
{
	return find_brin(input, NULL);
}

static void
add_counts(ScanCounts *sum, const ScanCounts *more)
{
	sum->exact_pages += more->exact_pages;
	sum->lossy_pages += more->lossy_pages;
	sum->lossy_pages_without_brin += more->lossy_pages_without_brin;
	sum->rows_removed += more->rows_removed;
	sum->largest_table = Max(sum->largest_table, more->largest_table);
	sum->peak_bytes = Max(sum->peak_bytes, more->peak_bytes);
	sum->has_core_scan |= more->has_core_scan;
	sum->has_radix_scan |= more->has_radix_scan;
	sum->has_bitmap_and |= more->has_bitmap_and;
	sum->has_foreign_scan |= more->has_foreign_scan;
}

/* The leader of a parallel query gets its workers' instrumentation, and counts that. */
static ScanCounts
count_node(PlanState *node, bool reports_to_leader)
{
	ScanCounts counts = {.has_core_scan = IsA(node, BitmapHeapScanState),
						 .has_radix_scan = is_radix_scan(node->plan),
						 .has_bitmap_and = IsA(node, BitmapAndState),
						 .has_foreign_scan = IsA(node, ForeignScanState)};

	if (counts.has_core_scan)
	{
#if PG_VERSION_NUM >= 180000
		BitmapHeapScanInstrumentation *own =
			&((BitmapHeapScanState *) node)->stats;
#else
		BitmapHeapScanState *own = (BitmapHeapScanState *) node;
#endif

		counts.exact_pages = own->exact_pages;
		counts.lossy_pages = own->lossy_pages;
	}
	else if (counts.has_radix_scan && !reports_to_leader)
	{
		RadixScanCounts all = radix_scan_counts(node);

		counts.exact_pages = all.exact_pages;
		counts.lossy_pages = all.lossy_pages;
	}
	if (is_bitmap_scan(node) && !reports_to_leader && node->instrument != NULL)
		counts.rows_removed = node->instrument->nfiltered2;
	if (counts.lossy_pages > 0 && !uses_brin(outerPlanState(node)))
		counts.lossy_pages_without_brin = counts.lossy_pages;
	return counts;
}

static ScanCounts
count_query(QueryDesc *desc)
{
	EState *estate = desc->estate;
	ScanCounts counts = {
		.peak_bytes = MemoryContextMemAllocated(estate->es_query_cxt, true)};
	MemoryContext old_context = MemoryContextSwitchTo(estate->es_query_cxt);
	List *nodes = plan_nodes(desc->planstate);

	/* Not so a query that a worker runs inside a function. */
	bool reports_to_leader = IsParallelWorker() && estate->es_query_dsa != NULL;
	ListCell *cell;

	foreach(cell, nodes)
	{
		ScanCounts own = count_node(lfirst(cell), reports_to_leader);

		add_counts(&counts, &own);
	}
	for (int i = 0; i < estate->es_range_table_size; i++)
	{
		Relation table = estate->es_relations[i];

		if (table != NULL && RELKIND_HAS_STORAGE(table->rd_rel->relkind))
			counts.largest_table =
				Max(counts.largest_table, RelationGetNumberOfBlocks(table));
	}
	MemoryContextSwitchTo(old_context);
	return counts;
}

/* Our scan counts its pages in the instrumentation. */
static void
executor_start(QueryDesc *desc, int eflags)
{
	if (counts_handle != DSM_HANDLE_INVALID)
		desc->instrument_options |= INSTRUMENT_ROWS;
	if (next_executor_start != NULL)
		next_executor_start(desc, eflags);
	else
		standard_ExecutorStart(desc, eflags);
}

static void
executor_end(QueryDesc *desc)
{
	if (counts_handle != DSM_HANDLE_INVALID)
	{
		ScanCounts counts = count_query(desc);
		dsm_segment *segment = dsm_find_mapping(counts_handle);
		SharedCounts *shared;

		/* A worker stays attached until it exits, which the leader waits for. */
		if (segment == NULL)
		{
			segment = dsm_attach(counts_handle);
			if (segment == NULL)
				elog(ERROR, "the counts of a measured query are gone");
			dsm_pin_mapping(segment);
		}
		shared = dsm_segment_address(segment);
		SpinLockAcquire(&shared->mutex);
		add_counts(&shared->counts, &counts);
		SpinLockRelease(&shared->mutex);
	}
	if (next_executor_end != NULL)
		next_executor_end(desc);
	else
		standard_ExecutorEnd(desc);
}

/* We write to the segment that a handle names, so not even a superuser may make one up. */
static bool
check_is_own(int *value, void **extra, GucSource source)
{
	return *value == 0 || *value == own_value || InitializingParallelWorker;
}

static void
define_hidden(const char *name, const char *description, int *variable)
{
	DefineCustomIntVariable(name, description, NULL, variable, 0, INT_MIN,
							INT_MAX, PGC_SUSET, HIDDEN, check_is_own, NULL,
							NULL);
}

void
trial_init(void)
{
	StaticAssertStmt(RADIX_SCAN_OFF == 0 && DSM_HANDLE_INVALID == 0,
					 "0 must mean that no trial is running");

	define_hidden(MODE_SETTING, "Shows how a measured query is planned.",
				  &trial_mode);
	define_hidden(COUNTS_SETTING,
				  "Shows where a measured query counts its pages.",
				  &counts_handle);
	radix_scan_register();
	next_pathlist_hook = set_rel_pathlist_hook;
	set_rel_pathlist_hook = add_paths;
	next_executor_start = ExecutorStart_hook;
	ExecutorStart_hook = executor_start;
	next_executor_end = ExecutorEnd_hook;
	ExecutorEnd_hook = executor_end;
}

static void
set_locally(const char *name, const char *value)
{
	set_config_option(name, value, PGC_SUSET, PGC_S_SESSION, GUC_ACTION_LOCAL,
					  true, 0, false);
}

static void
set_hidden(const char *name, int value)
{
	own_value = value;
	set_locally(name, psprintf("%d", value));
	own_value = 0;
}

static void
run_step(void *arg)
{
	Trial *trial = arg;
	dsm_segment *segment = NULL;
	SharedCounts *shared = NULL;

	if (trial->counts != NULL)
	{
		segment = dsm_create(sizeof(SharedCounts), 0);
		shared = dsm_segment_address(segment);
		memset(shared, 0, sizeof(SharedCounts));
		SpinLockInit(&shared->mutex);
	}
	set_hidden(COUNTS_SETTING, segment != NULL ? dsm_segment_handle(segment) :
												 DSM_HANDLE_INVALID);
	set_hidden(MODE_SETTING, trial->settings->mode);
	set_locally("work_mem", psprintf("%d", trial->settings->work_mem_kb));

	/* Setting it where it does not exist would leave a placeholder behind. */
	if (GetConfigOption("radix_scan.mode", true, false) != NULL)
		set_locally("radix_scan.mode", "off");

	trial->step(trial->arg);

	/* The rollback detaches the segment. */
	if (shared != NULL)
		*trial->counts = shared->counts;
}

void
trial_run(const TrialSettings *settings, ReadOnlyStep step, void *arg,
		  ScanCounts *counts)
{
	Trial trial = {settings, step, arg, counts};
	MemoryContext context = AllocSetContextCreate(
		CurrentMemoryContext, "bench_radix_tree trial", ALLOCSET_DEFAULT_SIZES);
	MemoryContext old_context = MemoryContextSwitchTo(context);
	ErrorData *error;

	/* Functions keep their plans, which must neither enter a trial nor outlive it. */
	ResetPlanCache();
	error = read_only_try(run_step, &trial);
	ResetPlanCache();
	if (error != NULL)
		ReThrowError(error);
	MemoryContextSwitchTo(old_context);
	MemoryContextDelete(context);
}
