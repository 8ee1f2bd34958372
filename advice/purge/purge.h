/*-------------------------------------------------------------------------
 *
 * purge.h
 *	  What a user's DELETE would remove, found by SELECTs with that user's rights.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_ADVICE_PURGE_PURGE_H
#define BENCH_ADVICE_PURGE_PURGE_H

#include "nodes/pg_list.h"
#include "utils/relcache.h"

#include "tidstore.h"

typedef struct Purge Purge;

/* What it leaves dead in one heap. */
typedef struct PurgedRows
{
	ArtTidStore *tids; /* or NULL */

	/* If not 0, "tids" are only those in heap_sample_blocks() of so many pages. */
	BlockNumber sampled_from;
	double unplaced;	 /* further rows, of which we know only the number */
	double new_versions; /* live rows that its updates add */
	bool is_estimate;
	List *notes;
} PurgedRows;

/*
 * Call these three in turn, inside one read_only_try().  The first takes the locks of the
 * condition's query on root and the "tables" under it, and the second runs that query.
 * Their errors are those of the user's own query.  The third follows the foreign keys.
 */
extern Purge *purge_plan(Relation root, List *tables, const char *condition,
						 int64 sample_pages);
extern void purge_run(Purge *purge);
extern void purge_follow(Purge *purge);

/* The OIDs of the tables beyond those under root that foreign keys lead to. */
extern List *purge_further_tables(const Purge *purge, List *tables);

/* Why the rows of such a table could not be found, or NULL. */
extern const char *purge_why_unknown(const Purge *purge, Oid table);

/* The table whose name gives the user the right to read that one. */
extern Oid purge_named_table(const Purge *purge, Oid table);

/* For one of all those tables, or for a TOAST relation whose chunks were added. */
extern PurgedRows purge_rows(const Purge *purge, Relation heap);

/*
 * Find the chunks of the values of a table's rows, in the current context.  Returns why
 * that cannot be done, or NULL.
 */
extern const char *purge_add_chunks(Purge *purge, Relation table);

#endif /* BENCH_ADVICE_PURGE_PURGE_H */
