/*-------------------------------------------------------------------------
 *
 * tidstore/memory/arena.c
 *	  The memory of a store's containers.
 *
 * Data is appended to large slabs, with no header.  Its address is a place: a slab's number
 * above the number of a word within it.  That is short enough to fit in the tree's value,
 * and means the same in every process, each of which keeps a table of its slabs' addresses.
 *
 * Freed data leaves a hole, and a slab goes when all of it is holes.  That is enough for a
 * rewrite of all groups in order, as in a merge.  For other orders the arena names slabs to
 * be emptied, and the store, which knows who points into them, moves their data out.  So
 * blocks that are set in any order take at most about 1.5 times the memory that they take
 * in ascending order.
 *
 *-------------------------------------------------------------------------
 */

/* A slab has up to 2^24 words, and an arena up to 2^14 slabs: 2TB in all. */
#define PLACE_WORD_BITS 24
#define PLACE_SLAB_BITS 14

/* A true bias is a multiple of four. */
#define NO_SLAB (~(uintptr_t) 0)

#define MIN_SLAB_ROOM 1024

/* What a place can reach, less room for the header and for rounding to pages. */
#define MAX_SLAB_ROOM \
	((sizeof(uint64) << PLACE_WORD_BITS) - 2 * ART_DSA_PAGE_SIZE)

/* A new slab adds this fraction to the arena.  Shared ones are whole pages. */
#define LOCAL_GROWTH 32
#define SHARED_GROWTH 16

/*
 * Holes may grow to the first fraction of the arena.  Then the slabs where they are over
 * the second are emptied, which leaves a long way to the next time.  The third is how much
 * is moved at once, and so exists twice for a moment.
 */
#define MOST_HOLES 4
#define HOLES_THAT_STAY 8
#define MOVED_AT_ONCE 4

/* A tight arena copies more, to need less spare memory.  The last fraction is of its limit. */
#define TIGHT_GROWTH 64
#define TIGHT_MOST_HOLES 16
#define TIGHT_HOLES_THAT_STAY 32
#define TIGHT_MOVED_AT_ONCE 32

typedef struct Slab
{
	ArtRef next;
	uint32 size;
	uint32 live;  /* bytes in use */
	uint32 holes; /* bytes that were; room that was never used is not counted */
	uint16 number;
	bool is_leaving; /* chosen to be emptied */
} Slab;

StaticAssertDecl(sizeof(Slab) % sizeof(uint64) == 0,
				 "data must start on a word");

typedef struct ArenaControl
{
	ArtRef slabs;	   /* a list, in no order */
	uint32 table_size; /* above every slab's number */
	uint32 layout;	   /* advances whenever a slab comes or goes */
	uint64 top;		   /* the place of the next data, or 0 if no slab is open */
	uint64 room;	   /* bytes from there on */
	uint64 live;	   /* the sums over all slabs */
	uint64 holes;
	Segments segments;
	uint64 limit; /* of a tight arena's owner; otherwise 0 */
} ArenaControl;

/* One process's view of an arena. */
typedef struct Arena
{
	/*
	 * By a slab's number: what to add to the bytes of a place in it to get the address, so
	 * that a lookup need not take the place apart.  NO_SLAB if the number is free.
	 */
	uintptr_t *biases;
	uint32 table_size;
	uint32 seen_layout;
	ArenaControl *ctl;
	ArtSpace *space;
} Arena;

/* False if another process has added or freed a slab since this one looked. */
static inline bool
arena_is_fresh(const Arena *arena)
{
	return arena->seen_layout == arena->ctl->layout;
}

static inline bool
arena_is_tight(const Arena *arena)
{
	return arena->ctl->limit != 0;
}

/* The place of a slab's header. */
static inline uint64
slab_place(uint64 number)
{
	return number << PLACE_WORD_BITS;
}

static inline uint64
place_slab(uint64 place)
{
	return place >> PLACE_WORD_BITS;
}

static inline uintptr_t
place_bytes(uint64 place)
{
	return (uintptr_t) (place * sizeof(uint64));
}

static inline bool
arena_has_slab(const Arena *arena, uint64 number)
{
	Assert(arena_is_fresh(arena));
	return number < arena->ctl->table_size && arena->biases[number] != NO_SLAB;
}

static inline void *
arena_address(const Arena *arena, uint64 place)
{
	Assert(arena_has_slab(arena, place_slab(place)));
	return (void *) (arena->biases[place_slab(place)] + place_bytes(place));
}

/* The slab that a place is in. */
static inline Slab *
arena_slab(const Arena *arena, uint64 place)
{
	return arena_address(arena, slab_place(place_slab(place)));
}

static inline uint32
whole_words(uint32 size)
{
	return TYPEALIGN(sizeof(uint64), size);
}

static inline uint64
first_place(const Slab *slab)
{
	return slab_place(slab->number) + sizeof(Slab) / sizeof(uint64);
}

static inline uint32
slab_room(const Slab *slab)
{
	return slab->size - sizeof(Slab) - READ_SLACK;
}

/* A new arena's control is all zeros.  The tree's memory then goes by our segments too. */
static void
arena_open(Arena *arena, ArenaControl *ctl, ArtSpace *space)
{
	*arena = (Arena){.ctl = ctl, .space = space};
	space->allocate = segments_allocate;
	space->owner = &ctl->segments;
}

static void
reserve_table(Arena *arena, uint32 table_size)
{
	uintptr_t *biases;

	if (table_size <= arena->table_size)
		return;
	table_size = pg_nextpower2_32(Max(table_size, 16));
	biases = art_space_palloc(arena->space, table_size * sizeof(uintptr_t));
	for (uint32 number = 0; number < table_size; number++)
		biases[number] =
			number < arena->table_size ? arena->biases[number] : NO_SLAB;
	if (arena->biases != NULL)
		pfree(arena->biases);
	arena->biases = biases;
	arena->table_size = table_size;
}

static void
enter_in_table(Arena *arena, const Slab *slab)
{
	Assert(slab->number < arena->table_size);
	arena->biases[slab->number] =
		(uintptr_t) slab - place_bytes(slab_place(slab->number));
}

/* Bring this process's table up to date with what others have done. */
static void
arena_catch_up(Arena *arena)
{
	Slab *slab;

	reserve_table(arena, arena->ctl->table_size);
	for (uint32 number = 0; number < arena->table_size; number++)
		arena->biases[number] = NO_SLAB;
	for (ArtRef ref = arena->ctl->slabs; ref != 0; ref = slab->next)
	{
		slab = art_space_address(arena->space, ref);
		enter_in_table(arena, slab);
	}
	arena->seen_layout = arena->ctl->layout;
}

static Size
slab_size_for(const Arena *arena, uint64 room)
{
	return art_space_round(arena->space, sizeof(Slab) + room + READ_SLACK);
}

static Slab *
add_slab(Arena *arena, Size size)
{
	ArenaControl *ctl = arena->ctl;
	uint32 number = 0;
	ArtRef ref;
	Slab *slab;

	while (arena_has_slab(arena, number))
		number++;
	if (number == 1 << PLACE_SLAB_BITS)
		ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
						errmsg("TID store is too large")));

	reserve_table(arena, number + 1);
	ref = art_space_alloc(arena->space, size);
	slab = art_space_address(arena->space, ref);
	*slab = (Slab){
		.next = ctl->slabs, .size = (uint32) size, .number = (uint16) number};
	enter_in_table(arena, slab);
	ctl->slabs = ref;
	ctl->table_size = Max(ctl->table_size, number + 1);
	arena->seen_layout = ++ctl->layout;
	return slab;
}

static void
close_if_open(Arena *arena, const Slab *slab)
{
	if (place_slab(arena->ctl->top) == slab->number)
		arena->ctl->top = arena->ctl->room = 0;
}

static void
drop_slab(Arena *arena, Slab *slab)
{
	ArenaControl *ctl = arena->ctl;
	ArtRef *link = &ctl->slabs;
	ArtRef ref;

	while (art_space_address(arena->space, *link) != slab)
		link = &((Slab *) art_space_address(arena->space, *link))->next;
	ref = *link;
	*link = slab->next;

	close_if_open(arena, slab);
	ctl->holes -= slab->holes;
	arena->biases[slab->number] = NO_SLAB;
	arena->seen_layout = ++ctl->layout;
	art_space_free(arena->space, ref, slab->size);
}

/* For a shared arena.  A local one goes with its context. */
static void
arena_destroy(Arena *arena)
{
	while (arena->ctl->slabs != 0)
	{
		ArtRef ref = arena->ctl->slabs;
		const Slab *slab = art_space_address(arena->space, ref);

		arena->ctl->slabs = slab->next;
		art_space_free(arena->space, ref, slab->size);
	}
}

/* The size of the next slab, which must have room for "needed" bytes. */
static Size
next_slab_size(const Arena *arena, uint32 needed)
{
	uint64 room =
		arena->ctl->live / (arena->space->area != NULL ? SHARED_GROWTH :
							arena_is_tight(arena)	   ? TIGHT_GROWTH :
														 LOCAL_GROWTH);
	uint64 segment_room = segments_room(&arena->ctl->segments);
	Size size;

	/* Neighbouring groups tend to be alike, so fit a whole number of these. */
	room = Min(Max(room, MIN_SLAB_ROOM), MAX_SLAB_ROOM);
	size = slab_size_for(arena, Max(room - room % needed, needed));

	/* Use up a segment before asking for the next. */
	if (segment_room > DSA_LARGEST_SMALL_OBJECT &&
		segment_room >= slab_size_for(arena, needed))
		return Min(size, segment_room);
	return size;
}

/*
 * Data is added in two steps, so that whatever else can fail may come between them.
 * READ_SLACK bytes after any data can be read.
 */
static uint64
arena_reserve(Arena *arena, uint32 size)
{
	ArenaControl *ctl = arena->ctl;
	Slab *slab;

	Assert(size > 0);
	if (size <= ctl->room)
		return ctl->top;

	/* An error after the last reservation can have left the open slab unused. */
	if (ctl->top != 0 && arena_slab(arena, ctl->top)->live == 0)
		drop_slab(arena, arena_slab(arena, ctl->top));

	slab = add_slab(arena, next_slab_size(arena, whole_words(size)));
	ctl->top = first_place(slab);
	ctl->room = slab_room(slab);
	return ctl->top;
}

static void
arena_commit(Arena *arena, uint32 size)
{
	ArenaControl *ctl = arena->ctl;

	size = whole_words(size);
	Assert(size <= ctl->room);
	arena_slab(arena, ctl->top)->live += size;
	ctl->live += size;
	ctl->top += size / sizeof(uint64);
	ctl->room -= size;
}

/*
 * For data that must not move; *size may grow.  It gets a slab of its own, which is never
 * open and never has a hole, so it is never chosen to leave.
 */
static uint64
arena_alloc_fixed(Arena *arena, uint32 *size)
{
	Slab *slab = add_slab(arena, slab_size_for(arena, whole_words(*size)));

	*size = slab->live = slab_room(slab);
	arena->ctl->live += slab->live;
	return first_place(slab);
}

static void
arena_free(Arena *arena, uint64 place, uint32 size)
{
	Slab *slab = arena_slab(arena, place);

	size = whole_words(size);
	Assert(size <= slab->live);
	slab->live -= size;
	slab->holes += size;
	arena->ctl->live -= size;
	arena->ctl->holes += size;
	if (slab->live == 0)
		drop_slab(arena, slab);
}

/* "scan_cost" is what finding the data to move would cost, in bytes copied. */
static bool
arena_has_many_holes(const Arena *arena, uint64 scan_cost)
{
	uint64 cost = arena->ctl->live + scan_cost;

	return arena->ctl->holes > MIN_SLAB_ROOM + (arena_is_tight(arena) ?
													cost / TIGHT_MOST_HOLES :
													cost / MOST_HOLES);
}

/* Mark the next slabs whose data is to be moved out.  False if there are none. */
static bool
arena_choose_leaving(Arena *arena)
{
	bool is_tight = arena_is_tight(arena);
	uint32 stay = is_tight ? TIGHT_HOLES_THAT_STAY : HOLES_THAT_STAY;
	uint64 most = is_tight ? Max(arena->ctl->live, arena->ctl->limit) /
								 TIGHT_MOVED_AT_ONCE :
							 arena->ctl->live / MOVED_AT_ONCE;
	uint64 chosen = 0;

	for (uint32 number = 0; number < arena->ctl->table_size; number++)
	{
		Slab *slab;

		if (!arena_has_slab(arena, number))
			continue;
		slab = arena_slab(arena, slab_place(number));
		slab->is_leaving = slab->holes > slab->live / stay && chosen <= most;
		if (!slab->is_leaving)
			continue;
		chosen += slab->live;
		close_if_open(arena, slab);
	}
	return chosen > 0;
}
