/*-------------------------------------------------------------------------
 *
 * vacuumlazy_workers.c
 *	  Running one of VACUUM's heap phases in the leader and its workers.
 *
 * vacuumlazy.c includes this, so that workers can call its static functions.  Each process
 * is a participant, and runs VACUUM's own loop on a copy of the leader's LVRelState.  Once all
 * have finished, the leader adds up what the copies have found.  If any of them fails, so does
 * the VACUUM, and pg_class is not updated.
 *
 * Workers last for one phase.  So they never hold a slot that an index worker needs, and no
 * index is vacuumed in parallel mode that would not be in a stock server.
 *
 *-------------------------------------------------------------------------
 */
#include "access/parallel.h"
#include "optimizer/paths.h"
#include "storage/lwlock.h"
#include "storage/procarray.h"
#include "tcop/tcopprot.h"
#include "utils/inval.h"

#define TEAM_KEY_SHARED 1
#define TEAM_KEY_TASK 2
#define TEAM_KEY_QUERY_TEXT 3

#if PG_VERSION_NUM >= 190000
#define FOR_EACH_VM_COUNTER(DO) \
	DO(new_all_visible_pages); \
	DO(new_all_visible_all_frozen_pages); \
	DO(new_all_frozen_pages)
#else
#define FOR_EACH_VM_COUNTER(DO) \
	DO(vm_new_visible_pages); \
	DO(vm_new_visible_frozen_pages); \
	DO(vm_new_frozen_pages)
#endif

/* The fields of LVRelState that a page can add to. */
#define FOR_EACH_COUNTER(DO) \
	DO(scanned_pages); \
	DO(eager_scanned_pages); \
	DO(new_frozen_tuple_pages); \
	DO(lpdead_item_pages); \
	DO(missed_dead_pages); \
	DO(tuples_deleted); \
	DO(tuples_frozen); \
	DO(lpdead_items); \
	DO(live_tuples); \
	DO(recently_dead_tuples); \
	DO(missed_dead_tuples); \
	FOR_EACH_VM_COUNTER(DO)

/* What a worker leaves for the leader. */
typedef struct WorkerReport
{
	bool is_complete;
	LVRelState vacrel; /* its pointers mean nothing here */
	BufferUsage buffer_usage;
	WalUsage wal_usage;
} WorkerReport;

/* In shared memory, for one phase. */
typedef struct Team
{
	LVRelState leader; /* as the phase began; its pointers mean nothing to a worker */
	Oid relid;
	int64 query_id;
	int ring_kb;
	bool failsafe_active;
	dsa_handle dead_items_area;
	dsa_pointer dead_items;
	Size max_bytes;

	pg_atomic_uint32 nparticipants; /* as planned, until the leader knows better */
	LWLock task_lock;

	WorkerReport reports[FLEXIBLE_ARRAY_MEMBER]; /* for each planned worker */
} Team;

/*
 * Each planned worker has a place, and the leader has the one after them.  A place comes with
 * the first piece of work.  So even on a small table the workers do their part, and a test
 * means something.  The leader also takes the places of workers that could not be launched.
 */
typedef struct Participant
{
	LVRelState vacrel;
	VacDeadItemsInfo dead_items_info; /* counts only its own items */
	Team *team;
	void *task;
	int first_place;
	int last_place;
	void *current; /* for the phase's callback */
} Participant;

typedef struct HeapPhase
{
	const char *name;
	const char *worker_main;
	void (*take_part)(Participant *self);
} HeapPhase;

/*
 * Autovacuum gets none, as its cost limit changes while it runs.  Nor does a VACUUM that begins
 * in the failsafe, which must not depend on shared memory being free.
 */
static void
plan_heap_workers(LVRelState *vacrel, int nrequested)
{
	BlockNumber all_visible = 0;
	BlockNumber all_frozen = 0;
	BlockNumber skippable;

	if (!parallel_heap_vacuum || nrequested < 0 || !IsUnderPostmaster ||
		!DeadTidStoreHasArt(dead_tid_store) || AmAutoVacuumWorkerProcess() ||
		VacuumFailsafeActive || RelationUsesLocalBuffers(vacrel->rel))
		return;
	vacrel->heap_limits =
		(HeapWorkerLimits){.nrequested = nrequested,
						   .max_workers = max_parallel_maintenance_workers,
						   .min_pages = min_parallel_table_scan_size,
						   .max_bytes = maintenance_work_mem * (Size) 1024};

	/* A small table is spared the look at its visibility map. */
	if (count_heap_scan_workers(vacrel->rel_pages, vacrel->heap_limits) == 0)
		return;
	if (vacrel->skipwithvm)
		visibilitymap_count(vacrel->rel, &all_visible, &all_frozen);
	skippable =
		Min(vacrel->aggressive ? all_frozen : all_visible, vacrel->rel_pages);
	vacrel->heap_workers = count_heap_scan_workers(
		vacrel->rel_pages - skippable, vacrel->heap_limits);
}

/* Where index workers are planned too, vacuumparallel.c creates the store instead. */
static TidStore *
dead_items_create(LVRelState *vacrel)
{
	Size max_bytes = vacrel->dead_items_info->max_bytes;

	if (vacrel->heap_workers > 0)
		return TidStoreCreateShared(max_bytes, LWTRANCHE_PARALLEL_VACUUM_DSA);
	return TidStoreCreateLocal(max_bytes, true);
}

/* The caller has filled in the places and the copy of LVRelState, as its process sees things. */
static void
participate(Participant *self, const HeapPhase *phase, shm_toc *toc)
{
	LVRelState *vacrel = &self->vacrel;
	Team *team = shm_toc_lookup(toc, TEAM_KEY_SHARED, false);
	ErrorContextCallback context = {.previous = error_context_stack,
									.callback = vacuum_error_callback,
									.arg = vacrel};
	double own_delay = vacuum_cost_delay;

	self->team = team;
	self->task = shm_toc_lookup(toc, TEAM_KEY_TASK, false);
	self->dead_items_info = (VacDeadItemsInfo){.max_bytes = team->max_bytes};
	vacrel->dead_items_info = &self->dead_items_info;
	vacrel->participant = self;
#define CLEAR(counter) vacrel->counter = 0
	FOR_EACH_COUNTER(CLEAR);
#undef CLEAR

	/*
	 * Each sleeps as many times longer as there are participants, so together they go at the pace
	 * of one.  With the shared balance of the index workers they would sleep side by side, and
	 * do several times the work that the cost limit allows.
	 */
	vacuum_cost_delay *= pg_atomic_read_u32(&team->nparticipants);
	error_context_stack = &context;

	phase->take_part(self);

	error_context_stack = context.previous;
	vacuum_cost_delay = own_delay;
}

/* A wrong relfrozenxid loses data, so it must be the oldest that any participant has left. */
static void
add_findings(LVRelState *vacrel, const LVRelState *copy)
{
#define ADD(counter) vacrel->counter += copy->counter
	FOR_EACH_COUNTER(ADD);
#undef ADD
	if (TransactionIdPrecedes(copy->NewRelfrozenXid, vacrel->NewRelfrozenXid))
		vacrel->NewRelfrozenXid = copy->NewRelfrozenXid;
	if (MultiXactIdPrecedes(copy->NewRelminMxid, vacrel->NewRelminMxid))
		vacrel->NewRelminMxid = copy->NewRelminMxid;
	vacrel->nonempty_pages = Max(vacrel->nonempty_pages, copy->nonempty_pages);
	vacrel->pass_dead_pages += copy->lpdead_item_pages;
	vacrel->dead_items_info->num_items += copy->lpdead_items;
}

static void
reserve_shared(ParallelContext *pcxt, Size size)
{
	shm_toc_estimate_chunk(&pcxt->estimator, size);
	shm_toc_estimate_keys(&pcxt->estimator, 1);
}

static void *
allocate_shared(ParallelContext *pcxt, uint64 key, Size size)
{
	void *shared = memset(shm_toc_allocate(pcxt->toc, size), 0, size);

	shm_toc_insert(pcxt->toc, key, shared);
	return shared;
}

static Team *
share_with_workers(ParallelContext *pcxt, const LVRelState *vacrel,
				   int nworkers, const void *task, Size task_size)
{
	const char *query = debug_query_string != NULL ? debug_query_string : "";
	Size team_size = offsetof(Team, reports) + nworkers * sizeof(WorkerReport);
	Team *team;

	reserve_shared(pcxt, team_size);
	reserve_shared(pcxt, task_size);
	reserve_shared(pcxt, strlen(query) + 1);
	InitializeParallelDSM(pcxt);
	memcpy(allocate_shared(pcxt, TEAM_KEY_TASK, task_size), task, task_size);
	strcpy(allocate_shared(pcxt, TEAM_KEY_QUERY_TEXT, strlen(query) + 1), query);

	team = allocate_shared(pcxt, TEAM_KEY_SHARED, team_size);
	team->leader = *vacrel;
	team->relid = RelationGetRelid(vacrel->rel);
	team->query_id = pgstat_get_my_query_id();
	team->ring_kb =
		GetAccessStrategyBufferCount(vacrel->bstrategy) * (BLCKSZ / 1024);
	team->failsafe_active = VacuumFailsafeActive;
	team->dead_items_area = dsa_get_handle(TidStoreGetDSA(vacrel->dead_items));
	team->dead_items = TidStoreGetHandle(vacrel->dead_items);
	team->max_bytes = vacrel->dead_items_info->max_bytes;
	pg_atomic_init_u32(&team->nparticipants, nworkers + 1);
	LWLockInitialize(&team->task_lock, LWTRANCHE_PARALLEL_VACUUM_DSA);
	return team;
}

/* In the leader.  The participants share a copy of "task", which is copied back at the end. */
static void
run_heap_phase(LVRelState *vacrel, const HeapPhase *phase, int nworkers,
			   void *task, Size task_size)
{
	Participant self = {.vacrel = *vacrel, .last_place = nworkers};
	ParallelContext *pcxt;
	Team *team;

	Assert(nworkers > 0 && vacrel->participant == NULL);
	EnterParallelMode();
	pcxt = CreateParallelContext("postgres", phase->worker_main, nworkers);
	team = share_with_workers(pcxt, vacrel, nworkers, task, task_size);
	LaunchParallelWorkers(pcxt);
	pg_atomic_write_u32(&team->nparticipants, pcxt->nworkers_launched + 1);
	ereport(vacrel->verbose ? INFO : DEBUG2,
			errmsg_plural(
				"launched %d parallel vacuum worker for %s (planned: %d)",
				"launched %d parallel vacuum workers for %s (planned: %d)",
				pcxt->nworkers_launched, pcxt->nworkers_launched, phase->name,
				nworkers));

	self.first_place = pcxt->nworkers_launched;
	participate(&self, phase, pcxt->toc);
	WaitForParallelWorkersToFinish(pcxt);

	add_findings(vacrel, &self.vacrel);
	for (int i = 0; i < pcxt->nworkers_launched; i++)
	{
		WorkerReport *report = &team->reports[i];

		if (!report->is_complete)
			elog(ERROR, "parallel vacuum worker did not complete its %s",
				 phase->name);
		add_findings(vacrel, &report->vacrel);
		InstrAccumParallelQuery(&report->buffer_usage, &report->wal_usage);
	}
	memcpy(task, self.task, task_size);
	DestroyParallelContext(pcxt);
	ExitParallelMode();

	/* A worker may have extended the visibility map, whose size we have cached. */
	AcceptInvalidationMessages();
}

/* All that a worker does. */
static void
work_on_heap(const HeapPhase *phase, shm_toc *toc)
{
	Team *team = shm_toc_lookup(toc, TEAM_KEY_SHARED, false);
	WorkerReport *report = &team->reports[ParallelWorkerNumber];
	Participant self = {.vacrel = team->leader,
						.first_place = ParallelWorkerNumber,
						.last_place = ParallelWorkerNumber};
	LVRelState *vacrel = &self.vacrel;

	debug_query_string = shm_toc_lookup(toc, TEAM_KEY_QUERY_TEXT, false);
	pgstat_report_activity(STATE_RUNNING, debug_query_string);
	pgstat_report_query_id(team->query_id, false);

	vacrel->rel = table_open(team->relid, ShareUpdateExclusiveLock);
	vacrel->relnamespace = get_namespace_name(RelationGetNamespace(vacrel->rel));
	vacrel->relname = pstrdup(RelationGetRelationName(vacrel->rel));
	vacrel->bstrategy = GetAccessStrategyWithSize(BAS_VACUUM, team->ring_kb);
	vacrel->dead_items = TidStoreAttach(team->dead_items_area, team->dead_items);

	/* The heap's loops use none of these. */
	vacrel->dbname = vacrel->indname = NULL;
	vacrel->indrels = NULL;
	vacrel->indstats = NULL;
	vacrel->pvs = NULL;

	/*
	 * The cutoffs are the leader's, and pruning removes all that they rule out.  Beyond that it
	 * goes by the process's own horizon, which this call computes for the first time.
	 */
	(void) GetOldestNonRemovableTransactionId(vacrel->rel);
	vacrel->vistest = GlobalVisTestFor(vacrel->rel);

	VacuumFailsafeActive = team->failsafe_active;
	VacuumUpdateCosts();
	InstrStartParallelQuery();
	participate(&self, phase, toc);
	InstrEndParallelQuery(&report->buffer_usage, &report->wal_usage);
	if (track_cost_delay_timing)
		pgstat_progress_parallel_incr_param(PROGRESS_VACUUM_DELAY_TIME,
											parallel_vacuum_worker_delay_ns);

	report->vacrel = *vacrel;
	report->is_complete = true;
	TidStoreDetach(vacrel->dead_items);
	table_close(vacrel->rel, ShareUpdateExclusiveLock);
}
