/*-------------------------------------------------------------------------
 *
 * plan_tables.c
 *	  Planning many heaps, whatever is wrong with some of them.
 *
 * Each heap is planned in a subtransaction that is always rolled back.  So an error only
 * skips that heap, and no lock, pin or setting outlives it.  A request that is like a
 * SELECT wants its errors, and so needs none.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/namespace.h"
#include "catalog/pg_am.h"
#include "catalog/pg_class.h"
#include "catalog/pg_inherits.h"
#include "miscadmin.h"
#include "storage/proc.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/syscache.h"

#include "advice/plan.h"
#include "advice/progress.h"
#include "advice/purge/purge.h"
#include "common/memory.h"
#include "common/relation/gate.h"
#include "common/relation/listing.h"
#include "common/relation/read_only.h"
#include "common/relation/rights.h"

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
	bool is_in_condition; /* so that an error is the user's, and not the heap's */
	bool is_wait_ours;	  /* so that a lock timeout is not the user's */
	List *tables;		  /* under the root */
	Oid table; /* the heap at hand, or the table that it is the TOAST relation of */
	Purge *purge;  /* NULL without delete_where */
	HeapPlan plan; /* of the heap at hand */
	PlanCallback callback;
	void *callback_arg;
	SkippedTables skipped; /* if the request is like a SELECT */

	/* NULL if the purge knows what it takes from the latest table's TOAST relation. */
	const char *why_no_chunks;
} Walk;

static void
limit_lock_wait(const Walk *walk)
{
	int ms = walk->waits_in_vain < PATIENT_WAITS ? LOCK_WAIT_MS : 1;

	if (LockTimeout == 0 || LockTimeout > ms)
		set_config_option("lock_timeout", psprintf("%d", ms), PGC_USERSET,
						  PGC_S_SESSION, GUC_ACTION_SAVE, true, ERROR, false);
}

/* Returns why the step failed, or NULL.  A cancel and a bad condition end the call. */
static const char *
attempt(Walk *walk, ReadOnlyStep step)
{
	ErrorData *error;

	Assert(!walk->request->is_like_select);
	walk->is_in_condition = false;
	walk->is_wait_ours = true;
	error = read_only_try(step, walk);
	if (error == NULL)
		return NULL;
	if (error->sqlerrcode == ERRCODE_LOCK_NOT_AVAILABLE && walk->is_wait_ours)
	{
		walk->waits_in_vain++;
		return LOCKED_OUT_REASON;
	}
	if (error_ends_the_call(error) ||
		(walk->is_in_condition && error->sqlerrcode != ERRCODE_DATA_CORRUPTED))
		ReThrowError(error);
	return error->message;
}

static void
run_condition(void *arg)
{
	Walk *walk = arg;
	const PlanRequest *request = walk->request;
	int nest_level = NewGUCNestLevel();
	Purge *purge;
	Relation root;

	limit_lock_wait(walk);
	root = gate_open_root(request->root);

	walk->is_in_condition = true;
	rights_require_every_row(request->root);
	purge = purge_plan(root, walk->tables, request->delete_where,
					   request->sample_pages);

	/*
	 * The tables are locked now, and the query runs with the user's own settings.  Unlike our
	 * own scans, it does not give way to a process that waits for one of those locks.
	 */
	AtEOXact_GUC(true, nest_level);
	walk->is_wait_ours = false;
	purge_run(purge);
	walk->is_in_condition = false;
	walk->is_wait_ours = true;

	limit_lock_wait(walk);
	purge_follow(purge);
	gate_close_heap(root);
	walk->purge = purge;
}

static void
plan_one_heap(void *arg)
{
	Walk *walk = arg;
	Oid relid = walk->plan.relid;
	PurgedRows purged = {0};
	Relation heap;

	limit_lock_wait(walk);
	if (walk->purge == NULL)
		heap = gate_open_heap_under(walk->request->root, relid, true);
	else
	{
		heap = gate_open_heap_under(purge_named_table(walk->purge, walk->table),
									relid, false);
		purged = purge_rows(walk->purge, heap);
		if (OidIsValid(heap->rd_rel->reltoastrelid))
			walk->why_no_chunks = purge_add_chunks(walk->purge, heap);
	}
	plan_heap(&walk->plan, heap, walk->request, &purged);
}

/* What a user of extra_dead, or of a parent's name, may have expected and did not get. */
static List *
add_scope_notes(List *notes, const TableInfo *table, const PlanRequest *request)
{
	int64 ignored = request->nextra_dead - table->heap.assumed_dead;

	if (table->relid != request->root)
		return request->nextra_dead == 0 ?
				   notes :
				   lappend(notes,
						   "the TOAST values of extra_dead are not counted");

	if (find_inheritance_children(table->relid, NoLock) != NIL)
	{
		notes = lappend(
			notes,
			"its inheritance children are left out: ask for each, or for the database");
		if (request->nextra_dead > 0)
			notes = lappend(
				notes,
				"extra_dead is taken as TIDs of this table, not of its children: select them FROM ONLY it");
	}
	Assert(ignored >= 0);
	if (ignored > 0)
		notes = lappend(
			notes, psprintf("ignored %lld of extra_dead: repeated, or not a row",
							(long long) ignored));
	return notes;
}

/* Returns false if the heap is left out. */
static bool
plan_like_select(Walk *walk)
{
	const PlanRequest *request = walk->request;
	HeapPlan *plan = &walk->plan;
	Relation heap =
		listing_open_heap(request->root, plan->relid, &walk->skipped);

	if (heap == NULL)
		return false;

	/* Again, under the lock that we read with. */
	if (request->nextra_dead > 0)
		rights_require_every_row(plan->relid);
	plan_heap(plan, heap, request,
			  &(PurgedRows){plan->relid == request->root ? request->extra_dead :
														   NULL});
	plan->table->notes =
		add_scope_notes(plan->table->notes, plan->table, request);
	return true;
}

/* It is gone, or is no heap, or only another session could vacuum it. */
static bool
is_never_vacuumed(Oid relid)
{
	HeapTuple tuple = SearchSysCache1(RELOID, ObjectIdGetDatum(relid));
	Form_pg_class form;
	bool is_never;

	if (!HeapTupleIsValid(tuple))
		return true;
	form = (Form_pg_class) GETSTRUCT(tuple);
	is_never = form->relam != HEAP_TABLE_AM_OID ||
			   isOtherTempNamespace(form->relnamespace);
	ReleaseSysCache(tuple);
	return is_never;
}

static void
report_heap(Walk *walk, Oid relid, const char *skip_reason)
{
	HeapPlan *plan = &walk->plan;

	CHECK_FOR_INTERRUPTS();
	*plan = (HeapPlan){relid};
	if (walk->request->is_like_select)
	{
		if (!plan_like_select(walk))
			return;
	}
	else if (skip_reason == NULL)
		skip_reason = attempt(walk, plan_one_heap);
	if (skip_reason != NULL)
	{
		*plan = (HeapPlan){relid, skip_reason,
						   .is_never_vacuumed = is_never_vacuumed(relid)};
		for (RunKind kind = RUN_AUTOVACUUM; kind <= RUN_MANUAL; kind++)
		{
			RunPlan *run = palloc0(sizeof(RunPlan));

			run->kind = kind;
			plan->runs = lappend(plan->runs, run);
		}
	}
	walk->callback(plan, walk->callback_arg);
}

/* False for a table that has no storage.  One that is gone is reported as such. */
static bool
may_have_storage(Oid relid)
{
	char relkind = get_rel_relkind(relid);

	return relkind == '\0' || RELKIND_HAS_STORAGE(relkind);
}

static Oid
toast_relation_of(Oid relid)
{
	HeapTuple tuple = SearchSysCache1(RELOID, ObjectIdGetDatum(relid));
	Oid toastid;

	if (!HeapTupleIsValid(tuple))
		return InvalidOid;
	toastid = ((Form_pg_class) GETSTRUCT(tuple))->reltoastrelid;
	ReleaseSysCache(tuple);
	return toastid;
}

static void
report_table(Walk *walk, Oid table, const char *skip_reason,
			 MemoryContext context)
{
	MemoryContext old_context;
	Oid toastid;

	if (!may_have_storage(table))
		return;
	old_context = MemoryContextSwitchTo(context);
	walk->table = table;
	walk->why_no_chunks = "its table was skipped";
	report_heap(walk, table, skip_reason);

	/* Only now, as we may have waited for a rewrite, which makes a new one. */
	toastid = toast_relation_of(table);
	if (skip_reason == NULL && walk->purge != NULL)
		skip_reason = walk->why_no_chunks;
	else
		MemoryContextReset(context); /* it has no chunks of a purge */
	if (OidIsValid(toastid))
		report_heap(walk, toastid, skip_reason);
	MemoryContextSwitchTo(old_context);
	MemoryContextReset(context);
}

void
plan_each_heap(const PlanRequest *request, PlanCallback callback, void *arg)
{
	bool for_counts = request->delete_where == NULL && !request->is_like_select;
	Walk walk = {
		.request = request,
		.tables = listing_of_tables(request->root, for_counts,
									!request->is_like_select),
		.callback = callback,
		.callback_arg = arg,
	};
	MemoryContext context = AllocSetContextCreate(
		CurrentMemoryContext, "vacuum plan", ALLOCSET_DEFAULT_SIZES);
	const char *skip_all = NULL;
	List *further = NIL;
	ListCell *cell;

	if (request->delete_where != NULL)
		skip_all = attempt(&walk, run_condition);
	Assert((walk.purge != NULL) ==
		   (request->delete_where != NULL && skip_all == NULL));
	if (walk.purge != NULL)
		further = purge_further_tables(walk.purge, walk.tables);
	progress_refresh();

	foreach(cell, walk.tables)
		report_table(&walk, lfirst_oid(cell), skip_all, context);
	foreach(cell, further)
		report_table(&walk, lfirst_oid(cell),
					 purge_why_unknown(walk.purge, lfirst_oid(cell)), context);
	MemoryContextDelete(context);
	listing_warn_of_skipped(&walk.skipped);
}
