/*-------------------------------------------------------------------------
 *
 * vacuum_settings.c
 *	  bench_vacuum_settings: the memory that gives every heap of the database one pass.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <sys/statvfs.h>
#include <unistd.h>

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "port/pg_bitutils.h"
#include "postmaster/autovacuum.h"
#include "storage/dsm_impl.h"
#include "utils/builtins.h"

#include "advice/plan.h"
#include "common/call.h"

PG_FUNCTION_INFO_V1(bench_vacuum_settings);

/* The rest of a parallel VACUUM's state. */
#define OTHER_SHARED_BYTES (1024 * 1024)

/* The most that any heap needs of something, and which heap that is. */
typedef struct Most
{
	int64 amount;
	Oid relid;
} Most;

/* Of one kind of VACUUM. */
typedef struct MemoryNeed
{
	AdviceStore store;
	int64 current_kb;
	Most one_pass_kb; /* PG_INT64_MAX where no setting makes one pass */
	bool is_short;	  /* some heap takes more than one pass now */
	Most shared_now;

	/* A SharedNeed for all parallel heaps, as the setting to come is not known yet. */
	Most array_pages;
	Most shared_bytes[NUM_OCTAVES];
} MemoryNeed;

typedef struct Needs
{
	MemoryNeed manual;
	MemoryNeed autovacuum;
	int64 nskipped;

	/* Those of them that may need more than all the others, and the first. */
	int64 nunknown;
	Oid unknown;
	char *why_unknown;
	MemoryContext context;
} Needs;

static void
keep_most(Most *most, int64 amount, Oid relid)
{
	if (amount > most->amount)
		*most = (Most){amount, relid};
}

static void
add_heap(const HeapPlan *plan, void *arg)
{
	Needs *needs = arg;
	ListCell *cell;

	if (plan->skip_reason != NULL)
	{
		needs->nskipped++;
		if (!plan->is_never_vacuumed && needs->nunknown++ == 0)
		{
			needs->unknown = plan->relid;
			needs->why_unknown =
				MemoryContextStrdup(needs->context, plan->skip_reason);
		}
		return;
	}
	foreach(cell, plan->runs)
	{
		const RunPlan *run = lfirst(cell);
		const PassEstimate *passes = &run->passes;
		MemoryNeed *need =
			run->kind == RUN_MANUAL ? &needs->manual : &needs->autovacuum;

		need->is_short |= passes->index_passes > 1;
		if (passes->index_passes > 0)
			keep_most(&need->one_pass_kb,
					  passes->one_pass_kb == NO_ONE_PASS_SETTING ?
						  PG_INT64_MAX :
						  passes->one_pass_kb,
					  plan->relid);
		if (!run->how.is_parallel)
			continue;
		keep_most(&need->shared_now, passes->shared_bytes, plan->relid);
		if (passes->shared_need->is_array)
			keep_most(&need->array_pages,
					  Max(passes->shared_need->rel_pages, 1), plan->relid);
		for (int octave = 0; octave < NUM_OCTAVES; octave++)
			keep_most(&need->shared_bytes[octave],
					  passes->shared_need->bytes[octave], plan->relid);
	}
}

static int64
recommended_kb(const MemoryNeed *need)
{
	int64 kb = need->one_pass_kb.amount;

	if (!need->is_short)
		return need->current_kb;
	return recommend_memory_kb(need->store,
							   kb == PG_INT64_MAX ? NO_ONE_PASS_SETTING : kb,
							   need->current_kb);
}

static const char *
name_heap(Oid relid)
{
	return DatumGetCString(
		DirectFunctionCall1(regclassout, ObjectIdGetDatum(relid)));
}

static const char *
describe_bytes(int64 bytes)
{
	return TextDatumGetCString(
		DirectFunctionCall1(pg_size_pretty, Int64GetDatum(bytes)));
}

static List *
explain_memory(const MemoryNeed *need, bool is_complete)
{
	const Most *most = &need->one_pass_kb;

	if (!OidIsValid(most->relid))
		return list_make1(is_complete ?
							  "no table needs an index pass" :
							  "no table that was read needs an index pass");
	if (most->amount == PG_INT64_MAX)
		return list_make1(psprintf(
			"%s needs more than the 1GB that VACUUM can use before PostgreSQL 17, so vacuum it more often",
			name_heap(most->relid)));
	return list_make1(psprintf("%s needs the most for one pass, %lld kB, %s",
							   name_heap(most->relid), (long long) most->amount,
							   need->is_short ? "to which this adds a quarter" :
							   is_complete ? "so the present value is enough" :
											 "of the tables that were read"));
}

/* An explicit value also keeps the workers from each taking a raised maintenance_work_mem. */
static List *
explain_workers(const MemoryNeed *need, bool is_complete)
{
#if PG_VERSION_NUM >= 180000
	int workers = Min(autovacuum_max_workers, autovacuum_worker_slots);
#else
	int workers = autovacuum_max_workers;
#endif

	int64 each_kb = recommended_kb(need);
	int64 total =
		(need->store == ADVICE_ARRAY ? Min(each_kb, MAX_ARRAY_KB) : each_kb) *
		1024 * workers;
	int64 machine = (int64) sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
	List *reasons =
		lappend(explain_memory(need, is_complete),
				psprintf("%d autovacuum workers can take %s together", workers,
						 describe_bytes(total)));

	if (machine > 0 && total > machine - (int64) NBuffers * BLCKSZ)
		reasons = lappend(
			reasons,
			"that is more than this machine has beside shared_buffers: use fewer workers, or vacuum that table more often");
	if (autovacuum_work_mem == -1)
		reasons = lappend(
			reasons, "until this is set, they follow maintenance_work_mem");
	return reasons;
}

static List *
explain_shared(const Most *need, const Most *autovacuum)
{
	List *reasons;
	struct statvfs shm;

	if (!OidIsValid(need->relid))
		return list_make1("no table that was read is vacuumed in parallel");
	reasons = list_make1(psprintf(
		"not a setting: a parallel VACUUM of %s maps this much, and about 1 MB more",
		name_heap(need->relid)));
	if (OidIsValid(autovacuum->relid))
		reasons = lappend(
			reasons,
			psprintf(
				"each autovacuum worker can map up to %s, except for a table with autovacuum_parallel_workers = 0",
				describe_bytes(autovacuum->amount)));
	if (dynamic_shared_memory_type == DSM_IMPL_POSIX &&
		statvfs("/dev/shm", &shm) == 0)
	{
		int64 available = (int64) shm.f_bavail * shm.f_frsize;

		reasons = lappend(
			reasons,
			psprintf(
				"/dev/shm has %s free%s", describe_bytes(available),
				available < need->amount + OTHER_SHARED_BYTES ?
					", which is too little: enlarge it, or use VACUUM (PARALLEL 0)" :
					""));
	}
	return reasons;
}

static Most
shared_need_then(const MemoryNeed *need)
{
	int64 kb = recommended_kb(need);
	SharedNeed array = {true, need->array_pages.amount};
	Most then = need->shared_bytes[pg_leftmost_one_pos64(kb)];

	if (OidIsValid(need->array_pages.relid))
		then = (Most){shared_need_at(&array, kb), need->array_pages.relid};
	return kb != need->current_kb && then.amount > need->shared_now.amount ?
			   then :
			   need->shared_now;
}

static void
add_row(BenchCall *call, const Needs *needs, const char *name,
		int64 current_bytes, int64 kb, Oid relid, List *reasons)
{
	if (needs->nunknown > 0)
		reasons = lappend(
			reasons,
			"this is a lower bound, as a skipped relation may need more");
	if (needs->nskipped > 0)
		reasons = lappend(
			reasons,
			psprintf("skipped relations, which bench_vacuum_plan() lists: %lld",
					 (long long) needs->nskipped));
	row_text(call, name);
	row_int8(call, current_bytes);
	row_int8(call, kb * 1024);
	row_text(call, memory_setting_text(kb));
	row_text(call, join_notes(reasons, NIL));
	if (OidIsValid(relid))
		row_datum(call, REGCLASSOID, ObjectIdGetDatum(relid));
	else
		row_nulls(call, 1);
	row_end(call);
}

static void
warn_of_unknown(const Needs *needs)
{
	ereport(WARNING,
			errmsg_plural(
				"the settings may be too low, as %lld relation was skipped",
				"the settings may be too low, as %lld relations were skipped",
				needs->nunknown, (long long) needs->nunknown),
			errdetail("For %s, the reason is: %s.", name_heap(needs->unknown),
					  needs->why_unknown),
			errhint("bench_vacuum_plan() gives the reason for each."));
}

Datum
bench_vacuum_settings(PG_FUNCTION_ARGS)
{
	BenchCall *call = bench_call_begin(fcinfo);
	PlanRequest request = plan_request_begin(fcinfo, 0, 1, 2);
	Needs needs = {
		.context = CurrentMemoryContext,
		.manual = {advice_server_store(&request.manual, false),
				   request.manual.value[SETTING_WORK_MEM]},
		.autovacuum = {advice_server_store(&request.autovacuum, false),
					   request.autovacuum.value[SETTING_WORK_MEM]},
	};
	Most shared;
	Most shared_by_autovacuum;

	request.goal = GOAL_MEMORY;
	plan_each_heap(&request, add_heap, &needs);
	if (needs.nunknown > 0)
		warn_of_unknown(&needs);
	shared = shared_need_then(&needs.manual);
	shared_by_autovacuum = shared_need_then(&needs.autovacuum);
	keep_most(&shared, shared_by_autovacuum.amount, shared_by_autovacuum.relid);

	add_row(call, &needs, "maintenance_work_mem", needs.manual.current_kb * 1024,
			recommended_kb(&needs.manual), needs.manual.one_pass_kb.relid,
			explain_memory(&needs.manual, needs.nunknown == 0));
	add_row(
		call, &needs, "autovacuum_work_mem", needs.autovacuum.current_kb * 1024,
		recommended_kb(&needs.autovacuum), needs.autovacuum.one_pass_kb.relid,
		explain_workers(&needs.autovacuum, needs.nunknown == 0));
	add_row(call, &needs, "shared_memory",
			TYPEALIGN64(1024, Max(needs.manual.shared_now.amount,
								  needs.autovacuum.shared_now.amount)),
			TYPEALIGN64(1024, shared.amount) / 1024, shared.relid,
			explain_shared(&shared, &shared_by_autovacuum));
	return bench_call_end(call);
}
