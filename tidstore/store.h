/*-------------------------------------------------------------------------
 *
 * tidstore/store.h
 *	  The state of a store, and how any change reaches it.
 *
 *-------------------------------------------------------------------------
 */

#define STORE_MAGIC 0x41525473

/* Sixteen blocks of the widest that a heap page of 8kB has, and more. */
#define WINDOW_BLOCKS 16
#define WINDOW_MAX_WIDTH 512

StaticAssertDecl(PLACE_SLAB_BITS + PLACE_WORD_BITS == 64 - CONTAINER_PLACE_SHIFT,
				 "a place must fill its field of a container");

/* What all the processes of a shared store see. */
typedef struct StoreControl
{
	uint64 version; /* advances with each change, and whenever data moves */
	uint64 num_tids;
	uint64 small_bytes; /* up to which hints.is_small holds */

	GroupBounds bounds;
	Filter filter;

	/* The store's own builder, which lookups can see: tidstore/write/draft.c. */
	uint32 draft_group; /* or NO_GROUP */
	uint32 draft_size;	/* 0 until there is one */
	uint64 draft_place;

	SealHints hints; /* for the next container */
	ArenaControl arena;
	dsa_pointer handle;
	dsa_pointer directory;
	uint32 magic;
} StoreControl;

/* A few neighbouring blocks as a plain bitmap: see tidstore/read/lookup.c. */
typedef struct Window
{
	uint32 key; /* see window_key; or NO_WINDOW */
	uint32 width;
	uint64 credit; /* lookups that it has answered, less what windows have cost */
	uint64 bitmap[WORDS_FOR_BITS(WINDOW_BLOCKS * WINDOW_MAX_WIDTH) + 1];
} Window;

/* What one process remembers to speed up its lookups, until the store changes. */
typedef struct Shortcuts
{
	uint64 version;	 /* the store's, for which the rest holds */
	int64 countdown; /* single lookups ask the window once this is negative */
	bool window_follows; /* or else it rests, and its next move is a trial */
	bool remembers_regions;
	const uint64 *filter; /* or NULL */
	uint32 filter_mask;
	Window window;

	/* By a region's number modulo 256: that number, with SPARSE_REGION if no array. */
	uint32 region_numbers[KNOWN_REGIONS];
	union
	{
		const Container *array;
		Region sparse;
	} regions[KNOWN_REGIONS];
} Shortcuts;

struct ArtTidStore
{
	StoreControl *ctl;
	Arena arena;
	Directory directory;
	Builder *scratch[2]; /* for rewriting groups; here so that an error cannot leak them */
	Shortcuts shortcuts;

	/* Only for a store that a bitmap owns: see tidstore/owned.h. */
	void (*changed)(void *owner);
	dsa_pointer frozen; /* valid once its data has begun to move to an area */
	Size frozen_bytes;
};

static inline bool
store_is_owned(const ArtTidStore *ts)
{
	return ts->changed != NULL;
}

/* Call this before reading containers: another process may have added slabs. */
static inline void
store_catch_up(ArtTidStore *ts)
{
	Assert(ts->ctl->magic == STORE_MAGIC);
	if (unlikely(!arena_is_fresh(&ts->arena)))
		arena_catch_up(&ts->arena);
}

static inline ArtSpace *
store_space(const ArtTidStore *ts)
{
	return ts->arena.space;
}

/* The place of the draft as a container. */
static inline uint64
store_draft_place(const ArtTidStore *ts)
{
	return ts->ctl->draft_place + offsetof(Builder, strip_of) / sizeof(uint64);
}

/* A group's container, or 0.  In a load in block order it needs no search. */
static inline Container
store_get(const ArtTidStore *ts, uint32 group)
{
	return group > ts->ctl->bounds.highest ?
			   0 :
			   directory_get(&ts->directory, group);
}

/* Point a group to a container.  The old one's data is the caller's to release. */
static inline void
store_link(ArtTidStore *ts, uint32 group, Container container)
{
	StoreControl *ctl = ts->ctl;
	uint64 *filter = filter_bitmap(&ctl->filter, &ts->arena);

	ctl->version++;
	if (filter != NULL)
		set_bit(filter, group & ctl->filter.mask);
	directory_put(&ts->directory, group, container);
	ctl->bounds.lowest = Min(ctl->bounds.lowest, group);
	ctl->bounds.highest = Max(ctl->bounds.highest, group);
}

/* NULL for a kind that has none.  A lookup knows that as a constant. */
static pg_always_inline const void *
container_data(const Arena *arena, Container container, bool has_data)
{
	Assert(has_data == container_has_data(container));
	return has_data ? arena_address(arena, container_place(container)) : NULL;
}

static inline const void *
store_data(const ArtTidStore *ts, Container container)
{
	return container_data(&ts->arena, container, container_has_data(container));
}

static inline Builder *
store_empty_scratch(ArtTidStore *ts, int side, uint32 width)
{
	builder_provide(&ts->scratch[side], store_space(ts), width);
	builder_reset(ts->scratch[side], width);
	return ts->scratch[side];
}

/* Make a scratch builder a copy of a container from anywhere.  Returns its count. */
static inline uint32
store_unpack_anew(ArtTidStore *ts, int side, Container container,
				  const void *data)
{
	return container_unpack(
		container, data,
		store_empty_scratch(ts, side, container_any_width(container)));
}

/*
 * A row of plain branches is faster than a jump table.  "unlikely" keeps the compiler
 * from making one, and has each kind that is passed over fall through.
 */
static pg_always_inline bool
store_test(const ArtTidStore *ts, Container container, uint32 block,
		   uint32 offset)
{
#define KIND(NAME, name, tag, has_data) \
	if (unlikely(container_kind(container) == CONTAINER_##NAME)) \
		return name##_match(name##_locate( \
			container, container_data(&ts->arena, container, has_data), block, \
			offset, true));
	CONTAINER_KINDS(KIND)
#undef KIND
	pg_unreachable();
}
