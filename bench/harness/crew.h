/*-------------------------------------------------------------------------
 *
 * crew.h
 *	  Parallel workers that take the turns of a race together.
 *
 * 	leader								each worker
 *
 * 	crew = crew_create(...);			crew = crew_join(toc);
 * 	crew_launch(crew);					while (crew_await_turn(crew))
 * 	... describe a turn in a part ...		take_turn(...);
 * 	if (crew_call_turn(crew))
 * 		take_turn(...);
 * 	crew_dismiss(crew);
 *
 * The participants of a turn are the workers, or the leader if there is none.  If
 * anything fails, the transaction's abort stops the workers and frees every segment.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_HARNESS_CREW_H
#define BENCH_HARNESS_CREW_H

#include "fmgr.h"
#include "postmaster/bgworker_internals.h"
#include "storage/dsm.h"
#include "storage/shm_toc.h"

#include "bench/harness/stopwatch.h"

#define CREW_MAX_WORKERS MAX_PARALLEL_WORKER_LIMIT

typedef struct Crew Crew;

/* Memory that all see.  It starts as a copy of "data", or as zeros if that is NULL. */
typedef struct CrewPart
{
	const void *data;
	size_t bytes;
} CrewPart;

/* What some participants did in a turn.  It lies in a part, and starts as zeros. */
typedef struct Tally
{
	/* From the first one's start to the last one's end. */
	uint64 start_ns;
	uint64 end_ns;
	Measurement measured; /* the sum of theirs */
	uint64 count;
} Tally;

/* For the leader.  "entry" names the workers' function in our library. */
extern Crew *crew_create(FunctionCallInfo fcinfo, const char *entry,
						 int nworkers, const CrewPart *parts, int nparts);
extern size_t crew_copied_bytes(const Crew *crew);
extern int crew_launch(Crew *crew); /* returns how many started */
extern void crew_dismiss(Crew *crew);

/* Returns false when the workers have taken the turn, and true if there are none. */
extern bool crew_call_turn(Crew *crew);

/* The counters are the participants' sums, but the time is what a user waits. */
extern void tally_add_to(Stopwatch *watch, Tally tally, uint64 operations);

/* For a worker.  The second ends the turn before, and returns false if it was the last. */
extern Crew *crew_join(shm_toc *toc);
extern bool crew_await_turn(Crew *crew);

/* For all.  Parts are numbered as they were given, and participants from 0. */
extern void *crew_part(const Crew *crew, int number);
extern int crew_size(const Crew *crew);
extern int crew_my_number(const Crew *crew);

/* Wait for the other participants.  Returns true in one of them. */
extern bool crew_meet(Crew *crew);

/* The first meets, shows the activity, and returns the "start_ns" for the second. */
extern uint64 crew_start_clocks(Crew *crew, Stopwatch *watch,
								const char *activity);
extern void crew_stop_clocks(Crew *crew, Tally *tally, Stopwatch *watch,
							 uint64 start_ns, uint64 count);

/* A process faults on its first use of each shared page, which is start-up cost. */
extern void map_pages(const void *memory, size_t bytes);

#endif /* BENCH_HARNESS_CREW_H */
