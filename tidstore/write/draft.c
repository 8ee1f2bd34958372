/*-------------------------------------------------------------------------
 *
 * tidstore/write/draft.c
 *	  Changes that are visible at once: setting a block, and adding or removing a TID.
 *
 * They go to the draft, a builder in the store's own memory that the directory shows as a
 * MAPPED container.  So lookups, iterators and other processes see it, and it counts as
 * memory.  A change to another group seals the draft, and unpacks that group into it.  In
 * block order each group is thus written once, and in random order once for each call.
 *
 *-------------------------------------------------------------------------
 */

/* So many words of strips at first: all of a group with up to 64 rows a block. */
#define DRAFT_MIN_WORDS MAX_STRIPS

static inline Builder *
draft_of(const ArtTidStore *ts)
{
	Assert(ts->ctl->draft_size != 0);
	return arena_address(&ts->arena, ts->ctl->draft_place);
}

static Container
draft_container(const ArtTidStore *ts)
{
	return container_at(container_make(builder_width(draft_of(ts)), 0) |
							CONTAINER_MAPPED,
						store_draft_place(ts));
}

/*
 * Give the draft room for so many strips of this width.  It grows by doubling, as a whole
 * group of the widest blocks would fill the smallest maintenance_work_mem.
 */
static void
grow_draft(ArtTidStore *ts, uint32 nstrips, uint32 width)
{
	StoreControl *ctl = ts->ctl;
	const Builder *old = ctl->draft_size != 0 ? draft_of(ts) : NULL;

	width = Max(width, old != NULL ? builder_width(old) : 1);
	if (old == NULL || !builder_has_room(old, nstrips, width))
	{
		uint32 wanted =
			Max(2 * nstrips, DRAFT_MIN_WORDS / WORDS_FOR_BITS(width));
		uint32 size = (uint32) builder_size(Min(wanted, MAX_STRIPS), width);
		uint64 place = arena_alloc_fixed(&ts->arena, &size);

		builder_init(arena_address(&ts->arena, place), size, old);
		if (old != NULL)
			arena_free(&ts->arena, ctl->draft_place, ctl->draft_size);
		ctl->draft_place = place;
		ctl->draft_size = size;
	}
	builder_widen(draft_of(ts), width);

	/* The group has its key already, so this needs no memory. */
	if (ctl->draft_group != NO_GROUP)
		store_link(ts, ctl->draft_group, draft_container(ts));
}

/* Afterwards the draft is empty, and belongs to no group. */
static pg_noinline void
seal_draft(ArtTidStore *ts)
{
	StoreControl *ctl = ts->ctl;
	Sealed sealed;

	container_seal(draft_of(ts), ctl->hints, &sealed);
	store_put(ts, ctl->draft_group, draft_container(ts), sealed.parcel.count,
			  &sealed.parcel);
	builder_reset(draft_of(ts), draft_of(ts)->summary.width);
}

/* Make "group" the draft's.  An error at any step leaves the same TIDs in the store. */
static void
move_draft(ArtTidStore *ts, uint32 group, uint32 width)
{
	StoreControl *ctl = ts->ctl;
	Container container;

	if (ctl->draft_group != NO_GROUP)
		seal_draft(ts);
	else if (ctl->draft_size != 0)
	{
		/* It has stale TIDs if a put replaced it, or if an error below left it behind. */
		builder_reset(draft_of(ts), width);
	}
	store_tidy(ts);

	container = store_get(ts, group);
	if (container == 0)
		grow_draft(ts, 2, width);
	else
	{
		grow_draft(ts, MAX_STRIPS, Max(width, container_any_width(container)));
		container_unpack(container, store_data(ts, container), draft_of(ts));
	}
	store_link(ts, group, draft_container(ts));
	ctl->draft_group = group;
	store_release(ts, container);
}

/* Make the draft ready for offsets up to "width" in this block. */
static pg_noinline void
prepare_draft(ArtTidStore *ts, BlockNumber blkno, uint32 width)
{
	const Builder *draft;
	uint32 nstrips;

	store_catch_up(ts);
	if (blkno >> GROUP_SHIFT != ts->ctl->draft_group)
		move_draft(ts, blkno >> GROUP_SHIFT, width);
	draft = draft_of(ts);
	nstrips = Min(draft->nstrips + 1, MAX_STRIPS);
	if (width > builder_width(draft) ||
		!builder_has_room(draft, nstrips, builder_width(draft)))
		grow_draft(ts, nstrips, width);
}

/* The block's strip in the draft, which the caller is about to change. */
static uint64 *
open_strip(ArtTidStore *ts, BlockNumber blkno, uint32 width)
{
	prepare_draft(ts, blkno, width);
	ts->ctl->version++;
	return builder_claim(draft_of(ts), blkno % GROUP_BLOCKS);
}

/*
 * In a very sparse store most groups never get a second block, and need no draft.  If this
 * block's group is new, is it likely to be such a one?
 *
 * Skipping the draft makes a load three times as fast where one block in 1,000 has TIDs.
 */
static inline bool
may_be_lone(const ArtTidStore *ts, int count, uint32 width)
{
	return ts->ctl->hints.neighbour == CONTAINER_FEW &&
		   few_can_hold(count, width);
}

static pg_noinline void
set_lone_block(ArtTidStore *ts, BlockNumber blkno, const OffsetNumber *offsets,
			   int count)
{
	Container container = 0;

	store_catch_up(ts);
	if (unlikely(filter_needs_review(&ts->ctl->filter,
									 directory_count(&ts->directory))))
		store_tidy(ts);
	for (int i = 0; i < count; i++)
		container |= few_field(i, blkno % GROUP_BLOCKS, offsets[i]);
	store_link(ts, blkno >> GROUP_SHIFT, container);
	ts->ctl->num_tids += count;
}

/* For offsets that do not ascend: there are none, or they are bad. */
static pg_noinline void
clear_or_reject(ArtTidStore *ts, BlockNumber blkno, const OffsetNumber *offsets,
				int count)
{
	offsets_check(offsets, count);
	for (int i = 1; i < count; i++)
		if (offsets[i] <= offsets[i - 1])
			ereport(
				ERROR,
				(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				 errmsg("tuple offsets are not in ascending order: %u follows %u",
						offsets[i], offsets[i - 1])));

	Assert(count == 0);
	if (ArtTidStoreGetBlock(ts, blkno, NULL, 0) > 0)
	{
		uint64 *strip = open_strip(ts, blkno, 1);

		ts->ctl->num_tids -= strip_clear(strip, draft_of(ts)->strip_words);
	}
}

/* Can the block go at the end of the draft?  That is so for most of a load in order. */
static inline bool
draft_can_append(const ArtTidStore *ts, BlockNumber blkno, uint32 width)
{
	return blkno >> GROUP_SHIFT == ts->ctl->draft_group &&
		   arena_is_fresh(&ts->arena) &&
		   builder_can_append(draft_of(ts), blkno % GROUP_BLOCKS, width);
}

/* Empty the block's strip in a prepared draft.  The caller must add just such offsets. */
static inline uint64 *
replace_strip(ArtTidStore *ts, BlockNumber blkno, uint32 count, uint32 width)
{
	Builder *draft = draft_of(ts);
	uint32 block = blkno % GROUP_BLOCKS;
	uint64 *strip;

	if (likely(block >= draft->next_block))
		strip = builder_append(draft, block, count, width);
	else
	{
		strip = builder_claim(draft, block);
		ts->ctl->num_tids -= strip_clear(strip, draft->strip_words);
	}
	ts->ctl->num_tids += count;
	ts->ctl->version++;
	return strip;
}

static pg_noinline void
set_block(ArtTidStore *ts, BlockNumber blkno, const OffsetNumber *offsets,
		  int count)
{
	uint32 width;
	uint32 nwords;

	if (unlikely(!offsets_ascend(offsets, count)))
	{
		clear_or_reject(ts, blkno, offsets, count);
		return;
	}
	width = offsets[count - 1];
	if (unlikely(!draft_can_append(ts, blkno, width)))
	{
		if (may_be_lone(ts, count, width) &&
			store_get(ts, blkno >> GROUP_SHIFT) == 0)
		{
			set_lone_block(ts, blkno, offsets, count);
			return;
		}
		prepare_draft(ts, blkno, width);
	}

	nwords = draft_of(ts)->strip_words;
	strip_add(replace_strip(ts, blkno, count, width), nwords, offsets, count);
}

void
ArtTidStoreSetBlockOffsets(ArtTidStore *ts, BlockNumber blkno,
						   OffsetNumber *offsets, int num_offsets)
{
	/*
	 * With so few offsets the call is most of the work, so they get a way without
	 * one.  That makes loading 2% of 61 rows a block 8% faster.
	 */
	if (num_offsets >= 1 && num_offsets <= 4)
	{
		Four four = four_from(offsets, num_offsets);
		bool is_valid = four_ascend(four, num_offsets);

		if (likely(is_valid && draft_can_append(ts, blkno, four.offsets[3])))
		{
			Builder *draft = draft_of(ts);
			uint32 nwords = draft->strip_words;

			ts->ctl->num_tids += num_offsets;
			ts->ctl->version++;
			strip_add_four(builder_append(draft, blkno % GROUP_BLOCKS,
										  num_offsets, four.offsets[3]),
						   nwords, four);
			return;
		}
		if (is_valid && blkno >> GROUP_SHIFT > ts->ctl->bounds.highest &&
			may_be_lone(ts, num_offsets, four.offsets[3]))
		{
			set_lone_block(ts, blkno, offsets, num_offsets);
			return;
		}
	}
	set_block(ts, blkno, offsets, num_offsets);
}

/* A strip has no order, so the offsets need no sort on their way there. */
static pg_noinline void
set_unordered_block(ArtTidStore *ts, BlockNumber blkno,
					const OffsetNumber *offsets, int n)
{
	uint32 width = offsets_check(offsets, n);
	uint32 nwords = WORDS_FOR_BITS(width);
	uint64 strip[MAX_STRIP_WORDS];
	uint32 count = strip_from_any_order(strip, nwords, offsets, n);

	/* These may not belong in the draft. */
	if (count <= FEW_MAX)
	{
		OffsetNumber ascending[MaxOffsetNumber + DECODE_SLACK];

		ArtTidStoreSetBlockOffsets(ts, blkno, ascending,
								   strip_decode(strip, nwords, ascending));
		return;
	}
	if (!draft_can_append(ts, blkno, width))
		prepare_draft(ts, blkno, width);
	memcpy(replace_strip(ts, blkno, count, width), strip,
		   nwords * sizeof(uint64));
}

void
ArtTidStoreSetBlock(ArtTidStore *ts, BlockNumber blkno,
					const OffsetNumber *offsets, int n)
{
	if (offsets_ascend(offsets, n))
		ArtTidStoreSetBlockOffsets(ts, blkno,
								   unconstify(OffsetNumber *, offsets), n);
	else
		set_unordered_block(ts, blkno, offsets, n);
}

/* Returns false if the TID is in the store already, or not in it, as asked. */
static bool
change_tid(ArtTidStore *ts, const ItemPointerData *tid, bool wanted)
{
	BlockNumber blkno = ItemPointerGetBlockNumberNoCheck(tid);
	OffsetNumber offset = ItemPointerGetOffsetNumberNoCheck(tid);

	if (!OffsetNumberIsValid(offset))
		offset_reject(offset);

	/* Not ArtTidStoreIsMember, whose shortcuts each change would throw away. */
	store_catch_up(ts);
	if (store_test(ts, store_get(ts, blkno >> GROUP_SHIFT),
				   blkno % GROUP_BLOCKS, offset) == wanted)
		return false;
	open_strip(ts, blkno, offset)[(offset - 1) / 64] ^= offset_bit(offset);
	ts->ctl->num_tids += wanted ? 1 : -1;
	return true;
}

bool
ArtTidStoreAdd(ArtTidStore *ts, const ItemPointerData *tid)
{
	return change_tid(ts, tid, true);
}

bool
ArtTidStoreRemove(ArtTidStore *ts, const ItemPointerData *tid)
{
	return change_tid(ts, tid, false);
}
