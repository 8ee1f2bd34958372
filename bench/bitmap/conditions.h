/*-------------------------------------------------------------------------
 *
 * conditions.h
 *	  A plan in which each of a user's conditions is one input of a bitmap scan.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_BITMAP_CONDITIONS_H
#define BENCH_BITMAP_CONDITIONS_H

#include "executor/execdesc.h"

typedef struct Conditions
{
	Query *query; /* it returns the tableoid and the ctid of each row */
	const char *text;
	bool is_or;
	List *tables; /* for each condition, the OIDs of those that can have its rows */
} Conditions;

/* For _PG_init, after trial_init(). */
extern void conditions_init(void);

/*
 * Raises an error unless an index serves each of them.  It takes all the locks that the
 * plans will need.  Call these within trial_run().
 */
extern Conditions *conditions_prepare(Relation table, List *texts, bool is_or);
extern QueryDesc *conditions_start(const Conditions *conditions,
								   DestReceiver *receiver,
								   int instrument_options);

/* The bitmap heap scans of such a plan: one for each table, in the order of their turns. */
extern List *conditions_scans(QueryDesc *desc);

#endif /* BENCH_BITMAP_CONDITIONS_H */
