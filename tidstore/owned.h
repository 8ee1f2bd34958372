/*-------------------------------------------------------------------------
 *
 * tidstore/owned.h
 *	  What tidbitmap.c needs of a TidStore beyond tidstore.h.  Not for other users.
 *
 * A bitmap must keep within its memory at every moment, so it cannot wait for a flush to
 * end before it looks at the size.  A store that it owns is local, reports every allocation,
 * and calls back after each group that it writes.  The owner may then take groups away.
 *
 *-------------------------------------------------------------------------
 */
#ifndef ART_TIDSTORE_OWNED_H
#define ART_TIDSTORE_OWNED_H

#define GROUP_WORDS (GROUP_BLOCKS / 64)

/* A bit for each block of a group. */
typedef struct GroupBlocks
{
	uint64 words[GROUP_WORDS];
} GroupBlocks;

/* Clears those of a block's offsets that are to go.  Bit 0 stands for offset 1. */
typedef void (*BlockFilter)(void *arg, BlockNumber blkno, uint64 *words,
							uint32 nwords);

#ifdef __GNUC__
#pragma GCC visibility push(hidden)
#endif

/*
 * For a new local store.  "allocated" must neither change the store nor raise an error.
 * "changed" may read it, drop groups, and trim or compact it.
 *
 * A roomy store spends bytes on speed, as a small one does, until it is compacted.  That can
 * borrow one builder more than art_store_most_borrowed counts.
 */
extern void art_store_own(ArtTidStore *ts, Size limit, bool is_roomy,
						  void (*allocated)(void *owner),
						  void (*changed)(void *owner), void *owner);

/*
 * The most memory that any one operation borrows, in a store of up to "size" bytes with
 * offsets up to "width"; and how much of that is in use, or not needed
 * by the operation under way.  A writer's spills are in neither.
 */
extern Size art_store_most_borrowed(Size size, uint32 width, Size buffer_bytes);
extern Size art_store_borrowed(const ArtTidStoreWriter *writer);

/* The bytes of a writer's spills, and the highest group that it or its store has seen. */
extern Size art_store_spilled_bytes(const ArtTidStoreWriter *writer);
extern uint32 art_store_highest_group(const ArtTidStoreWriter *writer);

/* A guess at the bytes that a flush would add to the store. */
extern double art_store_likely_growth(const ArtTidStoreWriter *writer,
									  uint32 width);

/* ArtTidStoreWriteTids, for up to so many TIDs whose offsets have been checked. */
#define STORE_WRITE_BATCH 256
extern void art_store_write(ArtTidStoreWriter *writer,
							const ItemPointerData *tids, int n);
extern void art_store_write_one(ArtTidStoreWriter *writer,
								const ItemPointerData *tid);

/* The lowest group from "group" on that has TIDs, or NO_GROUP; and the bytes of its data. */
extern uint32 art_store_next_group(ArtTidStore *ts, uint32 group, uint32 *size);

extern GroupBlocks art_store_group_blocks(ArtTidStore *ts, uint32 group);

/* Each of these changes one group, and does not call "changed". */
extern void art_store_add_group(ArtTidStore *ts, ArtTidStore *other,
								uint32 group);
extern void art_store_filter_group(ArtTidStore *ts, uint32 group,
								   BlockFilter filter, void *arg);
extern void art_store_drop_group(ArtTidStore *ts, uint32 group);

/* Free all memory that the store can do without. */
extern void art_store_compact(ArtTidStore *ts);

/*
 * Move the store's data to an area, where any process can iterate it.  The store can still
 * be read, but must never change again, even after an error.  Another call then goes on.
 * Destroying the store does not touch the area.
 */
extern dsa_pointer art_store_freeze(ArtTidStore *ts, dsa_area *area);

/* The bytes that freezing adds for good, and those that it has taken from the area so far. */
extern Size art_store_freeze_cost(const ArtTidStore *ts);
extern Size art_store_frozen_bytes(const ArtTidStore *ts);

/* Ending this iterator does not touch the area either. */
extern ArtTidStoreIter *art_store_iterate_frozen(dsa_area *area,
												 dsa_pointer frozen);
extern void art_store_free_frozen(dsa_area *area, dsa_pointer frozen);

/* As ArtTidStoreGetBlock, for a block that such an iterator has returned. */
extern int art_store_get_frozen_block(ArtTidStoreIter *iter, BlockNumber blkno,
									  OffsetNumber *offsets, int max_offsets);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif

#endif /* ART_TIDSTORE_OWNED_H */
