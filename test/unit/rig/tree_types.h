/*-------------------------------------------------------------------------
 *
 * test/unit/rig/tree_types.h
 *	  Instances of the template, behind one untyped interface.
 *
 *-------------------------------------------------------------------------
 */
#ifndef TREE_TYPES_H
#define TREE_TYPES_H

#include "utils/dsa.h"

/* A tree's statistics, with no class named. */
typedef struct TreeShape
{
	int height;
	uint64 branches;
	uint64 bottoms;
	uint64 leaves;
	int largest_bottom; /* the highest of their classes in use, from 0; -1 for none */
} TreeShape;

/* A variable-length value, which leaves the bit that the tree may set alone. */
typedef struct Varlen
{
	uint8 first;
	uint8 size_low;
	uint8 size_high;
	uint8 rest[FLEXIBLE_ARRAY_MEMBER];
} Varlen;

#define varlen_size(value) ((Size) (value)->size_high << 8 | (value)->size_low)

typedef enum Written
{
	WRITE_ADDED,
	WRITE_REPLACED,
	WRITE_FULL,
} Written;

typedef struct TreeType
{
	const char *name;
	Size value_size; /* 0 for Varlen */
	int key_size;	 /* 0 for uint64; see tree_type.c for the others */
	bool embeddable;
	bool shared;
	bool concurrent;

	void *(*create)(dsa_area *area); /* in CurrentMemoryContext */
	void (*destroy)(void *tree);
	bool (*set)(void *tree, uint64 key, void *value);
	bool (*remove)(void *tree, uint64 key);
	void *(*find)(void *tree, uint64 key);
	void (*find_batch)(void *tree, const uint64 *keys, int n, void **values);
	void *(*find_or_insert)(void *tree, uint64 key,
							bool *found); /* not for Varlen */
	void *(*find_nearest)(void *tree, uint64 key, bool upward,
						  uint64 *found_key);
	uint64 (*remove_range)(void *tree, uint64 first, uint64 last);
	void *(*begin_iterate)(void *tree, uint64 first, uint64 last);
	void *(*iterate_next)(void *iter, uint64 *key);
	void (*end_iterate)(void *iter);
	uint64 (*num_keys)(void *tree);
	uint64 (*memory_usage)(void *tree);
	TreeShape (*shape)(void *tree);
	bool (*verify)(void *tree, const char **reason);

	/* For shared trees only. */
	dsa_pointer (*get_handle)(void *tree);
	void *(*attach)(dsa_area *area, dsa_pointer handle);
	void (*detach)(void *tree);
	void (*lock)(void *tree, bool exclusive);
	bool (*try_lock)(void *tree);
	void (*unlock)(void *tree);

	/* For concurrent ones only. */
	bool (*read)(void *tree, uint64 key, void *value);
	Written (*write)(void *tree, uint64 key, const void *value);
	bool (*erase)(void *tree, uint64 key);
} TreeType;

/* Local trees with values of 2, 8 and 20 bytes, and two sorts of Varlen. */
extern const TreeType local_small, local_word, local_large, local_varlen,
	local_embeddable;

/* The same in shared memory. */
extern const TreeType shared_small, shared_word, shared_large, shared_varlen,
	shared_embeddable;

/* With RT_CONCURRENT. */
extern const TreeType concurrent_small, concurrent_word, concurrent_large;

/* With RT_KEY_SIZE. */
extern const TreeType local_word_16, shared_embeddable_64, concurrent_word_20;

#define NUM_TREE_TYPES 16
extern const TreeType *const tree_types[NUM_TREE_TYPES];

#endif /* TREE_TYPES_H */
