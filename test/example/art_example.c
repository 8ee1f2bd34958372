/*-------------------------------------------------------------------------
 *
 * art_example.c
 *	  Using the radix tree and the TidStore from another extension.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/parallel.h"
#include "access/xact.h"
#include "fmgr.h"
#include "miscadmin.h"
#include "port/atomics.h"
#include "storage/lwlock.h"
#include "storage/shmem.h"
#include "utils/builtins.h"

#include "tidstore.h"

/* A local tree: squares_create(), squares_set() and so on. */
#define RT_PREFIX squares
#define RT_SCOPE static
#define RT_DECLARE
#define RT_DEFINE
#define RT_VALUE_TYPE uint64
#define RT_USE_DELETE
#include "radixtree.h"

/* A shared one. */
#define RT_PREFIX counters
#define RT_SCOPE static
#define RT_DECLARE
#define RT_DEFINE
#define RT_VALUE_TYPE uint64
#define RT_SHMEM
#include "radixtree.h"

PG_MODULE_MAGIC;

PG_FUNCTION_INFO_V1(example_local_tree);
PG_FUNCTION_INFO_V1(example_local_tidstore);
PG_FUNCTION_INFO_V1(example_shared);

extern PGDLLEXPORT void example_worker(dsm_segment *segment, shm_toc *toc);

Datum
example_local_tree(PG_FUNCTION_ARGS)
{
	int nkeys = PG_GETARG_INT32(0);
	squares_radix_tree *tree = squares_create(CurrentMemoryContext);
	squares_iter *iter;
	const uint64 *value;
	uint64 key;
	uint64 sum = 0;
	char *result;

	for (int i = 0; i < nkeys; i++)
	{
		uint64 square = (uint64) i * i;

		CHECK_FOR_INTERRUPTS();
		squares_set(tree, i, &square);
	}
	squares_delete(tree, 3);

	iter = squares_begin_iterate_range(tree, 2, 4);
	while ((value = squares_iterate_next(iter, &key)) != NULL)
		sum += *value;
	squares_end_iterate(iter);

	result = psprintf("%d keys; 3 is %s; the squares of 2 to 4 add up to %d",
					  (int) squares_num_keys(tree),
					  squares_find(tree, 3) ? "there" : "gone", (int) sum);
	squares_free(tree);
	PG_RETURN_TEXT_P(cstring_to_text(result));
}

static void
add_block(ArtTidStore *store, BlockNumber block)
{
	OffsetNumber offsets[] = {1, 2, 40};

	ArtTidStoreSetBlockOffsets(store, block, offsets, lengthof(offsets));
}

static char *
describe_store(ArtTidStore *store)
{
	ArtTidStoreIter *iter = ArtTidStoreBeginIterate(store);
	ArtTidStoreIterResult *block;
	OffsetNumber offsets[MaxOffsetNumber];
	ItemPointerData tid;
	long long ntids = 0;

	while ((block = ArtTidStoreIterateNext(iter)) != NULL)
		ntids += ArtTidStoreGetBlockOffsets(block, offsets, lengthof(offsets));
	ArtTidStoreEndIterate(iter);

	ItemPointerSet(&tid, 7, 40);
	return psprintf("%lld TIDs; (7,40) is %s", ntids,
					ArtTidStoreIsMember(store, &tid) ? "there" : "not there");
}

Datum
example_local_tidstore(PG_FUNCTION_ARGS)
{
	int nblocks = PG_GETARG_INT32(0);
	ArtTidStore *store = ArtTidStoreCreateLocal(work_mem * (size_t) 1024, true);
	char *result;

	for (int block = 0; block < nblocks; block++)
	{
		CHECK_FOR_INTERRUPTS();
		add_block(store, block);
	}
	result = describe_store(store);
	ArtTidStoreDestroy(store);
	PG_RETURN_TEXT_P(cstring_to_text(result));
}

/* What a worker needs to attach, and the work to share out. */
typedef struct ExampleShared
{
	dsa_handle store_area;
	dsa_pointer store;
	dsa_handle tree_area;
	counters_handle tree;
	int nblocks;
	pg_atomic_uint32 next_block;
} ExampleShared;

#define KEY_SHARED 1

/*
 * The server never takes a tranche id back, and from 19 on it has only 256.  So
 * the first process to need one leaves it in shared memory for all the others.
 * The server keeps room for such small requests.
 */
static int
example_tranche(void)
{
	bool found;
	int *tranche_id;

	LWLockAcquire(AddinShmemInitLock, LW_EXCLUSIVE);
	tranche_id = ShmemInitStruct("art_example", sizeof(int), &found);

	/* Taking an id can fail, and the next call must then try again. */
	if (!found)
		*tranche_id = 0;
#if PG_VERSION_NUM >= 190000
	if (*tranche_id == 0)
		*tranche_id = LWLockNewTrancheId("art_example");
#else
	if (*tranche_id == 0)
		*tranche_id = LWLockNewTrancheId();
	LWLockRegisterTranche(*tranche_id, "art_example");
#endif
	LWLockRelease(AddinShmemInitLock);
	return *tranche_id;
}

/* Put blocks in the store, and count them by their last digit in the tree. */
static void
do_shared_work(ExampleShared *shared, ArtTidStore *store,
			   counters_radix_tree *tree)
{
	int block;

	while ((block = pg_atomic_fetch_add_u32(&shared->next_block, 1)) <
		   shared->nblocks)
	{
		const uint64 *old_count;
		uint64 count;

		CHECK_FOR_INTERRUPTS();

		ArtTidStoreLockExclusive(store);
		add_block(store, block);
		ArtTidStoreUnlock(store);

		/* A found pointer is good only until the next write, by anyone. */
		counters_lock_exclusive(tree);
		old_count = counters_find(tree, block % 10);
		count = old_count != NULL ? *old_count + 1 : 1;
		counters_set(tree, block % 10, &count);
		counters_unlock(tree);
	}
}

void
example_worker(dsm_segment *segment, shm_toc *toc)
{
	ExampleShared *shared = shm_toc_lookup(toc, KEY_SHARED, false);
	ArtTidStore *store = ArtTidStoreAttach(shared->store_area, shared->store);
	dsa_area *area = dsa_attach(shared->tree_area);
	counters_radix_tree *tree = counters_attach(area, shared->tree);

	do_shared_work(shared, store, tree);

	counters_detach(tree);
	dsa_detach(area);
	ArtTidStoreDetach(store);
}

static void
work_in_parallel(int nblocks, int workers, ArtTidStore *store, dsa_area *area,
				 counters_radix_tree *tree)
{
	ParallelContext *context;
	ExampleShared *shared;

	EnterParallelMode();
	context = CreateParallelContext("art_example", "example_worker", workers);
	shm_toc_estimate_chunk(&context->estimator, sizeof(ExampleShared));
	shm_toc_estimate_keys(&context->estimator, 1);
	InitializeParallelDSM(context);

	shared = shm_toc_allocate(context->toc, sizeof(ExampleShared));
	shared->store_area = dsa_get_handle(ArtTidStoreGetDSA(store));
	shared->store = ArtTidStoreGetHandle(store);
	shared->tree_area = dsa_get_handle(area);
	shared->tree = counters_get_handle(tree);
	shared->nblocks = nblocks;
	pg_atomic_init_u32(&shared->next_block, 0);
	shm_toc_insert(context->toc, KEY_SHARED, shared);

	LaunchParallelWorkers(context);
	if (context->nworkers_launched == 0)
		do_shared_work(shared, store, tree);
	WaitForParallelWorkersToFinish(context);
	DestroyParallelContext(context);
	ExitParallelMode();
}

Datum
example_shared(PG_FUNCTION_ARGS)
{
	int tranche_id = example_tranche();
	ArtTidStore *store =
		ArtTidStoreCreateShared(work_mem * (size_t) 1024, tranche_id);
	dsa_area *area = dsa_create(tranche_id);
	counters_radix_tree *tree = counters_create(area, tranche_id);
	const uint64 *count;
	char *result;

	work_in_parallel(PG_GETARG_INT32(0), Max(0, Min(PG_GETARG_INT32(1), 8)),
					 store, area, tree);

	/* All writers have finished, so reading needs no lock. */
	count = counters_find(tree, 7);
	result = psprintf("%s; %d blocks end in 7", describe_store(store),
					  count != NULL ? (int) *count : 0);

	counters_free(tree);
	dsa_detach(area);
	ArtTidStoreDestroy(store);
	PG_RETURN_TEXT_P(cstring_to_text(result));
}
