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

#include "advice/store_simulator.h"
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
judge_setting(Simulator *simulator, int64 setting_kb, List **notes)
{
	Verdict verdict = {simulate_at(simulator, setting_kb).index_passes, 0,
					   setting_kb};
	int64 one_pass_kb = 0;

	if (verdict.passes > 1)
	{
		one_pass_kb = simulate_one_pass_kb(simulator);
		verdict.extra_bytes =
			(verdict.passes - 1) * simulator->table->index_bytes;
		verdict.recommended_kb =
			recommend_memory_kb(simulator->store, one_pass_kb, setting_kb);
	}
	if (*notes == NIL)
		*notes = simulator_notes(simulator, one_pass_kb);
	return verdict;
}

static void
add_entry(const TableInfo *table, void *arg)
{
	Ranking *ranking = arg;
	Entry *entry = MemoryContextAllocZero(ranking->context, sizeof(Entry));
	VacuumSettings session = session_vacuum_settings();
	bool parallel = vacuum_is_parallel(table, table->policy, &session);
	Simulator *manual =
		simulator_require(table, advice_server_store(&session, parallel), false);
	MemoryContext old_context;
	List *notes = NIL;
	const char *note;

	entry->relid = table->relid;
	entry->dead_items = reported_dead_items(table);
	entry->not_yet_removable = table->heap.not_yet_removable;
	entry->index_bytes = table->index_bytes;
	entry->is_temp = table->is_temp;
	entry->manual = judge_setting(manual, maintenance_work_mem, &notes);
	ranking->most_recommended_kb =
		Max(ranking->most_recommended_kb, entry->manual.recommended_kb);
	if (parallel)
	{
		entry->shared_bytes =
			simulate_shared_bytes(manual, maintenance_work_mem);
		entry->shared_need =
			MemoryContextAlloc(ranking->context, sizeof(SharedNeed));
		*entry->shared_need =
			*simulate_shared_need(manual, entry->manual.recommended_kb);
	}

	if (!table->is_temp)
	{
		TableInfo as_autovacuum = *table;
		const VacuumSettings *settings = &table->autovacuum;
		AdviceStore store = advice_server_store(
			settings,
			vacuum_is_parallel(table, table->autovacuum_policy, settings));
		Simulator *automatic = manual;

		as_autovacuum.policy = table->autovacuum_policy;
		if (store != manual->store || as_autovacuum.policy != table->policy)
			automatic = simulator_require(&as_autovacuum, store, false);
		entry->automatic =
			judge_setting(automatic, settings->value[SETTING_WORK_MEM], &notes);
		if (settings->doubt != NULL)
			notes = lappend(notes, unconstify(char *, settings->doubt));
	}
	note = join_notes(table->notes, notes);

	old_context = MemoryContextSwitchTo(ranking->context);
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
	TableScope scope = arg_table_scope(fcinfo, 0, 1);
	VacuumSettings autovacuum = autovacuum_settings(fcinfo->flinfo->fn_oid);
	Ranking ranking = {CurrentMemoryContext};
	ListCell *cell;

	scope.autovacuum = &autovacuum;
	read_each_table(&scope, add_entry, &ranking);
	list_sort(ranking.entries, compare_entries);
	foreach(cell, ranking.entries)
	{
		CHECK_FOR_INTERRUPTS();
		add_ranking_row(call, &ranking, lfirst(cell),
						foreach_current_index(cell) + 1);
	}
	return bench_call_end(call);
}
