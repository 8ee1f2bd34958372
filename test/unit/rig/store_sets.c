/*-------------------------------------------------------------------------
 *
 * test/unit/rig/store_sets.c
 *	  Writers and set operations, beside a model of them: sorted arrays of TIDs.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "store_rig.h"

/* Each TID is its block above 16 bits of offset. */
typedef struct TidSet
{
	uint64 *tids;
	Size count;
} TidSet;

struct WriterRig
{
	StoreRig *rig;
	ArtTidStoreWriter *writer;
	TidSet unflushed; /* in no order */
};

int store_errors;

static void
set_append(TidSet *set, BlockNumber blkno, OffsetNumber offset)
{
	/* It doubles whenever its length is a power of two. */
	if ((set->count & (set->count - 1)) == 0)
		set->tids =
			fake_realloc(set->tids, (2 * set->count + 1) * sizeof(uint64));
	set->tids[set->count++] = (uint64) blkno << 16 | offset;
}

static TidSet
set_of_model(const StoreRig *rig)
{
	TidSet set = {0};

	for (int i = 0; i < rig->nblocks; i++)
		for (int j = 0; j < rig->blocks[i].count; j++)
			set_append(&set, rig->blocks[i].blkno, rig->blocks[i].offsets[j]);
	return set;
}

static TidSet
set_of_store(const StoreRig *rig)
{
	ArtTidStoreIter *iter = store_begin_iterate(rig);
	ArtTidStoreIterResult *result;
	TidSet set = {0};

	while ((result = ArtTidStoreIterateNext(iter)) != NULL)
	{
		OffsetNumber offsets[MaxOffsetNumber];
		int n = ArtTidStoreGetBlockOffsets(result, offsets, lengthof(offsets));

		for (int i = 0; i < n; i++)
			set_append(&set, result->blkno, offsets[i]);
	}
	ArtTidStoreEndIterate(iter);
	return set;
}

static int
compare_tids(const void *a, const void *b)
{
	return (*(const uint64 *) a > *(const uint64 *) b) -
		   (*(const uint64 *) a < *(const uint64 *) b);
}

static void
set_sort(TidSet set)
{
	if (set.count > 0)
		qsort(set.tids, set.count, sizeof(uint64), compare_tids);
}

/* Both ascend, and may have repeats.  The result has none. */
static TidSet
set_combine(TidSet a, SetOperation operation, TidSet b)
{
	TidSet result = {0};

	for (Size i = 0, j = 0; i < a.count || j < b.count;)
	{
		uint64 tid = Min(i < a.count ? a.tids[i] : PG_UINT64_MAX,
						 j < b.count ? b.tids[j] : PG_UINT64_MAX);
		bool in_a = false;
		bool in_b = false;

		for (; i < a.count && a.tids[i] == tid; i++)
			in_a = true;
		for (; j < b.count && b.tids[j] == tid; j++)
			in_b = true;
		if (operation == SET_UNION ||
			(in_a && in_b == (operation == SET_INTERSECT)))
			set_append(&result, (BlockNumber) (tid >> 16), (OffsetNumber) tid);
	}
	return result;
}

static bool
set_contains(TidSet set, TidSet part)
{
	TidSet outside = set_combine(part, SET_SUBTRACT, set);

	free(outside.tids);
	return outside.count == 0;
}

/* Take the TIDs of the lowest blocks, up to this one, off the front of a set. */
static TidSet
set_take_block(TidSet *set, uint64 blkno)
{
	TidSet block = {set->tids, 0};

	while (block.count < set->count && set->tids[block.count] >> 16 <= blkno)
		block.count++;
	if (block.count > 0)
		*set = (TidSet){set->tids + block.count, set->count - block.count};
	return block;
}

static bool
sets_are_equal(TidSet a, TidSet b)
{
	return a.count == b.count &&
		   (a.count == 0 ||
			memcmp(a.tids, b.tids, a.count * sizeof(uint64)) == 0);
}

static void
check_each_block_is_either(TidSet now, TidSet before, TidSet after)
{
	while (now.count + before.count + after.count > 0)
	{
		uint64 blkno = PG_UINT64_MAX;
		TidSet block;
		bool as_before;

		blkno = Min(blkno, now.count ? now.tids[0] >> 16 : blkno);
		blkno = Min(blkno, before.count ? before.tids[0] >> 16 : blkno);
		blkno = Min(blkno, after.count ? after.tids[0] >> 16 : blkno);
		block = set_take_block(&now, blkno);
		as_before = sets_are_equal(block, set_take_block(&before, blkno));
		if (!sets_are_equal(block, set_take_block(&after, blkno)) && !as_before)
			fake_panic("block %u is neither as it was nor as it should become",
					   (BlockNumber) blkno);
	}
}

/* Returns what the store holds. */
static TidSet
recover(StoreRig *rig)
{
	const char *reason;

	CHECK(fake_error_code == ERRCODE_OUT_OF_MEMORY);
	CHECK(fake_restore_memory());
	fake_release_locks();
	store_errors++;
	if (!ArtTidStoreVerify(rig->ts, &reason))
		fake_panic("after an error the store does not verify: %s", reason);
	return set_of_store(rig);
}

static void
recover_from_change(StoreRig *rig, TidSet before, TidSet after)
{
	TidSet now = recover(rig);

	check_each_block_is_either(now, before, after);
	free(now.tids);
}

/* Frees both. */
static void
finish_change(StoreRig *rig, TidSet before, TidSet after)
{
	store_model_tids(rig, after.tids, after.count);
	CHECK_THAT(ArtTidStoreNumTids(rig->ts), ==, rig->ntids);
	free(before.tids);
	free(after.tids);
}

void
store_combine(StoreRig *rig, SetOperation operation, StoreRig *other)
{
	static void (*const functions[])(ArtTidStore *, ArtTidStore *) = {
		ArtTidStoreUnion, ArtTidStoreIntersect, ArtTidStoreSubtract};

	ArtTidStore *theirs =
		other == rig ? rig->stores[rig->process ^ rig->shared] : other->ts;
	TidSet before = set_of_model(rig);
	TidSet second = set_of_model(other);
	TidSet after = set_combine(before, operation, second);

	if (RAISES(functions[operation](rig->ts, theirs)))
	{
		recover_from_change(rig, before, after);
		functions[operation](rig->ts, theirs);
	}
	free(second.tids);
	finish_change(rig, before, after);
}

void
store_remove_blocks(StoreRig *rig, BlockNumber first, BlockNumber last)
{
	TidSet before = set_of_model(rig);
	TidSet after = {0};

	for (Size i = 0; i < before.count; i++)
		if (before.tids[i] >> 16 < first || before.tids[i] >> 16 > last)
			set_append(&after, (BlockNumber) (before.tids[i] >> 16),
					   (OffsetNumber) before.tids[i]);
	if (RAISES(ArtTidStoreRemoveBlocks(rig->ts, first, last)))
	{
		recover_from_change(rig, before, after);
		ArtTidStoreRemoveBlocks(rig->ts, first, last);
	}
	finish_change(rig, before, after);
}

WriterRig *
writer_begin(StoreRig *rig, size_t buffer_bytes)
{
	ArtTidStoreWriter *real = ArtTidStoreBeginWrite(rig->ts, buffer_bytes);
	WriterRig *writer = fake_zalloc(sizeof(WriterRig));

	*writer = (WriterRig){rig, real};
	rig->nwriters++;
	return writer;
}

static void
note_given(WriterRig *writer, BlockNumber blkno, OffsetNumber offset)
{
	TidSet given = {writer->rig->given, writer->rig->ngiven};

	set_append(&writer->unflushed, blkno, offset);
	set_append(&given, blkno, offset);
	writer->rig->given = given.tids;
	writer->rig->ngiven = given.count;
}

/* The store must have all of the model, and beyond that only what writers were given. */
static void
check_between(StoreRig *rig, TidSet now)
{
	TidSet given = {rig->given, rig->ngiven};
	TidSet model = set_of_model(rig);
	TidSet extra = set_combine(now, SET_SUBTRACT, model);

	set_sort(given);
	CHECK(set_contains(now, model));
	CHECK(set_contains(given, extra));
	free(model.tids);
	free(extra.tids);
	free(now.tids);
}

/* Only the call that failed is made again: the writer must still have the earlier ones. */
#define WRITE(writer, call) \
	do \
	{ \
		if (RAISES(call)) \
		{ \
			check_between((writer)->rig, recover((writer)->rig)); \
			call; \
		} \
		CHECK(fake_exclusive_locks == 0); \
	} while (0)

void
writer_tids(WriterRig *writer, const ItemPointerData *tids, int n)
{
	for (int i = 0; i < n; i++)
		note_given(writer, ItemPointerGetBlockNumberNoCheck(&tids[i]),
				   tids[i].ip_posid);
	WRITE(writer, ArtTidStoreWriteTids(writer->writer, tids, n));
}

void
writer_block(WriterRig *writer, BlockNumber blkno, const OffsetNumber *offsets,
			 int n)
{
	for (int i = 0; i < n; i++)
		note_given(writer, blkno, offsets[i]);
	WRITE(writer, ArtTidStoreWriteBlock(writer->writer, blkno, offsets, n));
}

static void
add_unflushed_to_model(WriterRig *writer)
{
	TidSet before = set_of_model(writer->rig);
	TidSet after;

	set_sort(writer->unflushed);
	after = set_combine(before, SET_UNION, writer->unflushed);
	store_model_tids(writer->rig, after.tids, after.count);
	free(before.tids);
	free(after.tids);
	free(writer->unflushed.tids);
	writer->unflushed = (TidSet){0};
}

/* Reading the store needs memory, so only where that is not being rationed. */
void
writer_flush(WriterRig *writer)
{
	WRITE(writer, ArtTidStoreFlush(writer->writer));
	add_unflushed_to_model(writer);
	if (!fake_memory_is_limited())
		check_between(writer->rig, set_of_store(writer->rig));
}

void
writer_end(WriterRig *writer)
{
	StoreRig *rig = writer->rig;

	WRITE(writer, ArtTidStoreEndWrite(writer->writer));
	add_unflushed_to_model(writer);
	free(writer);
	if (--rig->nwriters > 0)
		return;
	free(rig->given);
	rig->given = NULL;
	rig->ngiven = 0;
	CHECK_THAT(ArtTidStoreNumTids(rig->ts), ==, rig->ntids);
}
