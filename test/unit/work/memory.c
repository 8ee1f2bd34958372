/*-------------------------------------------------------------------------
 *
 * test/unit/work/memory.c
 *	  The memory and the segments of stores that are too large for a model.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "check.h"
#include "dice.h"
#include "tidstore.h"

#define KB ((Size) 1024)
#define MB (1024 * KB)

/* A table, and which of its rows are dead. */
typedef struct Pattern
{
	const char *name;
	int rows;	   /* a block */
	int one_in;	   /* so many rows is dead */
	int nvariants; /* of blocks, or 0 if all differ */
	int block_step;
} Pattern;

static const Pattern patterns[] = {
	{"a quarter at random", 226, 4, 0, 1},
	{"a tenth at random", 226, 10, 0, 1},
	{"few at random", 61, 50, 0, 1},
	{"all rows", 226, 1, 0, 1},
	{"repeating sparse blocks", MaxOffsetNumber, 250, 12, 1},
	{"scattered blocks", 100, 30, 0, 67},
};

static void
set_block(ArtTidStore *ts, const Pattern *pattern, uint32 i)
{
	Dice dice = dice_from_seed(pattern->nvariants ? i % pattern->nvariants : i);
	OffsetNumber offsets[MaxOffsetNumber];
	int count = 0;

	for (int offset = 1; offset <= pattern->rows; offset++)
		if (dice_one_in(&dice, pattern->one_in))
			offsets[count++] = (OffsetNumber) offset;
	if (count > 0)
		ArtTidStoreSetBlockOffsets(ts, i * pattern->block_step, offsets, count);
}

static ArtTidStore *
open_store(bool shared, Size max_bytes)
{
	fake_real_segment_sizes = true;
	return shared ? ArtTidStoreCreateShared(max_bytes, 1) :
					ArtTidStoreCreateLocal(max_bytes, true);
}

/* How ascending streams share out the blocks, and take turns. */
typedef struct Streams
{
	uint32 count;
	uint32 turn;  /* blocks at a time; 0 for a random stream at each block */
	bool striped; /* each has every count-th block, and not a range */
} Streams;

static Size
load_streams(const Pattern *pattern, uint32 nblocks, Streams streams,
			 bool shared)
{
	ArtTidStore *ts = open_store(shared, 0);
	uint32 *done = fake_zalloc(streams.count * sizeof(uint32));
	uint32 length = nblocks / streams.count;
	Dice dice = dice_from_seed(test_seed);
	Size bytes;

	for (uint32 left = nblocks, step = 0; left > 0; step++)
	{
		uint32 s = streams.turn ? step / streams.turn % streams.count :
								  dice_below(&dice, streams.count);

		if (done[s] == length)
			continue;
		set_block(ts, pattern,
				  streams.striped ? done[s] * streams.count + s :
									s * length + done[s]);
		done[s]++;
		left--;
	}
	CHECK(ArtTidStoreVerify(ts, NULL));
	bytes = ArtTidStoreMemoryUsage(ts);
	ArtTidStoreDestroy(ts);
	free(done);
	return bytes;
}

TEST(interleaved_streams_take_little_more_than_one)
{
	static const Streams ways[] = {{2, 1},	{2, 100},			{4, 0},
								   {16, 7}, {2, 1000000, true}, {4, 300, true}};
	static const uint32 sizes[] = {512, 1600, 5120};
	double worst = 0;

	CurrentMemoryContext =
		AllocSetContextCreate(NULL, "test", ALLOCSET_DEFAULT_SIZES);
	for (Size p = 0; p < lengthof(patterns); p++)
		for (Size n = 0; n < lengthof(sizes); n++)
			for (int shared = 0; shared <= 1; shared++)
			{
				Size in_order = load_streams(&patterns[p], sizes[n],
											 (Streams){1, 1}, shared);

				for (Size w = 0; w < lengthof(ways); w++)
				{
					Size bytes =
						load_streams(&patterns[p], sizes[n], ways[w], shared);

					NOTE("%s, %u blocks, way %zu, shared %d", patterns[p].name,
						 sizes[n], w, shared);
					CHECK_THAT(bytes, <=, in_order * 3 / 2);
					worst = Max(worst, (double) bytes / in_order);
				}
			}
	printf("# at worst %.2f times\n", worst);
	MemoryContextDelete(CurrentMemoryContext);
}

/* advice/store_simulator.c tries one setting for each power of two. */
TEST(usage_depends_only_on_the_power_of_two_in_max_bytes)
{
	ArtTidStore *low;
	ArtTidStore *high;

	CurrentMemoryContext =
		AllocSetContextCreate(NULL, "test", ALLOCSET_DEFAULT_SIZES);
	low = open_store(false, 128 * KB);
	high = open_store(false, 256 * KB - 1);
	for (uint32 i = 0; i < 8000; i++)
	{
		set_block(low, &patterns[1], i);
		set_block(high, &patterns[1], i);
		CHECK_THAT(ArtTidStoreMemoryUsage(low), ==,
				   ArtTidStoreMemoryUsage(high));
	}
	MemoryContextDelete(CurrentMemoryContext);
}

/* Groups of 34kB in the arena, for little work; or else of 8 bytes in the tree. */
static void
grow(ArtTidStore *ts, Size bytes, bool in_arena)
{
	for (uint32 i = (uint32) ArtTidStoreNumTids(ts) / (in_arena ? 128 : 1);
		 ArtTidStoreMemoryUsage(ts) < bytes; i++)
	{
		OffsetNumber offsets[128];

		for (int j = 0; j < (in_arena ? 128 : 1); j++)
			offsets[j] = (OffsetNumber) (1 + j * 16 + scramble(i + j) % 16);
		ArtTidStoreSetBlockOffsets(ts, in_arena ? i : i * 256, offsets,
								   in_arena ? 128 : 1);
	}
}

TEST(segments_grow_with_the_logarithm_of_the_size)
{
	static const Size hints[] = {0, 64 * KB, 8 * MB, SIZE_MAX};

	CurrentMemoryContext =
		AllocSetContextCreate(NULL, "test", ALLOCSET_DEFAULT_SIZES);
	for (Size h = 0; h < lengthof(hints); h++)
	{
		ArtTidStore *ts = open_store(true, hints[h]);
		dsa_area *area = ArtTidStoreGetDSA(ts);
		int most = 8;

		for (Size bytes = 4 * MB; bytes <= 64 * MB; bytes *= 2, most += 4)
		{
			NOTE("%zu bytes with a hint of %zu", bytes, hints[h]);
			grow(ts, bytes, h % 2);
			CHECK_THAT(fake_area_segments(area), <=, most);
			CHECK_THAT(dsa_get_total_size(area), <=,
					   bytes == hints[h] ? bytes / 4 * 5 : bytes / 2 * 3);
		}
		ArtTidStoreDestroy(ts);
	}
	MemoryContextDelete(CurrentMemoryContext);
}

TEST(store_fills_an_area_up_to_its_limit)
{
	ArtTidStore *ts;

	CurrentMemoryContext =
		AllocSetContextCreate(NULL, "test", ALLOCSET_DEFAULT_SIZES);
	ts = open_store(true, 0);
	dsa_set_size_limit(ArtTidStoreGetDSA(ts), 100 * MB);
	CHECK(RAISES(grow(ts, 100 * MB, false)));
	CHECK_THAT(ArtTidStoreMemoryUsage(ts), >, 97 * MB);
	ArtTidStoreDestroy(ts);
	MemoryContextDelete(CurrentMemoryContext);
}

/* The fault that the tests above guard against can happen in the fake. */
TEST(area_of_small_segments_runs_out_at_the_92nd)
{
	dsa_area *area = dsa_create_ext(1, 256 * KB, 256 * KB);

	while (DsaPointerIsValid(
		dsa_allocate_extended(area, 200 * KB, DSA_ALLOC_NO_OOM)))
		;
	CHECK_THAT(fake_area_segments(area), ==, SIZEOF_VOID_P == 8 ? 92 : 28);
	dsa_detach(area);
}
