/*-------------------------------------------------------------------------
 *
 * tidstore/containers/bytes.c
 *	  BYTES: for groups where about 1% to 10% of the positions are in use.
 *
 * Each bucket of 256 positions lists the low bytes of those that are in use:
 *
 *   uint16 start[nbuckets + 1] | the bytes of bucket 0 | of bucket 1 | ...
 *
 * Starts count bytes from the container's own.  A bucket with 32 positions or more is
 * crowded, and has a bitmap of 32 bytes instead.  That bounds the search, and lets a few
 * full blocks share a group with many sparse ones.
 *
 *-------------------------------------------------------------------------
 */

/*
 * The parameter is this flag, and above it the mean size of a bucket in quarter bytes.
 * That is 0 in a small store, where a lookup has no cache miss to shorten.
 */
#define BYTES_HAS_CROWDED 1

/* A crowded bucket can start at any byte. */
static inline uint64
crowded_word(const uint8 *bucket, uint32 i)
{
	uint64 word;

	memcpy(&word, bucket + i * sizeof(word), sizeof(word));
	return word;
}

/*
 * Start loading a bucket from where it would be if all were alike, rather than wait
 * for its start and then miss the cache a second time.  That makes random lookups 7%
 * faster where the store holds 2% of a large table's rows.
 */
static inline void
bytes_prefetch_bucket(Container container, const uint8 *data, uint32 bucket)
{
	const uint32 eighths_of_mean = container_parameter(container);
	const uint8 *entries = data + container_width(container) * sizeof(uint16);

	/* The middle of what a search reads is the likeliest to be in the right line. */
	art_prefetch(entries + bucket * eighths_of_mean / 8 + MATCH_BYTES / 2);
}

static pg_always_inline Probe
bytes_locate(Container container, const void *data, uint32 block, uint32 offset,
			 bool alone)
{
	uint32 position = tid_position(container, block, offset);
	const uint16 *starts;
	Probe probe;

	if (!offset_fits(container, offset))
		return probe_nothing(data);
	starts = (const uint16 *) data + (position >> BUCKET_SHIFT);
	probe = (Probe){(const uint8 *) data + starts[0], starts[1] - starts[0],
					(uint8) position};
	if (alone && container_parameter(container) == 0)
		return probe;

	if (alone)
		bytes_prefetch_bucket(container, data, position >> BUCKET_SHIFT);
	probe.key |= (container_parameter(container) & BYTES_HAS_CROWDED)
				 << BUCKET_SHIFT;
	return probe;
}

static pg_always_inline bool
bytes_match(Probe probe)
{
	uint8 low = (uint8) probe.key;

	/* Above the low byte, the key says whether the container has a crowded bucket. */
	if (likely(probe.key < BUCKET_POSITIONS))
		return match_byte(probe.at, probe.count, low);

	/* A branch on the bucket's form would wait for a cache miss, then mispredict. */
	return match_byte(probe.at, probe.count % BUCKET_BITMAP_SIZE, low) |
		   (crowded_word(probe.at, low / 64) >> (low % 64) &
			probe.count / BUCKET_BITMAP_SIZE);
}

static inline uint32
header_size(uint32 width)
{
	return (width + 1) * sizeof(uint16);
}

static uint32
bytes_estimate(const Summary *summary, uint32 limit)
{
	uint32 size = header_size(summary->width);

	/* About what a full block takes, as a part of crowded buckets. */
	uint32 most = Max(summary->width / 8, BUCKET_BITMAP_SIZE / 2);

	if (size >= limit)
		return NO_FIT;
	for (uint32 i = 0; i < summary->nblocks; i++)
		size += Min(summary->counts[i], most);
	return size;
}

static uint32
bytes_size(Container container, const void *data)
{
	return ((const uint16 *) data)[container_width(container)];
}

/* Put the mean size of a bucket in the parameter. */
static Container
bytes_outgrow(Container container, const void *data)
{
	uint32 nbuckets = container_width(container);
	uint32 quarters =
		((bytes_size(container, data) - header_size(nbuckets)) * 4 +
		 nbuckets / 2) /
		nbuckets;

	return container | container_make(0, Min(quarters, 127) << 1);
}

static uint32
bytes_write(const Summary *summary, SealHints hints, uint32 room, Sealed *sealed)
{
	uint64 bitmap[MAX_CONTAINER_WORDS + 1];
	uint16 *starts = (uint16 *) sealed->data;
	uint8 *data = (uint8 *) sealed->data;
	uint32 nbuckets = summary->width;
	Size at = header_size(nbuckets);
	uint32 parameter = 0;

	summary_to_bitmap(summary, bitmap);
	for (uint32 bucket = 0; bucket < nbuckets; bucket++)
	{
		const uint64 *words = &bitmap[bucket * BUCKET_WORDS];

		if (at > Min(bitmap_size(nbuckets), PG_UINT16_MAX - BUCKET_BITMAP_SIZE))
			return NO_FIT;
		starts[bucket] = (uint16) at;
		if (count_bits(words[0]) + count_bits(words[1]) + count_bits(words[2]) +
				count_bits(words[3]) >=
			BUCKET_BITMAP_SIZE)
		{
			memcpy(data + at, words, BUCKET_BITMAP_SIZE);
			at += BUCKET_BITMAP_SIZE;
			parameter = BYTES_HAS_CROWDED;
			continue;
		}
		APPEND_BITS(data, at, 0, words[0]);
		APPEND_BITS(data, at, 64, words[1]);
		APPEND_BITS(data, at, 128, words[2]);
		APPEND_BITS(data, at, 192, words[3]);
	}
	starts[nbuckets] = (uint16) at;

	sealed->parcel.container = container_make(summary->width, parameter);
	if (!hints.is_small)
		sealed->parcel.container = bytes_outgrow(sealed->parcel.container, data);
	return (uint32) at;
}

static inline bool
has_crowded(Container container)
{
	return container_parameter(container) & BYTES_HAS_CROWDED;
}

/* A pass over the entries of many buckets takes so many at a time. */
#define PASS_BUCKETS 64

/*
 * A loop for each bucket would mispredict its end every few entries.  So a pass is one loop
 * over all their entries, and steps[i] says how many buckets start at the i'th.  No bucket
 * may be crowded.  Returns the number of entries.
 */
static inline uint32
prepare_pass(const uint16 *starts, uint32 nbuckets, uint8 *steps)
{
	uint32 first = starts[0];
	uint32 nentries = starts[nbuckets] - first;

	Assert(nbuckets <= PASS_BUCKETS &&
		   nentries < PASS_BUCKETS * BUCKET_BITMAP_SIZE);
	memset(steps, 0, nentries + 1);
	for (uint32 i = 1; i < nbuckets; i++)
		steps[starts[i] - first]++;
	return nentries;
}

static inline ListedBlock *
list_with_crowded(Container container, const void *data, Listing listing)
{
	const uint16 *starts = data;

	for (uint32 bucket = 0; bucket < container_width(container); bucket++)
	{
		const uint8 *entries = (const uint8 *) data + starts[bucket];
		uint32 size = starts[bucket + 1] - starts[bucket];
		uint32 base = bucket << BUCKET_SHIFT;

		if (size == BUCKET_BITMAP_SIZE)
			for (uint32 i = 0; i < BUCKET_WORDS; i++)
				listing_add_bits(&listing, base + i * 64,
								 crowded_word(entries, i));
		else
			for (uint32 i = 0; i < size; i++)
				listing_add_position(&listing, base + entries[i]);
	}
	return listing.last;
}

static ListedBlock *
bytes_list(Container container, const void *data, uint32 group,
		   ListedBlock *blocks)
{
	Listing listing = listing_start(blocks, group, container_width(container));
	const uint16 *starts = data;
	uint32 nbuckets = container_width(container);

	if (has_crowded(container))
		return list_with_crowded(container, data, listing);
	for (uint32 first = 0; first < nbuckets; first += PASS_BUCKETS)
	{
		const uint8 *entries = (const uint8 *) data + starts[first];
		uint8 steps[PASS_BUCKETS * BUCKET_BITMAP_SIZE];
		uint32 nentries = prepare_pass(
			starts + first, Min(nbuckets - first, PASS_BUCKETS), steps);

		for (uint32 i = 0, bucket = first; i < nentries; i++)
		{
			bucket += steps[i];
			listing_add_position(&listing,
								 (bucket << BUCKET_SHIFT) + entries[i]);
		}
	}
	return listing.last;
}

static pg_noinline void
expand_with_crowded(const void *data, BitRange wanted, uint64 *bitmap)
{
	const uint16 *starts = data;

	for (uint32 bucket = wanted.first >> BUCKET_SHIFT;
		 bucket << BUCKET_SHIFT < wanted.first + wanted.count; bucket++)
	{
		const uint8 *entries = (const uint8 *) data + starts[bucket];
		uint32 size = starts[bucket + 1] - starts[bucket];

		if (size == BUCKET_BITMAP_SIZE)
		{
			uint64 words[BUCKET_WORDS + 1] = {0};

			memcpy(words, entries, BUCKET_BITMAP_SIZE);
			bucket_expand(words, bucket, wanted, bitmap);
		}
		else
			for (uint32 i = 0; i < size; i++)
				set_bit_if_below(
					bitmap, (bucket << BUCKET_SHIFT) + entries[i] - wanted.first,
					wanted.count);
	}
}

static void
bytes_expand(Container container, const void *data, uint32 first_block,
			 uint32 nblocks, uint64 *bitmap)
{
	const uint16 *starts = data;
	BitRange wanted = block_positions(container, first_block, nblocks);
	uint32 end =
		(wanted.first + wanted.count + BUCKET_POSITIONS - 1) >> BUCKET_SHIFT;

	if (has_crowded(container))
	{
		expand_with_crowded(data, wanted, bitmap);
		return;
	}
	for (uint32 first = wanted.first >> BUCKET_SHIFT; first < end;
		 first += PASS_BUCKETS)
	{
		const uint8 *entries = (const uint8 *) data + starts[first];
		uint8 steps[PASS_BUCKETS * BUCKET_BITMAP_SIZE];
		uint32 nentries =
			prepare_pass(starts + first, Min(end - first, PASS_BUCKETS), steps);
		uint32 base = (first << BUCKET_SHIFT) - wanted.first;

		for (uint32 i = 0; i < nentries; i++)
		{
			base += steps[i] << BUCKET_SHIFT;
			set_bit_if_below(bitmap, base + entries[i], wanted.count);
		}
	}
}

/* Decoding without a strip makes iteration 1.6 times as fast for 5% of the rows. */
static int
bytes_decode(Container container, const void *data, uint32 block,
			 OffsetNumber *offsets)
{
	const uint16 *starts = data;
	BitRange wanted = block_positions(container, block, 1);
	int n = 0;

	for (uint32 bucket = wanted.first >> BUCKET_SHIFT;
		 bucket << BUCKET_SHIFT < wanted.first + wanted.count; bucket++)
	{
		uint32 end = starts[bucket + 1];

		if (end - starts[bucket] == BUCKET_BITMAP_SIZE)
			return -1;
		for (uint32 i = starts[bucket]; i < end; i++)
		{
			uint32 index = (bucket << BUCKET_SHIFT) +
						   ((const uint8 *) data)[i] - wanted.first;

			offsets[n] = (OffsetNumber) (index + 1);
			n += index < wanted.count;
		}
	}
	return n;
}

static const ContainerOps bytes_ops = {
	.estimate = bytes_estimate,
	.write = bytes_write,
	.size = bytes_size,
	.list = bytes_list,
	.expand = bytes_expand,
	.decode = bytes_decode,
	.lists_tids = true,
	.outgrow = bytes_outgrow,
};
