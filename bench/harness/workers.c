/*-------------------------------------------------------------------------
 *
 * workers.c
 *	  Races in which parallel workers take each turn together, on a shared store.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <sched.h>
#include <unistd.h>

#include "access/parallel.h"
#include "access/xact.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "storage/barrier.h"
#include "storage/spin.h"
#include "utils/lsyscache.h"
#include "utils/wait_event.h"

#include "bench/harness/workers.h"
#include "common/memory.h"

/* In the parallel context's table of contents, an input's key is its number. */
#define KEY_SHARED MAX_WORKER_INPUTS

#define SMALLEST_PAGE_SIZE 4096

/* Turns of our own, which take_turn does not see. */
#define PHASE_DETACH (-1)
#define PHASE_EXIT (-2)

/* What the processes did in one phase of a turn. */
typedef struct PhaseTotal
{
	uint64 start_ns; /* 0 if none timed it */
	uint64 end_ns;
	Measurement measured;
} PhaseTotal;

typedef struct WorkersShared
{
	Barrier with_leader; /* before and after each turn */
	Barrier among_workers;
	int nprocesses;
	int nlanes;
	WorkerInput inputs[MAX_WORKER_INPUTS]; /* at the leader's addresses */
	WorkerTurn turn;
	slock_t mutex; /* for the totals */
	PhaseTotal totals[RACE_MAX_PHASES];
} WorkersShared;

static void
meet_leader(Workers *workers)
{
	BarrierArriveAndWait(&workers->shared->with_leader, PG_WAIT_EXTENSION);
}

static void
share_input(shm_toc *toc, uint64 key, WorkerInput *input)
{
	const size_t step = 16 * 1024 * 1024;
	char *copy = shm_toc_allocate(toc, input->bytes);

	for (size_t done = 0; done < input->bytes; done += step)
	{
		CHECK_FOR_INTERRUPTS();
		memcpy(copy + done, (char *) input->data + done,
			   Min(step, input->bytes - done));
	}
	shm_toc_insert(toc, key, copy);
	input->data = copy;
}

/* Returns the bytes of input that were copied.  Where no worker is wanted, none are. */
static size_t
create_shared_memory(Workers *workers, ParallelContext *context)
{
	int ninputs = context->nworkers > 0 ? MAX_WORKER_INPUTS : 0;
	size_t bytes = 0;

	shm_toc_estimate_keys(&context->estimator, ninputs + 1);
	shm_toc_estimate_chunk(&context->estimator, sizeof(WorkersShared));
	for (int i = 0; i < ninputs; i++)
	{
		shm_toc_estimate_chunk(&context->estimator, workers->inputs[i].bytes);
		bytes += workers->inputs[i].bytes;
	}
	memory_limit_require(bytes, "the workers' copy of the input");

	InitializeParallelDSM(context);
	workers->shared = shm_toc_allocate(context->toc, sizeof(WorkersShared));
	memset(workers->shared, 0, sizeof(WorkersShared));
	SpinLockInit(&workers->shared->mutex);
	shm_toc_insert(context->toc, KEY_SHARED, workers->shared);
	for (int i = 0; i < ninputs; i++)
		share_input(context->toc, i, &workers->inputs[i]);
	memcpy(workers->shared->inputs, workers->inputs, sizeof(workers->inputs));
	return bytes;
}

static void
launch_workers(Workers *workers, ParallelContext *context)
{
	WorkersShared *shared = workers->shared;
	int places = context->nworkers + 1;

	/*
	 * How many workers there are is known only once they run.  Book a place at
	 * the barrier for each and for us, then give back those not needed.
	 */
	BarrierInit(&shared->with_leader, 0);
	for (int i = 0; i < places; i++)
		BarrierAttach(&shared->with_leader);
	LaunchParallelWorkers(context);
	WaitForParallelWorkersToAttach(context);
	for (; places > context->nworkers_launched + 1; places--)
		BarrierDetach(&shared->with_leader);

	workers->nlaunched = context->nworkers_launched;
	workers->nprocesses = shared->nprocesses = Max(workers->nlaunched, 1);
	BarrierInit(&shared->among_workers, shared->nprocesses);
}

/* The workers must have left a store before it is destroyed. */
static void
leave_store(Runner *runner, void *arg)
{
	Workers *workers = arg;

	workers->shared->turn = (WorkerTurn){PHASE_DETACH, .lane = runner->lane};
	meet_leader(workers);
	meet_leader(workers);
}

RaceResult *
workers_race(Workers *workers, BenchCall *call, FunctionCallInfo fcinfo,
			 int nworkers, int ncontenders)
{
	const char **names = MemoryContextAlloc(bench_call_frame(call),
											ncontenders * sizeof(char *));
	Course course = workers->job->course;
	ParallelContext *context;
	char *library;
	char *symbol;
	RaceResult *results;

	if (IsInParallelMode())
		ereport(ERROR, errcode(ERRCODE_INVALID_TRANSACTION_STATE),
				errmsg("cannot run %s() during a parallel operation",
					   get_func_name(fcinfo->flinfo->fn_oid)));

	/* Workers load the library by the name that our own function has for it. */
	fmgr_symbol(fcinfo->flinfo->fn_oid, &library, &symbol);
	EnterParallelMode();
	context = CreateParallelContext(library, workers->job->entry, nworkers);

	course.reserved_bytes = create_shared_memory(workers, context);
	course.leave_store = leave_store;
	course.arg = workers;

	/* The control needs a lane too. */
	workers->shared->nlanes = ncontenders + 1;
	launch_workers(workers, context);
	for (int i = 0; i < ncontenders; i++)
	{
		const StoreType *type = workers->job->store_type(workers, i);

		names[i] = type != NULL ? type->name : NULL;
	}
	results = race_run(call, &course, names, ncontenders);

	workers->shared->turn.phase = PHASE_EXIT;
	meet_leader(workers);
	WaitForParallelWorkersToFinish(context);
	DestroyParallelContext(context);
	ExitParallelMode();
	return results;
}

/*
 * Workers inherit the postmaster's CPUs, which taskset or a container can narrow.  A quota
 * of CPU time is not taken into account.
 */
static long
usable_cores(void)
{
#ifdef CPU_COUNT
	cpu_set_t cpus;

	if (sched_getaffinity(PostmasterPid, sizeof(cpus), &cpus) == 0)
		return CPU_COUNT(&cpus);
#endif
	return sysconf(_SC_NPROCESSORS_ONLN);
}

const char *
workers_note(const Workers *workers, const char *note)
{
	long cores = usable_cores();

	if (workers->nlaunched <= cores)
		return note;
	return psprintf(
		"%s%smore workers than cores (%d on %ld), so the times include waiting for one",
		note != NULL ? note : "", note != NULL ? "; " : "", workers->nlaunched,
		cores);
}

Store *
workers_create_store(Workers *workers, Heat *heat, Runner *runner,
					 StoreParams params)
{
	params.memory_limit = heat_memory_for(heat, runner);
	params.shared_number = workers->nlaunched > 0 ? runner->lane + 1 : 0;
	runner->store = store_create(
		workers->job->store_type(workers, runner->contender), &params);
	return runner->store;
}

void
workers_call_turn(Workers *workers, Runner *runner, int phase, int round)
{
	WorkersShared *shared = workers->shared;
	Store *store = runner->store;

	workers->turn = (WorkerTurn){phase,
								 round,
								 store_size(store),
								 runner->contender,
								 runner->lane,
								 .handle = store_get_handle(store)};
	strlcpy(workers->turn.name, runner_watch(runner, phase, round)->contender,
			NAMEDATALEN);
	shared->turn = workers->turn;
	memset(shared->totals, 0, sizeof(shared->totals));

	meet_leader(workers);
	if (workers->nlaunched == 0)
		workers->job->take_turn(workers, store);
	meet_leader(workers);

	/* The processes may have timed different phases. */
	for (int timed = 0; timed < RACE_MAX_PHASES; timed++)
	{
		PhaseTotal *total = &shared->totals[timed];

		if (total->start_ns == 0)
			continue;
		total->measured.ns = Max(total->end_ns - total->start_ns, 1);
		measurement_add(&runner_watch(runner, timed, round)->total,
						&total->measured);
	}
}

/* A process faults on its first use of each shared page, which is start-up cost. */
static void
map_pages(WorkerInput input)
{
	for (size_t i = 0; i < input.bytes; i += SMALLEST_PAGE_SIZE)
	{
		CHECK_FOR_INTERRUPTS();
		(void) ((volatile char *) input.data)[i];
	}
}

/* A worker attaches to a store in its first turn on it. */
void
workers_main(const WorkerJob *job, shm_toc *toc)
{
	WorkersShared *shared = shm_toc_lookup(toc, KEY_SHARED, false);
	Workers workers = {job, .number = ParallelWorkerNumber, .shared = shared};
	const WorkerTurn *turn = &workers.turn;
	Store **stores = palloc0(shared->nlanes * sizeof(Store *));

	for (int i = 0; i < MAX_WORKER_INPUTS; i++)
	{
		workers.inputs[i] = (WorkerInput){shm_toc_lookup(toc, i, false),
										  shared->inputs[i].bytes};
		map_pages(workers.inputs[i]);
	}
	stopwatch_prepare(CurrentMemoryContext);

	/* Before 19, a tranche has its name only in the processes that ask for it. */
	store_tranche_id();

	for (;;)
	{
		Store **store;

		meet_leader(&workers);
		workers.turn = shared->turn;
		workers.nlaunched = workers.nprocesses = shared->nprocesses;
		if (turn->phase == PHASE_EXIT)
			break;

		Assert(turn->lane < shared->nlanes);
		store = &stores[turn->lane];
		if (turn->phase != PHASE_DETACH)
		{
			report_turn(turn->name, job->course.phases[turn->phase]);
			if (*store == NULL)
				*store = store_attach(
					job->store_type(&workers, turn->contender), turn->handle);
			job->take_turn(&workers, *store);
		}
		else if (*store != NULL)
		{
			report_turn((*store)->type->name, "destroy");
			store_destroy(*store);
			*store = NULL;
		}
		meet_leader(&workers);
	}
}

void
workers_meet(Workers *workers)
{
	BarrierArriveAndWait(&workers->shared->among_workers, PG_WAIT_EXTENSION);
}

void
workers_start_clocks(Workers *workers, int phase, const char *activity)
{
	workers->timed_phase = phase;
	workers->watch =
		(Stopwatch){workers->job->course.phases[phase], workers->turn.name};
	workers_meet(workers);
	if (IsParallelWorker() && !have_user_code) /* see report_turn() */
	{
		pgstat_report_activity(STATE_RUNNING, activity);
		elog(DEBUG1, "%s", activity);
	}
	stopwatch_start(&workers->watch);
	workers->start_ns = wall_clock_ns();
}

void
workers_stop_clocks(Workers *workers, uint64 operations)
{
	uint64 end_ns = wall_clock_ns();
	PhaseTotal *total = &workers->shared->totals[workers->timed_phase];

	stopwatch_stop(&workers->watch, operations);
	SpinLockAcquire(&workers->shared->mutex);
	if (total->start_ns == 0 || workers->start_ns < total->start_ns)
		total->start_ns = workers->start_ns;
	total->end_ns = Max(total->end_ns, end_ns);
	measurement_add(&total->measured, &workers->watch.total);
	SpinLockRelease(&workers->shared->mutex);
}
