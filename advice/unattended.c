/*-------------------------------------------------------------------------
 *
 * unattended.c
 *	  Planning many heaps, whatever is wrong with some of them.
 *
 * Each heap is planned in a subtransaction that is always rolled back.  So an error only
 * skips that heap, and no lock, pin or setting outlives it, not even a condition's.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/xact.h"
#include "catalog/pg_class.h"
#include "miscadmin.h"
#include "storage/proc.h"
#include "utils/guc.h"
#include "utils/memutils.h"
#include "utils/resowner.h"
#include "utils/syscache.h"

#include "advice/planner.h"
#include "advice/progress.h"
#include "advice/purge.h"
#include "relation/gate.h"

/*
 * That outlasts a short ALTER TABLE, or a VACUUM's truncation.  But one ALTER TABLE can
 * lock thousands of partitions, so after some waits in vain we wait as little as we can.
 */
#define LOCK_WAIT_MS 100
#define PATIENT_WAITS 10

typedef struct Walk
{
	const PlanRequest *request;
	int waits_in_vain;
	Purge purge;		  /* of the table at hand, if it has been found */
	bool is_in_condition; /* so that an error is the user's, and not the heap's */
} Walk;

typedef void (*Step)(Walk *walk, HeapPlan *plan);

static void
limit_lock_wait(const Walk *walk)
{
	int ms = walk->waits_in_vain < PATIENT_WAITS ? LOCK_WAIT_MS : 1;

	if (LockTimeout == 0 || LockTimeout > ms)
		set_config_option("lock_timeout", psprintf("%d", ms), PGC_USERSET,
						  PGC_S_SESSION, GUC_ACTION_LOCAL, true, ERROR, false);
}

/* Returns the step's error, or NULL. */
static ErrorData *
run_in_subtransaction(Walk *walk, Step step, HeapPlan *plan)
{
	MemoryContext context = CurrentMemoryContext;
	ResourceOwner owner = CurrentResourceOwner;
	ErrorData *volatile error = NULL;

	BeginInternalSubTransaction(NULL);
	MemoryContextSwitchTo(context);
	PG_TRY();
	{
		limit_lock_wait(walk);
		step(walk, plan);
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(context);
		error = CopyErrorData();
		FlushErrorState();
	}
	PG_END_TRY();
	RollbackAndReleaseCurrentSubTransaction();
	MemoryContextSwitchTo(context);
	CurrentResourceOwner = owner;
	return error;
}

/* Returns why the step failed, or NULL.  A cancel and a bad condition end the call. */
static const char *
attempt(Walk *walk, Step step, HeapPlan *plan)
{
	ErrorData *error;

	walk->is_in_condition = false;
	error = run_in_subtransaction(walk, step, plan);
	if (error == NULL)
		return NULL;
	if (error->sqlerrcode == ERRCODE_LOCK_NOT_AVAILABLE)
	{
		walk->waits_in_vain++;
		return "another process holds a lock that keeps readers out";
	}
	if (error->sqlerrcode == ERRCODE_QUERY_CANCELED ||
		error->sqlerrcode == ERRCODE_T_R_SERIALIZATION_FAILURE ||
		(walk->is_in_condition && error->sqlerrcode != ERRCODE_DATA_CORRUPTED))
		ReThrowError(error);
	return error->message;
}

static void
check_condition(Walk *walk, HeapPlan *plan)
{
	walk->is_in_condition = true;
	purge_check(walk->request->root, walk->request->delete_where);
}

static void
plan_one_heap(Walk *walk, HeapPlan *plan)
{
	const PlanRequest *request = walk->request;
	Relation heap = gate_open_heap_under(request->root, plan->relid,
										 request->delete_where == NULL);
	ArtTidStore *purged = NULL;

	if (request->delete_where != NULL &&
		heap->rd_rel->relkind == RELKIND_TOASTVALUE &&
		plan->relid != request->root)
	{
		if (walk->purge.chunks == NULL)
			ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
					errmsg("its table was skipped"));
		purged = walk->purge.chunks;
	}
	else if (request->delete_where != NULL)
	{
		walk->is_in_condition = true;
		walk->purge = purge_find(request->root, heap, request->delete_where);
		walk->is_in_condition = false;
		purged = walk->purge.rows;
	}
	plan_heap(plan, heap, request, purged);
}

static void
report_heap(Walk *walk, Oid relid, const char *skip_reason,
			PlanCallback callback, void *arg)
{
	HeapPlan plan = {relid};

	CHECK_FOR_INTERRUPTS();
	if (skip_reason == NULL)
		skip_reason = attempt(walk, plan_one_heap, &plan);
	if (skip_reason != NULL)
	{
		plan = (HeapPlan){relid, skip_reason};
		for (RunKind kind = RUN_AUTOVACUUM; kind <= RUN_MANUAL; kind++)
		{
			RunPlan *run = palloc0(sizeof(RunPlan));

			run->kind = kind;
			plan.runs = lappend(plan.runs, run);
		}
	}
	callback(&plan, arg);
}

/* False for a table that has no storage.  One that is gone is reported as such. */
static bool
find_storage(Oid relid, Oid *toastid)
{
	HeapTuple tuple = SearchSysCache1(RELOID, ObjectIdGetDatum(relid));
	Form_pg_class form;
	bool has_storage;

	*toastid = InvalidOid;
	if (!HeapTupleIsValid(tuple))
		return true;
	form = (Form_pg_class) GETSTRUCT(tuple);
	has_storage = RELKIND_HAS_STORAGE(form->relkind);
	*toastid = form->reltoastrelid;
	ReleaseSysCache(tuple);
	return has_storage;
}

void
plan_each_heap(const PlanRequest *request, PlanCallback callback, void *arg)
{
	List *tables =
		gate_list_tables(request->root, request->delete_where == NULL);
	MemoryContext context = AllocSetContextCreate(
		CurrentMemoryContext, "vacuum plan", ALLOCSET_DEFAULT_SIZES);
	MemoryContext old_context;
	Walk walk = {request};
	const char *skip_all = NULL;
	ListCell *cell;

	if (request->delete_where != NULL)
		skip_all = attempt(&walk, check_condition, NULL);
	progress_refresh();

	old_context = MemoryContextSwitchTo(context);
	foreach(cell, tables)
	{
		Oid toastid;

		if (!find_storage(lfirst_oid(cell), &toastid))
			continue;
		walk.purge = (Purge){0};
		report_heap(&walk, lfirst_oid(cell), skip_all, callback, arg);
		if (OidIsValid(toastid))
			report_heap(&walk, toastid, skip_all, callback, arg);
		MemoryContextReset(context);
	}
	MemoryContextSwitchTo(old_context);
	MemoryContextDelete(context);
}
