/*-------------------------------------------------------------------------
 *
 * tidstore/art_writer.c
 *	  Adding TIDs in any order, from any number of processes.
 *
 * A writer has a builder of its own, for the highest group that it has seen.  When a higher
 * one comes, it publishes that builder: it seals it, and takes the lock only to copy the
 * result in.  So TIDs in heap order need no buffer.  Those of lower groups go to the backlog,
 * whose merges publish through the same builder.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "backlog.h"
#include "store.h"

/*
 * Spills wait until they are as large as the store.  A sparse store is slow to rewrite
 * for its size, so they also wait until they have so many bytes for each of its TIDs, or
 * for each of its blocks if that is less.
 */
#define MIN_SPILLED_BYTES (64 * 1024)
#define SPILLED_BYTES_EACH 8

struct ArtTidStoreWriter
{
	uint32 open_group; /* the builder's; or NO_GROUP, and it holds nothing of value */
	uint32 frontier; /* the highest group that has been open since the last flush */
	Builder *builder; /* may be NULL while no group is open */
	Builder *spare;	  /* see publish; may be NULL */
	Backlog backlog;
	uint64 spill_limit;
	ArtTidStore *ts;
};

ArtTidStoreWriter *
ArtTidStoreBeginWrite(ArtTidStore *ts, size_t buffer_bytes)
{
	ArtTidStoreWriter *writer =
		MemoryContextAllocZero(store_context(ts), sizeof(ArtTidStoreWriter));

	writer->open_group = NO_GROUP;
	writer->spill_limit = MIN_SPILLED_BYTES;
	writer->ts = ts;
	art_backlog_init(&writer->backlog, store_context(ts), buffer_bytes);
	return writer;
}

/* The lock must be held. */
static uint64
spill_limit_for(const ArtTidStore *ts)
{
	uint64 ngroups = directory_count(&ts->directory);
	uint64 stored = ts->ctl->arena.live + ngroups * sizeof(Container);
	uint64 for_sparse =
		Min(ts->ctl->num_tids, ngroups * GROUP_BLOCKS) * SPILLED_BYTES_EACH;

	return Max(Max(stored, for_sparse), MIN_SPILLED_BYTES);
}

static Container
lock_group(ArtTidStore *ts, uint32 group)
{
	ArtTidStoreLockExclusive(ts);
	store_catch_up(ts);
	return store_get(ts, group);
}

/*
 * Add the builder's TIDs to the store, and empty it.  After an error it still has them,
 * and none of the group's others, which someone may remove before the next try.
 */
static void
publish(void *arg, uint32 group)
{
	ArtTidStoreWriter *writer = arg;
	ArtTidStore *ts = writer->ts;
	Container old = lock_group(ts, group);
	SealHints hints = ts->ctl->hints;
	uint32 old_count = 0;
	Sealed sealed;

	/* A new group is sealed without the lock, so someone else may get there first. */
	if (old == 0)
	{
		ArtTidStoreUnlock(ts);
		art_container_seal(writer->builder, hints, &sealed);
		old = lock_group(ts, group);
	}
	if (old != 0)
	{
		Builder **merged = &writer->builder;

		/* A merge starts again from its spills, but the open group has no other copy. */
		if (group == writer->open_group)
		{
			art_builder_copy(&writer->spare, store_context(ts), writer->builder);
			merged = &writer->spare;
		}
		old_count = store_unpack(ts, old, merged, store_context(ts));
		art_container_seal(*merged, hints, &sealed);
	}

	if (sealed.count > old_count)
		art_store_put(ts, group, old, old_count, &sealed);
	writer->open_group = NO_GROUP;
	writer->spill_limit = spill_limit_for(ts);
	art_store_tidy(ts);
	ArtTidStoreUnlock(ts);
	art_builder_reset(writer->builder, sealed.width);
}

/* Afterwards no group is open, and there is an empty builder. */
static void
close_group(ArtTidStoreWriter *writer)
{
	if (writer->open_group != NO_GROUP)
		publish(writer, writer->open_group);
	else
	{
		art_builder_provide(&writer->builder, store_context(writer->ts), 1);
		art_builder_reset(writer->builder, MaxOffsetNumber);
	}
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
	art_builder_provide(&writer->builder, store_context(writer->ts), width);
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
	art_backlog_merge(&writer->backlog, &writer->builder, publish, writer);
}

static pg_noinline void
make_room(ArtTidStoreWriter *writer, uint32 npieces)
{
	CHECK_FOR_INTERRUPTS();
	if (writer->backlog.spilled_bytes >= writer->spill_limit)
		merge_backlog(writer);

	/* A buffer far larger than the store would save little time, for much memory. */
	art_backlog_reserve(&writer->backlog, npieces, writer->spill_limit / 2);
}

/* Take a valid TID, unless that needs more than a few instructions. */
static pg_attribute_always_inline bool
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

static pg_noinline void
write_tids(ArtTidStoreWriter *writer, const ItemPointerData *tids, int n)
{
	if (n < 0)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("number of TIDs is negative: %d", n)));
	for (int i = 0; i < n; i++)
		if (!OffsetNumberIsValid(ItemPointerGetOffsetNumberNoCheck(&tids[i])))
			art_offset_reject(ItemPointerGetOffsetNumberNoCheck(&tids[i]));

	for (int i = 0; i < n; i++)
	{
		BlockNumber blkno = ItemPointerGetBlockNumberNoCheck(&tids[i]);
		OffsetNumber offset = ItemPointerGetOffsetNumberNoCheck(&tids[i]);

		while (!write_if_ready(writer, blkno, offset))
		{
			if (blkno >> GROUP_SHIFT < writer->frontier)
				make_room(writer, 1);
			else
				open_group(writer, blkno >> GROUP_SHIFT, offset);
		}
	}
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
		likely(ascending) ? offsets[n - 1] : art_offsets_check(offsets, n);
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
	add_offsets(ascending && block >= builder->next_block ? builder_append(builder, block, n, width) : builder_claim(builder, block),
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
	art_builder_free(&writer->builder);
	art_builder_free(&writer->spare);
	writer->frontier = 0;
}

void
ArtTidStoreEndWrite(ArtTidStoreWriter *writer)
{
	ArtTidStoreFlush(writer);
	pfree(writer);
}
