/*-------------------------------------------------------------------------
 *
 * stress_tidstore.c
 *	  Stress on the shared TidStore.
 *
 * An item that goes is replaced by one TID, so that an iteration meets every item.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "storage/lwlock.h"

#include "stress.h"
#include "tidstore.h"

PG_FUNCTION_INFO_V1(stress_tidstore);
extern PGDLLEXPORT void stress_tidstore_worker(dsm_segment *segment,
											   shm_toc *toc);

/* Ascending: first neighbours, then far apart up to the last block. */
static BlockNumber
block_of(int item)
{
	if (item < NUM_ITEMS / 2)
		return item;
	return InvalidBlockNumber - (NUM_ITEMS - 1 - item) * 97;
}

/* Neighbouring blocks are alike, so that every kind of container occurs. */
static int
offsets_of(int item, uint32 version, OffsetNumber *offsets)
{
	static const struct
	{
		int count;
		int step;
	} kinds[] = {{1, 200}, {100, 1}, {4, 30}, {60, 3}, {3, 680}};
	int kind = item / 500 % lengthof(kinds);
	uint64 random = scramble(version);
	int n = version == 0 ? 1 : 1 + random % kinds[kind].count;
	OffsetNumber offset = 0;

	for (int i = 0; i < n; i++)
	{
		random = scramble(random);
		offsets[i] = offset += 1 + random % kinds[kind].step;
	}
	return n;
}

static void
store_lock(void *store, bool exclusive)
{
	if (exclusive)
		ArtTidStoreLockExclusive(store);
	else
		ArtTidStoreLockShare(store);
}

static void
store_unlock(void *store)
{
	ArtTidStoreUnlock(store);
}

static void
store_write(void *store, int item, uint32 old_version, uint32 version)
{
	OffsetNumber offsets[MaxOffsetNumber];

	ArtTidStoreSetBlockOffsets(store, block_of(item), offsets,
							   offsets_of(item, version, offsets));
}

/* Each of the block's TIDs is found, and its successor only if it is one. */
static void
store_check_item(void *store, int item, uint32 version)
{
	OffsetNumber offsets[MaxOffsetNumber];
	int n = offsets_of(item, version, offsets);

	for (int i = 0; i < n; i++)
	{
		ItemPointerData tid;

		ItemPointerSet(&tid, block_of(item), offsets[i]);
		EXPECT(ArtTidStoreIsMember(store, &tid));
		ItemPointerSet(&tid, block_of(item), offsets[i] + 1);
		EXPECT(ArtTidStoreIsMember(store, &tid) ==
			   (i + 1 < n && offsets[i + 1] == offsets[i] + 1));
	}
}

/* An iteration always starts at the first block, but may be given up. */
static void
store_check_range(void *store, int first, int last, const uint32 *versions)
{
	ArtTidStoreIter *iter = ArtTidStoreBeginIterate(store);
	OffsetNumber expected[MaxOffsetNumber];
	OffsetNumber offsets[MaxOffsetNumber];
	uint64 ntids = 0;

	for (int item = 0; item <= last; item++)
	{
		ArtTidStoreIterResult *result = ArtTidStoreIterateNext(iter);
		int n = offsets_of(item, versions[item], expected);

		EXPECT(result != NULL && result->blkno == block_of(item));
		EXPECT(ArtTidStoreGetBlockOffsets(result, offsets, MaxOffsetNumber) == n);
		EXPECT(memcmp(offsets, expected, n * sizeof(OffsetNumber)) == 0);
		ntids += n;
	}
	if (last == NUM_ITEMS - 1)
	{
		EXPECT(ArtTidStoreIterateNext(iter) == NULL);
		EXPECT(ArtTidStoreNumTids(store) == ntids);
	}
	ArtTidStoreEndIterate(iter);
}

static const StressOps store_ops = {
	.lock = store_lock,
	.unlock = store_unlock,
	.write = store_write,
	.check_item = store_check_item,
	.check_range = store_check_range,
};

void
stress_tidstore_worker(dsm_segment *segment, shm_toc *toc)
{
	StressShared *shared = stress_find_shared(toc);
	ArtTidStore *store = ArtTidStoreAttach(shared->area, shared->handles[0]);

	stress_work(shared, &store_ops, store);
	ArtTidStoreDetach(store);
}

Datum
stress_tidstore(PG_FUNCTION_ARGS)
{
	ArtTidStore *store =
		ArtTidStoreCreateShared(1024 * 1024, LWTRANCHE_PARALLEL_QUERY_DSA);
	StressShared initial = {
		.area = dsa_get_handle(ArtTidStoreGetDSA(store)),
		.handles = {ArtTidStoreGetHandle(store)},
	};
	int launched;

	for (int item = 0; item < NUM_ITEMS; item++)
		store_write(store, item, 0, 0);
	launched = stress_lead(fcinfo, "stress_tidstore_worker", &initial,
						   &store_ops, store);
	ArtTidStoreDestroy(store);
	PG_RETURN_INT32(launched);
}
