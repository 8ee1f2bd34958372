/*-------------------------------------------------------------------------
 *
 * test/unit/rig/store_rig.h
 *	  A TidStore beside a model of it: a sorted array of blocks.
 *
 * Each function does its operation on both, and checks that they agree.  If the
 * store raises an error, the model stays as it was.
 *
 *-------------------------------------------------------------------------
 */
#ifndef STORE_RIG_H
#define STORE_RIG_H

#include "check.h"
#include "dice.h"
#include "tidstore.h"

/* The blocks that the store keeps together, and so what tests vary. */
#define GROUP 256

typedef struct ModelBlock
{
	BlockNumber blkno;
	int count;
	OffsetNumber *offsets;
} ModelBlock;

typedef struct StoreRig
{
	bool shared;
	MemoryContext context;

	/* A shared store has two processes: its creator, and one that attached. */
	ArtTidStore *ts; /* as the current one sees it */
	int process;
	ArtTidStore *stores[2];

	ModelBlock *blocks;
	int nblocks;
	int capacity;
	uint64 ntids;

	/* All that writers have been given since none was open; see store_sets.c. */
	int nwriters;
	uint64 *given;
	Size ngiven;
} StoreRig;

extern StoreRig *store_open(bool shared);

/* Checks everything once more, and that destroying the store leaves nothing. */
extern void store_close(StoreRig *rig);

/* A second store, which must be closed before the first is checked whole. */
extern StoreRig *store_open_beside(bool shared);
extern void store_close_beside(StoreRig *rig);

/* Go on in the other process, or have the second attach anew; if shared. */
extern void store_switch_process(StoreRig *rig);
extern void store_reattach(StoreRig *rig);

extern ArtTidStoreIter *store_begin_iterate(const StoreRig *rig);

extern void store_set(StoreRig *rig, BlockNumber blkno,
					  const OffsetNumber *offsets, int count);

/* The same by ArtTidStoreSetBlock, which gets them in random order, at times with repeats. */
extern void store_set_shuffled(StoreRig *rig, Dice *dice, BlockNumber blkno,
							   const OffsetNumber *offsets, int count);

/* Offsets first, first + step, ... up to last. */
extern void store_set_range(StoreRig *rig, BlockNumber blkno, int first,
							int last, int step);

/* One TID; these return whether the store changed. */
extern bool store_add(StoreRig *rig, BlockNumber blkno, OffsetNumber offset);
extern bool store_remove(StoreRig *rig, BlockNumber blkno, OffsetNumber offset);

/* Replaces the model alone, with ascending TIDs: see store_sets.c. */
extern void store_model_tids(StoreRig *rig, const uint64 *tids, Size count);

extern bool store_has(StoreRig *rig, BlockNumber blkno, OffsetNumber offset);
extern void store_has_batch(StoreRig *rig, const ItemPointerData *tids, int n);

/* Gets the block, and asks for its offsets, their neighbours, and some invalid ones. */
extern void store_probe_block(StoreRig *rig, BlockNumber blkno);

/* Iterates, and decodes each block late, into an array of this length. */
extern void store_scan(StoreRig *rig, int max_offsets);

/* The same for the blocks from "first" to "last". */
extern void store_scan_range(StoreRig *rig, BlockNumber first, BlockNumber last,
							 int max_offsets);

/* The verifier, the counts, and every TID by iteration. */
extern void store_check(StoreRig *rig);

/* Ways to fill a group, between them suiting every container; store_shapes.c. */
typedef enum GroupShape
{
	SHAPE_FEW,
	SHAPE_SOLID,
	SHAPE_SOLID_UNEVEN,
	SHAPE_STRETCHES,
	SHAPE_VERY_SPARSE,
	SHAPE_SPARSE,
	SHAPE_SKEWED,
	SHAPE_DENSE,
	SHAPE_DENSE_UNEVEN,
	SHAPE_EVERY_NTH,
	SHAPE_EMPTY,
} GroupShape;

#define NUM_GROUP_SHAPES (SHAPE_EMPTY + 1)

/* The offsets of one group's blocks, chosen block by block. */
typedef struct GroupPlan
{
	GroupShape shape;
	int width; /* no offset is higher */
	int first_block;
	int nblocks; /* these are filled, and may wrap round */
	int spacing; /* the mean gap between TIDs, or length of a stretch */
	uint64 seed;
} GroupPlan;

extern GroupPlan plan_group(Dice *dice, GroupShape shape, int width);
extern int plan_offsets(const GroupPlan *plan, int block, OffsetNumber *offsets);
extern void store_set_planned(StoreRig *rig, const GroupPlan *plan,
							  BlockNumber blkno);
extern void store_set_group(StoreRig *rig, const GroupPlan *plan, uint32 group);

/*
 * Changes to many blocks; store_sets.c.  If one runs out of memory, they check what it left,
 * restore memory and do it again.  store_errors counts those times.
 */
extern int store_errors;

typedef enum SetOperation
{
	SET_UNION,
	SET_INTERSECT,
	SET_SUBTRACT,
} SetOperation;

#define NUM_SET_OPERATIONS (SET_SUBTRACT + 1)

/* If "other" is the rig itself, the store meets its handle in the other process. */
extern void store_combine(StoreRig *rig, SetOperation operation,
						  StoreRig *other);
extern void store_remove_blocks(StoreRig *rig, BlockNumber first,
								BlockNumber last);

/* A writer of the current process.  The model has its TIDs once it is flushed. */
typedef struct WriterRig WriterRig;

extern WriterRig *writer_begin(StoreRig *rig, size_t buffer_bytes);
extern void writer_tids(WriterRig *writer, const ItemPointerData *tids, int n);
extern void writer_block(WriterRig *writer, BlockNumber blkno,
						 const OffsetNumber *offsets, int n);
extern void writer_flush(WriterRig *writer);
extern void writer_end(WriterRig *writer);

/* One operation that the dice choose; store_random.c. */
extern void store_random_step(StoreRig *rig, Dice *dice);

/* Defines a test whose body runs on an empty "rig", local and shared. */
#define STORE_TEST(test) \
	static void test##_on(StoreRig *rig); \
	TEST(test) \
	{ \
		for (int shared = 0; shared <= 1; shared++) \
		{ \
			StoreRig *rig = store_open(shared); \
			NOTE("%s on a %s store", #test, shared ? "shared" : "local"); \
			test##_on(rig); \
			store_close(rig); \
		} \
	} \
	static void test##_on(StoreRig *rig)

/* damage.c: the name of the group's kind of container. */
extern const char *store_kind_of_group(StoreRig *rig, uint32 group);

#endif /* STORE_RIG_H */
