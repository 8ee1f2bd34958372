/*-------------------------------------------------------------------------
 *
 * tidstore/containers/shorts.c
 *	  SHORTS: a list of positions, for groups where under about 1% of them are in use.
 *
 * bucket.h has the layout.
 *
 *-------------------------------------------------------------------------
 */

#define shorts_locate buckets_locate

static pg_always_inline bool
shorts_match(Probe probe)
{
	return match_short(probe.at, probe.count, (uint16) probe.key);
}

#define SHORTS_PER_BUCKET (MATCH_BYTES / sizeof(uint16))

/* With more, BYTES is smaller on pages of 8kB. */
#define SHORTS_MAX 4096

/* Buckets are about half full, so there is a start for every eight entries. */
static uint32
shorts_estimate(const Summary *summary, uint32 limit)
{
	if (summary->count > SHORTS_MAX)
		return NO_FIT;
	return (summary->count + summary->count / 8 + 2) * sizeof(uint16);
}

/* May write APPEND_SLACK positions more. */
static void
list_positions(const Summary *summary, uint32 width, uint32 *positions)
{
	uint32 nblocks = summary->nblocks;
	Size n = 0;

	for (uint32 i = 0; i < nblocks; i++)
	{
		uint32 base = summary->blocks[i] * width;

		/*
		 * A block's only TID is its highest, which saves a search of its words.
		 * With one TID in every fourth block, that makes a load 1.8 times as fast.
		 */
		if (summary->counts[i] == 1)
			positions[n++] = base + summary->widths[i] - 1;
		else
			for (uint32 done = 0; done < width; done += 64)
				APPEND_BITS(positions, n, base + done,
							summary_strip(summary, i)[done / 64]);
	}
	Assert(n == summary->count);
}

static uint32
shorts_write(const Summary *summary, SealHints hints, uint32 room,
			 Sealed *sealed)
{
	/*
	 * The highest of a few TIDs can be well below the blocks' highest rows.  Width costs
	 * next to nothing here, so add some, and keep offset_fits predictable.
	 */
	uint32 width = TYPEALIGN(64, summary->width);
	uint32 count = summary->count;
	uint32 positions[SHORTS_MAX + APPEND_SLACK];
	uint16 *data = (uint16 *) sealed->data;
	uint32 closest = 1 << MAX_BUCKET_SHIFT;
	uint32 shift;
	uint32 header;

	list_positions(summary, width, positions);

	/* Two positions are in different buckets if they differ at bit "shift" or above. */
	for (uint32 i = SHORTS_PER_BUCKET; i < count; i++)
		closest = Min(closest, positions[i] ^ positions[i - SHORTS_PER_BUCKET]);
	shift = pg_leftmost_one_pos32(closest);
	header = bucket_count(width, shift) + 1;
	if (header + count > PG_UINT16_MAX)
		return NO_FIT;
	if ((header + count) * sizeof(uint16) > room)
		return (header + count) * sizeof(uint16);

	/* Each entry notes its bucket's end; an empty bucket ends where it starts. */
	memset(data, 0, header * sizeof(uint16));
	for (uint32 i = 0; i < count; i++)
	{
		data[header + i] = (uint16) positions[i];
		data[(positions[i] >> shift) + 1] = (uint16) (header + i + 1);
	}
	for (uint32 bucket = 0, start = header; bucket < header; bucket++)
	{
		start = Max(start, data[bucket]);
		data[bucket] = (uint16) start;
	}

	sealed->parcel.container = container_make(width, shift);
	return (header + count) * sizeof(uint16);
}

static ListedBlock *
shorts_list(Container container, const void *data, uint32 group,
			ListedBlock *blocks)
{
	Listing listing = listing_start(blocks, group, container_width(container));
	const uint16 *words = data;
	uint32 shift = bucket_shift(container);
	uint32 nbuckets = words[0] - 1U;
	uint32 step = 1 << (MAX_BUCKET_SHIFT - shift);

	/* Take together all the buckets that have the same high bits. */
	for (uint32 bucket = 0; bucket < nbuckets; bucket += step)
	{
		uint32 end = words[Min(bucket + step, nbuckets)];

		for (uint32 i = words[bucket]; i < end; i++)
			listing_add_position(&listing, bucket << shift | words[i]);
	}
	return listing.last;
}

static void
shorts_expand(Container container, const void *data, uint32 first_block,
			  uint32 nblocks, uint64 *bitmap)
{
	const uint16 *words = data;
	uint32 shift = bucket_shift(container);
	BitRange wanted = block_positions(container, first_block, nblocks);

	for (uint32 bucket = wanted.first >> shift;
		 bucket << shift < wanted.first + wanted.count; bucket++)
		for (uint32 i = words[bucket]; i < words[bucket + 1]; i++)
			set_bit_if_below(bitmap,
							 (bucket_high_bits(bucket, shift) | words[i]) -
								 wanted.first,
							 wanted.count);
}

static const ContainerOps shorts_ops = {
	.estimate = shorts_estimate,
	.write = shorts_write,
	.size = buckets_size,
	.list = shorts_list,
	.expand = shorts_expand,
	.lists_tids = true,
};
