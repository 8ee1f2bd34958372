/*-------------------------------------------------------------------------
 *
 * test/patched/lib/faults.c
 *	  Makes our store wrong about one TID, in the way that PLANTED_FAULT names.
 *
 * The linker puts each of these between the server and the real function.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "tidstore.h"

#define BLOCK 3
#define LIVE_OFFSET 5
#define DEAD_OFFSET 6

#define WRAPPED(name) extern __typeof__(name) __real_##name, __wrap_##name

WRAPPED(ArtTidStoreIsMember);
WRAPPED(ArtTidStoreIsMemberBatch);
WRAPPED(ArtTidStoreIterateNext);
WRAPPED(ArtTidStoreGetBlock);

static bool
is_planted(const char *fault, BlockNumber blkno)
{
	const char *planted = getenv("PLANTED_FAULT");

	return blkno == BLOCK && planted != NULL && strcmp(planted, fault) == 0;
}

static bool
is_planted_at(const char *fault, const ItemPointerData *tid, OffsetNumber offset)
{
	return tid->ip_posid == offset &&
		   is_planted(fault, ItemPointerGetBlockNumber(tid));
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

	if (is_planted("offset_wrong", blkno))
		offsets[0] = LIVE_OFFSET;
	return count;
}
