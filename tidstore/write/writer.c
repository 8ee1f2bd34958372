/*-------------------------------------------------------------------------
 *
 * tidstore/write/writer.c
 *	  Adding TIDs in any order, from any number of processes.
 *
 * A writer has a builder of its own, for the highest group that it has seen.  When a higher
 * one comes it seals that, and takes the lock only to copy the result in.  So TIDs in heap
 * order need no buffer.  Those of lower groups go to the backlog, whose merges use the same
 * builder.
 *
 * Sleeping on the lock and being woken takes longer than sealing many groups.  So while the
 * lock is busy, sealed groups wait in an outbox, and the writer goes on.
 *
 *-------------------------------------------------------------------------
 */

/* See spills_are_due. */
#define MIN_SPILLED_BYTES (64 * 1024)
#define SPILLED_BYTES_A_PIECE 5
#define SPILLED_BYTES_A_TID 8
#define SPILLED_BYTES_A_BLOCK 20

typedef struct Waiting
{
	struct Waiting *next;
	uint32 group;
	Parcel parcel;
	uint64 data[FLEXIBLE_ARRAY_MEMBER];
} Waiting;

struct ArtTidStoreWriter
{
	uint32 open_group; /* the builder's; or NO_GROUP, and it holds nothing of value */
	uint32 frontier; /* the highest group that has been open since the last flush */
	Builder *builder; /* NULL until the first write after a flush */
	Backlog backlog;

	Waiting *outbox; /* the oldest first */
	Waiting **outbox_end;
	Size outbox_bytes;

	/* From the store, as of the last time that we had the lock. */
	uint64 store_bytes;
	uint64 store_tids;
	SealHints hints;

	ArtTidStore *ts;
};

ArtTidStoreWriter *
ArtTidStoreBeginWrite(ArtTidStore *ts, size_t buffer_bytes)
{
	ArtTidStoreWriter *writer = MemoryContextAllocZero(
		store_space(ts)->context, sizeof(ArtTidStoreWriter));

	writer->open_group = NO_GROUP;
	writer->outbox_end = &writer->outbox;
	writer->hints.is_small = true;
	writer->ts = ts;
	backlog_init(&writer->backlog, store_space(ts), buffer_bytes);

	/* An owner flushes when memory is short, so repeats need not be looked out for. */
	writer->backlog.keeps_sketch = !store_is_owned(ts);
	return writer;
}

static void
unlock_store(ArtTidStoreWriter *writer)
{
	ArtTidStore *ts = writer->ts;

	writer->store_bytes = ts->ctl->arena.live +
						  directory_count(&ts->directory) * sizeof(Container);
	writer->store_tids = ts->ctl->num_tids;
	writer->hints = ts->ctl->hints;
	ArtTidStoreUnlock(ts);
}

/* With the lock held.  A parcel goes in as it is if the group is new and its hints hold. */
static void
add_parcel(ArtTidStore *ts, uint32 group, const Parcel *parcel, SealHints hints)
{
	store_catch_up(ts);
	if (store_get(ts, group) == 0 && hints.is_small == ts->ctl->hints.is_small)
		store_put(ts, group, 0, 0, parcel);
	else
	{
		store_unpack_anew(ts, 0, parcel->container, parcel->data);
		store_merge(ts, group, &ts->scratch[0]);
		builder_free(&ts->scratch[0]);
	}
	store_tidy(ts);
}

/* With the lock held. */
static void
empty_outbox(ArtTidStoreWriter *writer)
{
	while (writer->outbox != NULL)
	{
		Waiting *waiting = writer->outbox;

		add_parcel(writer->ts, waiting->group, &waiting->parcel, writer->hints);
		writer->outbox = waiting->next;
		pfree(waiting);
	}
	writer->outbox_end = &writer->outbox;
	writer->outbox_bytes = 0;
}

static void
wait_and_empty_outbox(ArtTidStoreWriter *writer)
{
	if (writer->outbox == NULL)
		return;
	ArtTidStoreLockExclusive(writer->ts);
	empty_outbox(writer);
	unlock_store(writer);
}

/* The outbox counts as a part of the buffer.  Returns false if that has no room. */
static bool
add_to_outbox(ArtTidStoreWriter *writer, uint32 group, const Parcel *parcel)
{
	Size size = offsetof(Waiting, data) + parcel->size + READ_SLACK;
	Waiting *waiting;

	if (writer->outbox_bytes + size > backlog_spare_bytes(&writer->backlog))
		return false;
	waiting = art_space_palloc(store_space(writer->ts), size);
	waiting->next = NULL;
	waiting->group = group;
	waiting->parcel = *parcel;
	waiting->parcel.data = memcpy(waiting->data, parcel->data, parcel->size);
	*writer->outbox_end = waiting;
	writer->outbox_end = &waiting->next;
	writer->outbox_bytes += size;
	return true;
}

/* After an error, the builder still has its TIDs. */
static pg_noinline void
send_open_group(ArtTidStoreWriter *writer)
{
	Sealed sealed;

	container_seal(writer->builder, writer->hints, &sealed);
	if (!directory_try_lock_exclusive(&writer->ts->directory))
	{
		if (add_to_outbox(writer, writer->open_group, &sealed.parcel))
			return;
		ArtTidStoreLockExclusive(writer->ts);
	}
	empty_outbox(writer);
	add_parcel(writer->ts, writer->open_group, &sealed.parcel, writer->hints);
	unlock_store(writer);
}

/* A merge mostly meets groups that the store has, so it seals them under the lock. */
static void
add_merged_group(void *arg, uint32 group)
{
	ArtTidStoreWriter *writer = arg;

	ArtTidStoreLockExclusive(writer->ts);
	store_catch_up(writer->ts);
	store_merge(writer->ts, group, &writer->builder);
	store_tidy(writer->ts);
	unlock_store(writer);
	builder_reset(writer->builder, writer->builder->summary.width);
}

/* Afterwards no group is open, and there is an empty builder. */
static void
close_group(ArtTidStoreWriter *writer)
{
	builder_provide(&writer->builder, store_space(writer->ts), 1);
	if (writer->open_group == NO_GROUP)
		builder_reset(writer->builder, writer->builder->summary.width);
	else if (store_is_owned(writer->ts))
	{
		/* It has no lock to keep short, and no memory to spare for a second builder. */
		add_merged_group(writer, writer->open_group);
	}
	else
	{
		send_open_group(writer);
		builder_reset(writer->builder, writer->builder->summary.width);
	}
	writer->open_group = NO_GROUP;
}

/* Make the builder ready for offsets up to "width" in this group. */
static pg_noinline void
open_group(ArtTidStoreWriter *writer, uint32 group, uint32 width)
{
	if (group != writer->open_group)
	{
		CHECK_FOR_INTERRUPTS();
		close_group(writer);
	}
	builder_provide(&writer->builder, store_space(writer->ts), width);
	writer->open_group = writer->frontier = group;
}

static inline bool
is_open_for(const ArtTidStoreWriter *writer, uint32 group, uint32 width)
{
	return group == writer->open_group &&
		   width <= builder_width(writer->builder);
}

static void
merge_backlog(ArtTidStoreWriter *writer)
{
	close_group(writer);
	wait_and_empty_outbox(writer);
	backlog_merge(&writer->backlog, &writer->builder, add_merged_group, writer);
}

/*
 * A merge rewrites the store, so spills wait at least until they are as large as that.
 * Even then it pays only if it saves much memory:
 *
 * - where they are larger than a bitmap of their blocks would be;
 * - where they are mostly repeats, or mostly labels, as after a small buffer.  A sparse
 *   store is slow to rewrite for its size, so they first get more TIDs than it has.
 *
 * Otherwise a TID takes little more in a spill than in the store, and waits for the flush.
 */
static bool
spills_are_due(const ArtTidStoreWriter *writer)
{
	const Backlog *backlog = &writer->backlog;
	uint64 bytes = backlog->spilled_bytes;
	uint64 nblocks = (uint64) (writer->frontier -
							   Min(backlog->lowest_group, writer->frontier)) *
					 GROUP_BLOCKS;

	if (bytes < Max(writer->store_bytes, MIN_SPILLED_BYTES))
		return false;
	if (bytes >= nblocks * SPILLED_BYTES_A_BLOCK)
		return true;
	return backlog->keeps_sketch &&
		   bytes >= Max(writer->store_tids * SPILLED_BYTES_A_TID,
						backlog->max_capacity * BUFFER_BYTES_A_PIECE) &&
		   bytes >= backlog_count_distinct(backlog) * SPILLED_BYTES_A_PIECE;
}

static pg_noinline void
make_room(ArtTidStoreWriter *writer, uint32 npieces)
{
	CHECK_FOR_INTERRUPTS();
	if (spills_are_due(writer))
		merge_backlog(writer);
	wait_and_empty_outbox(writer);

	/* A buffer larger than what is packed already would save little time, for much memory. */
	backlog_reserve(&writer->backlog, npieces,
					Max(writer->backlog.spilled_bytes, writer->store_bytes));
}

/* Take a valid TID, unless that needs more than a few instructions. */
static pg_always_inline bool
write_if_ready(ArtTidStoreWriter *writer, BlockNumber blkno, uint32 offset)
{
	if (is_open_for(writer, blkno >> GROUP_SHIFT, offset))
		set_bit(builder_claim(writer->builder, blkno % GROUP_BLOCKS),
				offset - 1);
	else if (blkno >> GROUP_SHIFT < writer->frontier &&
			 backlog_has_room(&writer->backlog, 1))
		backlog_add_tid(&writer->backlog, blkno, offset);
	else
		return false;
	return true;
}

/* The same for as many TIDs in a row as go to the buffer.  Returns the first that does not. */
static inline const ItemPointerData *
write_to_buffer(ArtTidStoreWriter *writer, const ItemPointerData *tid,
				const ItemPointerData *end)
{
	Backlog *backlog = &writer->backlog;
	BlockNumber limit = writer->frontier << GROUP_SHIFT;
	uint64 *next = backlog->pieces + backlog->count;

	end = tid + Min((Size) (end - tid), backlog->capacity - backlog->count);
	for (; tid < end && ItemPointerGetBlockNumberNoCheck(tid) < limit; tid++)
		*next++ = piece_of_tid(ItemPointerGetBlockNumberNoCheck(tid),
							   ItemPointerGetOffsetNumberNoCheck(tid));
	backlog->count = (uint32) (next - backlog->pieces);
	return tid;
}

/* And for those that go to the builder. */
static inline const ItemPointerData *
write_to_builder(ArtTidStoreWriter *writer, const ItemPointerData *tid,
				 const ItemPointerData *end)
{
	Filling filling = filling_begin(writer->builder);
	uint32 width = builder_width(writer->builder);
	BlockNumber first = writer->open_group << GROUP_SHIFT;

	for (; tid < end; tid++)
	{
		uint32 block = ItemPointerGetBlockNumberNoCheck(tid) - first;
		uint32 bit = ItemPointerGetOffsetNumberNoCheck(tid) - 1;

		if (block >= GROUP_BLOCKS || bit >= width)
			break;
		set_bit(filling_claim(&filling, block), bit);
	}
	filling_end(&filling);
	return tid;
}

static void
write_valid_tids(ArtTidStoreWriter *writer, const ItemPointerData *tids, int n)
{
	for (const ItemPointerData *tid = tids, *end = tids + n; tid < end;)
	{
		uint32 group = ItemPointerGetBlockNumberNoCheck(tid) >> GROUP_SHIFT;
		uint32 offset = ItemPointerGetOffsetNumberNoCheck(tid);

		if (group < writer->frontier)
		{
			if (!backlog_has_room(&writer->backlog, 1))
				make_room(writer, 1);
			tid = write_to_buffer(writer, tid, end);
		}
		else
		{
			if (!is_open_for(writer, group, offset))
				open_group(writer, group, offset);
			tid = write_to_builder(writer, tid, end);
		}
	}
}

static pg_noinline void
write_tids(ArtTidStoreWriter *writer, const ItemPointerData *tids, int n)
{
	if (n < 0)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("number of TIDs is negative: %d", n)));
	for (int i = 0; i < n; i++)
		if (!OffsetNumberIsValid(ItemPointerGetOffsetNumberNoCheck(&tids[i])))
			offset_reject(ItemPointerGetOffsetNumberNoCheck(&tids[i]));
	write_valid_tids(writer, tids, n);
}

void
ArtTidStoreWriteTids(ArtTidStoreWriter *writer, const ItemPointerData *tids,
					 int n)
{
	/* An index scan gives one TID a call, which then saves no registers. */
	if (n != 1 || !OffsetNumberIsValid(ItemPointerGetOffsetNumberNoCheck(tids)) ||
		!write_if_ready(writer, ItemPointerGetBlockNumberNoCheck(tids),
						ItemPointerGetOffsetNumberNoCheck(tids)))
		write_tids(writer, tids, n);
}

static inline void
add_offsets(uint64 *strip, uint32 nwords, const OffsetNumber *offsets, int n,
			bool ascending)
{
	if (likely(ascending))
		strip_add(strip, nwords, offsets, n);
	else
		for (int i = 0; i < n; i++)
			set_bit(strip, offsets[i] - 1);
}

/* Room is made first, so that a block's offsets reach the store together. */
static pg_noinline void
write_block_later(ArtTidStoreWriter *writer, BlockNumber blkno,
				  const OffsetNumber *offsets, int n, uint32 width,
				  bool ascending)
{
	uint32 nbytes = (width + 7) / 8;
	uint64 strip[MAX_STRIP_WORDS];

	if (!backlog_has_room(&writer->backlog, nbytes))
		make_room(writer, nbytes);
	if ((uint32) n <= nbytes / 2)
	{
		for (int i = 0; i < n; i++)
			backlog_add_tid(&writer->backlog, blkno, offsets[i]);
		return;
	}
	memset(strip, 0, WORDS_FOR_BITS(width) * sizeof(uint64));
	add_offsets(strip, WORDS_FOR_BITS(width), offsets, n, ascending);
	backlog_add_strip(&writer->backlog, blkno, strip, nbytes);
}

void
ArtTidStoreWriteBlock(ArtTidStoreWriter *writer, BlockNumber blkno,
					  const OffsetNumber *offsets, int n)
{
	uint32 group = blkno >> GROUP_SHIFT;
	bool ascending = offsets_ascend(offsets, n);
	uint32 width =
		likely(ascending) ? offsets[n - 1] : offsets_check(offsets, n);
	uint32 block = blkno % GROUP_BLOCKS;
	Builder *builder;

	if (n == 0)
		return;
	if (!is_open_for(writer, group, width))
	{
		/* Only with pages over 16kB can a block be too wide for the buffer. */
		if (group < writer->frontier && width <= writer->backlog.max_capacity * 8)
		{
			write_block_later(writer, blkno, offsets, n, width, ascending);
			return;
		}
		open_group(writer, group, width);
	}
	builder = writer->builder;
	add_offsets(ascending && block >= builder->next_block ?
					builder_append(builder, block, n, width) :
					builder_claim(builder, block),
				builder->strip_words, offsets, n, ascending);
}

void
ArtTidStoreFlush(ArtTidStoreWriter *writer)
{
	/* Nothing has been written since the last time. */
	if (writer->builder == NULL)
	{
		Assert(writer->frontier == 0 && writer->backlog.count == 0 &&
			   writer->backlog.spills == NULL);
		return;
	}
	merge_backlog(writer);
	builder_free(&writer->builder);
	writer->frontier = 0;
}

void
ArtTidStoreEndWrite(ArtTidStoreWriter *writer)
{
	ArtTidStoreFlush(writer);
	pfree(writer);
}
