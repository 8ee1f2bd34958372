/*-------------------------------------------------------------------------
 *
 * test/stress/stress_bitmap.c
 *	  The bitmap in a real server: shared, beside the server's own, and deep in the stack.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/xact.h"
#include "miscadmin.h"
#include "port/atomics.h"
#include "storage/lwlock.h"
#include "utils/builtins.h"
#include "utils/memutils.h"

#include "stress.h"
#include "tidbitmap.h"

PG_FUNCTION_INFO_V1(bitmap_shared);
PG_FUNCTION_INFO_V1(bitmap_against_server);
PG_FUNCTION_INFO_V1(bitmap_near_stack_limit);
extern PGDLLEXPORT void bitmap_shared_worker(dsm_segment *segment, shm_toc *toc);

#define KEY_JOB 1
#define ROWS_PER_BLOCK 100
#define AMPLE (256 * 1024 * 1024)

/* Prime, so that its multiples go through all rows. */
#define SHUFFLE_STEP UINT64CONST(2654435761)

#define NUM_PASSES 2

typedef struct Job
{
	dsa_handle area;
	dsa_pointer passes[NUM_PASSES];
	uint32 nprocesses;
	uint32 nblocks;
	pg_atomic_uint32 narrived;
	pg_atomic_uint32 nlossy;
	pg_atomic_uint32 visits[FLEXIBLE_ARRAY_MEMBER]; /* by block, a byte for each pass */
} Job;

/* An eighth of the rows, and none of every fifth block. */
static bool
has_row(uint64 row)
{
	return scramble(row) % 8 == 0 && row / ROWS_PER_BLOCK % 5 != 0;
}

static int
expected_offsets(BlockNumber blkno, OffsetNumber *offsets)
{
	int count = 0;

	for (int i = 0; i < ROWS_PER_BLOCK; i++)
		if (has_row((uint64) blkno * ROWS_PER_BLOCK + i))
			offsets[count++] = i + 1;
	return count;
}

static void
add_rows(ArtTIDBitmap *tbm, uint64 nrows)
{
	for (uint64 i = 0; i < nrows; i++)
	{
		uint64 row = i * SHUFFLE_STEP % nrows;
		ItemPointerData tid;

		ItemPointerSet(&tid, row / ROWS_PER_BLOCK, row % ROWS_PER_BLOCK + 1);
		if (has_row(row))
			art_tbm_add_tuples(tbm, &tid, 1, row / ROWS_PER_BLOCK % 3 == 0);
	}
}

static void
check_page(ArtTBMIterateResult *page)
{
	OffsetNumber expected[ROWS_PER_BLOCK];
	OffsetNumber offsets[ROWS_PER_BLOCK];
	int count = expected_offsets(page->blockno, expected);

	EXPECT(page->recheck || !(page->lossy || page->blockno % 3 == 0));
	if (page->lossy)
		return;
	EXPECT(art_tbm_extract_page_tuple(page, offsets, lengthof(offsets)) == count);
	EXPECT(memcmp(offsets, expected, count * sizeof(OffsetNumber)) == 0);
}

/* They must start together, or they would not meet. */
static void
wait_for_all(Job *job, int pass)
{
	pg_atomic_fetch_add_u32(&job->narrived, 1);
	while (pg_atomic_read_u32(&job->narrived) < job->nprocesses * (pass + 1))
	{
		CHECK_FOR_INTERRUPTS();
		pg_usleep(100);
	}
}

/* In the first pass the first worker leaves after a few pages, and it frees that pass. */
static void
take_part(Job *job, dsa_area *area)
{
	for (int pass = 0; pass < NUM_PASSES; pass++)
	{
		ArtTBMIterator iterator =
			art_tbm_begin_iterate(NULL, area, job->passes[pass]);
		uint32 wanted =
			ParallelWorkerNumber == 0 && pass == 0 ? 3 : PG_UINT32_MAX;
		ArtTBMIterateResult page;
		int64 last = -1;

		wait_for_all(job, pass);
		if (ParallelWorkerNumber == 0 && pass == 1)
			art_tbm_free_shared_area(area, job->passes[0]);
		for (uint32 n = 0; n < wanted && art_tbm_iterate(&iterator, &page); n++)
		{
			EXPECT(page.blockno > last && page.blockno < job->nblocks);
			last = page.blockno;
			check_page(&page);
			pg_atomic_fetch_add_u32(&job->visits[page.blockno], 1 << 8 * pass);
			pg_atomic_fetch_add_u32(&job->nlossy, page.lossy);

			/* With fewer cores than processes, one could otherwise take all. */
			if (n % 512 == 0)
				pg_usleep(100);
		}
		art_tbm_end_iterate(&iterator);
	}
}

void
bitmap_shared_worker(dsm_segment *segment, shm_toc *toc)
{
	Job *job = shm_toc_lookup(toc, KEY_JOB, false);
	dsa_area *area = dsa_attach(job->area);

	take_part(job, area);
	dsa_detach(area);
}

/* Says whether the pages were exact, lossy or some of each. */
Datum
bitmap_shared(PG_FUNCTION_ARGS)
{
	int workers = PG_GETARG_INT32(0);
	uint32 nblocks = PG_GETARG_INT32(1) / ROWS_PER_BLOCK;
	Size maxbytes = (Size) PG_GETARG_INT32(2) * 1024;
	Size job_size = offsetof(Job, visits) + nblocks * sizeof(pg_atomic_uint32);
	dsa_area *area = dsa_create(LWTRANCHE_PARALLEL_QUERY_DSA);
	ArtTIDBitmap *tbm = art_tbm_create(maxbytes, area);
	ParallelContext *context;
	uint32 npages = 0;
	uint32 nlossy;
	Job *job;

	add_rows(tbm, (uint64) nblocks * ROWS_PER_BLOCK);
	EnterParallelMode();
	context =
		CreateParallelContext("art_stress", "bitmap_shared_worker", workers);
	shm_toc_estimate_chunk(&context->estimator, job_size);
	shm_toc_estimate_keys(&context->estimator, 1);
	InitializeParallelDSM(context);
	job = shm_toc_allocate(context->toc, job_size);
	*job = (Job){.area = dsa_get_handle(area),
				 .nprocesses = workers + 1,
				 .nblocks = nblocks};
	pg_atomic_init_u32(&job->narrived, 0);
	pg_atomic_init_u32(&job->nlossy, 0);
	for (uint32 blkno = 0; blkno < nblocks; blkno++)
		pg_atomic_init_u32(&job->visits[blkno], 0);
	for (int pass = 0; pass < NUM_PASSES; pass++)
		job->passes[pass] = art_tbm_prepare_shared_iterate(tbm);
	shm_toc_insert(context->toc, KEY_JOB, job);
	EXPECT(art_tbm_peak_memory(tbm) <= maxbytes);
	art_tbm_free(tbm);

	LaunchParallelWorkers(context);
	WaitForParallelWorkersToAttach(context);
	EXPECT(context->nworkers_launched == workers);
	take_part(job, area);
	WaitForParallelWorkersToFinish(context);
	art_tbm_free_shared_area(area, job->passes[1]);

	for (uint32 blkno = 0; blkno < nblocks; blkno++)
	{
		OffsetNumber offsets[ROWS_PER_BLOCK];
		bool exists = expected_offsets(blkno, offsets) > 0;

		EXPECT(pg_atomic_read_u32(&job->visits[blkno]) == (exists ? 0x101 : 0));
		npages += exists;
	}
	nlossy = pg_atomic_read_u32(&job->nlossy) / NUM_PASSES;
	DestroyParallelContext(context);
	ExitParallelMode();
	dsa_detach(area);
	PG_RETURN_TEXT_P(cstring_to_text(nlossy == 0	  ? "exact" :
									 nlossy == npages ? "lossy" :
														"some of each"));
}

typedef struct Pair
{
	ArtTIDBitmap *ours;
	TIDBitmap *theirs;
} Pair;

static uint32
next_below(uint64 *counter, uint32 bound)
{
	return scramble(++*counter) % bound;
}

/* The same random tree of unions and intersections in both, with ample memory. */
static Pair
make_pair(uint64 *counter, uint32 nblocks, int depth)
{
	Pair pair = depth > 0 ?
					make_pair(counter, nblocks, depth - 1) :
					(Pair){art_tbm_create(AMPLE, NULL), tbm_create(AMPLE, NULL)};
	uint32 ntids =
		next_below(counter, 1 << next_below(counter, depth > 0 ? 8 : 19));
	uint32 rechecks = next_below(counter, 3);
	bool has_lossy_pages = next_below(counter, 3) == 0;

	if (depth > 0)
	{
		Pair other = make_pair(counter, nblocks, next_below(counter, depth));
		bool unites = next_below(counter, 2);

		(unites ? art_tbm_union : art_tbm_intersect)(pair.ours, other.ours);
		(unites ? tbm_union : tbm_intersect)(pair.theirs, other.theirs);
		EXPECT(art_tbm_is_empty(pair.ours) == tbm_is_empty(pair.theirs));
		art_tbm_free(other.ours);
		tbm_free(other.theirs);
	}
	for (uint32 i = 0; i < ntids; i++)
	{
		/* The server's makes the first page of 256 lossy along with any other of them. */
		BlockNumber blkno = next_below(counter, nblocks) | 1;
		OffsetNumber offset = 1 + next_below(counter, MaxHeapTuplesPerPage);
		bool recheck = rechecks == 2 ? i % 50 == 0 : rechecks;
		ItemPointerData tid;

		ItemPointerSet(&tid, blkno, offset);
		art_tbm_add_tuples(pair.ours, &tid, 1, recheck);
		tbm_add_tuples(pair.theirs, &tid, 1, recheck);
		if (has_lossy_pages && i % 200 == 7)
		{
			art_tbm_add_page(pair.ours, blkno);
			tbm_add_page(pair.theirs, blkno);
		}
	}
	return pair;
}

/* Ours must have the same pages as the server's has, once taken in.  Returns their number. */
Datum
bitmap_against_server(PG_FUNCTION_ARGS)
{
	uint64 counter = scramble(PG_GETARG_INT32(0));
	Pair pair = make_pair(&counter, 10 << next_below(&counter, 15), 3);
	ArtTIDBitmap *copy = art_tbm_create(AMPLE, NULL);
	ArtTBMPrivateIterator *iterators[2];
	ArtTBMIterateResult pages[2];
	int npages = 0;

	art_tbm_add_server_bitmap(copy, pair.theirs);
	iterators[0] = art_tbm_begin_private_iterate(pair.ours);
	iterators[1] = art_tbm_begin_private_iterate(copy);
	for (; art_tbm_private_iterate(iterators[0], &pages[0]); npages++)
	{
		OffsetNumber offsets[2][MaxHeapTuplesPerPage];
		int count;

		EXPECT(art_tbm_private_iterate(iterators[1], &pages[1]));
		EXPECT(pages[0].blockno == pages[1].blockno &&
			   pages[0].lossy == pages[1].lossy &&
			   pages[0].recheck == pages[1].recheck);
		if (pages[0].lossy)
			continue;
		count = art_tbm_extract_page_tuple(&pages[0], offsets[0],
										   MaxHeapTuplesPerPage);
		EXPECT(art_tbm_extract_page_tuple(&pages[1], offsets[1],
										  MaxHeapTuplesPerPage) == count);
		EXPECT(memcmp(offsets[0], offsets[1], count * sizeof(OffsetNumber)) == 0);
	}
	EXPECT(!art_tbm_private_iterate(iterators[1], &pages[1]));
	PG_RETURN_INT32(npages);
}

/* Every way to seal a group, with merges that compact the store and shed. */
static int
use_much_stack(void)
{
	ArtTIDBitmap *a = art_tbm_create(1024 * 1024, NULL);
	ArtTIDBitmap *b = art_tbm_create(64 * 1024, NULL);
	ArtTBMIterateResult page;

	add_rows(a, 10000000);
	add_rows(b, 100000);
	art_tbm_union(a, b);
	art_tbm_intersect(a, b);
	art_tbm_private_iterate(art_tbm_begin_private_iterate(a), &page);
	return page.blockno;
}

/* Go down to the limit, and then back by so many calls of over a kilobyte each. */
static pg_noinline int
descend(int *kilobytes_left)
{
	volatile char ballast[1024];
	int result;

	ballast[0] = 0;
	result = stack_is_too_deep() ? 0 : descend(kilobytes_left);
	if ((*kilobytes_left)-- == 0)
		result = use_much_stack();
	return result + ballast[0];
}

/* Returns the first page. */
Datum
bitmap_near_stack_limit(PG_FUNCTION_ARGS)
{
	int kilobytes_left = PG_GETARG_INT32(0);

	PG_RETURN_INT32(descend(&kilobytes_left));
}
