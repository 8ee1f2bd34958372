/*-------------------------------------------------------------------------
 *
 * workload.h
 *	  Synthetic tables: their dead TIDs, and the probes of their index.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_WORKLOAD_WORKLOAD_H
#define BENCH_WORKLOAD_WORKLOAD_H

#include "bench/harness/workload/input.h"
#include "bench/harness/workload/sample.h"

#define MAX_TABLE_BLOCKS ((int64) MaxBlockNumber + 1)

/* The dead_fraction of a workload that is not defined by one. */
#define NO_FRACTION (-1.0)

/* In the first "consecutive_blocks" of every "block_step". */
typedef struct DeadPattern
{
	int dead_per_block; /* as far as the block has rows */
	int offset_step;
	uint64 consecutive_blocks;
	uint64 block_step;
} DeadPattern;

typedef struct Workload
{
	const char *name;
	uint64 blocks;
	int rows_per_block;
	ProbeOrder index_order;
	void (*generate)(const struct Workload *workload,
					 PassInput *input); /* adds the dead TIDs */
	double dead_fraction;
	const char *description;

	DeadPattern pattern; /* for dead_in_pattern */
	bool uneven;		 /* rows_per_block is only the most that one has */
	bool high_blocks;	 /* the table ends at the last block number */
	bool random_load;	 /* blocks reach the store in random order */
} Workload;

/* A list of workloads, which is what a SQL function chooses from. */
typedef struct WorkloadCatalog
{
	const char *kind;
	const Workload *workloads;
	int count;
} WorkloadCatalog;

/* catalog.c */
extern const WorkloadCatalog standard_workloads;
extern const WorkloadCatalog other_shapes;

extern Workload workload_by_name(const WorkloadCatalog *catalog,
								 const char *typed);
extern void dead_in_pattern(const Workload *workload, PassInput *input);

/* workload.c */
extern BlockNumber workload_first_block(const Workload *workload);
extern int workload_rows_in_block(const Workload *workload, uint64 block);
extern PassInput *workload_generate(const Workload *workload);
extern void probe_dead_tids(PassInput *input, ProbeOrder order);

#endif /* BENCH_WORKLOAD_WORKLOAD_H */
