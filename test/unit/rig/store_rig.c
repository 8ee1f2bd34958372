/*-------------------------------------------------------------------------
 *
 * test/unit/rig/store_rig.c
 *	  A TidStore beside a model of it.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "store_rig.h"

#define TRANCHE_ID 78
#define MAX_BYTES (64 * 1024)

/* The index of the first block that is not below this one. */
static int
model_position(const StoreRig *rig, BlockNumber blkno)
{
	int low = 0;
	int high = rig->nblocks;

	while (low < high)
	{
		int middle = (low + high) / 2;

		if (rig->blocks[middle].blkno < blkno)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static ModelBlock
model_find(const StoreRig *rig, BlockNumber blkno)
{
	int at = model_position(rig, blkno);

	if (at < rig->nblocks && rig->blocks[at].blkno == blkno)
		return rig->blocks[at];
	return (ModelBlock){.blkno = blkno};
}

static int
compare_offsets(const void *a, const void *b)
{
	return *(const OffsetNumber *) a - *(const OffsetNumber *) b;
}

static bool
block_has(ModelBlock block, OffsetNumber offset)
{
	return block.count > 0 && bsearch(&offset, block.offsets, block.count,
									  sizeof(offset), compare_offsets) != NULL;
}

static void
model_set(StoreRig *rig, BlockNumber blkno, const OffsetNumber *offsets,
		  int count)
{
	int at = model_position(rig, blkno);
	bool found = at < rig->nblocks && rig->blocks[at].blkno == blkno;
	int change = (count > 0) - found;
	ModelBlock *block;

	if (rig->nblocks == rig->capacity)
	{
		rig->capacity = rig->capacity * 2 + 16;
		rig->blocks =
			fake_realloc(rig->blocks, rig->capacity * sizeof(ModelBlock));
	}
	block = &rig->blocks[at];
	if (found)
	{
		rig->ntids -= block->count;
		free(block->offsets);
	}
	if (change != 0)
		memmove(block + found + change, block + found,
				(rig->nblocks - at - found) * sizeof(ModelBlock));
	rig->nblocks += change;
	if (count > 0)
	{
		Size size = count * sizeof(OffsetNumber);

		*block = (ModelBlock){blkno, count, fake_realloc(NULL, size)};
		memcpy(block->offsets, offsets, size);
		rig->ntids += count;
	}
}

static void
attach(StoreRig *rig)
{
	rig->stores[1] =
		ArtTidStoreAttach(dsa_get_handle(ArtTidStoreGetDSA(rig->stores[0])),
						  ArtTidStoreGetHandle(rig->stores[0]));
}

/* The store is insert-only, as VACUUM's is, which must not stop rewrites. */
StoreRig *
store_open_beside(bool shared)
{
	StoreRig *rig = fake_zalloc(sizeof(StoreRig));

	rig->shared = shared;
	rig->context = CurrentMemoryContext;
	rig->ts = rig->stores[0] =
		shared ? ArtTidStoreCreateShared(MAX_BYTES, TRANCHE_ID) :
				 ArtTidStoreCreateLocal(MAX_BYTES, true);
	if (shared)
		attach(rig);
	return rig;
}

StoreRig *
store_open(bool shared)
{
	CurrentMemoryContext =
		BumpContextCreate(NULL, "rig", ALLOCSET_DEFAULT_SIZES);
	return store_open_beside(shared);
}

static void
clear_model(StoreRig *rig)
{
	for (int i = 0; i < rig->nblocks; i++)
		free(rig->blocks[i].offsets);
	rig->nblocks = 0;
	rig->ntids = 0;
}

void
store_close_beside(StoreRig *rig)
{
	store_scan(rig, MaxOffsetNumber);
	if (rig->shared)
		ArtTidStoreDetach(rig->stores[1]);
	ArtTidStoreDestroy(rig->stores[0]);
	clear_model(rig);
	free(rig->blocks);
	free(rig);
}

void
store_close(StoreRig *rig)
{
	MemoryContext context = rig->context;
	dsa_area *pin = NULL;

	store_check(rig);

	/* Keep the area alive, to see what the store leaves in it. */
	if (rig->shared)
		pin = dsa_attach(dsa_get_handle(ArtTidStoreGetDSA(rig->ts)));
	store_close_beside(rig);
	CHECK_THAT(fake_shared_bytes, ==, 0);
	CHECK_THAT(fake_local_bytes, ==, MemoryContextMemAllocated(context, false));
	if (pin != NULL)
		dsa_detach(pin);
	MemoryContextDelete(context);
}

void
store_switch_process(StoreRig *rig)
{
	rig->process ^= rig->shared;
	rig->ts = rig->stores[rig->process];
}

void
store_reattach(StoreRig *rig)
{
	if (!rig->shared)
		return;
	ArtTidStoreDetach(rig->stores[1]);
	attach(rig);
	rig->ts = rig->stores[rig->process];
}

void
store_set(StoreRig *rig, BlockNumber blkno, const OffsetNumber *offsets,
		  int count)
{
	/* At the end of an array, so that reading past them is caught. */
	static OffsetNumber room[MaxOffsetNumber];
	OffsetNumber *copy = room + lengthof(room) - count;

	if (count > 0)
		memcpy(copy, offsets, count * sizeof(OffsetNumber));
	ArtTidStoreSetBlockOffsets(rig->ts, blkno, copy, count);
	model_set(rig, blkno, offsets, count);
	CHECK_THAT(ArtTidStoreNumTids(rig->ts), ==, rig->ntids);
}

void
store_set_shuffled(StoreRig *rig, Dice *dice, BlockNumber blkno,
				   const OffsetNumber *offsets, int count)
{
	static OffsetNumber room[2 * MaxOffsetNumber];
	int n = count + (dice_one_in(dice, 4) ? dice_below(dice, count + 1) : 0);
	OffsetNumber *copy = room + lengthof(room) - n;
	Dice order = dice_fork(dice);

	for (int i = 0; i < n; i++)
	{
		int other = dice_below(&order, i + 1);

		copy[i] = copy[other];
		copy[other] = offsets[i < count ? i : (int) dice_below(&order, count)];
	}
	ArtTidStoreSetBlock(rig->ts, blkno, copy, n);
	model_set(rig, blkno, offsets, count);
	CHECK_THAT(ArtTidStoreNumTids(rig->ts), ==, rig->ntids);
}

void
store_set_range(StoreRig *rig, BlockNumber blkno, int first, int last, int step)
{
	OffsetNumber offsets[MaxOffsetNumber] = {0};
	int count = 0;

	for (int offset = first; offset <= last; offset += step)
		offsets[count++] = (OffsetNumber) offset;
	store_set(rig, blkno, offsets, count);
}

void
store_model_tids(StoreRig *rig, const uint64 *tids, Size count)
{
	clear_model(rig);
	for (Size i = 0; i < count;)
	{
		OffsetNumber offsets[MaxOffsetNumber];
		uint64 blkno = tids[i] >> 16;
		int n = 0;

		while (i < count && tids[i] >> 16 == blkno)
			offsets[n++] = (OffsetNumber) tids[i++];
		model_set(rig, (BlockNumber) blkno, offsets, n);
	}
}

static bool
change_tid(StoreRig *rig, BlockNumber blkno, OffsetNumber offset, bool add)
{
	ModelBlock block = model_find(rig, blkno);
	OffsetNumber offsets[MaxOffsetNumber];
	ItemPointerData tid;
	bool changed;
	int n = 0;

	ItemPointerSet(&tid, blkno, offset);
	changed =
		add ? ArtTidStoreAdd(rig->ts, &tid) : ArtTidStoreRemove(rig->ts, &tid);
	CHECK_THAT(changed, ==, block_has(block, offset) != add);

	for (int i = 0; i < block.count; i++)
		if (block.offsets[i] != offset)
			offsets[n++] = block.offsets[i];
	if (add)
		offsets[n++] = offset;
	qsort(offsets, n, sizeof(OffsetNumber), compare_offsets);
	model_set(rig, blkno, offsets, n);
	CHECK_THAT(ArtTidStoreNumTids(rig->ts), ==, rig->ntids);
	return changed;
}

bool
store_add(StoreRig *rig, BlockNumber blkno, OffsetNumber offset)
{
	return change_tid(rig, blkno, offset, true);
}

bool
store_remove(StoreRig *rig, BlockNumber blkno, OffsetNumber offset)
{
	return change_tid(rig, blkno, offset, false);
}

static void
check_get_block(StoreRig *rig, ModelBlock block, int max_offsets)
{
	/* At the end of an array, so that writing past them is caught. */
	static OffsetNumber room[MaxOffsetNumber];
	OffsetNumber *offsets = room + lengthof(room) - max_offsets;

	CHECK_THAT(ArtTidStoreGetBlock(rig->ts, block.blkno, offsets, max_offsets),
			   ==, block.count);
	for (int i = 0; i < Min(block.count, max_offsets); i++)
		CHECK_THAT(offsets[i], ==, block.offsets[i]);
}

static bool
check_member(StoreRig *rig, BlockNumber blkno, OffsetNumber offset,
			 bool expected)
{
	ItemPointerData tid;

	ItemPointerSet(&tid, blkno, offset);
	if (ArtTidStoreIsMember(rig->ts, &tid) != expected)
		fake_panic("TID (%u,%u) is wrongly %s", blkno, offset,
				   expected ? "missing" : "found");
	return expected;
}

bool
store_has(StoreRig *rig, BlockNumber blkno, OffsetNumber offset)
{
	return check_member(rig, blkno, offset,
						block_has(model_find(rig, blkno), offset));
}

void
store_has_batch(StoreRig *rig, const ItemPointerData *tids, int n)
{
	bool *results = fake_realloc(NULL, n);

	memset(results, FAKE_GARBAGE, n);
	ArtTidStoreIsMemberBatch(rig->ts, tids, n, results);
	for (int i = 0; i < n; i++)
	{
		BlockNumber blkno = ItemPointerGetBlockNumberNoCheck(&tids[i]);

		CHECK_THAT(((uint8 *) results)[i], ==,
				   block_has(model_find(rig, blkno), tids[i].ip_posid));
	}
	free(results);
}

void
store_probe_block(StoreRig *rig, BlockNumber blkno)
{
	static const OffsetNumber edges[] = {
		0,		1,		2,		MaxOffsetNumber, MaxOffsetNumber + 1,
		0x1000, 0x1001, 0x8000, 0x8001,			 0xFFFF};
	ModelBlock block = model_find(rig, blkno);

	check_get_block(rig, block,
					blkno % 2 ? MaxOffsetNumber : block.count / (1 + blkno % 3));
	for (Size i = 0; i < lengthof(edges); i++)
		check_member(rig, blkno, edges[i], block_has(block, edges[i]));
	for (int i = 0; i < block.count; i++)
	{
		OffsetNumber offset = block.offsets[i];

		check_member(rig, blkno, offset, true);
		if (i == 0 || block.offsets[i - 1] != offset - 1)
			check_member(rig, blkno, offset - 1, false);
		if (i == block.count - 1 || block.offsets[i + 1] != offset + 1)
			check_member(rig, blkno, offset + 1, false);
	}
}

ArtTidStoreIter *
store_begin_iterate(const StoreRig *rig)
{
	return IN_CONTEXT(TopMemoryContext, ArtTidStoreBeginIterate(rig->ts));
}

/* The iterator must give just these blocks. */
static void
check_iteration(ArtTidStoreIter *iter, const ModelBlock *blocks, int nblocks,
				int max_offsets)
{
	ArtTidStoreIterResult *copies =
		fake_realloc(NULL, nblocks * sizeof(ArtTidStoreIterResult));
	OffsetNumber *offsets =
		fake_realloc(NULL, max_offsets * sizeof(OffsetNumber));

	for (int i = 0; i < nblocks; i++)
	{
		const ArtTidStoreIterResult *result = ArtTidStoreIterateNext(iter);

		CHECK(result != NULL);
		CHECK_THAT(result->blkno, ==, blocks[i].blkno);
		copies[i] = *result;
	}
	for (int i = 0; i < 2; i++)
		CHECK(ArtTidStoreIterateNext(iter) == NULL);
	ArtTidStoreEndIterate(iter);

	for (int i = 0; i < nblocks; i++)
	{
		const ModelBlock *block = &blocks[i];

		CHECK_THAT(ArtTidStoreGetBlockOffsets(&copies[i], offsets, max_offsets),
				   ==, block->count);
		if (memcmp(offsets, block->offsets,
				   Min(block->count, max_offsets) * sizeof(OffsetNumber)) != 0)
			fake_panic("block %u has the wrong offsets", block->blkno);
	}
	free(offsets);
	free(copies);
}

void
store_scan(StoreRig *rig, int max_offsets)
{
	check_iteration(store_begin_iterate(rig), rig->blocks, rig->nblocks,
					max_offsets);
}

void
store_scan_range(StoreRig *rig, BlockNumber first, BlockNumber last,
				 int max_offsets)
{
	int start = model_position(rig, first);
	int count = 0;

	while (start + count < rig->nblocks &&
		   rig->blocks[start + count].blkno <= last)
		count++;
	check_iteration(IN_CONTEXT(TopMemoryContext, ArtTidStoreBeginIterateRange(
													 rig->ts, first, last)),
					count > 0 ? &rig->blocks[start] : NULL, count, max_offsets);
}

void
store_check(StoreRig *rig)
{
	const char *reason;

	store_scan(rig, MaxOffsetNumber);
	if (!ArtTidStoreVerify(rig->ts, &reason))
		fake_panic("the store does not verify: %s", reason);
	CHECK_THAT(ArtTidStoreNumTids(rig->ts), ==, rig->ntids);
	CHECK_THAT(ArtTidStoreMemoryUsage(rig->ts), ==,
			   rig->shared ? fake_shared_bytes :
							 fake_local_bytes -
								 MemoryContextMemAllocated(rig->context, false));
}
