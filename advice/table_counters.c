/*-------------------------------------------------------------------------
 *
 * table_counters.c
 *	  What the server's cumulative statistics tell of a heap's dead rows.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/xlog.h"
#include "pgstat.h"
#include "storage/bufmgr.h"
#include "utils/fmgrprotos.h"
#include "utils/rel.h"

#include "advice/table_counters.h"

/* The fields behind these functions differ from release to release. */
static double
statistic(PGFunction function, Relation heap)
{
	return DatumGetInt64(
		DirectFunctionCall1(function, ObjectIdGetDatum(RelationGetRelid(heap))));
}

/*
 * A crash or a reset sets the counters to zero, and leaves no mark on the table.  They are
 * good again after a VACUUM or an ANALYZE, which count the dead rows anew.  Otherwise they
 * must have seen the table being filled.
 */
static const char *
find_why_unknown(Relation heap, const TableCounters *counters)
{
	if (RecoveryInProgress())
		return "a standby has no statistics of dead rows, so ask the primary";
	if (!pgstat_track_counts)
		return "there are no statistics of dead rows, as track_counts is off";
	if (statistic(pg_stat_get_vacuum_count, heap) > 0 ||
		statistic(pg_stat_get_autovacuum_count, heap) > 0 ||
		statistic(pg_stat_get_analyze_count, heap) > 0 ||
		statistic(pg_stat_get_autoanalyze_count, heap) > 0)
		return NULL;

	/* Half, since reltuples is an estimate and a table is extended ahead of need. */
	if (counters->inserted >= heap->rd_rel->reltuples / 2 &&
		counters->inserted + counters->changed >=
			RelationGetNumberOfBlocks(heap) / 2.0)
		return NULL;
	return heap->rd_rel->relkind == RELKIND_TOASTVALUE ?
			   "its statistics of dead rows were lost in a crash or a reset, until the next VACUUM" :
			   "its statistics of dead rows were lost in a crash or a reset, until the next ANALYZE or VACUUM";
}

TableCounters
table_counters_read(Relation heap)
{
	double inserted = statistic(pg_stat_get_tuples_inserted, heap);
	double deleted = statistic(pg_stat_get_tuples_deleted, heap);
	double unreported = statistic(pg_stat_get_xact_tuples_updated, heap) +
						statistic(pg_stat_get_xact_tuples_deleted, heap);
	TableCounters counters = {
		.inserted = inserted + statistic(pg_stat_get_xact_tuples_inserted, heap),
		.changed =
			statistic(pg_stat_get_tuples_updated, heap) + deleted + unreported,
		.hot_updated = statistic(pg_stat_get_tuples_hot_updated, heap) +
					   statistic(pg_stat_get_xact_tuples_hot_updated, heap),
		.unreported_changes = unreported,
		.inserts_rolled_back =
			inserted - deleted - statistic(pg_stat_get_live_tuples, heap),
		.dead_rows = statistic(pg_stat_get_dead_tuples, heap),
		.inserted_since_vacuum = statistic(pg_stat_get_ins_since_vacuum, heap),
		.modified_since_analyze = statistic(pg_stat_get_mod_since_analyze, heap),
	};

	counters.inserts_rolled_back = Max(counters.inserts_rolled_back, 0);
	counters.why_unknown = find_why_unknown(heap, &counters);
	return counters;
}

static double
hot_share(const TableCounters *counters)
{
	return counters->changed < ENOUGH_CHANGES ?
			   0 :
			   counters->hot_updated / counters->changed;
}

/*
 * A HOT update makes no item, so we go by the table's history.  But a page that is filled
 * to its fillfactor is pruned at the next visit, which takes such a row out of the
 * statistics.  So in a busy table there is about one to a page, and the rest are items.
 * That gives too many items for HOT updates in bulk, after which no page is pruned yet.
 */
double
items_among_dead_rows(const TableCounters *counters, double dead_rows,
					  double pages)
{
	Assert(dead_rows >= 0);
	if (hot_share(counters) >= 1)
		return 0;
	return dead_rows - Min(dead_rows, pages) * hot_share(counters);
}

/* After HOT updates in bulk, the number of the other changes sets a limit. */
double
expected_dead_items(const TableCounters *counters, double pages, List **notes)
{
	double dead_rows = counters->dead_rows + counters->unreported_changes;
	double not_from_changes =
		Max(dead_rows - counters->changed, counters->inserts_rolled_back);
	double limit = counters->changed - counters->hot_updated + not_from_changes;
	double items = Max(items_among_dead_rows(counters, dead_rows, pages),
					   Min(not_from_changes, dead_rows));
	double fewest = dead_rows * (1 - hot_share(counters));

	items = Min(items, limit);
	if (items > 2 * fewest + ENOUGH_CHANGES)
		*notes = lappend(
			*notes,
			psprintf("HOT updates leave no item, so there may be as few as %.0f",
					 fewest));
	return items;
}
