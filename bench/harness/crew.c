/*-------------------------------------------------------------------------
 *
 * crew.c
 *	  Parallel workers that take the turns of a race together.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/parallel.h"
#include "access/xact.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "storage/barrier.h"
#include "storage/spin.h"
#include "utils/lsyscache.h"
#include "utils/wait_event.h"

#include "bench/harness/crew.h"
#include "common/memory.h"

/* Keys in the parallel context's table of contents. */
#define KEY_MUSTER 1
#define KEY_FIRST_PART 2

#define SMALLEST_PAGE_SIZE 4096

typedef struct Muster
{
	/* Leader and workers meet here before and after each turn. */
	Barrier with_leader;
	Barrier participants;
	int nparticipants;
	bool dismissed;
	slock_t mutex; /* for all tallies */
} Muster;

struct Crew
{
	shm_toc *toc;
	Muster *muster;
	bool in_turn; /* of a worker */

	/* The leader's only. */
	ParallelContext *context;
	const void **uncopied; /* the parts that no worker will need */
	size_t copied_bytes;
};

static void
meet_leader(Crew *crew)
{
	BarrierArriveAndWait(&crew->muster->with_leader, PG_WAIT_EXTENSION);
}

static void *
share_part(Crew *crew, uint64 key, CrewPart part)
{
	const size_t step = 16 * 1024 * 1024;
	char *copy = shm_toc_allocate(crew->toc, part.bytes);

	if (part.data == NULL)
		memset(copy, 0, part.bytes);
	for (size_t done = 0; part.data != NULL && done < part.bytes; done += step)
	{
		CHECK_FOR_INTERRUPTS();
		memcpy(copy + done, (const char *) part.data + done,
			   Min(step, part.bytes - done));
	}
	shm_toc_insert(crew->toc, key, copy);
	return copy;
}

Crew *
crew_create(FunctionCallInfo fcinfo, const char *entry, int nworkers,
			const CrewPart *parts, int nparts)
{
	Crew *crew = palloc0(sizeof(Crew));
	ParallelContext *context;
	char *library;
	char *symbol;

	if (IsInParallelMode())
		ereport(ERROR, errcode(ERRCODE_INVALID_TRANSACTION_STATE),
				errmsg("cannot run %s() during a parallel operation",
					   get_func_name(fcinfo->flinfo->fn_oid)));

	/* Workers load the library by the name that our own function has for it. */
	fmgr_symbol(fcinfo->flinfo->fn_oid, &library, &symbol);
	EnterParallelMode();
	context = crew->context = CreateParallelContext(library, entry, nworkers);

	crew->uncopied = palloc0(nparts * sizeof(void *));
	shm_toc_estimate_keys(&context->estimator, 1 + nparts);
	shm_toc_estimate_chunk(&context->estimator, sizeof(Muster));
	for (int i = 0; i < nparts; i++)
	{
		if (nworkers == 0 && parts[i].data != NULL)
		{
			crew->uncopied[i] = parts[i].data;
			continue;
		}
		shm_toc_estimate_chunk(&context->estimator, parts[i].bytes);
		crew->copied_bytes += parts[i].data != NULL ? parts[i].bytes : 0;
	}
	memory_limit_require(crew->copied_bytes, "the workers' copy of the input");

	InitializeParallelDSM(context);
	crew->toc = context->toc;
	crew->muster =
		share_part(crew, KEY_MUSTER, (CrewPart){NULL, sizeof(Muster)});
	for (int i = 0; i < nparts; i++)
	{
		if (crew->uncopied[i] == NULL)
			share_part(crew, KEY_FIRST_PART + i, parts[i]);
	}
	return crew;
}

size_t
crew_copied_bytes(const Crew *crew)
{
	return crew->copied_bytes;
}

int
crew_launch(Crew *crew)
{
	ParallelContext *context = crew->context;
	Muster *muster = crew->muster;
	int places = context->nworkers + 1;

	SpinLockInit(&muster->mutex);

	/*
	 * How many workers there are is known only once they run.  Book a place at
	 * the barrier for each and for us, then give back those not needed.
	 */
	BarrierInit(&muster->with_leader, 0);
	for (int i = 0; i < places; i++)
		BarrierAttach(&muster->with_leader);
	LaunchParallelWorkers(context);
	WaitForParallelWorkersToAttach(context);
	for (; places > context->nworkers_launched + 1; places--)
		BarrierDetach(&muster->with_leader);
	muster->nparticipants = Max(context->nworkers_launched, 1);
	BarrierInit(&muster->participants, muster->nparticipants);
	return context->nworkers_launched;
}

bool
crew_call_turn(Crew *crew)
{
	meet_leader(crew);
	meet_leader(crew);
	return crew->context->nworkers_launched == 0;
}

void
crew_dismiss(Crew *crew)
{
	crew->muster->dismissed = true;
	meet_leader(crew);
	WaitForParallelWorkersToFinish(crew->context);
	DestroyParallelContext(crew->context);
	ExitParallelMode();
}

void
tally_add_to(Stopwatch *watch, Tally tally, uint64 operations)
{
	tally.measured.operations = operations;
	tally.measured.ns = Max(tally.end_ns - tally.start_ns, 1);
	measurement_add(&watch->total, &tally.measured);
}

Crew *
crew_join(shm_toc *toc)
{
	Crew *crew = palloc0(sizeof(Crew));

	crew->toc = toc;
	crew->muster = shm_toc_lookup(toc, KEY_MUSTER, false);
	stopwatch_prepare(CurrentMemoryContext);
	return crew;
}

bool
crew_await_turn(Crew *crew)
{
	if (crew->in_turn)
		meet_leader(crew);
	meet_leader(crew);
	crew->in_turn = !crew->muster->dismissed;
	return crew->in_turn;
}

void *
crew_part(const Crew *crew, int number)
{
	if (crew->uncopied != NULL && crew->uncopied[number] != NULL)
		return unconstify(void *, crew->uncopied[number]);
	return shm_toc_lookup(crew->toc, KEY_FIRST_PART + number, false);
}

/* A worker may ask this once it is in a turn. */
int
crew_size(const Crew *crew)
{
	return crew->muster->nparticipants;
}

int
crew_my_number(const Crew *crew)
{
	return crew->context != NULL ? 0 : ParallelWorkerNumber;
}

bool
crew_meet(Crew *crew)
{
	return BarrierArriveAndWait(&crew->muster->participants, PG_WAIT_EXTENSION);
}

uint64
crew_start_clocks(Crew *crew, Stopwatch *watch, const char *activity)
{
	crew_meet(crew);
	if (IsParallelWorker())
	{
		pgstat_report_activity(STATE_RUNNING, activity);
		elog(DEBUG1, "%s", activity);
	}
	stopwatch_start(watch);
	return wall_clock_ns();
}

void
crew_stop_clocks(Crew *crew, Tally *tally, Stopwatch *watch, uint64 start_ns,
				 uint64 count)
{
	uint64 end_ns = wall_clock_ns();

	stopwatch_stop(watch, 0);
	SpinLockAcquire(&crew->muster->mutex);
	if (tally->start_ns == 0 || start_ns < tally->start_ns)
		tally->start_ns = start_ns;
	tally->end_ns = Max(tally->end_ns, end_ns);
	measurement_add(&tally->measured, &watch->total);
	tally->count += count;
	SpinLockRelease(&crew->muster->mutex);
}

void
map_pages(const void *memory, size_t bytes)
{
	for (size_t i = 0; i < bytes; i += SMALLEST_PAGE_SIZE)
	{
		CHECK_FOR_INTERRUPTS();
		(void) ((const volatile char *) memory)[i];
	}
}
