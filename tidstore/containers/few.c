/*-------------------------------------------------------------------------
 *
 * tidstore/containers/few.c
 *	  Writing and reading FEW.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "few.h"

art_internal const ContainerOps art_few_ops;

static uint32
few_estimate(const Summary *summary, uint32 limit)
{
	return few_can_hold(summary->count, summary->width) ? 0 : NO_FIT;
}

static uint32
few_write(const Summary *summary, SealHints hints, uint32 room, Sealed *sealed)
{
	int nfields = 0;

	sealed->parcel.container = 0;
	for (uint32 i = 0; i < summary->nblocks; i++)
	{
		OffsetNumber offsets[FEW_MAX + DECODE_SLACK];
		int count = art_strip_decode(summary_strip(summary, i),
									 WORDS_FOR_BITS(summary->width), offsets);

		for (int j = 0; j < count; j++)
			sealed->parcel.container |=
				few_field(nfields++, summary->blocks[i], offsets[j]);
	}
	Assert(nfields <= FEW_MAX);
	return 0;
}

/* Rounded up for the same reason as in SHORTS. */
static uint32
few_width(Container container)
{
	return TYPEALIGN(
		64, Max(Max(few_offset(container, 0), few_offset(container, 1)),
				few_offset(container, 2)));
}

static void
few_expand(Container container, const void *data, uint32 first_block,
		   uint32 nblocks, uint64 *bitmap)
{
	for (int i = 0; i < FEW_MAX && few_offset(container, i) != 0; i++)
	{
		uint32 block = few_block(container, i) - first_block;

		if (block < nblocks)
			set_bit(bitmap, block * few_width(container) +
								few_offset(container, i) - 1);
	}
}

const ContainerOps art_few_ops = {
	.estimate = few_estimate,
	.write = few_write,
	.list = few_list,
	.expand = few_expand,
	.width = few_width,
	.lists_tids = true,
};
