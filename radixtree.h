/*-------------------------------------------------------------------------
 *
 * radixtree.h
 *	  A template for an adaptive radix tree, in local or shared memory.
 *
 * The tree maps keys to values, in key order, with one byte of the key for each level.
 * It follows Leis, Kemper and Neumann, "The Adaptive Radix Tree" (ICDE 2013).  Sparse
 * keys share small buckets, so that they cost little more than their own bytes.
 * docs/design.md shows the layout.
 *
 * Parameters and functions are those of PostgreSQL 18's lib/radixtree.h, plus a
 * few.  Define the parameters and include this file; it undefines them, and can
 * be included again for another tree.
 *
 * Parameters
 * ----------
 *
 * RT_PREFIX       With "foo", the types are foo_radix_tree, foo_iter and
 *                 foo_handle, and the functions foo_create and so on.
 * RT_SCOPE        Goes before each function: static, extern, or nothing.
 * RT_DECLARE      Generate the types and prototypes.
 * RT_DEFINE       Generate the functions.
 * RT_VALUE_TYPE   The values' type, with at most 8-byte alignment.  Values of up
 *                 to 8 bytes live in the nodes' slots.
 *
 * Optional:
 *
 * RT_KEY_SIZE     From 1 to 64.  A key is then that many bytes, in the order of memcmp,
 *                 and not a uint64.  Each "uint64 key" becomes "const void *key", and
 *                 each "uint64 *key_p" becomes "void *key_p".  Keys need no alignment,
 *                 and those of find_batch follow each other with no gap.
 * RT_VARLEN_VALUE_SIZE(value_p)
 *                 The size of a value, which makes values variable-length.
 * RT_RUNTIME_EMBEDDABLE_VALUE
 *                 Keep a variable-length value that is no larger than a pointer
 *                 in the slot.  The tree then sets the lowest bit of that
 *                 pointer-sized word, so the value must not use that bit.
 * RT_SHMEM        Put the tree in a DSA area.
 * RT_CONCURRENT   With RT_SHMEM and fixed-size values: generate foo_read, foo_write
 *                 and foo_erase.
 * RT_USE_DELETE   Generate foo_delete.
 * RT_USE_EXTENDED Generate the functions listed under that name below.
 * RT_DEBUG        Generate foo_stats and foo_verify.
 *
 * Functions
 * ---------
 *
 * create          A new tree.  A local one allocates only in a child of the
 *                 context it is given, which can therefore be of any type.
 * free            Free the tree, and leave that context or the DSA area alive.
 * set             Store a copy of a value; true if the key had one already.
 * delete          True if the key was there.
 * find            A pointer to the key's value, or NULL.
 * find_batch      The same for n keys, with their cache misses overlapped.  In a
 *                 tree that fits the cache it is slower than find.
 * begin_iterate, begin_iterate_range, iterate_next, end_iterate
 *                 Visit the keys in ascending order.  A range includes both its
 *                 ends.  Keys can be set and deleted meanwhile: the next key is
 *                 always the lowest above the one before.  An iterator lives in
 *                 CurrentMemoryContext.
 * num_keys        The number of keys.
 * memory_usage    Local: the bytes of the context's blocks.  Shared: the bytes
 *                 taken from the DSA area, not its whole segments.
 * get_stats       Fill a RadixTreeStats.
 * stats           Print the same to stderr.
 * verify          Check every invariant; if false, *reason says which is broken.
 *
 * With RT_USE_EXTENDED:
 *
 * find_or_insert  A pointer to the key's value, which is all zeros if the key is
 *                 new.  *found says whether it was there.  Not for
 *                 variable-length values.  It counts as a set.
 * find_ge, find_le
 *                 The value of the lowest key at or above this one, or of the
 *                 highest at or below it, with that key in *found_key; or NULL.
 * delete_range    Delete the keys from first to last, and return their number.  It
 *                 needs RT_USE_DELETE, and counts as a delete.
 *
 * With RT_SHMEM:
 *
 * get_handle, attach, detach
 *                 Use the tree from another process.  create and attach keep
 *                 their local state in a child of CurrentMemoryContext.  attach raises
 *                 an error if the tree was created for other keys or values, or differs
 *                 in RT_CONCURRENT.
 * lock_exclusive, lock_share, unlock
 *                 The functions above take no lock.  If anyone may be writing, hold
 *                 this one exclusively for set and delete, and shared for the rest.
 *
 * With RT_CONCURRENT, any number of processes may call these three at once, without the
 * tree's lock.  Whoever has to wait for another's change checks for interrupts.  A value
 * must then never be changed through a pointer.
 *
 * read            Copy the key's value out and return true, or leave *value_p alone
 *                 and return false.  It takes no lock at all, and answers as the tree
 *                 was at some moment of the call.
 * write           Store a copy of a value, and return ART_ADDED or ART_REPLACED.  If the
 *                 area's size limit leaves no room for a new key, return ART_FULL.
 * erase           True if the key was there.  It needs RT_USE_DELETE.
 *
 * write and erase wait while anybody holds the tree's lock, and raise an error if the
 * caller does.  Running out of memory or a cancel leaves the tree as it was, and no
 * error leaves a node locked or a value half written.
 *
 * Limits
 * ------
 *
 * A pointer to a value of over 8 bytes lasts until its own key is set or deleted.
 * One to a smaller value lasts until any key is added or deleted, in any process, or a
 * write returns ART_FULL: memory is kept free of holes by moving nodes and those values.
 *
 * If set runs out of memory, it raises an error and the tree is as it was.
 * delete never fails; without memory, it only leaves a node unshrunk.
 *
 * Even find updates the process's private state, so threads cannot share one
 * foo_radix_tree.
 *
 * docs/embedding.md lists all differences from lib/radixtree.h.
 *
 *-------------------------------------------------------------------------
 */

#ifndef RT_PREFIX
#error "radixtree.h needs RT_PREFIX"
#endif
#ifndef RT_SCOPE
#error "radixtree.h needs RT_SCOPE"
#endif
#ifndef RT_VALUE_TYPE
#error "radixtree.h needs RT_VALUE_TYPE"
#endif
#if !defined(RT_DECLARE) && !defined(RT_DEFINE)
#error "radixtree.h needs RT_DECLARE, RT_DEFINE or both"
#endif
#if defined(RT_CONCURRENT) && \
	(!defined(RT_SHMEM) || defined(RT_VARLEN_VALUE_SIZE))
#error "RT_CONCURRENT needs RT_SHMEM, and values of a fixed size"
#endif

/*
 * The algorithms, which all the trees of a source file have in common.  Each part uses
 * only those before it, and this guard serves them all.
 */
#ifndef ART_RADIXTREE_H
#define ART_RADIXTREE_H

#include "radixtree/port.h"

typedef struct RadixTreeStats
{
	int height; /* the most nodes on any path */
	int num_classes;
	struct
	{
		const char *name;
		uint64 count;
	} classes[16];	   /* the nodes of each kind and size */
	uint64 num_leaves; /* the values that are too large for a slot */
} RadixTreeStats;

typedef enum ArtWriteResult
{
	ART_ADDED,
	ART_REPLACED,
	ART_FULL,
} ArtWriteResult;

#include "radixtree/simd.h"
#include "radixtree/key.h"
#include "radixtree/node.h"
#include "radixtree/bucket.h"
#include "radixtree/dense.h"
#include "radixtree/bottom.h"
#include "radixtree/branch.h"
#include "radixtree/pool.h"
#include "radixtree/tree.h"
#include "radixtree/guard.h"
#include "radixtree/lane.h"
#include "radixtree/search.h"
#include "radixtree/walk.h"
#include "radixtree/read.h"
#include "radixtree/alloc.h"
#include "radixtree/change.h"
#include "radixtree/compact.h"
#include "radixtree/append.h"
#include "radixtree/insert.h"
#include "radixtree/delete.h"
#include "radixtree/write.h"
#include "radixtree/iterate.h"
#include "radixtree/box.h"
#include "radixtree/stats.h"
#include "radixtree/verify.h"

#endif /* ART_RADIXTREE_H */

#define ART_PASTE(prefix, name) prefix##name
#define ART_EXPAND(prefix, name) ART_PASTE(prefix, name)
#define ART_NAME(name) ART_EXPAND(RT_PREFIX, _##name)
#define ART_TREE ART_NAME(radix_tree)
#define ART_ITER ART_NAME(iter)
#define ART_API art_unused RT_SCOPE
#ifdef RT_KEY_SIZE
#define ART_KEY const void *
#define ART_KEY_DATA void
#else
#define ART_KEY uint64
#define ART_KEY_DATA uint64
#endif

#ifdef RT_DECLARE
#include "radixtree/declare.h"
#endif
#ifdef RT_DEFINE
#include "radixtree/define.h"
#endif

#undef ART_PASTE
#undef ART_EXPAND
#undef ART_NAME
#undef ART_TREE
#undef ART_ITER
#undef ART_API
#undef ART_KEY
#undef ART_KEY_DATA

#undef RT_PREFIX
#undef RT_SCOPE
#undef RT_DECLARE
#undef RT_DEFINE
#undef RT_VALUE_TYPE
#undef RT_KEY_SIZE
#undef RT_VARLEN_VALUE_SIZE
#undef RT_RUNTIME_EMBEDDABLE_VALUE
#undef RT_SHMEM
#undef RT_CONCURRENT
#undef RT_USE_DELETE
#undef RT_USE_EXTENDED
#undef RT_DEBUG
