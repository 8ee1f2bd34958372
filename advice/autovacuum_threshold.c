/*-------------------------------------------------------------------------
 *
 * autovacuum_threshold.c
 *	  When autovacuum will next start on a heap.
 *
 * It starts when the statistics count enough dead rows or enough inserted ones, or when the
 * table is near wraparound.  The first leaves the most dead rows, so we expect it unless the
 * statistics show that another will come sooner.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/multixact.h"
#include "access/transam.h"
#include "access/xlog.h"
#include "postmaster/autovacuum.h"
#include "storage/bufmgr.h"
#include "utils/fmgrprotos.h"

#include "advice/heap_state.h"

/* Fewer changes, or a smaller part of the way to a trigger, tell nothing of the future. */
#define ENOUGH_CHANGES 100
#define ENOUGH_PROGRESS 0.1

/* An option that is not set is negative, or below -1 where -1 means "never". */
#define OPTION_OR(options, field, lowest, setting) \
	((options) != NULL && (options)->field >= (lowest) ? (options)->field : \
														 (setting))

/* The fields behind these functions differ from release to release. */
static double
statistic(PGFunction function, Relation heap)
{
	return DatumGetInt64(
		DirectFunctionCall1(function, ObjectIdGetDatum(RelationGetRelid(heap))));
}

/*
 * How many dead items that many dead rows make.  A HOT update makes none, so we go by the
 * table's history.  But a page that is filled to its fillfactor is pruned at the next visit,
 * which takes such a row out of the statistics.  So there is about one to a page at most,
 * and the rest must be items.
 */
static double
items_among(Relation heap, double dead_rows, double scale)
{
	double changes = statistic(pg_stat_get_tuples_updated, heap) +
					 statistic(pg_stat_get_tuples_deleted, heap);
	double hot_share =
		changes < ENOUGH_CHANGES ?
			0 :
			statistic(pg_stat_get_tuples_hot_updated, heap) / changes;
	double pages = RelationGetNumberOfBlocks(heap) * scale;

	return dead_rows - Min(dead_rows, pages) * hot_share;
}

double
expected_dead_items(Relation heap)
{
	return items_among(heap, statistic(pg_stat_get_dead_tuples, heap), 1);
}

static double
dead_threshold(const AutoVacOpts *options, double rows)
{
	double threshold =
		OPTION_OR(options, vacuum_threshold, 0, autovacuum_vac_thresh) +
		OPTION_OR(options, vacuum_scale_factor, 0, autovacuum_vac_scale) * rows;

#if PG_VERSION_NUM >= 180000
	int most =
		OPTION_OR(options, vacuum_max_threshold, -1, autovacuum_vac_max_thresh);

	if (most >= 0)
		threshold = Min(threshold, most);
#endif
	return threshold;
}

/* Negative if inserts start no VACUUM. */
static double
insert_threshold(const AutoVacOpts *options, Relation heap, double rows)
{
	int base =
		OPTION_OR(options, vacuum_ins_threshold, -1, autovacuum_vac_ins_thresh);

#if PG_VERSION_NUM >= 180000
	if (heap->rd_rel->relpages > 0)
		rows *=
			1 -
			Min((double) heap->rd_rel->relallfrozen / heap->rd_rel->relpages, 1);
#endif
	if (base < 0)
		return -1;
	return base + OPTION_OR(options, vacuum_ins_scale_factor, 0,
							autovacuum_vac_ins_scale) *
					  rows;
}

/* A table's option can only lower these limits. */
static bool
is_near_wraparound(const AutoVacOpts *options, Relation heap)
{
	int most_xids = OPTION_OR(options, freeze_max_age, 0, PG_INT32_MAX);
	int most_multis =
		OPTION_OR(options, multixact_freeze_max_age, 0, PG_INT32_MAX);
	int32 xids = ReadNextTransactionId() - heap->rd_rel->relfrozenxid;
	int32 multis = ReadNextMultiXactId() - heap->rd_rel->relminmxid;

	/* In recovery the server does not know how much room the multixacts' members have. */
	int server_multis = RecoveryInProgress() ?
							autovacuum_multixact_freeze_max_age :
							MultiXactMemberFreezeThreshold();

	return xids > Min(most_xids, autovacuum_freeze_max_age) ||
		   multis > Min(most_multis, server_multis);
}

double
share_dying_before_autovacuum(Relation heap, const HeapState *state,
							  double scale, List **notes)
{
	const AutoVacOpts *options = autovacuum_options(heap);
	double rows = Max(heap->rd_rel->reltuples, 0) * scale;
	double items_now = state->totals.dead_items * scale;

	/* The statistics lag, by as much as a whole transaction. */
	double dead_now =
		Max(statistic(pg_stat_get_dead_tuples, heap) * scale, items_now);
	double dead_then = dead_threshold(options, rows) + 1;
	double inserted_then = insert_threshold(options, heap, rows) + 1;
	double by_inserts = inserted_then <= 0 ?
							0 :
							statistic(pg_stat_get_ins_since_vacuum, heap) *
								scale / inserted_then;
	double new_items;
	char *reason;

	if (is_near_wraparound(options, heap))
	{
		*notes = lappend(*notes, "autovacuum is due now, to prevent wraparound");
		return 0;
	}

	if (dead_now >= dead_then || by_inserts >= 1)
	{
		reason = psprintf("autovacuum is due now, for its %s rows",
						  dead_now >= dead_then ? "dead" : "inserted");
		dead_then = dead_now;
	}
	else if (by_inserts >= ENOUGH_PROGRESS && by_inserts > dead_now / dead_then)
	{
		reason = psprintf(
			"at the present mix of changes, autovacuum starts at %.0f inserted rows",
			inserted_then);
		dead_then = dead_now / by_inserts;
	}
	else
		reason = psprintf("autovacuum starts at %.0f dead rows", dead_then);
	*notes = lappend(*notes, reason);
	if (!AutoVacuumingActive() || (options != NULL && !options->enabled))
		*notes = lappend(
			*notes,
			"but it is turned off here, and until wraparound forces it, any number of rows can die");

	new_items = items_among(heap, dead_then, scale) -
				items_among(heap, dead_now, scale);
	return Min(Max(new_items, 0) / Max(state->totals.rows * scale, 1), 1);
}
