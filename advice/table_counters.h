/*-------------------------------------------------------------------------
 *
 * table_counters.h
 *	  What the server's cumulative statistics tell of a heap's dead rows.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_ADVICE_TABLE_COUNTERS_H
#define BENCH_ADVICE_TABLE_COUNTERS_H

#include "utils/relcache.h"

/* Fewer changes tell nothing of a table's habits. */
#define ENOUGH_CHANGES 100

typedef struct TableCounters
{
	/* Since the counters were reset, with those that this session has yet to report. */
	double inserted;
	double changed;		/* updated or deleted */
	double hot_updated; /* of those */
	double unreported_changes;
	double inserts_rolled_back; /* an estimate */

	/* As autovacuum sees them. */
	double dead_rows;
	double inserted_since_vacuum;
	double modified_since_analyze;

	/* Why dead_rows may be any amount too low, or NULL. */
	const char *why_unknown;
} TableCounters;

extern TableCounters table_counters_read(Relation heap);

/* How many dead items so many dead rows will make in so many pages, at most. */
extern double items_among_dead_rows(const TableCounters *counters,
									double dead_rows, double pages);

/* The most dead items that a scan is likely to find now.  It may add a note. */
extern double expected_dead_items(const TableCounters *counters, double pages,
								  List **notes);

#endif /* BENCH_ADVICE_TABLE_COUNTERS_H */
