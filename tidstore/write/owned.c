/*-------------------------------------------------------------------------
 *
 * tidstore/write/owned.c
 *	  A store that a bitmap owns: its memory, and changes to one group.
 *
 * owned.h describes the functions.
 *
 *-------------------------------------------------------------------------
 */

/* The directory can take a few blocks for one new key, and a node exists twice as it grows. */
#define DIRECTORY_STEP_BYTES 3072

/* Closing holes copies TIGHT_MOVED_AT_ONCE and one slab more, into a slab that is not full. */
#define BORROWED_SHARE 16

/* What an allocation of its own takes beyond its size, with assertions on. */
#define BLOCK_OVERHEAD 128

void
art_store_own(ArtTidStore *ts, void (*allocated)(void *owner),
			  void (*changed)(void *owner), void *owner)
{
	StoreControl *ctl = ts->ctl;

	Assert(!directory_is_shared(&ts->directory) && ctl->num_tids == 0);
	store_space(ts)->allocated = allocated;
	store_space(ts)->observer = owner;
	ts->changed = changed;

	/* It spends nothing on faster lookups.  With this count, a filter is never due. */
	ctl->arena.is_tight = true;
	ctl->hints.is_small = false;
	ctl->filter.ngroups = LAST_GROUP + 1;
}

Size
art_store_most_borrowed(Size size, uint32 width, Size buffer_bytes)
{
	Size builder = builder_size(MAX_STRIPS, Max(width, 1)) + BLOCK_OVERHEAD;
	Size buffer = Max(buffer_bytes, MIN_BUFFER_BYTES) + BLOCK_OVERHEAD;
	Size spill =
		buffer / BUFFER_BYTES_A_PIECE * (sizeof(uint32) + sizeof(SpilledPiece));
	Size group = bitmap_size(width) + MIN_SLAB_ROOM + DIRECTORY_STEP_BYTES;

	/* A set operation has two builders.  A writer has one, and writes a spill or a group. */
	return builder + Max(builder + group, buffer + Max(spill, group)) +
		   size / BORROWED_SHARE;
}

static inline Size
builder_bytes(const Builder *builder)
{
	return builder == NULL ?
			   0 :
			   builder_size(0, 0) + builder->capacity * sizeof(uint64);
}

Size
art_store_borrowed(const ArtTidStoreWriter *writer)
{
	return builder_bytes(writer->builder) +
		   writer->backlog.capacity * BUFFER_BYTES_A_PIECE +
		   builder_bytes(writer->ts->scratch[0]) +
		   builder_bytes(writer->ts->scratch[1]);
}

uint64
art_store_waiting(const ArtTidStoreWriter *writer)
{
	return writer->backlog.count + writer->backlog.spilled_pieces;
}

uint64
art_store_num_groups(const ArtTidStore *ts)
{
	return directory_count(&ts->directory);
}

uint32
art_store_next_group(ArtTidStore *ts, uint32 group, uint32 *size)
{
	Container container = group <= LAST_GROUP ? store_get(ts, group) : 0;

	/* The next group is mostly there, and a scan is slow to start. */
	if (container == 0)
	{
		DirectoryScan scan;

		directory_scan(&ts->directory, group, LAST_GROUP, &scan);
		if ((container = directory_next(&scan, &group)) == 0)
			return NO_GROUP;
	}
	if (size != NULL)
		*size = !container_has_data(container) ?
					0 :
					container_ops(container)->size(container,
												   store_data(ts, container));
	return group;
}

GroupBlocks
art_store_group_blocks(ArtTidStore *ts, uint32 group)
{
	Container container = store_get(ts, group);
	ListedBlock blocks[GROUP_BLOCKS + 1];
	const ListedBlock *last = container_ops(container)->list(
		container, store_data(ts, container), 0, blocks);
	GroupBlocks result = {{0}};

	for (const ListedBlock *block = blocks + 1; block <= last; block++)
		set_bit(result.words, block->blkno);
	return result;
}

void
art_store_add_group(ArtTidStore *ts, ArtTidStore *other, uint32 group)
{
	Container theirs = store_get(other, group);

	store_unpack_anew(ts, 0, theirs, store_data(other, theirs));
	store_merge(ts, group, &ts->scratch[0]);
	free_scratch(ts);
	close_holes_if_many(ts);
}

void
art_store_filter_group(ArtTidStore *ts, uint32 group, BlockFilter filter,
					   void *arg)
{
	Container ours = store_get(ts, group);
	uint32 old_count = store_unpack_anew(ts, 0, ours, store_data(ts, ours));
	Builder *builder = ts->scratch[0];
	uint8 blocks[BLOCK_LIST_LENGTH];
	uint32 nblocks = builder_blocks(builder, blocks);

	for (uint32 i = 0; i < nblocks; i++)
		filter(arg, group << GROUP_SHIFT | blocks[i],
			   builder_claim(builder, blocks[i]), builder->strip_words);
	store_rewrite(ts, group, ours, old_count, builder);
	free_scratch(ts);
	close_holes_if_many(ts);
}

/* Unlike ArtTidStoreRemoveBlocks, this needs no builder: all may be in use. */
void
art_store_drop_group(ArtTidStore *ts, uint32 group)
{
	Container container = store_get(ts, group);
	const void *data = store_data(ts, container);
	ListedBlock blocks[GROUP_BLOCKS + 1];
	const ListedBlock *last =
		container_ops(container)->list(container, data, 0, blocks);
	const Parcel nothing = {0};
	uint32 count = 0;

	for (const ListedBlock *block = blocks + 1; block <= last; block++)
	{
		OffsetNumber offsets[MaxOffsetNumber + DECODE_SLACK];

		count += container_listed_offsets(container, data, block, offsets);
	}
	store_put(ts, group, container, count, &nothing);
	close_holes_if_many(ts);
}

void
art_store_close_holes(ArtTidStore *ts)
{
	close_holes(ts);
}
