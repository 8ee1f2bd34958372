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

typedef struct Progress
{
	int pid;
	Oid role;
	bool is_autovacuum;
	int64 work_mem_kb;
	bool may_be_parallel;
	bool is_aggressive; /* these two are known from 19 on */
	bool is_failsafe;
	bool has_scanned_indexes; /* or is doing so, which rules out a bypass */

	/* The heap's blocks.  Those from "unfreed" to "scanned" are in its store. */
	BlockNumber unfreed;
	BlockNumber scanned;
	BlockNumber end;

	/* The share of a pass that those still need; 0 while the store is filling, too. */
	double pass_left;
	bool is_filling;
} Progress;

/* Forget what this transaction has seen of other processes. */
extern void progress_refresh(void);

/* False if no VACUUM is at work on the heap, or pg_stat_progress_vacuum would hide it. */
extern bool progress_find(Oid relid, Progress *progress);

#endif /* BENCH_ADVICE_PROGRESS_H */
