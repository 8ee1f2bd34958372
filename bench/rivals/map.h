/*-------------------------------------------------------------------------
 *
 * map.h
 *	  Maps from keys to 64-bit values, ours and the rivals, behind one interface.
 *
 * A map lives in a Store, which creates, measures, shares and frees it.  The store's
 * expected_tids is the number of different keys, if that is known.
 *
 * A new map is a MapType in a file of its own, and a line in the table of each
 * benchmark that is to run it.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_RIVALS_MAP_H
#define BENCH_RIVALS_MAP_H

#include "bench/rivals/store.h"
#include "common/compat.h"

struct Pool;
struct RelationName;

/* A map in local memory exists for keys of so many 64-bit words; see map_key.h. */
#define NUM_KEY_WIDTHS 4
#define FOR_EACH_WIDTH(macro, name) \
	macro(name, 1) macro(name, 2) macro(name, 4) macro(name, 8)
#define MAP_OF_WIDTH(name, words) CppConcat(name##_map_, words)

/* What a loop does with each key, and which keys it counts. */
typedef enum KeyOperation
{
	KEY_SET,	/* the new ones */
	KEY_FIND,	/* those with the right value */
	KEY_TEST,	/* those that are there; it reads no value */
	KEY_DELETE, /* those that were there */
	KEY_CHURN,	/* the same, and it puts each back */
} KeyOperation;

/* What a loaded map tells about itself.  The rest stays zero. */
typedef struct MapFacts
{
	const char *growth; /* for the user: whether a hash table had to grow */
	int height;			/* of our tree */
	const char *node_counts; /* of our tree, as JSON */
} MapFacts;

typedef bool (*MapFind)(void *state, const void *key, uint64 *value);

typedef struct MapType
{
	StoreType store; /* first, so that a Store leads to its MapType */

	/*
	 * These tell whether the key was there.  A key is a MapKey, or in bench_buffer_map
	 * a PageTag.  A shared map takes whatever lock it needs, and gives it up again.
	 * One that cannot change has only the first.
	 */
	MapFind find;
	bool (*set)(void *state, const void *key, uint64 value);
	bool (*remove)(void *state, const void *key);

	/* A map in local memory does the same for many keys: see map_loop.h. */
	int (*loop)(Store *store, KeyOperation operation, const uint64 *keys,
				int nkeys);

	/* The rest are optional. */

	/* After the last key is set.  Returns how many were not new after all. */
	uint64 (*seal_keys)(Store *store);

	/*
	 * Visits up to so many more keys in order.  Returns how many there were, or -1
	 * for one that is out of order or has the wrong value.
	 */
	int (*iterate_keys)(Store *store, int nkeys);

	/* "range" is two keys, both included.  Returns how many it has with the right value. */
	int (*scan_range)(Store *store, const uint64 *range);

	/* For a map whose size is an estimate until it is freed.  It then loads the keys again. */
	size_t (*size_by_reload)(Store *store, const uint64 *keys, uint64 count);

	/* For bench_buffer_map.  Finds a key with nothing remembered from earlier calls. */
	MapFind find_afresh;

	/* Removes a relation's tags, marks their buffers invalid, and counts them. */
	int (*drop_relation)(void *state, const struct Pool *pool,
						 const struct RelationName *name);

	void (*inspect)(const Store *store, void *facts); /* fills a MapFacts */
} MapType;

/* In local memory.  Each tree with keys of one word is also a store of TIDs. */
#define DECLARE_MAP(name, words) extern const MapType MAP_OF_WIDTH(name, words);
FOR_EACH_WIDTH(DECLARE_MAP, radix_tree)
FOR_EACH_WIDTH(DECLARE_MAP, dynahash)
FOR_EACH_WIDTH(DECLARE_MAP, simplehash)
FOR_EACH_WIDTH(DECLARE_MAP, sorted_array)
FOR_EACH_WIDTH(DECLARE_MAP, judy)		  /* if HAVE_JUDY */
extern const MapType core_radix_tree_map; /* if HAVE_CORE_RADIX_TREE */

/* In shared memory. */
extern const MapType radix_tree_concurrent_map;
extern const MapType radix_tree_shared_map;
extern const MapType core_radix_tree_shared_map; /* if HAVE_CORE_RADIX_TREE */
extern const MapType dshash_map;

static inline const MapType *
map_type(const Store *store)
{
	return (const MapType *) store->type;
}

static inline void
map_check(const Store *store, bool right, const char *operation)
{
	if (unlikely(!right))
		elog(ERROR, "structure \"%s\" gave a wrong answer in %s",
			 store->type->name, operation);
}

#endif /* BENCH_RIVALS_MAP_H */
