/*-------------------------------------------------------------------------
 *
 * tidstore/containers/nibbles.c
 *	  Writing and reading NIBBLES.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "nibbles.h"

art_internal const ContainerOps art_nibbles_ops;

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

	art_summary_to_bitmap(summary, bitmap);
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

const ContainerOps art_nibbles_ops = {
	.estimate = nibbles_estimate,
	.write = nibbles_write,
	.size = nibbles_size,
	.list = nibbles_list,
	.expand = nibbles_expand,
	.handicap = 1,
};
