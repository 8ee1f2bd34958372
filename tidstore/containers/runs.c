/*-------------------------------------------------------------------------
 *
 * tidstore/containers/runs.c
 *	  RUNS: the first and last position of each run, for TIDs that come in stretches.
 *
 * bucket.h has the layout.  A run that crosses into the next bucket is cut there.  Where
 * blocks differ in their number of rows, runs also break at most blocks' ends; 4 bytes a
 * block are still far less than a bitmap.
 *
 *-------------------------------------------------------------------------
 */

/* In the 16-bit words that starts count. */
#define RUN_LENGTH (sizeof(Run) / sizeof(uint16))

#define runs_locate buckets_locate

static pg_always_inline bool
runs_match(Probe probe)
{
	return match_run(probe.at, probe.count / RUN_LENGTH, (uint16) probe.key);
}

#define RUNS_PER_BUCKET (MATCH_BYTES / sizeof(Run))
#define RUNS_MAX 2048

/* How many blocks' worth of runs an estimate may be ahead of its budget. */
#define RUNS_GRACE 24

typedef struct RunList
{
	uint32 count;
	struct
	{
		uint32 first;
		uint32 last;
	} runs[RUNS_MAX];
} RunList;

/* Gives up as soon as it is not on course to be smaller than "limit". */
static uint32
runs_estimate(const Summary *summary, uint32 limit)
{
	uint32 budget = Min(limit / sizeof(Run), RUNS_MAX);
	uint32 nwords = WORDS_FOR_BITS(summary->width);
	uint32 joining_block =
		GROUP_BLOCKS; /* whose first row would continue a run */
	uint32 nruns = 0;

	if (summary->count <= 2 * summary->nblocks)
		return NO_FIT;
	for (uint32 i = 0; i < summary->nblocks; i++)
	{
		const uint64 *strip = summary_strip(summary, i);
		uint64 carry = summary->blocks[i] == joining_block;

		for (uint32 j = 0; j < nwords; j++)
		{
			nruns += count_bits(strip[j] & ~(strip[j] << 1 | carry));
			carry = strip[j] >> 63;
		}
		if (nruns > budget ||
			nruns * summary->nblocks > budget * (i + RUNS_GRACE))
			return NO_FIT;
		joining_block = summary->widths[i] == summary->width ?
							summary->blocks[i] + 1 :
							GROUP_BLOCKS;
	}

	/* Buckets are about half full, so there is a start for every four runs. */
	return nruns * sizeof(Run) + (nruns / 4 + 2) * sizeof(uint16);
}

static inline void
append_run(RunList *list, uint32 first, uint32 count)
{
	if (list->count == 0 || list->runs[list->count - 1].last + 1 != first)
	{
		/* The estimate has counted them. */
		Assert(list->count < RUNS_MAX);
		list->runs[list->count++].first = first;
	}
	list->runs[list->count - 1].last = first + count - 1;
}

static void
find_runs(const Summary *summary, RunList *list)
{
	list->count = 0;
	for (uint32 i = 0; i < summary->nblocks; i++)
	{
		uint32 base = summary->blocks[i] * summary->width;

		if (summary->counts[i] == summary->widths[i])
		{
			append_run(list, base, summary->counts[i]);
			continue;
		}
		for (uint32 done = 0; done < summary->widths[i]; done += 64)
		{
			uint64 bits = summary_strip(summary, i)[done / 64];

			while (bits != 0)
			{
				/* Adding a run's lowest bit carries to just past its highest. */
				uint64 carried = bits + (bits & -bits);
				int first = pg_rightmost_one_pos64(bits);
				int end = carried != 0 ? pg_rightmost_one_pos64(carried) : 64;

				append_run(list, base + done + first, end - first);
				bits &= carried;
			}
		}
	}
}

static void
write_buckets(const RunList *list, uint32 nbuckets, uint32 shift, uint16 *data)
{
	uint32 at = nbuckets + 1;
	uint32 next = 0;

	for (uint32 bucket = 0; bucket < nbuckets; bucket++)
	{
		uint32 first = bucket << shift;
		uint32 last = first + (1 << shift) - 1;

		data[bucket] = (uint16) at;
		for (; next < list->count && list->runs[next].first <= last; next++)
		{
			*(Run *) (data + at) =
				(Run){(uint16) Max(list->runs[next].first, first),
					  (uint16) ~Min(list->runs[next].last, last)};
			at += RUN_LENGTH;
			if (list->runs[next].last > last)
				break;
		}
	}
	data[nbuckets] = (uint16) at;
}

static uint32
runs_write(const Summary *summary, SealHints hints, uint32 room, Sealed *sealed)
{
	RunList list;
	uint32 closest = 1 << MAX_BUCKET_SHIFT;
	uint32 shift;
	uint32 length;

	find_runs(summary, &list);

	/* Two positions are in different buckets if they differ at bit "shift" or above. */
	for (uint32 i = RUNS_PER_BUCKET; i < list.count; i++)
		closest = Min(closest,
					  list.runs[i].first ^ list.runs[i - RUNS_PER_BUCKET].last);
	shift = pg_leftmost_one_pos32(closest);

	length = bucket_count(summary->width, shift) + 1;
	for (uint32 i = 0; i < list.count; i++)
		length +=
			((list.runs[i].last >> shift) - (list.runs[i].first >> shift) + 1) *
			RUN_LENGTH;
	if (length > PG_UINT16_MAX)
		return NO_FIT;

	if (length * sizeof(uint16) <= room)
		write_buckets(&list, bucket_count(summary->width, shift), shift,
					  (uint16 *) sealed->data);
	sealed->parcel.container = container_make(summary->width, shift);
	return length * sizeof(uint16);
}

/* The positions of the run that is "at" words into the container. */
static inline BitRange
run_range(const uint16 *words, uint32 at, uint32 bucket, uint32 shift)
{
	const Run *run = (const Run *) (words + at);

	return (BitRange){bucket_high_bits(bucket, shift) | run->first,
					  (uint16) ~run->not_last - run->first + 1U};
}

static ListedBlock *
runs_list(Container container, const void *data, uint32 group,
		  ListedBlock *blocks)
{
	Listing listing = listing_start(blocks, group, container_width(container));
	const uint16 *words = data;

	for (uint32 bucket = 0; bucket < words[0] - 1U; bucket++)
		for (uint32 at = words[bucket]; at < words[bucket + 1]; at += RUN_LENGTH)
		{
			BitRange run = run_range(words, at, bucket, bucket_shift(container));
			uint32 last = listing_block_of(&listing, run.first + run.count - 1);

			for (uint32 block = listing_block_of(&listing, run.first);
				 block <= last; block++)
				listing_add_block(&listing, block);
		}
	return listing.last;
}

static void
runs_expand(Container container, const void *data, uint32 first_block,
			uint32 nblocks, uint64 *bitmap)
{
	const uint16 *words = data;
	uint32 shift = bucket_shift(container);
	BitRange wanted = block_positions(container, first_block, nblocks);

	for (uint32 bucket = wanted.first >> shift;
		 bucket << shift < wanted.first + wanted.count; bucket++)
		for (uint32 at = words[bucket]; at < words[bucket + 1]; at += RUN_LENGTH)
		{
			BitRange part =
				range_overlap(run_range(words, at, bucket, shift), wanted);

			set_bits(bitmap, (BitRange){part.first - wanted.first, part.count});
		}
}

static const ContainerOps runs_ops = {
	.estimate = runs_estimate,
	.write = runs_write,
	.size = buckets_size,
	.list = runs_list,
	.expand = runs_expand,
};
