/*-------------------------------------------------------------------------
 *
 * tidstore/art_bytes.c
 *	  Writing and reading BYTES.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "bytes.h"

art_internal const ContainerOps art_bytes_ops;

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
bytes_write(const Summary *summary, SealHints hints, uint32 room, Sealed *sealed)
{
	uint64 bitmap[MAX_CONTAINER_WORDS + 1];
	uint16 *starts = (uint16 *) sealed->data;
	uint8 *data = (uint8 *) sealed->data;
	uint32 nbuckets = summary->width;
	Size at = header_size(nbuckets);
	uint32 parameter = 0;

	art_summary_to_bitmap(summary, bitmap);
	for (uint32 bucket = 0; bucket < nbuckets; bucket++)
	{
		const uint64 *words = &bitmap[bucket * BUCKET_WORDS];
		Size start = at;

		if (at > Min(bitmap_size(nbuckets), PG_UINT16_MAX - BUCKET_BITMAP_SIZE))
			return NO_FIT;
		starts[bucket] = (uint16) at;
		for (uint32 i = 0; i < BUCKET_WORDS && at - start < BUCKET_BITMAP_SIZE;
			 i++)
			APPEND_BITS(data, at, i * 64, words[i]);
		if (at - start >= BUCKET_BITMAP_SIZE)
		{
			memcpy(data + start, words, BUCKET_BITMAP_SIZE);
			at = start + BUCKET_BITMAP_SIZE;
			parameter = BYTES_HAS_CROWDED;
		}
	}
	starts[nbuckets] = (uint16) at;

	if (!hints.is_small)
		parameter |= Min(((at - header_size(nbuckets)) * 4 + nbuckets / 2) / nbuckets, 127)
		<< 1;
	sealed->parcel.container = container_make(summary->width, parameter);
	return (uint32) at;
}

static uint32
bytes_size(Container container, const void *data)
{
	return ((const uint16 *) data)[container_width(container)];
}

static ListedBlock *
bytes_list(Container container, const void *data, Listing listing)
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

static void
bytes_expand(Container container, const void *data, uint32 first_block,
			 uint32 nblocks, uint64 *bitmap)
{
	const uint16 *starts = data;
	BitRange wanted = block_positions(container, first_block, nblocks);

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

const ContainerOps art_bytes_ops = {
	.estimate = bytes_estimate,
	.write = bytes_write,
	.size = bytes_size,
	.list = bytes_list,
	.expand = bytes_expand,
	.differs_if_small = true,
};
