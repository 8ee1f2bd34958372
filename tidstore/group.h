/*-------------------------------------------------------------------------
 *
 * tidstore/group.h
 *	  Reading a container of any kind.
 *
 *-------------------------------------------------------------------------
 */
#ifndef ART_TIDSTORE_GROUP_H
#define ART_TIDSTORE_GROUP_H

/* For a container in the arena, or the draft. */
static inline const uint8 *
group_data(const Arena *arena, Container container)
{
	return arena_address(arena, container_offset(container));
}

/* The same, but NULL for the kinds that have no data. */
static inline const uint8 *
group_data_if_any(const Arena *arena, Container container)
{
	return container_kind(container) >= CONTAINER_BITS ?
			   group_data(arena, container) :
			   NULL;
}

/* For a container in the arena. */
static inline uint32
group_size(const Arena *arena, Container container)
{
	const uint8 *data = group_data(arena, container);

	switch (container_kind(container))
	{
		case CONTAINER_BITS:
			return bits_size(container_width(container));
		case CONTAINER_RAGGED:
			return ragged_size(container, data);
		case CONTAINER_BYTES:
			return bytes_size(container, data);
		case CONTAINER_NIBBLES:
			return nibbles_size(container, data);
		default:
			/* RUNS has the same header. */
			return shorts_size((const uint16 *) data);
	}
}

/*
 * Plain branches, since they are predicted sooner than a jump table.  With
 * "expect_empty", an empty group gets a branch of its own.
 */
static pg_attribute_always_inline bool
group_test(const Arena *arena, Container container, uint32 block, uint32 offset,
		   bool expect_empty)
{
	ContainerKind kind = container_tag(container);
	const uint8 *data;

	/* First, since its stores are the largest and so have the most to overlap. */
	if (kind == CONTAINER_BITS)
		return likely(offset_fits(container, offset)) &&
			   bits_test(container, group_data(arena, container), block, offset);
	if (kind == CONTAINER_FEW)
		return !(expect_empty && container == 0) &&
			   few_test(container, block, offset);
	if (unlikely(!offset_fits(container, offset)))
		return false;
	if (kind == CONTAINER_BOX)
		return box_has_block(container, block);

	data = group_data(arena, container);
	if (kind == CONTAINER_BYTES)
		return bytes_test(container, data, block, offset);
	if (kind == CONTAINER_SHORTS)
		return shorts_test(container, (const uint16 *) data, block, offset);
	if (kind == CONTAINER_RUNS)
		return runs_test(container, (const uint16 *) data, block, offset);
	if (kind == CONTAINER_NIBBLES)
		return nibbles_test(container, data, block, offset);
	if (container != draft_container())
		return ragged_test(container, data, block, offset);
	return draft_test((const Draft *) data, block, offset);
}

/* Start loading what group_test will read first. */
static pg_attribute_always_inline void
group_prefetch(const Arena *arena, Container container, uint32 block,
			   uint32 offset)
{
	ContainerKind kind = container_tag(container);
	uint32 position = block * container_width(container) + offset;

	if (kind == CONTAINER_BITS)
		art_prefetch(group_data(arena, container) + position / 8);
	else if (kind == CONTAINER_BYTES)
	{
		art_prefetch(group_data(arena, container) +
					 (position >> BYTES_SHIFT) * sizeof(uint16));
		bytes_prefetch_bucket(container, group_data(arena, container), position);
	}
	else if (kind == CONTAINER_NIBBLES)
	{
		art_prefetch(group_data(arena, container) +
					 (position >> BYTES_SHIFT) * NIBBLES_ENTRY_SIZE);
		nibbles_prefetch(container, group_data(arena, container), position);
	}
	else if (kind == CONTAINER_RAGGED)
		art_prefetch(group_data(arena, container) + block * sizeof(uint16));
}

/* Put the group's blocks in blocks[1] and on, and return their number. */
static inline int
group_list(uint32 group, Container container, const uint8 *data,
		   ListedBlock *blocks)
{
	Listing listing = listing_start(
		blocks, group,
		container_in_arena(container) ? container_width(container) : 0);

	switch (container_kind(container))
	{
		case CONTAINER_FEW:
			few_list(container, &listing);
			break;
		case CONTAINER_BOX:
			box_list(container, &listing);
			break;
		case CONTAINER_BITS:
			bits_list(container, data, &listing);
			break;
		case CONTAINER_RAGGED:
			ragged_list(container, data, &listing);
			break;
		case CONTAINER_BYTES:
			bytes_list(container, data, &listing);
			break;
		case CONTAINER_NIBBLES:
			nibbles_list(container, data, &listing);
			break;
		case CONTAINER_SHORTS:
			shorts_list(container, (const uint16 *) data, &listing);
			break;
		case CONTAINER_RUNS:
			runs_list(container, (const uint16 *) data, &listing);
			break;
		case CONTAINER_DRAFT:
			draft_list((const Draft *) data, &listing);
			break;
	}
	return (int) (listing.last - blocks);
}

/* For a listed block whose offsets the listing did not keep. */
static inline int
group_decode(Container container, const uint8 *data, uint32 block,
			 OffsetNumber *out)
{
	switch (container_kind(container))
	{
		case CONTAINER_BOX:
			return box_decode(container, out);
		case CONTAINER_BITS:
			return range_decode(data, bits_range(container, block), out);
		case CONTAINER_RAGGED:
			return range_decode(data, ragged_range(container, data, block), out);
		case CONTAINER_BYTES:
			return bytes_decode(container, data, block, out);
		case CONTAINER_NIBBLES:
			return nibbles_decode(container, data, block, out);
		case CONTAINER_SHORTS:
			return shorts_decode(container, (const uint16 *) data, block, out);
		case CONTAINER_RUNS:
			return runs_decode(container, (const uint16 *) data, block, out);
		default:
			return draft_decode((const Draft *) data, block, out);
	}
}

/* A listed block's offsets, which are in "block" or put in "buffer". */
static inline const OffsetNumber *
group_offsets(Container container, const uint8 *data, const ListedBlock *block,
			  OffsetNumber *buffer, int *count)
{
	if (block->count <= LISTED_OFFSETS)
	{
		*count = block->count;
		return block->offsets;
	}
	*count = group_decode(container, data, block->blkno % GROUP_BLOCKS, buffer);
	return buffer;
}

/* Put a listed block of a sealed container in the draft. */
static inline void
group_unseal_block(Arena *arena, Container container, const uint8 *data,
				   const ListedBlock *block)
{
	Draft *draft = arena_reserve_draft(arena);
	RowData *packed = draft_tail(draft);
	Row row = {0};

	if (container_kind(container) == CONTAINER_BITS)
		row = range_to_row(data, bits_range(container, block->blkno), packed);
	else if (container_kind(container) == CONTAINER_RAGGED)
		row = range_to_row(data, ragged_range(container, data, block->blkno),
						   packed);

	/* A sparse row becomes a list again, or it would differ from its equals. */
	if (row_is_sparse(row.width, row.count))
	{
		OffsetNumber buffer[MaxOffsetNumber + DECODE_SLACK];
		int count;
		const OffsetNumber *offsets =
			group_offsets(container, data, block, buffer, &count);

		row = row_pack(offsets, count, packed);
	}
	draft_set_block(draft, block->blkno, row);
}

/* Fill the empty draft from a sealed container. */
static art_noinline void
group_unseal(Arena *arena, Container container)
{
	const uint8 *data = group_data_if_any(arena, container);
	ListedBlock blocks[GROUP_BLOCKS + 1];
	int nblocks = group_list(0, container, data, blocks);

	for (int i = 1; i <= nblocks; i++)
		group_unseal_block(arena, container, data, &blocks[i]);
}

#endif /* ART_TIDSTORE_GROUP_H */
