/*-------------------------------------------------------------------------
 *
 * test/unit/rig/tree_rig.h
 *	  A tree beside a model of it: a sorted array.
 *
 * Each function does its operation on both, and checks that they agree.  If the
 * tree raises an error, the model stays as it was.
 *
 *-------------------------------------------------------------------------
 */
#ifndef TREE_RIG_H
#define TREE_RIG_H

#include "check.h"
#include "dice.h"
#include "tree_types.h"

#define MIN_VARLEN sizeof(Varlen)
#define MAX_VARLEN 2000

/* A value's bytes follow from its stamp.  Stamp 0 gives zeros. */
typedef struct TreeEntry
{
	uint64 key;
	uint16 stamp;
	uint16 size;
	const void *address; /* of a large value in the first process, once found */
} TreeEntry;

typedef struct TreeRig
{
	const TreeType *type;
	MemoryContext context;

	/* A shared tree has two processes: its creator, and one that attached. */
	void *tree; /* as the current one sees it */
	int process;
	void *trees[2];
	dsa_area *areas[2];

	/* If set, a concurrent tree is changed with write and erase. */
	bool uses_lanes;

	TreeEntry *entries;
	int count;
	int capacity;
} TreeRig;

extern TreeRig *tree_open(const TreeType *type);

/* Checks everything once more, and that freeing the tree leaves nothing. */
extern void tree_close(TreeRig *rig);

/* Go on in the other process, or have the second attach anew; if shared. */
extern void tree_switch_process(TreeRig *rig);
extern void tree_reattach(TreeRig *rig);

/* "size" only counts for variable-length values. */
extern void tree_set_value(TreeRig *rig, uint64 key, uint16 stamp, Size size);
extern void tree_set(TreeRig *rig, uint64 key);

/* Set "key" from a pointer into the tree itself: the value of "from". */
extern void tree_copy_value(TreeRig *rig, uint64 key, uint64 from);

/* These tell whether the key was there. */
extern bool tree_delete(TreeRig *rig, uint64 key);
extern bool tree_find(TreeRig *rig, uint64 key);

/* For fixed-size values.  Unless the tree is concurrent, it then writes through the pointer. */
extern bool tree_find_or_insert(TreeRig *rig, uint64 key);

/* On both sides. */
extern void tree_find_nearest(TreeRig *rig, uint64 key);

/* Returns the number of keys deleted. */
extern int tree_delete_range(TreeRig *rig, uint64 first, uint64 last);

extern void tree_find_batch(TreeRig *rig, const uint64 *keys, int n);

/* Returns the number of keys in the range. */
extern int tree_scan(TreeRig *rig, uint64 first, uint64 last);

/*
 * Iterates over the range, and calls "visit", which may write, with each key.  The
 * next must always be the lowest that is above it by then.  Returns their number.
 */
extern int tree_walk(TreeRig *rig, uint64 first, uint64 last,
					 void (*visit)(TreeRig *rig, uint64 key, void *arg),
					 void *arg);

/* The verifier, the counts, and every key by iteration and by search. */
extern void tree_check(TreeRig *rig);

extern uint64 tree_memory(TreeRig *rig);

extern TreeShape tree_shape(TreeRig *rig);

/* One operation that the dice choose; tree_random.c. */
extern void tree_random_step(TreeRig *rig, Dice *dice, int key_shape);
extern uint64 tree_random_key(Dice *dice, int key_shape);
#define NUM_KEY_SHAPES 10

/* Defines a test whose body runs on an empty "rig" of each type. */
#define TREE_TEST(test) \
	static void test##_on(TreeRig *rig); \
	TEST(test) \
	{ \
		for (int i = 0; i < NUM_TREE_TYPES; i++) \
		{ \
			TreeRig *rig = tree_open(tree_types[i]); \
			NOTE("%s on %s", #test, rig->type->name); \
			test##_on(rig); \
			tree_close(rig); \
		} \
	} \
	static void test##_on(TreeRig *rig)

#endif /* TREE_RIG_H */
