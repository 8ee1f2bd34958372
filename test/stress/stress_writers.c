/*-------------------------------------------------------------------------
 *
 * test/stress/stress_writers.c
 *	  Several processes write overlapping TIDs into one store, with no lock of their own.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/xact.h"
#include "miscadmin.h"
#include "port/atomics.h"
#include "storage/lwlock.h"

#include "stress.h"
#include "tidstore.h"

PG_FUNCTION_INFO_V1(stress_writers);
extern PGDLLEXPORT void stress_writers_worker(dsm_segment *segment,
											  shm_toc *toc);

#define KEY_JOB 1
#define ROWS_PER_BLOCK 100

/* Prime, so that its multiples go through all rows. */
#define SHUFFLE_STEP UINT64CONST(2654435761)

typedef struct Job
{
	dsa_handle area;
	dsa_pointer handle;
	uint64 rows;
	bool shuffled;
	pg_atomic_uint32 nstarted;
	uint32 nwriters;
} Job;

/* Each writer has an eighth of the rows, at random. */
static bool
writes_row(int writer, uint64 row)
{
	return (scramble(row) >> 3 * writer) % 8 == 0;
}

static ItemPointerData
tid_of(uint64 row)
{
	ItemPointerData tid;

	ItemPointerSet(&tid, row / ROWS_PER_BLOCK, row % ROWS_PER_BLOCK + 1);
	return tid;
}

static void
write_share(Job *job, ArtTidStore *store, int number)
{
	ArtTidStoreWriter *writer =
		ArtTidStoreBeginWrite(store, (size_t) number * 100000);

	/* They must start together, or they would not meet. */
	pg_atomic_fetch_add_u32(&job->nstarted, 1);
	while (pg_atomic_read_u32(&job->nstarted) < job->nwriters)
	{
		CHECK_FOR_INTERRUPTS();
		pg_usleep(100);
	}
	for (uint64 i = 0; i < job->rows; i++)
	{
		uint64 row = job->shuffled ? i * SHUFFLE_STEP % job->rows : i;
		ItemPointerData tid = tid_of(row);

		if (writes_row(number, row))
			ArtTidStoreWriteTids(writer, &tid, 1);
		if (i % 1000000 == 999999)
			ArtTidStoreFlush(writer);
	}
	ArtTidStoreEndWrite(writer);
}

void
stress_writers_worker(dsm_segment *segment, shm_toc *toc)
{
	Job *job = shm_toc_lookup(toc, KEY_JOB, false);
	ArtTidStore *store = ArtTidStoreAttach(job->area, job->handle);

	write_share(job, store, ParallelWorkerNumber + 1);
	ArtTidStoreDetach(store);
}

static void
check_union(const Job *job, ArtTidStore *store)
{
	uint64 ntids = 0;

	for (uint64 row = 0; row < job->rows; row++)
	{
		ItemPointerData tid = tid_of(row);
		bool written = false;

		for (int number = 0; number < job->nwriters; number++)
			written |= writes_row(number, row);
		EXPECT(ArtTidStoreIsMember(store, &tid) == written);
		ntids += written;
	}
	EXPECT(ArtTidStoreNumTids(store) == ntids);
	EXPECT(ArtTidStoreVerify(store, NULL));
}

Datum
stress_writers(PG_FUNCTION_ARGS)
{
	int workers = PG_GETARG_INT32(0);
	ArtTidStore *store =
		ArtTidStoreCreateShared(256 * 1024, LWTRANCHE_PARALLEL_QUERY_DSA);
	ParallelContext *context;
	Job *job;

	EnterParallelMode();
	context =
		CreateParallelContext("art_stress", "stress_writers_worker", workers);
	shm_toc_estimate_chunk(&context->estimator, sizeof(Job));
	shm_toc_estimate_keys(&context->estimator, 1);
	InitializeParallelDSM(context);
	job = shm_toc_allocate(context->toc, sizeof(Job));
	*job = (Job){.area = dsa_get_handle(ArtTidStoreGetDSA(store)),
				 .handle = ArtTidStoreGetHandle(store),
				 .rows = PG_GETARG_INT32(1),
				 .shuffled = PG_GETARG_BOOL(2),
				 .nwriters = workers + 1};
	pg_atomic_init_u32(&job->nstarted, 0);
	shm_toc_insert(context->toc, KEY_JOB, job);

	LaunchParallelWorkers(context);
	WaitForParallelWorkersToAttach(context);
	EXPECT(context->nworkers_launched == workers);
	write_share(job, store, 0);
	WaitForParallelWorkersToFinish(context);
	check_union(job, store);

	DestroyParallelContext(context);
	ExitParallelMode();
	ArtTidStoreDestroy(store);
	PG_RETURN_INT32(workers);
}
