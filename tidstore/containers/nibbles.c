/*-------------------------------------------------------------------------
 *
 * tidstore/containers/nibbles.c
 *	  NIBBLES: for wide groups where about 7% to 18% of the positions are in use.
 *
 * It is a bitmap without its empty nibbles.  Each bucket of 256 positions has a 64-bit
 * mask of the nibbles that are kept, and the number kept before it:
 *
 *   uint16 start, uint64 mask | start, mask | ... | uint16 total | the nibbles
 *
 * The parameter is the mean number of nibbles in a bucket, times four.
 *
 *-------------------------------------------------------------------------
 */

#define NIBBLES_ENTRY_SIZE ((uint32) (sizeof(uint16) + sizeof(uint64)))

static inline uint32
nibbles_header_size(uint32 width)
{
	return width * NIBBLES_ENTRY_SIZE + sizeof(uint16);
}

static inline uint32
nibbles_start(const uint8 *data, uint32 bucket)
{
	return *(const uint16 *) (data + bucket * NIBBLES_ENTRY_SIZE);
}

static inline uint64
nibbles_mask(const uint8 *data, uint32 bucket)
{
	uint64 mask;

	memcpy(&mask, data + bucket * NIBBLES_ENTRY_SIZE + sizeof(uint16),
		   sizeof(mask));
	return mask;
}

static inline const uint8 *
nibbles_kept(Container container, const uint8 *data)
{
	return data + nibbles_header_size(container_width(container));
}

/* The low four bits of the result are the n'th nibble. */
static inline uint32
nibble_at(const uint8 *kept, uint32 n)
{
	return kept[n / 2] >> (n % 2 * 4);
}

/*
 * Which nibble is wanted takes long to work out, so that is left to _match.  It is loaded
 * along with the mask, from where it would be if all buckets were alike.  The probe has the
 * bucket's entry, and counts the bytes from there to the nibbles.
 *
 * The early load makes random lookups 1.4 times as fast for 10% of 291 rows a block.
 */
static pg_always_inline Probe
nibbles_locate(Container container, const void *data, uint32 block,
			   uint32 offset, bool alone)
{
	uint32 position = tid_position(container, block, offset);
	const uint8 *entry =
		(const uint8 *) data + (position >> BUCKET_SHIFT) * NIBBLES_ENTRY_SIZE;
	const uint8 *kept = nibbles_kept(container, data);

	if (!offset_fits(container, offset))
		return probe_nothing(data);
	art_prefetch(kept + position * container_parameter(container) /
							(8 * BUCKET_POSITIONS));
	return (Probe){entry, (uint32) (kept - entry), position};
}

static pg_always_inline bool
nibbles_match(Probe probe)
{
	uint64 mask;
	uint32 n;

	if (unlikely(probe.count == 0))
		return false;

	/* The position's own nibble goes to the top, with those before it below. */
	mask = nibbles_mask(probe.at, 0) << (63 - probe.key / 4 % 64);
	n = nibbles_start(probe.at, 0) + count_bits(mask << 1);
	return nibble_at((const uint8 *) probe.at + probe.count, n) >>
			   (probe.key % 4) &
		   mask >> 63;
}

/* Up to this width a block's bits are so few that BITS is small enough. */
#define NIBBLES_MIN_WIDTH 128

/* The size for TIDs at random; those that cluster take less. */
static uint32
nibbles_estimate(const Summary *summary, uint32 limit)
{
	double unused;

	if (summary->width <= NIBBLES_MIN_WIDTH || summary->count > PG_UINT16_MAX)
		return NO_FIT;
	unused = 1 - (double) summary->count / (GROUP_BLOCKS * summary->width);
	return nibbles_header_size(summary->width) +
		   (uint32) (bitmap_size(summary->width) *
					 (1 - unused * unused * unused * unused));
}

static uint32
nibbles_size(Container container, const void *data)
{
	uint32 width = container_width(container);

	return nibbles_header_size(width) + (nibbles_start(data, width) + 1) / 2;
}

/* Put a bucket's nibbles that are not empty in a byte each.  Returns their mask. */
static inline uint64
gather_nibbles(const uint64 *words, uint8 *out, Size *n)
{
	uint8 all[64];
	uint64 mask;

	for (uint32 i = 0; i < BUCKET_BITMAP_SIZE; i += 4)
	{
		/* Spread eight nibbles over eight bytes. */
		uint64 spread = (uint32) (words[i / 8] >> (i % 8 * 8));

		spread = (spread | spread << 16) & UINT64CONST(0x0000FFFF0000FFFF);
		spread = (spread | spread << 8) & UINT64CONST(0x00FF00FF00FF00FF);
		spread = art_little_endian((spread | spread << 4) &
								   UINT64CONST(0x0F0F0F0F0F0F0F0F));
		memcpy(all + 2 * i, &spread, sizeof(spread));
	}
	mask = art_nonzero_bytes(all);
	for (uint64 rest = mask; rest != 0; rest &= rest - 1)
		out[(*n)++] = all[pg_rightmost_one_pos64(rest)];
	return mask;
}

static uint32
nibbles_write(const Summary *summary, SealHints hints, uint32 room,
			  Sealed *sealed)
{
	uint64 bitmap[MAX_CONTAINER_WORDS + 1];
	uint8 *data = (uint8 *) sealed->data;
	uint32 nbuckets = summary->width;
	uint32 at = nibbles_header_size(nbuckets);
	uint8 waiting[64 + 2] = {0}; /* nibbles that are not yet in a pair */
	Size nwaiting = 0;
	uint32 nkept = 0;

	summary_to_bitmap(summary, bitmap);
	for (uint32 bucket = 0; bucket < nbuckets; bucket++)
	{
		uint8 *entry = data + bucket * NIBBLES_ENTRY_SIZE;
		uint64 mask =
			gather_nibbles(&bitmap[bucket * BUCKET_WORDS], waiting, &nwaiting);

		if (at > bitmap_size(nbuckets))
			return NO_FIT;
		*(uint16 *) entry = (uint16) nkept;
		memcpy(entry + sizeof(uint16), &mask, sizeof(mask));
		nkept += count_bits(mask);
		for (Size i = 0; i + 1 < nwaiting; i += 2)
			data[at++] = waiting[i] | waiting[i + 1] << 4;
		waiting[0] = waiting[nwaiting & ~(Size) 1];
		nwaiting %= 2;
	}
	data[at] = waiting[0];

	/* The estimate has refused a group with too many TIDs. */
	Assert(nkept <= PG_UINT16_MAX);
	*(uint16 *) (data + nbuckets * NIBBLES_ENTRY_SIZE) = (uint16) nkept;
	sealed->parcel.container = container_make(
		nbuckets, Min((nkept * 4 + nbuckets / 2) / nbuckets, PG_UINT8_MAX));
	return nibbles_size(sealed->parcel.container, data);
}

static ListedBlock *
nibbles_list(Container container, const void *data, uint32 group,
			 ListedBlock *blocks)
{
	Listing listing = listing_start(blocks, group, container_width(container));
	const uint8 *kept = nibbles_kept(container, data);
	uint32 n = 0;

	/* Blocks have too many TIDs for a listing, so only a nibble's two ends matter. */
	for (uint32 bucket = 0; bucket < container_width(container); bucket++)
		for (uint64 mask = nibbles_mask(data, bucket); mask != 0;
			 mask &= mask - 1)
		{
			uint32 base =
				(bucket << BUCKET_SHIFT) + pg_rightmost_one_pos64(mask) * 4;
			uint32 nibble = nibble_at(kept, n++) & 0xF;

			listing_add_block(
				&listing, listing_block_of(
							  &listing, base + pg_rightmost_one_pos32(nibble)));
			listing_add_block(
				&listing, listing_block_of(
							  &listing, base + pg_leftmost_one_pos32(nibble)));
		}
	return listing.last;
}

static void
nibbles_expand(Container container, const void *data, uint32 first_block,
			   uint32 nblocks, uint64 *bitmap)
{
	const uint8 *kept = nibbles_kept(container, data);
	BitRange wanted = block_positions(container, first_block, nblocks);

	for (uint32 bucket = wanted.first >> BUCKET_SHIFT;
		 bucket << BUCKET_SHIFT < wanted.first + wanted.count; bucket++)
	{
		uint64 words[BUCKET_WORDS + 1] = {0};
		uint32 n = nibbles_start(data, bucket);

		for (uint64 mask = nibbles_mask(data, bucket); mask != 0;
			 mask &= mask - 1)
		{
			uint32 bit = pg_rightmost_one_pos64(mask) * 4;

			words[bit / 64] |= (uint64) (nibble_at(kept, n++) & 0xF)
							   << (bit % 64);
		}
		bucket_expand(words, bucket, wanted, bitmap);
	}
}

static const ContainerOps nibbles_ops = {
	.estimate = nibbles_estimate,
	.write = nibbles_write,
	.size = nibbles_size,
	.list = nibbles_list,
	.expand = nibbles_expand,
	.handicap = 1, /* it is the slowest kind, so it must save a ninth */
};
