/*-------------------------------------------------------------------------
 *
 * progress.h
 *	  How far a running VACUUM has come.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_ADVICE_PROGRESS_H
#define BENCH_ADVICE_PROGRESS_H

#include "storage/block.h"

typedef enum VacuumPhase
{
	VACUUM_IN_SCAN,
	VACUUM_IN_INDEXES,
	VACUUM_IN_HEAP,
	VACUUM_IN_CLEANUP,
	VACUUM_IN_TRUNCATION, /* or later */
} VacuumPhase;

typedef struct Progress
{
	int pid;
	Oid role;
	bool is_autovacuum;
	int64 work_mem_kb;
	bool may_be_parallel;
	bool is_aggressive; /* these two are known from 19 on */
	bool is_failsafe;
	TransactionId xmin;	   /* its own cutoff is no later */
	const char *waits_for; /* such as "a lock", or NULL */

	VacuumPhase phase;
	int64 passes_done;
	bool has_scanned_indexes; /* or is doing so, which rules out a bypass */
	int indexes_done;		  /* in this phase; -1 before 17 */
	int64 stored_items; /* at most: before 17 it can be the last store's */

	/* The heap's blocks.  Those from "unfreed" to "scanned" are in its store. */
	BlockNumber unfreed;
	BlockNumber scanned;
	BlockNumber end;

	/* The autovacuum workers that share its cost limit, with itself. */
	int workers;
	double mean_workers; /* of those that vacuum, until it ends */
	int analyzers;
	double blocks_to_analyze;
} Progress;

/* Is it emptying its store, and not adding to it? */
static inline bool
progress_has_full_store(const Progress *progress)
{
	return progress->phase == VACUUM_IN_INDEXES ||
		   progress->phase == VACUUM_IN_HEAP;
}

/* Forget what this transaction has seen of other processes. */
extern void progress_refresh(void);

/* False if no VACUUM is at work on the heap, or pg_stat_progress_vacuum would hide it. */
extern bool progress_find(Oid relid, Progress *progress);

#endif /* BENCH_ADVICE_PROGRESS_H */
