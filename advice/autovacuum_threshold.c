/*-------------------------------------------------------------------------
 *
 * autovacuum_threshold.c
 *	  When autovacuum will next start on a heap.
 *
 * It starts when the statistics count enough dead rows or enough inserted ones, or when the
 * table is near wraparound.  The first leaves the most dead rows, so we expect it unless the
 * statistics show that another will come sooner, or that rows hardly ever die.
 *
 * We do not model the wait for a worker.  From 19 on, workers take the due tables in the order
 * of their scores, so one that has only just passed its threshold waits for those further past.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <math.h>

#include "access/multixact.h"
#include "access/transam.h"
#include "access/xlog.h"
#include "postmaster/autovacuum.h"

#include "advice/heap_state.h"
#include "advice/table_counters.h"

/* A smaller part of the way to a trigger tells nothing of the future. */
#define ENOUGH_PROGRESS 0.1

/* A table is a log if it has had fewer updates and deletes than this for each insert. */
#define LOG_CHANGES_PER_INSERT 0.01

/* An option that is not set is negative, or below -1 where -1 means "never". */
#define OPTION_OR(options, field, lowest, setting) \
	((options) != NULL && (options)->field >= (lowest) ? (options)->field : \
														 (setting))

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

const char *
why_autovacuum_will_not_run(Relation heap)
{
	const AutoVacOpts *options = autovacuum_options(heap);

	if (is_near_wraparound(options, heap))
		return NULL;
	if (options != NULL && !options->enabled)
		return "it is turned off for this table";

	/* A standby's own setting says nothing of the primary's. */
	if (!AutoVacuumingActive() && !RecoveryInProgress())
		return "it is turned off for this server";
	return NULL;
}

/* One heap's way to its next autovacuum.  All is for the table at its scale. */
typedef struct Countdown
{
	TableCounters counters;
	double counted;	  /* dead rows that autovacuum knows of, or soon will */
	double uncounted; /* dead items beyond those */

	/* The counts at which it starts.  The second is 0 if inserts never start it. */
	double dead_due;
	double inserted_due;
	double inserted;
	double changes_to_analyze; /* negative if none will come */
} Countdown;

/* The factor keeps a product such as 0.29 * 100 from falling just short of 29. */
static double
first_count_above(double threshold)
{
	return threshold < 0 ? 0 : floor(threshold * (1 + 1e-12)) + 1;
}

static Countdown
countdown_begin(Relation heap, const HeapState *state, double scale)
{
	const AutoVacOpts *options = autovacuum_options(heap);
	TableCounters counters = table_counters_read(heap);
	double rows = Max(heap->rd_rel->reltuples, 0) * scale;
	double items = state->totals.dead_items;

	/* What this session has done, or a purge would do, is counted in a moment. */
	double soon =
		counters.dead_rows + counters.unreported_changes + state->purged_rows;
	double counted =
		RecoveryInProgress() ? items : Max(counters.dead_rows, Min(soon, items));
	double to_analyze =
		OPTION_OR(options, analyze_threshold, 0, autovacuum_anl_thresh) +
		OPTION_OR(options, analyze_scale_factor, 0, autovacuum_anl_scale) * rows +
		1 - counters.modified_since_analyze * scale;

	return (Countdown){
		.counters = counters,
		.counted = counted * scale,
		.uncounted = Max(items - counted, 0) * scale,
		.dead_due = first_count_above(dead_threshold(options, rows)),
		.inserted_due = first_count_above(insert_threshold(options, heap, rows)),
		.inserted = counters.inserted_since_vacuum * scale,
		.changes_to_analyze = heap->rd_rel->relkind == RELKIND_TOASTVALUE ?
								  -1 :
								  Max(to_analyze, 0),
	};
}

/* Autovacuum goes by its counter, however many rows are really dead. */
static double
deaths_to_dead_threshold(const Countdown *countdown, List **notes)
{
	double deaths = countdown->dead_due - countdown->counted;

	*notes = lappend(*notes, psprintf("autovacuum starts at %.0f dead rows",
									  countdown->dead_due));
	if (countdown->uncounted < ENOUGH_PROGRESS * countdown->dead_due)
		return deaths;

	*notes = lappend(
		*notes,
		psprintf(
			"it is not due, as its statistics have only %.0f of the %.0f that are dead, until an ANALYZE or a VACUUM counts them",
			countdown->counted, countdown->counted + countdown->uncounted));
	if (countdown->changes_to_analyze < 0)
		return deaths;
	return Min(deaths, Max(countdown->changes_to_analyze,
						   deaths - countdown->uncounted));
}

/* How many more rows die before it is due.  Adds notes that say why. */
static double
deaths_until_due(const Countdown *countdown, List **notes)
{
	const TableCounters *counters = &countdown->counters;
	double by_deaths = countdown->counted / countdown->dead_due;
	double by_inserts = countdown->inserted_due > 0 ?
							countdown->inserted / countdown->inserted_due :
							0;

	/* Counters that were reset have missed the rows that are dead now. */
	bool is_log =
		counters->inserted >= ENOUGH_CHANGES &&
		counters->changed < LOG_CHANGES_PER_INSERT * counters->inserted &&
		countdown->uncounted < ENOUGH_PROGRESS * countdown->dead_due;

	if (by_deaths >= 1 || by_inserts >= 1)
	{
		*notes =
			lappend(*notes, psprintf("autovacuum is due now, for its %s rows",
									 by_deaths >= 1 ? "dead" : "inserted"));
		return 0;
	}
	if (is_log && counters->changed == 0)
	{
		*notes = lappend(
			*notes,
			psprintf(
				"it has had no update or delete, so no row is expected to die before autovacuum starts %s",
				countdown->inserted_due > 0 ?
					psprintf("at %.0f inserted rows", countdown->inserted_due) :
					"to prevent wraparound"));
		return 0;
	}
	if (by_inserts >= ENOUGH_PROGRESS && by_inserts > by_deaths)
	{
		*notes = lappend(
			*notes,
			psprintf(
				"at the present mix of changes, autovacuum starts at %.0f inserted rows",
				countdown->inserted_due));
		return countdown->counted / by_inserts - countdown->counted;
	}
	if (is_log && countdown->inserted_due > 0 &&
		(counters->dead_rows < ENOUGH_CHANGES || by_inserts > by_deaths))
	{
		double deaths = (countdown->inserted_due - countdown->inserted) *
						counters->changed / counters->inserted;

		if (countdown->counted + deaths < countdown->dead_due)
		{
			*notes = lappend(
				*notes,
				psprintf(
					"it has had few updates and deletes, so autovacuum starts at %.0f inserted rows",
					countdown->inserted_due));
			return deaths;
		}
	}
	return deaths_to_dead_threshold(countdown, notes);
}

double
share_dying_before_autovacuum(Relation heap, const HeapState *state,
							  double scale, List **notes)
{
	const char *why_not = why_autovacuum_will_not_run(heap);
	double pages = state->totals.pages * scale;
	Countdown countdown;
	double dead_then;
	double new_items;

	if (is_near_wraparound(autovacuum_options(heap), heap))
	{
		*notes = lappend(*notes, "autovacuum is due now, to prevent wraparound");
		return 0;
	}

	countdown = countdown_begin(heap, state, scale);
	dead_then = countdown.counted + deaths_until_due(&countdown, notes);
	Assert(dead_then >= countdown.counted);
	if (why_not != NULL)
		*notes = lappend(
			*notes,
			psprintf(
				"but %s, so it will not run until wraparound forces it, and any number of rows can die",
				why_not));
	else if (dead_then > 0)
		*notes = lappend(
			*notes,
			psprintf(
				"this is a lower bound, as rows go on dying until a worker comes, which can take %d s (autovacuum_naptime), or longer if all are busy",
				autovacuum_naptime));
	if (RecoveryInProgress())
		*notes =
			lappend(*notes, unconstify(char *, countdown.counters.why_unknown));

	new_items =
		items_among_dead_rows(&countdown.counters, dead_then, pages) -
		items_among_dead_rows(&countdown.counters, countdown.counted, pages);
	return Min(Max(new_items, 0) / Max(state->totals.rows * scale, 1), 1);
}
