/*-------------------------------------------------------------------------
 *
 * tidstore/containers/container.h
 *	  Containers of any kind: the table of kinds, and what is done through it.
 *
 * All of this works on plain buffers.  Where those are kept is the store's business.
 *
 *-------------------------------------------------------------------------
 */
#ifndef ART_TIDSTORE_CONTAINER_H
#define ART_TIDSTORE_CONTAINER_H

#include "bits.h"
#include "bytes.h"
#include "few.h"
#include "mapped.h"
#include "nibbles.h"
#include "ragged.h"
#include "runs.h"
#include "shorts.h"
#include "solid.h"

/*
 * KIND(NAME, name, tag, has_data), in the order in which both lookups and the choice of
 * a container try them.  BITS is first as it holds any group, and as its stores are the
 * largest and so have the most cache misses to overlap.  Slow estimates come last, when
 * the best so far lets them give up early.
 */
#define CONTAINER_KINDS(KIND) \
	KIND(BITS, bits, 1, true) \
	KIND(BYTES, bytes, 2, true) \
	KIND(FEW, few, 0, false) \
	KIND(SHORTS, shorts, 3, true) \
	KIND(SOLID, solid, 4, false) \
	KIND(NIBBLES, nibbles, 5, true) \
	KIND(RAGGED, ragged, 6, true) \
	KIND(RUNS, runs, 7, true) \
	KIND(MAPPED, mapped, 8, true)

typedef enum ContainerKind
{
#define KIND(NAME, name, tag, has_data) CONTAINER_##NAME = (tag),
	CONTAINER_KINDS(KIND)
#undef KIND
} ContainerKind;

#define MAX_KINDS (1 << CONTAINER_TAG_BITS)

/* By tag; NULL for one that no kind has. */
art_internal const ContainerOps *const art_container_ops[MAX_KINDS];

art_internal void art_container_seal(Builder *builder, SealHints hints,
									 Sealed *sealed);
art_internal uint32 art_container_unpack(Container container, const void *data,
										 Builder *builder);
art_internal int art_container_decode(Container container, const void *data,
									  uint32 block, OffsetNumber *offsets);

static inline ContainerKind
container_kind(Container container)
{
	return (ContainerKind) container_tag(container);
}

static inline const ContainerOps *
container_ops(Container container)
{
	Assert(art_container_ops[container_kind(container)] != NULL);
	return art_container_ops[container_kind(container)];
}

static inline bool
container_has_data(Container container)
{
	return container_ops(container)->size != NULL;
}

/* For any kind: no offset is higher, and positions are numbered by this. */
static inline uint32
container_any_width(Container container)
{
	const ContainerOps *ops = container_ops(container);

	return ops->width != NULL ? ops->width(container) :
								container_width(container);
}

/*
 * Has it so few TIDs, under about 2% of its positions, that taking them one by one from a
 * listing is quicker than expanding it?
 */
static inline bool
container_is_sparse(Container container, const void *data)
{
	const ContainerOps *ops = container_ops(container);

	return ops->lists_tids && (ops->size == NULL ||
							   ops->size(container, data) <
								   bitmap_size(container_width(container)) / 5);
}

/* A listed block's offsets, into room for the width and DECODE_SLACK.  Returns their number. */
static inline int
container_listed_offsets(Container container, const void *data,
						 const ListedBlock *block, OffsetNumber *offsets)
{
	if (block->count > LISTED_OFFSETS)
		return art_container_decode(container, data,
									block->blkno % GROUP_BLOCKS, offsets);
	memcpy(offsets, block->offsets, sizeof(block->offsets));
	return (int) block->count;
}

static inline ListedBlock *
container_list(Container container, const void *data, uint32 group,
			   ListedBlock *blocks)
{
	return container_ops(container)->list(container, data, group, blocks);
}

#endif /* ART_TIDSTORE_CONTAINER_H */
