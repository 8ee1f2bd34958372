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

/* From 8 where groups are neighbours, to 24 where each is alone. */
#define DIRECTORY_BYTES_A_GROUP 20

/* Closing holes copies TIGHT_MOVED_AT_ONCE and one slab more, into a slab that is not full. */
#define BORROWED_SHARE 16

/* What an allocation of its own takes beyond its size, with assertions on. */
#define BLOCK_OVERHEAD 128

void
art_store_own(ArtTidStore *ts, Size limit, bool is_roomy,
			  void (*allocated)(void *owner), void (*changed)(void *owner),
			  void *owner)
{
	StoreControl *ctl = ts->ctl;

	Assert(!directory_is_shared(&ts->directory) && ctl->num_tids == 0);
	store_space(ts)->allocated = allocated;
	store_space(ts)->observer = owner;
	ts->changed = changed;

	ctl->arena.limit = limit;
	ctl->hints.is_small = is_roomy;
	ctl->small_bytes = PG_UINT64_MAX;

	/* A filter would come at a time of its own choosing.  With this count none is ever due. */
	ctl->filter.ngroups = LAST_GROUP + 1;
}

Size
art_store_most_borrowed(Size size, uint32 width, Size buffer_bytes)
{
	Size builder = builder_size(MAX_STRIPS, Max(width, 1)) + BLOCK_OVERHEAD;
	Size buffer = Max(buffer_bytes, MIN_BUFFER_BYTES) + BLOCK_OVERHEAD;
	Size spill =
		buffer / BUFFER_BYTES_A_PIECE * (sizeof(uint32) + sizeof(SpilledPiece));
	Size group = bitmap_size(width) + MIN_SLAB_ROOM + DIRECTORY_STEP_BYTES +
				 size / BORROWED_SHARE;

	/* A set operation has two builders.  A writer has one, and writes a spill or a group. */
	return builder + Max(builder + group, buffer + Max(spill, group));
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
	const Backlog *backlog = &writer->backlog;
	bool is_merging = backlog->capacity == 0 && backlog->spills != NULL;

	/* A merge has freed the buffer, and needs no other.  So its groups may have that room. */
	return (is_merging ? backlog->max_capacity : backlog->capacity) *
			   BUFFER_BYTES_A_PIECE +
		   builder_bytes(writer->builder) +
		   builder_bytes(writer->ts->scratch[0]) +
		   builder_bytes(writer->ts->scratch[1]);
}

Size
art_store_spilled_bytes(const ArtTidStoreWriter *writer)
{
	return writer->backlog.spilled_bytes;
}

uint32
art_store_highest_group(const ArtTidStoreWriter *writer)
{
	return Max(writer->frontier, writer->ts->ctl->bounds.highest);
}

/* Further TIDs take no more each than those that it has, and no group passes a plain bitmap. */
double
art_store_likely_growth(const ArtTidStoreWriter *writer, uint32 width)
{
	const StoreControl *ctl = writer->ts->ctl;
	const Backlog *backlog = &writer->backlog;
	double ntids = (double) (backlog->count + backlog->spilled_pieces);
	double ngroups = (double) directory_count(&writer->ts->directory);
	double bytes = ctl->arena.live + ngroups * DIRECTORY_BYTES_A_GROUP;
	double span = Max(writer->frontier, ctl->bounds.highest) + 1.0 -
				  Min(backlog->lowest_group, ctl->bounds.lowest);
	double as_bitmaps =
		Max(span * (bitmap_size(width) + DIRECTORY_BYTES_A_GROUP), bytes);
	double after;

	if (ctl->num_tids == 0)
		return ntids * DIRECTORY_BYTES_A_GROUP;
	after = bytes + ntids * bytes / ctl->num_tids;

	/* A small store turns to bitmaps at half their size, and many groups get there together. */
	if (ctl->hints.is_small && after * BYTE_COST / SMALL_BITS_COST > as_bitmaps)
		after = as_bitmaps;
	return Min(after, as_bitmaps) - bytes;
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
art_store_compact(ArtTidStore *ts)
{
	if (ts->ctl->hints.is_small)
		outgrow_small(ts);
	close_holes(ts);
}

/*
 * Are this TID and those after it likely to fall on plain bitmaps?  Only a roomy store is
 * changed in place, as it seals those groups again when it is compacted.
 */
static inline bool
may_set_in_place(const StoreControl *ctl, const ItemPointerData *tid)
{
	return ctl->hints.neighbour == CONTAINER_BITS && ctl->hints.is_small &&
		   tid_group(tid) <= ctl->bounds.highest;
}

/* It then needs no buffer, no spill and no merge.  False if its group has no bit for it. */
static pg_always_inline bool
set_in_place(ArtTidStore *ts, const ItemPointerData *tid)
{
	uint32 group = tid_group(tid);
	Container container =
		region_get(&ts->directory,
				   directory_region(&ts->directory, group, false), group, false);
	uint64 *bitmap;
	uint32 position;

	if (container_kind(container) != CONTAINER_BITS ||
		!offset_fits(container, tid->ip_posid))
		return false;
	bitmap = arena_address(&ts->arena, container_place(container));
	position = tid_position(container, tid_block(tid), tid->ip_posid);
	ts->ctl->num_tids += !bit_is_set(bitmap, position);
	set_bit(bitmap, position);
	return true;
}

void
art_store_write(ArtTidStoreWriter *writer, const ItemPointerData *tids, int n)
{
	ArtTidStore *ts = writer->ts;
	ItemPointerData others[STORE_WRITE_BATCH];
	int nothers = 0;

	Assert(n > 0 && n <= STORE_WRITE_BATCH);
	if (!may_set_in_place(ts->ctl, tids))
	{
		write_valid_tids(writer, tids, n);
		return;
	}
	ts->ctl->version++;
	for (int i = 0; i < n; i++)
		if (!set_in_place(ts, &tids[i]))
			others[nothers++] = tids[i];
	write_valid_tids(writer, others, nothers);
}

void
art_store_write_one(ArtTidStoreWriter *writer, const ItemPointerData *tid)
{
	if (may_set_in_place(writer->ts->ctl, tid))
		art_store_write(writer, tid, 1);
	else if (!write_if_ready(writer, ItemPointerGetBlockNumberNoCheck(tid),
							 tid->ip_posid))
		write_valid_tids(writer, tid, 1);
}
