/*-------------------------------------------------------------------------
 *
 * plan_heap.c
 *	  The plan of one heap: every kind of VACUUM, at the moment that was asked for.
 *
 * All that needs the heap is observed first.  The forecasts come after its lock is gone.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/xlog.h"
#include "miscadmin.h"

#include "advice/plan.h"
#include "advice/progress.h"
#include "advice/table_counters.h"
#include "common/relation/gate.h"
#include "common/relation/horizon.h"

/* Even if every row of so many pages is dead, the smallest array holds them. */
#define NEGLIGIBLE_PAGES \
	(MIN_ARRAY_KB * 1024 / (MaxHeapTuplesPerPage * sizeof(ItemPointerData)) - 1)

typedef struct Observation
{
	HeapState state;
	double dying_share;
	CostBasis *basis;
} Observation;

/* Where the statistics do not know, an error makes it a skipped heap, with no figures. */
static HeapState
guess_heap(Relation heap, TableInfo *table, const PlanRequest *request,
		   const Visibility *visibility)
{
	TableCounters counters = table_counters_read(heap);

	/* Many catalogs have no statistics, and should not cast doubt on every setting. */
	double negligible = request->goal == GOAL_MEMORY ? NEGLIGIBLE_PAGES : 0;

	if (counters.why_unknown != NULL &&
		visibility->open_pages * request->scale > negligible)
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("%s; with sample_pages above 0 they are not needed",
					   counters.why_unknown));
	return heap_state_guess(
		heap, table, visibility,
		expected_dead_items(&counters, visibility->pages, &table->notes));
}

/* Might the pages with those rows, and the open ones, be more than the sample? */
static bool
too_many_to_read(const PlanRequest *request, const Visibility *visibility,
				 ArtTidStore *tids)
{
	int64 pages = visibility->open_pages;
	ArtTidStoreIter *iter;

	if (tids == NULL || request->sample_pages >= visibility->pages)
		return false;
	iter = ArtTidStoreBeginIterate(tids);
	while (pages <= request->sample_pages && ArtTidStoreIterateNext(iter) != NULL)
		pages++;
	ArtTidStoreEndIterate(iter);
	return pages > request->sample_pages;
}

/* A purge can leave dead items on any page, so the sample is of all. */
static HeapState
sample_purged_heap(Relation heap, TableInfo *table, const PlanRequest *request,
				   const Visibility *visibility, const PurgedRows *purged,
				   const HeapSelection *selection)
{
	BlockNumber pages =
		purged->sampled_from > 0 ? purged->sampled_from : visibility->pages;
	Visibility all = visibility_open_all(visibility, pages);
	HeapState state;

	if (pages > visibility->pages)
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("\"%s\" was truncated meanwhile",
					   RelationGetRelationName(heap)));
	state =
		heap_state_sample(heap, table, &all, selection, request->sample_pages);

	/* Where we have all the purged rows, their number need not be an estimate. */
	if (purged->sampled_from == 0)
	{
		double missed = ArtTidStoreNumTids(purged->tids) - state.purged_rows;

		state.purged_rows += missed;
		state.totals.dead_items = Max(state.totals.dead_items + missed, 0);
		state.totals.rows = Max(state.totals.rows - missed, 0);
	}
	return state;
}

static HeapState
observe_heap(Relation heap, const PlanRequest *request,
			 const Visibility *visibility, const PurgedRows *purged,
			 const Progress *progress)
{
	TableInfo *table = table_info_begin(
		heap,
		request->work_mem_kb > 0 ? request->work_mem_kb : maintenance_work_mem,
		request->scale,
		request->goal == GOAL_DEAD_ITEMS ? NULL : &request->autovacuum);

	/* Whatever holds rows back now will be gone some day, and memory must allow for that. */
	HeapSelection selection = {
		purged->tids, .wants_details = !request->is_like_select,
		.gives_way = !request->is_like_select,
		.is_released = request->moment != MOMENT_NOW,
		.cutoff = progress != NULL ? progress->xmin : InvalidTransactionId};

	if (request->sample_pages == 0)
		return guess_heap(heap, table, request, visibility);
	if (purged->sampled_from > 0 ||
		too_many_to_read(request, visibility, purged->tids))
		return sample_purged_heap(heap, table, request, visibility, purged,
								  &selection);
	if (request->sample_pages < visibility->open_pages)
		return heap_state_sample(heap, table, visibility, &selection,
								 request->sample_pages);
	return heap_state_read(heap, table, visibility, &selection);
}

static double
share_dying_for_fraction(const HeapTotals *totals, double dead_fraction)
{
	double dead = totals->dead_items + totals->held_items;
	double missing = (totals->rows + dead) * dead_fraction - dead;

	Assert(dead_fraction >= 0 && dead_fraction <= 1);
	return Min(Max(missing, 0) / Max(totals->rows, 1), 1);
}

/* Whoever needs any transaction ID now would hold back a row that is deleted from now on. */
static bool
purge_would_be_held(Relation heap, const PurgedRows *purged)
{
	HorizonScope scope = horizon_scope(RelationGetRelid(heap));
	int nholders;
	int nslots;

	if (scope == HORIZON_TEMP ||
		(purged->unplaced == 0 &&
		 (purged->tids == NULL || ArtTidStoreNumTids(purged->tids) == 0)))
		return false;
	pfree(horizon_holders(scope, &nholders));
	pfree(horizon_slots(&nslots));
	return nholders + nslots > 0;
}

/*
 * With "progress", the heap is seen as that running VACUUM sees it.  We take its xmin for its
 * cutoff, so we count too many items if an older snapshot held it back and has ended since.
 */
static Observation
observe(Relation heap, const PlanRequest *request, const PurgedRows *purged,
		const Progress *progress)
{
	Visibility visibility = visibility_read(heap, !request->is_like_select);
	Observation seen = {
		observe_heap(heap, request, &visibility, purged, progress)};
	TableInfo *table = seen.state.table;

	table->notes = list_concat(table->notes, purged->notes);
	if (request->moment == MOMENT_NOW && purge_would_be_held(heap, purged))
		table->notes = lappend(
			table->notes,
			"an open transaction, a standby or a slot would hold the purged rows back; the figures are for when it has let go");
	seen.state.totals.rows += purged->new_versions;
	if (request->moment == MOMENT_THRESHOLD && !table->is_temp)
		seen.dying_share = share_dying_before_autovacuum(
			heap, &seen.state, request->scale, &table->notes);
	else
		seen.dying_share = share_dying_for_fraction(&seen.state.totals,
													request->dead_fraction);
	seen.dying_share =
		Max(seen.dying_share,
			Min(purged->unplaced / Max(seen.state.totals.rows, 1), 1));
	if (seen.dying_share > 0)
		table->notes = lappend(
			table->notes,
			"the rows still to die are spread at random over the whole table");
	if (RecoveryInProgress() || request->moment == MOMENT_THRESHOLD ||
		request->dead_fraction > 0 || purged->is_estimate)
		seen.state.is_exact = false;

	if (request->goal == GOAL_COSTS)
		seen.basis =
			cost_observe(heap, &seen.state, &visibility,
						 &(CostScenario){request->scale, seen.dying_share,
										 request->sample_pages, progress});
	return seen;
}

static RunPlan *
begin_run(RunKind kind, const HeapState *state, const VacuumSettings *settings,
		  bool is_autovacuum, bool may_be_parallel, int64 work_mem_kb)
{
	const TableInfo *table = state->table;
	IndexPolicy policy =
		is_autovacuum ? table->autovacuum_policy : table->policy;
	double open_pages = Max(state->totals.open_pages, state->totals.dead_pages);
	bool shares_indexes =
		may_be_parallel && vacuum_shares_indexes(table, policy, settings);
	int heap_workers =
		may_be_parallel && !is_autovacuum ?
			vacuum_heap_workers(table, policy, open_pages, settings) :
			0;
	bool is_parallel = shares_indexes || heap_workers > 0;
	RunPlan *run = palloc0(sizeof(RunPlan));

	run->kind = kind;
	run->how = (PassRequest){
		.store = advice_server_store(settings, is_parallel),
		.policy = policy,
		.setting_kb =
			work_mem_kb > 0 ? work_mem_kb : settings->value[SETTING_WORK_MEM],
		.is_parallel = is_parallel,
		.shares_indexes = shares_indexes,
		.heap_workers = heap_workers,
	};
	run->is_exact = state->is_exact;
	run->held_items = state->totals.held_items;

	/* As reported_dead_items(). */
	if (PG_VERSION_NUM < 170000 || table->policy != INDEXES_NONE)
		run->dead_items = state->totals.dead_items;
	return run;
}

/* An estimate that nearly fills the memory may overflow it. */
static bool
may_take_several_passes(const RunPlan *run)
{
	return run->passes.index_passes > 1 ||
		   (!run->is_exact && run->passes.fills * MEMORY_HEADROOM > 1 &&
			run->passes.one_pass_kb * MEMORY_HEADROOM > run->how.setting_kb);
}

static void
finish_run(RunPlan *run, const HeapState *state, const VacuumSettings *settings,
		   List *notes)
{
	const TableInfo *table = state->table;

	if (run->kind == RUN_AUTOVACUUM && table->why_no_autovacuum != NULL)
		notes = lappend(
			notes,
			psprintf(
				"autovacuum will not run until wraparound forces it, as %s; the figures are for if it did",
				table->why_no_autovacuum));
	notes = list_concat(list_concat(notes, run->passes.notes), run->cost.notes);

	/*
	 * Only the first pass empties GIN's pending list.  So an entry that joins the list
	 * later can outlive its row, and then leads to the next row in that place.
	 */
	if (table->gin_with_pending_list != NULL && may_take_several_passes(run))
		notes = lappend(
			notes,
			psprintf(
				"GIN index %s has fastupdate on, and a fault in PostgreSQL can make it return wrong rows after a VACUUM with several passes: allow enough memory for one pass, or turn fastupdate off",
				table->gin_with_pending_list));
	if (run->how.store == ADVICE_ARRAY && run->how.setting_kb < MIN_ARRAY_KB &&
		run->kind != RUN_RUNNING)
		notes =
			lappend(notes, "PostgreSQL 14 to 16 accept no setting under 1MB");
	if (run->kind == RUN_AUTOVACUUM && run->cost.total.seconds > 0 &&
		autovacuum_shares_cost_limit(state->table->relid))
		notes = lappend(notes, "the time assumes one autovacuum worker");
	if (settings->doubt != NULL)
		notes = lappend(notes, unconstify(char *, settings->doubt));
	run->note = join_notes(table->notes, notes);
}

static RunPlan *
plan_future_run(RunKind kind, const HeapState *state, const CostBasis *basis,
				const VacuumSettings *settings, const PlanRequest *request)
{
	bool is_autovacuum = kind == RUN_AUTOVACUUM;
	RunPlan *run = begin_run(kind, state, settings, is_autovacuum, true,
							 request->work_mem_kb);
	CostRequest pricing = {settings, is_autovacuum, &run->how, &run->passes};

	run->how.wants_shared_need = request->goal == GOAL_MEMORY;
	run->passes = estimate_passes(state, &run->how);
	if (request->goal == GOAL_COSTS)
		run->cost = cost_estimate(basis, &state->totals, &pricing);
	finish_run(run, state, settings, NIL);
	return run;
}

/* Returns the notes on it.  Of a manual VACUUM we know only the settings that it began with. */
static List *
time_running(RunPlan *run, const Progress *progress,
			 const VacuumSettings *settings)
{
	List *notes = list_make1(
		psprintf("what is left for %s %d",
				 progress->is_autovacuum ? "autovacuum worker" : "process",
				 progress->pid));

	if (progress->waits_for != NULL)
		notes = lappend(
			notes,
			psprintf(
				"it is waiting for %s, for a time that is not counted: see bench_vacuum_blockers",
				progress->waits_for));
	if (progress->workers > 1)
		notes = lappend(
			notes,
			psprintf(
				"%d workers share the cost limit, and the time assumes that the others begin no further table",
				progress->workers));
	if (progress->is_autovacuum || run->how.policy == INDEXES_FAILSAFE)
		return notes;
	if (settings->value[SETTING_COST_DELAY] > 0)
		return lappend(
			notes,
			"the time holds if it has no SET of its own for the cost delay");
	cost_forget_time(&run->cost);
	return lappend(
		notes,
		"min_seconds is unknown, since another session's SET of vacuum_cost_delay cannot be seen");
}

/*
 * The items in its store are still on the heap as stubs, so while the store fills, we
 * replay from where it was last emptied.  Once it is full, the next starts afresh.
 */
static RunPlan *
plan_running(const Observation *seen, const Progress *progress,
			 const VacuumSettings *settings)
{
	const HeapState *state = &seen->state;
	HeapState left = heap_state_slice(state, progress->unfreed, progress->end);
	HeapState ahead = heap_state_slice(state, progress->scanned, progress->end);
	double behind = left.totals.dead_items - ahead.totals.dead_items;
	RunPlan *run =
		begin_run(RUN_RUNNING, &left, settings, progress->is_autovacuum,
				  progress->may_be_parallel, progress->work_mem_kb);
	CostRequest pricing = {settings, progress->is_autovacuum, &run->how,
						   &run->passes};

	/* A query may have pruned rows that died later, on pages that VACUUM has passed. */
	run->dead_items =
		Max(run->dead_items - Max(behind - progress->stored_items, 0), 0);

	if (progress->is_failsafe)
		run->how.policy = INDEXES_FAILSAFE;
	else if (progress->has_scanned_indexes && run->how.policy == INDEXES_AUTO)
		run->how.policy = INDEXES_ALWAYS;
	run->passes = estimate_passes(
		progress->phase == VACUUM_IN_SCAN ? &left : &ahead, &run->how);

	run->cost = cost_estimate(seen->basis, &state->totals, &pricing);
	run->passes.index_passes += progress->phase == VACUUM_IN_INDEXES;
	finish_run(run, &left, settings, time_running(run, progress, settings));
	return run;
}

/* The statistics count held rows as dead, and a standby misses what the primary holds. */
static bool
knows_held_items(const PlanRequest *request, const HeapTotals *totals)
{
	if (request->moment != MOMENT_NOW)
		return true;
	if (request->sample_pages == 0)
		return false;
	return !RecoveryInProgress() || totals->held_items > 0 ||
		   totals->dead_items == 0;
}

void
plan_heap(HeapPlan *plan, Relation heap, const PlanRequest *request,
		  const PurgedRows *purged)
{
	Progress progress;
	Observation seen = observe(heap, request, purged, NULL);
	Observation as_it_is = {0};
	HeapState state = seen.state;
	const VacuumSettings *autovacuum = &seen.state.table->autovacuum;

	/* A VACUUM that has begun meets the table as it is, and has its own cutoff. */
	if (request->goal == GOAL_COSTS && progress_find(plan->relid, &progress))
	{
		PlanRequest plain = {.scale = 1,
							 .sample_pages = request->sample_pages,
							 .autovacuum = request->autovacuum};

		as_it_is = observe(heap, &plain, &(PurgedRows){0}, &progress);
	}
	if (request->goal == GOAL_COSTS && request->moment != MOMENT_THRESHOLD)
		state.table->why_no_autovacuum = why_autovacuum_will_not_run(heap);
	gate_close_heap(heap);
	plan->table = state.table;
	plan->open_pages = state.totals.open_pages;
	plan->knows_held_items = knows_held_items(request, &state.totals);
	if (request->goal == GOAL_DEAD_ITEMS)
		return;

	if (as_it_is.basis != NULL)
	{
		VacuumSettings settings =
			progress.is_autovacuum ?
				*autovacuum :
				role_vacuum_settings(progress.role, request->function);

		plan->runs =
			lappend(plan->runs, plan_running(&as_it_is, &progress, &settings));
	}

	if (request->scale != 1 || seen.dying_share > 0)
		state =
			heap_state_project(&seen.state, request->scale, seen.dying_share);
	if (!state.table->is_temp)
		plan->runs = lappend(plan->runs,
							 plan_future_run(RUN_AUTOVACUUM, &state, seen.basis,
											 autovacuum, request));
	plan->runs =
		lappend(plan->runs, plan_future_run(RUN_MANUAL, &state, seen.basis,
											&request->manual, request));
	plan->index_pages = state.table->index_bytes / BLCKSZ * request->scale;
	plan->dead_or_held_items = state.totals.dead_items + state.totals.held_items;
}
