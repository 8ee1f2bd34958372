/*-------------------------------------------------------------------------
 *
 * workers.h
 *	  Races in which parallel workers take each turn together, on a shared store.
 *
 * The leader's run_heat creates the stores and calls the turns.  Each worker then runs
 * take_turn, attached to that store.  If no worker started, the leader runs it.
 *
 * If anything fails, the transaction's abort stops the workers and frees every segment.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_HARNESS_WORKERS_H
#define BENCH_HARNESS_WORKERS_H

#include "postmaster/bgworker_internals.h"
#include "storage/dsm.h"
#include "storage/shm_toc.h"

#include "bench/harness/race.h"

#define MAX_WORKERS MAX_PARALLEL_WORKER_LIMIT
#define MAX_WORKER_INPUTS 5

typedef struct Workers Workers;

/* A constant, since an address means nothing in another process. */
typedef struct WorkerJob
{
	const char *entry; /* our exported function that calls workers_main() */

	/* Its phases, flags, state_size and run_heat, whose argument is the Workers. */
	Course course;

	/* NULL for a contender that is not to run. */
	const StoreType *(*store_type)(const Workers *workers, int contender);
	void (*take_turn)(Workers *workers, Store *store);
} WorkerJob;

typedef struct WorkerInput
{
	void *data;
	size_t bytes;
} WorkerInput;

typedef struct WorkerTurn
{
	int phase;
	int round;
	size_t store_bytes;

	/* Private. */
	int contender;
	int lane;
	char name[NAMEDATALEN]; /* the contender's, or the control's */
	StoreHandle handle;
} WorkerTurn;

/* Each process has its own. */
struct Workers
{
	/* Set by the leader.  During the race, all see the same copy of each input. */
	const WorkerJob *job;
	WorkerInput inputs[MAX_WORKER_INPUTS];
	void *leader_state; /* NULL in a worker */

	int nlaunched;
	int nprocesses; /* that take the turns */
	int number;		/* of this one among them, from 0 */
	WorkerTurn turn;
	uint64 start_ns; /* of this one's clocks, by wall_clock_ns() */

	/* Private. */
	struct WorkersShared *shared;
	int timed_phase;
	Stopwatch watch;
};

/* For the leader: launch up to so many workers, run the race, and wait for their exit. */
extern RaceResult *workers_race(Workers *workers, BenchCall *call,
								FunctionCallInfo fcinfo, int nworkers,
								int ncontenders);

/* Returns "note", which may be NULL, and says if the workers outnumber the cores. */
extern const char *workers_note(const Workers *workers, const char *note);

/* For run_heat.  A call returns when all have taken the turn, and adds up their clocks. */
extern Store *workers_create_store(Workers *workers, Heat *heat, Runner *runner,
								   StoreParams params);
extern void workers_call_turn(Workers *workers, Runner *runner, int phase,
							  int round);

extern void workers_main(const WorkerJob *job, shm_toc *toc);

/* For take_turn: wait for the other processes. */
extern void workers_meet(Workers *workers);

/*
 * The first meets the others, and shows the activity.  A phase's operations and counters
 * are the sums of all processes.  Its time is what a user waits: from the first one's
 * start to the last one's end.
 */
extern void workers_start_clocks(Workers *workers, int phase,
								 const char *activity);
extern void workers_stop_clocks(Workers *workers, uint64 operations);

#endif /* BENCH_HARNESS_WORKERS_H */
