/*-------------------------------------------------------------------------
 *
 * tidstore/write/backlog.h
 *	  A writer's TIDs that came out of order, until they are merged into the store.
 *
 * Rewriting each group that the buffer touches, whenever that fills, would be quadratic on
 * shuffled input.  So a full buffer is sorted by group and packed into a spill, and spills
 * wait for as long as their memory allows.  One merge then takes them all, at a cost
 * for each TID that does not depend on how many spills there are.
 *
 * Both hold pieces: up to eight offsets that share a byte of their block's strip.
 *
 *-------------------------------------------------------------------------
 */
#ifndef ART_TIDSTORE_BACKLOG_H
#define ART_TIDSTORE_BACKLOG_H

#include "../containers/builder.h"

/* In the buffer, a piece is these three in one word, from the top down. */
#define PIECE_BLKNO_SHIFT 32
#define PIECE_BYTE_SHIFT 8

#define SKETCH_BITS 7

typedef struct Spill Spill;

typedef struct Backlog
{
	/* The buffer.  Its second half, as long as the first, is for sorting. */
	uint64 *pieces;
	uint32 count;
	uint32 capacity;
	uint32 max_capacity;

	Spill *spills;
	uint64 spilled_bytes;
	uint32 lowest_group; /* of any that it has ever had */
	MemoryContext context;

	/* See art_backlog_count_distinct. */
	uint32 sketch[1 << SKETCH_BITS];
} Backlog;

/* Gets each group's TIDs in the builder, which it must leave empty. */
typedef void (*GroupConsumer)(void *arg, uint32 group);

art_internal void art_backlog_init(Backlog *backlog, MemoryContext context,
								   Size buffer_bytes);

art_internal uint64 art_backlog_count_distinct(const Backlog *backlog);

/* An error in any of these loses nothing. */
art_internal void art_backlog_reserve(Backlog *backlog, uint32 npieces,
									  uint64 wanted_bytes);
art_internal void art_backlog_merge(Backlog *backlog, Builder **builder,
									GroupConsumer consume, void *arg);

#define BUFFER_BYTES_A_PIECE (2 * sizeof(uint64))

/* The part of buffer_bytes that the buffer has not taken. */
static inline Size
backlog_spare_bytes(const Backlog *backlog)
{
	return (backlog->max_capacity - backlog->capacity) * BUFFER_BYTES_A_PIECE;
}

static inline bool
backlog_has_room(const Backlog *backlog, uint32 npieces)
{
	return backlog->count + npieces <= backlog->capacity;
}

static inline uint64
piece_make(BlockNumber blkno, uint32 byte, uint8 bits)
{
	return (uint64) blkno << PIECE_BLKNO_SHIFT | byte << PIECE_BYTE_SHIFT | bits;
}

static inline void
backlog_add_tid(Backlog *backlog, BlockNumber blkno, uint32 offset)
{
	Assert(backlog_has_room(backlog, 1));
	backlog->pieces[backlog->count++] =
		piece_make(blkno, (offset - 1) / 8, 1 << (offset - 1) % 8);
}

/* Needs room for a piece for each byte. */
static inline void
backlog_add_strip(Backlog *backlog, BlockNumber blkno, const uint64 *strip,
				  uint32 nbytes)
{
	uint64 *next = backlog->pieces + backlog->count;

	Assert(backlog_has_room(backlog, nbytes));
	for (uint32 byte = 0; byte < nbytes; byte++)
	{
		uint8 bits = (uint8) (strip[byte / 8] >> (byte % 8 * 8));

		*next = piece_make(blkno, byte, bits);
		next += bits != 0;
	}
	backlog->count = (uint32) (next - backlog->pieces);
}

#endif /* ART_TIDSTORE_BACKLOG_H */
