/*-------------------------------------------------------------------------
 *
 * parallel.c
 *	  bench_vacuum_parallel(): the leader of a vacuum pass with real workers.
 *
 * The leader generates the input and copies it to shared memory.  For each run
 * it creates a store and launches workers, which time themselves.  If anything
 * fails, the transaction's abort stops the workers and frees every segment.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/parallel.h"
#include "access/xact.h"
#include "miscadmin.h"
#include "postmaster/bgworker_internals.h"

#include "bench/vacuum/parallel.h"
#include "harness/args.h"
#include "harness/memory.h"
#include "harness/pass.h"
#include "harness/phases.h"
#include "harness/store_args.h"
#include "harness/workload/workload.h"

PG_FUNCTION_INFO_V1(bench_vacuum_parallel);

typedef struct ParallelFigures
{
	const StoreType *type;
	bool over_limit;
	int workers_launched; /* the fewest of any run */
	uint64 dead_tids;
	uint64 matches;
	size_t peak_bytes;
	Samples load_ms;
	Samples lookup_ms;
} ParallelFigures;

typedef struct Leader
{
	const PassInput *input;
	ParallelContext *context;
	ParallelShared *shared;
	size_t copied_bytes; /* of the input, in shared memory */
	bool launched_before;
	ParallelFigures *figures;
} Leader;

typedef struct InputPart
{
	uint64 key;
	const char *data;
	size_t bytes;
} InputPart;

static void
copy_part(shm_toc *toc, const InputPart *part)
{
	const size_t step = 16 * 1024 * 1024;
	char *copy = shm_toc_allocate(toc, part->bytes);

	for (size_t done = 0; done < part->bytes; done += step)
	{
		CHECK_FOR_INTERRUPTS();
		memcpy(copy + done, part->data + done, Min(step, part->bytes - done));
	}
	shm_toc_insert(toc, part->key, copy);
}

static void
share_input(Leader *leader)
{
	const PassInput *input = leader->input;
	ParallelContext *context = leader->context;
	const InputPart parts[] = {
		{KEY_BLOCKS, (char *) input->blocks, input->nblocks * sizeof(DeadBlock)},
		{KEY_OFFSETS, (char *) input->offsets,
		 input->noffsets * sizeof(OffsetNumber)},
		{KEY_PROBES, (char *) input->probes,
		 input->nprobes * sizeof(ItemPointerData)},
		{KEY_PROBE_IS_DEAD, (char *) input->probe_is_dead,
		 input->nprobes * sizeof(bool)},
	};
	int nparts = context->nworkers > 0 ? lengthof(parts) : 0;

	shm_toc_estimate_keys(&context->estimator, 1 + nparts);
	shm_toc_estimate_chunk(&context->estimator, sizeof(ParallelShared));
	for (int i = 0; i < nparts; i++)
	{
		shm_toc_estimate_chunk(&context->estimator, parts[i].bytes);
		leader->copied_bytes += parts[i].bytes;
	}
	memory_limit_require(leader->copied_bytes, "the workers' copy of the input");

	InitializeParallelDSM(context);
	leader->shared = shm_toc_allocate(context->toc, sizeof(ParallelShared));
	shm_toc_insert(context->toc, KEY_SHARED, leader->shared);
	for (int i = 0; i < nparts; i++)
		copy_part(context->toc, &parts[i]);
}

static void
reset_shared(const Leader *leader, const Store *store)
{
	ParallelShared *shared = leader->shared;
	size_t left = store->params.memory_limit;

	memset(shared, 0, sizeof(ParallelShared));
	shared->input = *leader->input;
	strlcpy(shared->store_name, store->type->name, NAMEDATALEN);
	shared->handle = store_get_handle(store);
	shared->memory_limit = left - Min(left, leader->copied_bytes);
	BarrierInit(&shared->barrier, 0);
	pg_atomic_init_u64(&shared->next_block, 0);
	pg_atomic_init_u64(&shared->next_probe, 0);
	pg_atomic_init_u32(&shared->over_limit, false);
	SpinLockInit(&shared->mutex);
}

/* Have the work done, and return the number of workers that did it. */
static int
launch_and_wait(Leader *leader, Store *store)
{
	ParallelContext *context = leader->context;
	Barrier *barrier = &leader->shared->barrier;
	int places = context->nworkers + 1;
	int launched;

	if (leader->launched_before && context->nworkers > 0)
		ReinitializeParallelDSM(context);
	leader->launched_before = true;

	/*
	 * How many workers there are is known only once they run.  Book a place at
	 * the barrier for each and one more, then give back those not needed, so
	 * that no worker can get through before the rest have started.
	 */
	for (int i = 0; i < places; i++)
		BarrierAttach(barrier);
	LaunchParallelWorkers(context);
	WaitForParallelWorkersToAttach(context);
	launched = context->nworkers_launched;
	for (; places > Max(launched, 1); places--)
		BarrierDetach(barrier);

	if (launched == 0)
		parallel_pass_participate(leader->shared, leader->input, store);
	else
		WaitForParallelWorkersToFinish(context);
	return launched;
}

static void
run_store(int contender, int repeat, void *arg)
{
	Leader *leader = arg;
	ParallelShared *shared = leader->shared;
	ParallelFigures *figures = &leader->figures[contender];
	StoreParams params = store_params_for(leader->input, 0);
	Store *store;
	int launched;

	if (figures->over_limit)
		return;
	report_progress("run %d of %d: %s", repeat + 1, bench_repeats,
					figures->type->name);

	store = store_create(figures->type, &params);
	reset_shared(leader, store);
	launched = launch_and_wait(leader, store);

	if (repeat == 0 || launched < figures->workers_launched)
		figures->workers_launched = launched;
	figures->over_limit = pg_atomic_read_u32(&shared->over_limit);
	figures->dead_tids = shared->iterated_tids;
	figures->matches = shared->matches;
	figures->peak_bytes = Max(figures->peak_bytes, store_size(store));
	samples_add(&figures->load_ms, shared->load.end_ms - shared->load.start_ms);
	samples_add(&figures->lookup_ms,
				shared->lookup.end_ms - shared->lookup.start_ms);
	store_destroy(store);
}

static void
measure(Leader *leader, Oid function, int workers, int nstores)
{
	char *library;
	char *symbol;

	/* Workers load the library by the name that our own function has for it. */
	fmgr_symbol(function, &library, &symbol);

	EnterParallelMode();
	leader->context =
		CreateParallelContext(library, "bench_vacuum_parallel_main", workers);
	share_input(leader);
	run_interleaved(nstores, run_store, leader);
	DestroyParallelContext(leader->context);
	ExitParallelMode();
}

static void
put_row(BenchCall *call, const PassInput *input, const ParallelFigures *figures)
{
	const int nfigures = 8;

	row_text(call, figures->type->name);
	if (figures->over_limit)
	{
		row_nulls(call, nfigures);
		row_text(call, NOTE_OVER_LIMIT);
	}
	else
	{
		row_int4(call, figures->workers_launched);
		row_int8(call, figures->dead_tids);
		row_int8(call, figures->peak_bytes);
		row_float8(call, samples_median(&figures->load_ms));
		row_int8(call, figures->dead_tids > 0 ? input->nprobes : 0);
		row_int8(call, figures->matches);
		row_float8(call, samples_median(&figures->lookup_ms));
		row_float8(call, samples_spread(&figures->lookup_ms));
		row_text(call, NULL);
	}
	row_end(call);
}

Datum
bench_vacuum_parallel(PG_FUNCTION_ARGS)
{
	BenchCall *call = bench_call_begin(fcinfo);
	Workload workload =
		workload_by_name(&standard_workloads, arg_text(fcinfo, 0, "workload"));
	int workers = arg_int4(fcinfo, 1, "workers", 0, MAX_PARALLEL_WORKER_LIMIT);
	List *types = arg_shared_store_types(fcinfo, 2);
	int nstores = list_length(types);
	Leader leader = {.figures = palloc0(sizeof(ParallelFigures) * nstores)};
	bool any_fits = false;

	if (!PG_ARGISNULL(3))
		workload.blocks = arg_int8(fcinfo, 3, "blocks", 1, MAX_TABLE_BLOCKS);
	if (IsInParallelMode())
		ereport(
			ERROR, errcode(ERRCODE_INVALID_TRANSACTION_STATE),
			errmsg(
				"cannot run bench_vacuum_parallel() during a parallel operation"));

	for (int i = 0; i < nstores; i++)
		leader.figures[i].type = list_nth(types, i);
	leader.input = workload_generate(&workload);

	/* With no dead TID there is no pass, as in the serial form. */
	if (leader.input->nblocks > 0)
		measure(&leader, fcinfo->flinfo->fn_oid, workers, nstores);

	for (int i = 0; i < nstores; i++)
		any_fits |= !leader.figures[i].over_limit;
	if (!any_fits)
		report_no_store_fits(types);

	for (int i = 0; i < nstores; i++)
		put_row(call, leader.input, &leader.figures[i]);
	return bench_call_end(call);
}
