/*-------------------------------------------------------------------------
 *
 * tidstore/containers/bucket.h
 *	  How containers cut their positions into buckets, so that no lookup loops.
 *
 * BYTES and NIBBLES have buckets of 256 positions.  As a group has 256 blocks, there are
 * as many of those as the width.
 *
 * SHORTS and RUNS have buckets of 2^parameter positions, as large as they can be with at
 * most 32 bytes in each.  Their entries have the low 16 bits of positions, and their starts
 * count 16-bit words from the container's own:
 *
 *   uint16 start[nbuckets + 1] | the entries of bucket 0 | of bucket 1 | ...
 *
 *-------------------------------------------------------------------------
 */

#define BUCKET_SHIFT 8
#define BUCKET_POSITIONS (1 << BUCKET_SHIFT)
#define BUCKET_WORDS (BUCKET_POSITIONS / 64)
#define BUCKET_BITMAP_SIZE (BUCKET_POSITIONS / 8)

/* Add the wanted part of a bucket of 256 positions to a bitmap of the wanted ones. */
static inline void
bucket_expand(const uint64 *words, uint32 bucket, BitRange wanted,
			  uint64 *bitmap)
{
	uint32 base = bucket << BUCKET_SHIFT;
	BitRange part = range_overlap(wanted, (BitRange){base, BUCKET_POSITIONS});

	or_bits_at(bitmap, part.first - wanted.first, words,
			   (BitRange){part.first - base, part.count});
}

/* The rest is for SHORTS and RUNS. */
#define MAX_BUCKET_SHIFT 16

/* The mask costs nothing, as a shift instruction applies it anyway. */
static inline uint32
bucket_shift(Container container)
{
	return container_parameter(container) & 31;
}

static inline uint32
bucket_count(uint32 width, uint32 shift)
{
	return ((GROUP_BLOCKS * width - 1) >> shift) + 1;
}

/* The bits that a bucket's entries leave out. */
static inline uint32
bucket_high_bits(uint32 bucket, uint32 shift)
{
	return (bucket << shift) & ~(uint32) PG_UINT16_MAX;
}

/* The probe counts the bucket's 16-bit words. */
static pg_always_inline Probe
buckets_locate(Container container, const void *data, uint32 block,
			   uint32 offset, bool alone)
{
	const uint16 *words = data;
	uint32 position = tid_position(container, block, offset);
	const uint16 *starts;

	if (!offset_fits(container, offset))
		return probe_nothing(words);
	starts = words + (position >> bucket_shift(container));
	return (Probe){words + starts[0], starts[1] - starts[0], position};
}

/* The first start tells how many there are, and the last where the entries end. */
static inline uint32
buckets_size(Container container, const void *data)
{
	const uint16 *starts = data;

	return starts[starts[0] - 1] * sizeof(uint16);
}
