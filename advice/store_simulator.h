/*-------------------------------------------------------------------------
 *
 * store_simulator.h
 *	  What VACUUM would do with a table, for a store and a setting.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_ADVICE_STORE_SIMULATOR_H
#define BENCH_ADVICE_STORE_SIMULATOR_H

#include "advice/table_info.h"

typedef enum AdviceStore
{
	ADVICE_ARRAY,
	ADVICE_CORE,
	ADVICE_CORE_SHARED,
	ADVICE_TIDSTORE,

	/* Only of interest on a server with our patch.  "Checked" is ours and core's together. */
	ADVICE_TIDSTORE_SHARED,
	ADVICE_CHECKED,
	ADVICE_CHECKED_SHARED
} AdviceStore;

/* The smallest settings that 14 to 16, and 17 and later, accept. */
#define MIN_ARRAY_KB 1024
#define MIN_TIDSTORE_KB 64

/* From simulate_one_pass_kb(): the array's cap of 1GB rules out one pass. */
#define NO_ONE_PASS_SETTING (-1)

/* VACUUM may bypass the indexes below both of these. */
#define BYPASS_SHARE_OF_PAGES 0.02
#define BYPASS_BYTES (32 * 1024 * 1024)

/* The most of a setting that the array can use. */
#define MAX_ARRAY_KB (1024 * 1024)

typedef struct Simulation
{
	int64 index_passes;
	double fills; /* of the memory: the passes, with the last as a fraction */
	bool bypassed;
	int64 peak_bytes;
} Simulation;

/* Settings of 2^n kB up to, but not including, 2^(n+1) kB are octave n. */
#define NUM_OCTAVES 32

/* Makes the forecasts for one table and one store. */
typedef struct Simulator
{
	const TableInfo *table;
	AdviceStore store;
	int heap_workers;
	bool modelled;	/* the real store is not run */
	bool too_large; /* to be run; unless modelled, there is no forecast */

	/* Private. */
	const struct StoreOps *ops;
	const struct StoreOps *beside; /* a second store that counts too, or NULL */
	struct Simulator *model;	   /* guides the search on a real store */
	size_t estimate;			   /* of the size that holds every dead TID */
	size_t need[NUM_OCTAVES];	   /* for one pass; 0 until known */
} Simulator;

/*
 * The shared memory that a parallel VACUUM takes for its dead TIDs, at any setting
 * from one that makes at most one pass upwards.  A copy outlives its table.
 */
typedef struct SharedNeed
{
	bool is_array;
	BlockNumber rel_pages;
	int64 bytes[NUM_OCTAVES];
} SharedNeed;

extern const char *advice_store_name(AdviceStore store);
extern AdviceStore advice_server_store(const VacuumSettings *settings,
									   bool parallel);

extern Simulator *simulator_create(const TableInfo *table, AdviceStore store,
								   int heap_workers, bool use_model);
extern Simulator *simulator_require(const TableInfo *table, AdviceStore store,
									int heap_workers, bool use_model);
extern Simulation simulate_at(Simulator *simulator, int64 setting_kb);
extern int64 simulate_one_pass_kb(Simulator *simulator);
extern int64 simulate_shared_bytes(Simulator *simulator, int64 setting_kb);
extern SharedNeed *simulate_shared_need(Simulator *simulator, int64 setting_kb);
extern int64 shared_need_at(const SharedNeed *need, int64 setting_kb);
extern List *simulator_notes(const Simulator *simulator, int64 one_pass_kb);

#endif /* BENCH_ADVICE_STORE_SIMULATOR_H */
