/*-------------------------------------------------------------------------
 *
 * vacuum_ranking.c
 *	  bench_vacuum_ranking: which relations lose most to extra index passes,
 *	  and the settings that would prevent them.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "advice/plan.h"
#include "common/call.h"

PG_FUNCTION_INFO_V1(bench_vacuum_ranking);

#define CONTAINER_SHM_BYTES (64 * 1024 * 1024)

/* How one kind of VACUUM fares with a relation. */
typedef struct Verdict
{
	int64 passes;
	int64 extra_bytes; /* of indexes, scanned after the first pass */
	int64 recommended_kb;
} Verdict;

typedef struct Entry
{
	Oid relid;
	int64 dead_items;
	int64 not_yet_removable;
	int64 index_bytes;
	Verdict manual;
	Verdict automatic; /* zeros for a temporary table */
	bool is_temp;
	int64 shared_bytes;
	SharedNeed *shared_need; /* NULL unless VACUUM is parallel */
	char *note;
} Entry;

typedef struct Ranking
{
	MemoryContext context;
	List *entries;
	int64 most_recommended_kb; /* for a manual VACUUM of any of them */
} Ranking;

static Verdict
judge_run(const RunPlan *run, int64 index_bytes)
{
	Verdict verdict = {run->passes.index_passes, 0, run->how.setting_kb};

	if (verdict.passes > 1)
	{
		verdict.extra_bytes = (verdict.passes - 1) * index_bytes;
		verdict.recommended_kb = recommend_memory_kb(
			run->how.store, run->passes.one_pass_kb, run->how.setting_kb);
	}
	return verdict;
}

static void
add_entry(const HeapPlan *plan, void *arg)
{
	Ranking *ranking = arg;
	const TableInfo *table = plan->table;
	const RunPlan *manual = llast(plan->runs);
	List *notes = manual->passes.store_notes;
	MemoryContext old_context;
	const char *note;
	Entry *entry = MemoryContextAlloc(ranking->context, sizeof(Entry));

	Assert(manual->kind == RUN_MANUAL);
	*entry = (Entry){
		.relid = table->relid,
		.dead_items = reported_dead_items(table),
		.not_yet_removable = table->heap.not_yet_removable,
		.index_bytes = table->index_bytes,
		.manual = judge_run(manual, table->index_bytes),
		.is_temp = table->is_temp,
		.shared_bytes = manual->passes.shared_bytes,
	};
	ranking->most_recommended_kb =
		Max(ranking->most_recommended_kb, entry->manual.recommended_kb);
	if (!table->is_temp)
	{
		const RunPlan *automatic = linitial(plan->runs);

		Assert(automatic->kind == RUN_AUTOVACUUM);
		entry->automatic = judge_run(automatic, table->index_bytes);
		if (notes == NIL)
			notes = automatic->passes.store_notes;
		if (table->autovacuum.doubt != NULL)
			notes = lappend(notes, unconstify(char *, table->autovacuum.doubt));
	}
	note = join_notes(table->notes, notes);

	old_context = MemoryContextSwitchTo(ranking->context);
	if (manual->how.is_parallel)
		entry->shared_need =
			memcpy(palloc(sizeof(SharedNeed)), manual->passes.shared_need,
				   sizeof(SharedNeed));
	entry->note = note != NULL ? pstrdup(note) : NULL;
	ranking->entries = lappend(ranking->entries, entry);
	MemoryContextSwitchTo(old_context);
}

static int
compare_entries(const ListCell *cell_a, const ListCell *cell_b)
{
	const Entry *a = lfirst(cell_a);
	const Entry *b = lfirst(cell_b);
	int64 extra_a = a->manual.extra_bytes + a->automatic.extra_bytes;
	int64 extra_b = b->manual.extra_bytes + b->automatic.extra_bytes;

	if (extra_a != extra_b)
		return extra_a > extra_b ? -1 : 1;
	if (a->dead_items != b->dead_items)
		return a->dead_items > b->dead_items ? -1 : 1;
	return (a->relid > b->relid) - (a->relid < b->relid);
}

static void
row_verdict(BenchCall *call, const Verdict *verdict)
{
	row_int8(call, verdict->passes);
	row_int8(call, verdict->extra_bytes);
	row_text(call, memory_setting_text(verdict->recommended_kb));
}

/*
 * There is one maintenance_work_mem for all tables, and a table that needs little
 * of it can still map more shared memory when another makes it larger.
 */
static int64
recommended_shared_bytes(const Ranking *ranking, const Entry *entry)
{
	if (entry->shared_need == NULL)
		return 0;
	return Max(shared_need_at(entry->shared_need, entry->manual.recommended_kb),
			   shared_need_at(entry->shared_need, ranking->most_recommended_kb));
}

static void
add_ranking_row(BenchCall *call, const Ranking *ranking, const Entry *entry,
				int64 rank)
{
	int64 recommended_bytes = recommended_shared_bytes(ranking, entry);
	List *notes = entry->note != NULL ? list_make1(entry->note) : NIL;

	/* The rest of a parallel VACUUM's state needs some room too. */
	if (Max(entry->shared_bytes, recommended_bytes) >
		CONTAINER_SHM_BYTES - 1024 * 1024)
		notes = lappend(
			notes,
			"too much for a 64MB /dev/shm: enlarge it, or use VACUUM (PARALLEL 0)");

	row_int8(call, rank);
	row_datum(call, REGCLASSOID, ObjectIdGetDatum(entry->relid));
	row_int8(call, entry->dead_items);
	row_int8(call, entry->not_yet_removable);
	row_int8(call, entry->index_bytes);
	row_verdict(call, &entry->manual);
	if (entry->is_temp)
		row_nulls(call, 3);
	else
		row_verdict(call, &entry->automatic);
	row_bool(call, entry->shared_need != NULL);
	row_int8(call, entry->shared_bytes);
	row_int8(call, recommended_bytes);
	row_text(call, join_notes(notes, NIL));
	row_end(call);
}

Datum
bench_vacuum_ranking(PG_FUNCTION_ARGS)
{
	BenchCall *call = bench_call_begin(fcinfo);
	PlanRequest request = plan_request_like_select(fcinfo, 0, 1);
	Ranking ranking = {CurrentMemoryContext};
	ListCell *cell;

	request.goal = GOAL_MEMORY;
	request.autovacuum = autovacuum_settings(request.function);
	plan_each_heap(&request, add_entry, &ranking);
	list_sort(ranking.entries, compare_entries);
	foreach(cell, ranking.entries)
	{
		CHECK_FOR_INTERRUPTS();
		add_ranking_row(call, &ranking, lfirst(cell),
						foreach_current_index(cell) + 1);
	}
	return bench_call_end(call);
}
