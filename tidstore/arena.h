/*-------------------------------------------------------------------------
 *
 * tidstore/arena.h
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
	Slab **table; /* by number; NULL for a number that is free */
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

static inline uint32
place_word(uint64 place)
{
	return (uint32) place & ((1 << PLACE_WORD_BITS) - 1);
}

static inline Slab *
arena_slab(const Arena *arena, uint64 place)
{
	Assert(arena_is_fresh(arena) && place >> PLACE_WORD_BITS < arena->table_size);
	Assert(arena->table[place >> PLACE_WORD_BITS] != NULL);
	return arena->table[place >> PLACE_WORD_BITS];
}

static inline void *
arena_address(const Arena *arena, uint64 place)
{
	return (uint64 *) arena_slab(arena, place) + place_word(place);
}

#endif /* ART_TIDSTORE_ARENA_H */
