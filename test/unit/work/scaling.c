/*-------------------------------------------------------------------------
 *
 * test/unit/work/scaling.c
 *	  The work of setting a block does not grow with the store.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "check.h"
#include "dice.h"
#include "steps.h"
#include "tidstore.h"

#define SMALL_STORE 2000
#define LARGE_STORE 64000
#define BLOCK_SPACING 8

typedef struct Cost
{
	uint64 steps_each;
	uint64 peak_bytes;
} Cost;

static BlockNumber *
make_blocks(uint32 nblocks, bool shuffled)
{
	BlockNumber *blocks = fake_zalloc(nblocks * sizeof(BlockNumber));
	Dice dice = dice_from_seed(test_seed);

	for (uint32 i = 0; i < nblocks; i++)
	{
		uint32 other = shuffled ? dice_below(&dice, i + 1) : i;

		blocks[i] = blocks[other];
		blocks[other] = i * BLOCK_SPACING;
	}
	return blocks;
}

static Cost
load(uint32 nblocks, bool shuffled, bool shared)
{
	BlockNumber *blocks = make_blocks(nblocks, shuffled);
	OffsetNumber offsets[10];
	ArtTidStore *ts;
	Cost cost = {0};

	CurrentMemoryContext =
		AllocSetContextCreate(NULL, "test", ALLOCSET_DEFAULT_SIZES);
	ts = shared ? ArtTidStoreCreateShared(0, 1) :
				  ArtTidStoreCreateLocal(0, true);
	steps = 0;
	for (uint32 i = 0; i < nblocks; i++)
	{
		size_t bytes;

		for (Size j = 0; j < lengthof(offsets); j++)
			offsets[j] = 1 + j * 10 + scramble(blocks[i] + j) % 10;
		ArtTidStoreSetBlockOffsets(ts, blocks[i], offsets, lengthof(offsets));
		bytes = ArtTidStoreMemoryUsage(ts);
		cost.peak_bytes = Max(cost.peak_bytes, bytes);
	}
	cost.steps_each = steps / nblocks;
	CHECK_THAT(cost.steps_each, >, 0);
	CHECK_THAT(ArtTidStoreNumTids(ts), ==, nblocks * lengthof(offsets));

	ArtTidStoreDestroy(ts);
	MemoryContextDelete(CurrentMemoryContext);
	free(blocks);
	return cost;
}

static void
check_linear(bool shuffled)
{
	for (int shared = 0; shared <= 1; shared++)
	{
		Cost small = load(SMALL_STORE, shuffled, shared);
		Cost large = load(LARGE_STORE, shuffled, shared);

		printf("# steps a block: %llu, then %llu\n",
			   (unsigned long long) small.steps_each,
			   (unsigned long long) large.steps_each);
		CHECK_THAT(large.steps_each, <, small.steps_each * 3 / 2);
	}
}

TEST(ascending_blocks_take_linear_work)
{
	check_linear(false);
}

TEST(random_block_order_does_not_go_quadratic)
{
	check_linear(true);
}

TEST(random_block_order_reuses_its_space)
{
	for (int shared = 0; shared <= 1; shared++)
		CHECK_THAT(load(LARGE_STORE, true, shared).peak_bytes, <,
				   load(LARGE_STORE, false, shared).peak_bytes * 3 / 2);
}

/* A fiftieth of the rows of a table with 60 to a block, one TID a call. */
static Cost
write_shuffled(uint32 ntids, size_t buffer_bytes, uint64 *final_bytes)
{
	Dice dice = dice_from_seed(test_seed);
	ArtTidStore *ts;
	ArtTidStoreWriter *writer;
	Cost cost = {0};

	CurrentMemoryContext =
		AllocSetContextCreate(NULL, "test", ALLOCSET_DEFAULT_SIZES);
	ts = ArtTidStoreCreateLocal(0, false);
	writer = ArtTidStoreBeginWrite(ts, buffer_bytes);
	steps = 0;
	for (uint32 i = 0; i < ntids; i++)
	{
		uint32 row = dice_below(&dice, ntids * 50);
		ItemPointerData tid;

		ItemPointerSet(&tid, row / 60, row % 60 + 1);
		ArtTidStoreWriteTids(writer, &tid, 1);
		cost.peak_bytes =
			Max(cost.peak_bytes,
				MemoryContextMemAllocated(CurrentMemoryContext, true));
		if (i == 100)
			CHECK_THAT(cost.peak_bytes, <, 32 * 1024);
	}
	ArtTidStoreEndWrite(writer);
	cost.steps_each = steps / ntids;
	CHECK_THAT(ArtTidStoreNumTids(ts), >, ntids * 0.98);
	*final_bytes = ArtTidStoreMemoryUsage(ts);
	MemoryContextDelete(CurrentMemoryContext);
	return cost;
}

TEST(shuffled_tids_take_linear_work_and_bounded_memory)
{
	static const size_t buffers[] = {8192, 256 * 1024};

	for (Size i = 0; i < lengthof(buffers); i++)
	{
		uint64 bytes;
		Cost small = write_shuffled(200000, buffers[i], &bytes);
		Cost large = write_shuffled(2000000, buffers[i], &bytes);

		printf("# steps a TID: %llu, then %llu; peak %.2f times the store\n",
			   (unsigned long long) small.steps_each,
			   (unsigned long long) large.steps_each,
			   (double) large.peak_bytes / bytes);
		CHECK_THAT(large.steps_each, <, small.steps_each * 3 / 2);
		CHECK_THAT(large.peak_bytes, <, buffers[i] + 4 * bytes);
	}
}

TEST(no_request_of_a_writer_passes_buffer_bytes)
{
	uint64 bytes;

	fake_largest_request = 0;
	write_shuffled(500000, 40000, &bytes);
	CHECK_THAT(fake_largest_request, <=, 40000);
	CHECK_THAT(fake_largest_request, >, 32768);
}

/* The same few TIDs, far apart, for ever. */
TEST(repeats_do_not_pile_up_in_a_writer)
{
	ArtTidStore *ts;
	ArtTidStoreWriter *writer;

	CurrentMemoryContext =
		AllocSetContextCreate(NULL, "test", ALLOCSET_DEFAULT_SIZES);
	ts = ArtTidStoreCreateLocal(0, false);
	writer = ArtTidStoreBeginWrite(ts, 64 * 1024);
	for (uint32 i = 0; i < 1000000; i++)
	{
		ItemPointerData tid;

		ItemPointerSet(&tid, scramble(i) % 200 * 100000, 1 + i % 5);
		ArtTidStoreWriteTids(writer, &tid, 1);
		CHECK_THAT(ArtTidStoreMemoryUsage(ts), <, 200 * 1024);
	}
	ArtTidStoreEndWrite(writer);
	CHECK_THAT(ArtTidStoreNumTids(ts), ==, 1000);
	MemoryContextDelete(CurrentMemoryContext);
}

TEST(a_range_takes_no_work_for_the_blocks_outside_it)
{
	uint64 work[2];

	for (int large = 0; large <= 1; large++)
	{
		MemoryContext context =
			AllocSetContextCreate(NULL, "test", ALLOCSET_DEFAULT_SIZES);
		ArtTidStore *ts = IN_CONTEXT(context, ArtTidStoreCreateLocal(0, false));
		BlockNumber nblocks = large ? 2048000 : 2048;
		OffsetNumber offset = 1;
		ArtTidStoreIter *iter;
		int count = 0;

		for (BlockNumber blkno = 0; blkno < nblocks; blkno += BLOCK_SPACING)
			ArtTidStoreSetBlockOffsets(ts, blkno, &offset, 1);
		steps = 0;
		iter = IN_CONTEXT(context, ArtTidStoreBeginIterateRange(
									   ts, nblocks / 2, nblocks / 2 + 799));
		while (ArtTidStoreIterateNext(iter) != NULL)
			count++;
		work[large] = steps;
		CHECK_THAT(count, ==, 800 / BLOCK_SPACING);
		MemoryContextDelete(context);
	}
	CHECK_THAT(work[1], <, work[0] * 3 / 2);
}
