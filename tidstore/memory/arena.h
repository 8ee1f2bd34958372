/*-------------------------------------------------------------------------
 *
 * tidstore/memory/arena.h
 *	  The memory of a store's containers.
 *
 * Data is appended to large slabs, with no header.  Its address is a place: a slab's number
 * above the number of a word within it.  That is short enough to fit in the tree's value,
 * and means the same in every process, each of which keeps a table of its slabs' addresses.
 *
 * Freed data leaves a hole, and a slab goes when all of it is holes.  That is enough for a
 * rewrite of all groups in order, as in a merge.  For other orders the arena names slabs to
 * be emptied, and the store, which knows who points into them, moves their data out.
 *
 *-------------------------------------------------------------------------
 */
#ifndef ART_TIDSTORE_ARENA_H
#define ART_TIDSTORE_ARENA_H

#include "segments.h"

/* A slab has up to 2^24 words, and an arena up to 2^14 slabs. */
#define PLACE_WORD_BITS 24
#define PLACE_SLAB_BITS 14

/* A true bias is a multiple of four. */
#define NO_SLAB (~(uintptr_t) 0)

typedef struct Slab
{
	ArtRef next;
	uint32 size;
	uint32 live;  /* bytes in use */
	uint32 holes; /* bytes that were; room that was never used is not counted */
	uint16 number;
	bool is_leaving; /* chosen to be emptied */
} Slab;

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

art_internal void art_arena_open(Arena *arena, ArenaControl *ctl,
								 ArtSpace *space);
art_internal void art_arena_catch_up(Arena *arena);
art_internal void art_arena_destroy(Arena *arena);

/*
 * Data is added in two steps, so that whatever else can fail may come between them.
 * READ_SLACK bytes after any data can be read.
 */
art_internal uint64 art_arena_reserve(Arena *arena, uint32 size);
art_internal void art_arena_commit(Arena *arena, uint32 size);

/* For data that must not move.  It gets a slab of its own, and *size may grow. */
art_internal uint64 art_arena_alloc_fixed(Arena *arena, uint32 *size);

art_internal void art_arena_free(Arena *arena, uint64 place, uint32 size);

/* "scan_cost" is what finding the data to move would cost, in bytes copied. */
art_internal bool art_arena_has_many_holes(const Arena *arena, uint64 scan_cost);
art_internal bool art_arena_choose_leaving(Arena *arena);

/* False if another process has added or freed a slab since this one looked. */
static inline bool
arena_is_fresh(const Arena *arena)
{
	return arena->seen_layout == arena->ctl->layout;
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

#endif /* ART_TIDSTORE_ARENA_H */
