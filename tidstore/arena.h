/*-------------------------------------------------------------------------
 *
 * tidstore/arena.h
 *	  The memory of a store's containers.
 *
 * Containers are appended to large blocks, with no header.  Their address is an
 * offset: a block's number above a place within it.  That is short enough to fit
 * in the tree's value and means the same in every process, each of which keeps a
 * table of where it sees the blocks.  Block 0 is the draft.
 *
 * A load in block order frees nothing.  Other orders leave holes, which
 * arena_compact closes by sliding the containers down, in place.  A group that is
 * written again has mostly grown, so the blocks that were made for it no longer
 * fit it: those that end up empty are freed, and arena_trim cuts down the rest.
 *
 *-------------------------------------------------------------------------
 */
#ifndef ART_TIDSTORE_ARENA_H
#define ART_TIDSTORE_ARENA_H

#define ARENA_BLOCK_SHIFT 28
#define ARENA_MAX_BLOCKS (1 << 14)
#define ARENA_MIN_BLOCK 1024
#define ARENA_MAX_BLOCK (1 << (ARENA_BLOCK_SHIFT - 1))

/* A new block adds this fraction to the arena.  Shared ones are whole pages. */
#define ARENA_LOCAL_GROWTH 32
#define ARENA_SHARED_GROWTH 16

/* Holes may grow to this fraction of what compacting has to pass over. */
#define ARENA_HOLE_FRACTION 8

/* The start of each block but the draft. */
typedef struct ArenaBlock
{
	ArtRef below; /* the block before this one, or 0 */
	uint32 size;
	uint32 used; /* by containers; only valid just after arena_compact */
} ArenaBlock;

typedef struct ArenaControl
{
	ArtRef draft;
	ArtRef last_block; /* an ArenaBlock, which links to those before it */
	uint32 nblocks;	   /* not counting the draft */
	uint32 layout;	   /* advances whenever the three above change */
	uint64 top;		   /* the offset of the next container */
	uint64 end;		   /* of the last block's room */
	uint64 live;	   /* bytes in containers */
	uint64 holes;	   /* bytes in freed containers, and left over in blocks */
	Segments segments;
} ArenaControl;

/* One process's view of an arena. */
typedef struct Arena
{
	uint8 **blocks;
	uint32 max_blocks;
	uint32 seen_layout;
	ArenaControl *ctl;
	ArtSpace *space;
} Arena;

/* A container in the arena, for arena_compact. */
typedef struct ArenaItem
{
	uint64 offset;
	uint32 size;
	Container *owner;
} ArenaItem;

static inline uint8 *
arena_address(const Arena *arena, uint64 offset)
{
	return arena->blocks[offset >> ARENA_BLOCK_SHIFT] +
		   (offset & ((1 << ARENA_BLOCK_SHIFT) - 1));
}

static inline Draft *
arena_draft(const Arena *arena)
{
	return (Draft *) arena->blocks[0];
}

static inline ArenaBlock *
arena_block(const Arena *arena, uint32 number)
{
	Assert(number > 0 && number <= arena->ctl->nblocks);
	return (ArenaBlock *) arena->blocks[number];
}

static inline uint64
arena_block_start(uint32 number)
{
	return ((uint64) number << ARENA_BLOCK_SHIFT) + sizeof(ArenaBlock);
}

static inline uint64
arena_block_end(const Arena *arena, uint32 number)
{
	return ((uint64) number << ARENA_BLOCK_SHIFT) +
		   arena_block(arena, number)->size - READ_SLACK;
}

/* Make this process's table long enough for the blocks up to "number". */
static inline void
arena_reserve_table(Arena *arena, uint32 number)
{
	uint32 max_blocks = pg_nextpower2_32(Max(number + 1, 16));
	uint8 **blocks;

	if (max_blocks <= arena->max_blocks)
		return;
	blocks = (uint8 **) MemoryContextAllocZero(arena->space->context,
											   max_blocks * sizeof(uint8 *));
	if (arena->blocks != NULL)
	{
		memcpy(blocks, arena->blocks, arena->max_blocks * sizeof(uint8 *));
		pfree(arena->blocks);
	}
	arena->blocks = blocks;
	arena->max_blocks = max_blocks;
}

/* Bring this process's table up to date with what others have done. */
static inline void
arena_refresh(Arena *arena)
{
	const ArenaControl *ctl = arena->ctl;
	ArtRef block = ctl->last_block;

	arena_reserve_table(arena, ctl->nblocks);
	arena->blocks[0] = (uint8 *) art_space_address(arena->space, ctl->draft);
	for (uint32 number = ctl->nblocks; number > 0; number--)
	{
		arena->blocks[number] = (uint8 *) art_space_address(arena->space, block);
		block = arena_block(arena, number)->below;
	}
	arena->seen_layout = ctl->layout;
}

static inline void
arena_free_draft(Arena *arena)
{
	if (arena->ctl->draft != 0)
		art_space_free(arena->space, arena->ctl->draft,
					   art_space_round(arena->space,
									   draft_size(arena_draft(arena)->capacity)));
}

/* Move the draft, or make the first one, so that it has room for a row. */
static art_noinline void
arena_grow_draft(Arena *arena)
{
	const Draft *old = arena_draft(arena);
	uint32 live = old ? draft_live_words(old) : 0;
	Size size = art_space_round(
		arena->space, draft_size(live + live / 4 + 2 * ROW_MAX_WORDS));
	ArtRef ref = art_space_alloc(arena->space, size);
	Draft *draft = (Draft *) art_space_address(arena->space, ref);

	draft_reset(draft);
	draft->capacity = (uint32) ((size - draft_size(0)) / sizeof(uint64));
	if (old != NULL)
		draft_copy(draft, old);
	arena_free_draft(arena);
	arena->ctl->draft = ref;
	arena->blocks[0] = (uint8 *) draft;
	arena->seen_layout = ++arena->ctl->layout;
}

/* The draft, with room for any row. */
static inline Draft *
arena_reserve_draft(Arena *arena)
{
	if (unlikely(!draft_has_room(arena_draft(arena))))
		arena_grow_draft(arena);
	return arena_draft(arena);
}

static inline uint64
arena_growth(const Arena *arena)
{
	uint64 room =
		arena->ctl->live /
		(arena->space->area != NULL ? ARENA_SHARED_GROWTH : ARENA_LOCAL_GROWTH);

	return Min(Max(room, ARENA_MIN_BLOCK), ARENA_MAX_BLOCK);
}

/* The size of a block with room for so many bytes of containers. */
static inline Size
arena_block_size(const Arena *arena, uint64 room)
{
	return art_space_round(arena->space, sizeof(ArenaBlock) + room + READ_SLACK);
}

/* The size of the next block, which must have room for "needed" bytes. */
static inline Size
arena_next_block_size(const Arena *arena, uint32 needed)
{
	uint64 room = arena_growth(arena);
	uint64 segment_room = segments_room(&arena->ctl->segments);
	Size size;

	/* Neighbouring groups tend to be alike, so fit a whole number of these. */
	size = arena_block_size(arena, Max(room - room % needed, needed));

	/* Use up a segment before asking for the next. */
	if (segment_room > DSA_LARGEST_SMALL_OBJECT &&
		segment_room >= arena_block_size(arena, needed))
		return Min(size, segment_room);
	return size;
}

static art_noinline void
arena_add_block(Arena *arena, uint32 needed)
{
	ArenaControl *ctl = arena->ctl;
	uint32 number = ctl->nblocks + 1;
	Size size = arena_next_block_size(arena, needed);
	ArtRef ref;
	ArenaBlock *block;

	if (number >= ARENA_MAX_BLOCKS)
		ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
						errmsg("TID store is too large")));

	arena_reserve_table(arena, number);
	ref = art_space_alloc(arena->space, size);
	block = (ArenaBlock *) art_space_address(arena->space, ref);
	block->below = ctl->last_block;
	block->size = (uint32) size;

	arena->blocks[number] = (uint8 *) block;
	ctl->last_block = ref;
	ctl->nblocks = number;
	ctl->holes += ctl->end - ctl->top;
	ctl->top = arena_block_start(number);
	ctl->end = arena_block_end(arena, number);
	arena->seen_layout = ++ctl->layout;
}

/*
 * Where the next container goes, with room for "size" bytes.  Up to READ_SLACK
 * more may be scribbled on.  arena_commit then keeps what it needs of that.
 */
static inline uint64
arena_reserve(Arena *arena, uint32 size)
{
	size = TYPEALIGN(8, size);
	if (arena->ctl->top + size > arena->ctl->end)
		arena_add_block(arena, size);
	return arena->ctl->top;
}

static inline void
arena_commit(Arena *arena, uint32 size)
{
	size = TYPEALIGN(8, size);
	arena->ctl->top += size;
	arena->ctl->live += size;
	Assert(arena->ctl->top <= arena->ctl->end);
}

static inline void
arena_free(Arena *arena, uint32 size)
{
	size = TYPEALIGN(8, size);
	Assert(size <= arena->ctl->live);
	arena->ctl->live -= size;
	arena->ctl->holes += size;
}

static inline void
arena_mark_unused(Arena *arena)
{
	for (uint32 number = 1; number <= arena->ctl->nblocks; number++)
		arena_block(arena, number)->used = 0;
}

/* Those that stay close up their numbers. */
static inline void
arena_free_unused_blocks(Arena *arena)
{
	ArenaControl *ctl = arena->ctl;
	ArtRef *link = &ctl->last_block;

	while (*link != 0)
	{
		ArtRef ref = *link;
		ArenaBlock *block = (ArenaBlock *) art_space_address(arena->space, ref);

		if (block->used > 0)
		{
			link = &block->below;
			continue;
		}
		*link = block->below;
		ctl->nblocks--;
		art_space_free(arena->space, ref, block->size);
	}
	ctl->layout++;
	arena_refresh(arena);
}

static inline void
arena_destroy(Arena *arena)
{
	arena_mark_unused(arena);
	arena_free_unused_blocks(arena);
	arena_free_draft(arena);
}

static inline bool
arena_wants_compacting(const Arena *arena, uint64 ngroups)
{
	uint64 work = arena->ctl->live + ngroups * sizeof(ArenaItem);

	return arena->ctl->holes > ARENA_MIN_BLOCK + work / ARENA_HOLE_FRACTION;
}

static inline int
arena_item_compare(const void *a, const void *b)
{
	uint64 left = ((const ArenaItem *) a)->offset;
	uint64 right = ((const ArenaItem *) b)->offset;

	return (left > right) - (left < right);
}

/* "items" are all the containers in the arena.  Needs no memory. */
static inline void
arena_compact(Arena *arena, ArenaItem *items, Size nitems)
{
	ArenaControl *ctl = arena->ctl;
	uint32 number = 1;
	uint32 nused = 0; /* blocks, and so the new number of the latest */

	qsort(items, nitems, sizeof(ArenaItem), arena_item_compare);
	arena_mark_unused(arena);
	ctl->top = ctl->end = ctl->holes = 0;
	for (Size i = 0; i < nitems; i++)
	{
		uint32 size = TYPEALIGN(8, items[i].size);
		ArenaBlock *block;
		uint64 to;

		/* At worst this stops at the item's own block. */
		for (;; number++)
		{
			block = arena_block(arena, number);
			to = arena_block_start(number) + block->used;
			if (to + size <= arena_block_end(arena, number))
				break;
		}
		Assert(to <= items[i].offset);
		if (to != items[i].offset)
			memmove(arena_address(arena, to),
					arena_address(arena, items[i].offset), size);

		nused += block->used == 0;
		*items[i].owner = (*items[i].owner & ~CONTAINER_OFFSET_MASK) |
						  (arena_block_start(nused) + block->used);
		block->used += size;
	}

	arena_free_unused_blocks(arena);
	Assert(ctl->nblocks == nused);
	if (nused > 0)
	{
		ctl->top = arena_block_start(nused) + arena_block(arena, nused)->used;
		ctl->end = arena_block_end(arena, nused);
	}
}

/*
 * Just after arena_compact, move what is in blocks with much room left to smaller
 * ones.  No offset changes, so an error leaves the arena whole.
 */
static inline void
arena_trim(Arena *arena)
{
	ArenaControl *ctl = arena->ctl;
	ArtRef *link = &ctl->last_block;

	for (uint32 number = ctl->nblocks; number > 0; number--)
	{
		ArenaBlock *old = arena_block(arena, number);
		Size size = arena_block_size(arena, old->used);

		/* The room in the last block is for the containers to come. */
		if (old->size > size + (number == ctl->nblocks ?
									arena_growth(arena) :
									size / ARENA_HOLE_FRACTION))
		{
			ArtRef ref = art_space_alloc(arena->space, size);
			ArenaBlock *block =
				(ArenaBlock *) art_space_address(arena->space, ref);

			memcpy(block, old, sizeof(ArenaBlock) + old->used);
			block->size = (uint32) size;
			art_space_free(arena->space, *link, old->size);
			*link = ref;
			arena->blocks[number] = (uint8 *) block;
			arena->seen_layout = ++ctl->layout;
			ctl->end = arena_block_end(arena, ctl->nblocks);
		}
		link = &arena_block(arena, number)->below;
	}
}

#endif /* ART_TIDSTORE_ARENA_H */
