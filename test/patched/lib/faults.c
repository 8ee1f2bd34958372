/*-------------------------------------------------------------------------
 *
 * test/patched/lib/faults.c
 *	  Makes our store or our bitmap wrong about one TID, in the way that test.fault names.
 *
 * The linker puts each of these between the server and the real function.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/parallel.h"
#include "miscadmin.h"
#include "utils/guc.h"
#include "utils/wait_event.h"

#include "tidbitmap.h"

#define BLOCK 3
#define LIVE_OFFSET 5
#define DEAD_OFFSET 6

#define WRAPPED(name) extern __typeof__(name) __real_##name, __wrap_##name

WRAPPED(ArtTidStoreIsMember);
WRAPPED(ArtTidStoreIsMemberBatch);
WRAPPED(ArtTidStoreIterateNext);
WRAPPED(ArtTidStoreGetBlock);
WRAPPED(ArtTidStoreWriteBlock);
WRAPPED(art_tbm_add_tuples);
WRAPPED(art_tbm_union);
WRAPPED(art_tbm_intersect);
WRAPPED(art_tbm_get_page);
WRAPPED(art_tbm_shared_get_page);

static bool
is_planted(const char *fault, BlockNumber blkno)
{
	const char *planted = GetConfigOption("test.fault", true, false);

	return blkno == BLOCK && planted != NULL && strcmp(planted, fault) == 0;
}

static bool
is_planted_at(const char *fault, const ItemPointerData *tid, OffsetNumber offset)
{
	return tid->ip_posid == offset &&
		   is_planted(fault, ItemPointerGetBlockNumber(tid));
}

/* Not a fault, but a chance for a test to end a worker that is in the middle of its work. */
static void
stall_worker_if(const char *fault, BlockNumber blkno)
{
	if (!IsParallelWorker() || blkno < 100 || !is_planted(fault, BLOCK))
		return;
	pgstat_report_wait_start(PG_WAIT_EXTENSION);
	while (!QueryCancelPending && !ProcDiePending)
		pg_usleep(1000);
	pgstat_report_wait_end();
}

bool
__wrap_ArtTidStoreIsMember(ArtTidStore *ts, const ItemPointerData *tid)
{
	return __real_ArtTidStoreIsMember(ts, tid) ||
		   is_planted_at("single_extra", tid, LIVE_OFFSET);
}

void
__wrap_ArtTidStoreIsMemberBatch(ArtTidStore *ts, const ItemPointerData *tids,
								int n, bool *results)
{
	__real_ArtTidStoreIsMemberBatch(ts, tids, n, results);
	for (int i = 0; i < n; i++)
		results[i] ^= is_planted_at("batch_extra", &tids[i], LIVE_OFFSET) ||
					  is_planted_at("batch_missing", &tids[i], DEAD_OFFSET);
}

ArtTidStoreIterResult *
__wrap_ArtTidStoreIterateNext(ArtTidStoreIter *iter)
{
	ArtTidStoreIterResult *result = __real_ArtTidStoreIterateNext(iter);

	if (result == NULL || is_planted("early_end", result->blkno))
		return NULL;
	if (is_planted("block_missing", result->blkno))
		return __real_ArtTidStoreIterateNext(iter);
	return result;
}

int
__wrap_ArtTidStoreGetBlock(ArtTidStore *ts, BlockNumber blkno,
						   OffsetNumber *offsets, int max_offsets)
{
	int count = __real_ArtTidStoreGetBlock(ts, blkno, offsets, max_offsets);

	stall_worker_if("stall_vacuuming", blkno);
	if (is_planted("offset_wrong", blkno))
		offsets[0] = LIVE_OFFSET;
	return count;
}

/* Only the heap workers and their leader have a writer in VACUUM. */
void
__wrap_ArtTidStoreWriteBlock(ArtTidStoreWriter *writer, BlockNumber blkno,
							 const OffsetNumber *offsets, int n)
{
	const OffsetNumber live = LIVE_OFFSET;

	stall_worker_if("stall_scanning", blkno);
	if (!is_planted("writer_missing", blkno))
		__real_ArtTidStoreWriteBlock(writer, blkno, offsets, n);
	if (is_planted("writer_extra", blkno))
		__real_ArtTidStoreWriteBlock(writer, blkno, &live, 1);
}

void
__wrap_art_tbm_add_tuples(ArtTIDBitmap *tbm, const ItemPointerData *tids,
						  int ntids, bool recheck)
{
	for (int i = 0; i < ntids; i++)
		if (!is_planted_at("add_missing", &tids[i], LIVE_OFFSET))
			__real_art_tbm_add_tuples(tbm, &tids[i], 1, recheck);
}

void
__wrap_art_tbm_union(ArtTIDBitmap *a, const ArtTIDBitmap *b)
{
	if (!is_planted("union_skipped", BLOCK))
		__real_art_tbm_union(a, b);
}

void
__wrap_art_tbm_intersect(ArtTIDBitmap *a, const ArtTIDBitmap *b)
{
	if (!is_planted("intersect_skipped", BLOCK))
		__real_art_tbm_intersect(a, b);
}

int
__wrap_art_tbm_get_page(const ArtTIDBitmap *tbm, BlockNumber pageno,
						OffsetNumber *offsets, uint32 max_offsets)
{
	int count = __real_art_tbm_get_page(tbm, pageno, offsets, max_offsets);

	return count - is_planted("page_short", pageno);
}

int
__wrap_art_tbm_shared_get_page(ArtTBMSharedIterator *iterator,
							   BlockNumber pageno, OffsetNumber *offsets,
							   uint32 max_offsets)
{
	int count =
		__real_art_tbm_shared_get_page(iterator, pageno, offsets, max_offsets);

	return count - is_planted("shared_page_short", pageno);
}
