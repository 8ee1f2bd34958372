/*-------------------------------------------------------------------------
 *
 * radixtree.h
 *	  A template for an adaptive radix tree, in local or shared memory.
 *
 * The tree is a map that keeps its keys in order.  It has the parameters and
 * functions of PostgreSQL 18's lib/radixtree.h, and some more.  This comment is
 * the reference.  docs/embedding.md has examples, and docs/design.md explains
 * the layout and credits its sources.
 *
 * To make a tree, define the parameters and include this file.  It undefines
 * them again, so it can be included once more for another tree.
 *
 * Required parameters
 * -------------------
 *
 * RT_PREFIX       With "foo", the types are foo_radix_tree, foo_iter and
 *                 foo_handle, and the functions are foo_create and so on.
 * RT_SCOPE        Goes before each function: static, extern, or nothing.
 * RT_VALUE_TYPE   The type of the values.  Its alignment is at most 8 bytes.
 * RT_DECLARE      Generates the types and the prototypes.
 * RT_DEFINE       Generates the functions.  One of these two is enough.
 *
 * Optional parameters
 * -------------------
 *
 * RT_USE_DELETE, RT_USE_EXTENDED, RT_SHMEM, RT_CONCURRENT, RT_DEBUG
 *                 Each adds the functions that are listed under its name below.
 * RT_KEY_SIZE     Makes a key a string of so many bytes, from 1 to 64, in place
 *                 of a uint64.  See "Keys of other sizes".
 * RT_VARLEN_VALUE_SIZE(value_p)
 *                 Makes the values variable-length.  Define it as the whole size
 *                 of *value_p, in bytes.
 * RT_RUNTIME_EMBEDDABLE_VALUE
 *                 Saves an allocation for each variable-length value that is no
 *                 larger than a pointer.  The tree reads such a value as a
 *                 uintptr_t and sets its lowest bit, which you then see in what
 *                 find returns.  So leave that bit unused: it is in the value's
 *                 first byte on a little-endian CPU.
 *
 * Functions
 * ---------
 *
 * Each name starts with your prefix.  radixtree/declare.h has the prototypes.
 *
 * create(context)
 *     Makes an empty tree, in a new child of that memory context.
 * free(tree)
 *     Frees the tree.  The context or DSA area that you gave it stays.  All other
 *     processes must have detached.
 * set(tree, key, &value)
 *     Stores a copy of the value.  Returns true if the key had a value already.
 *     If memory runs out, it raises an error and leaves the tree as it was.
 * find(tree, key)
 *     Returns a pointer to the key's value, or NULL.  See "Pointers to values".
 * find_batch(tree, keys, n, results)
 *     Sets results[i] to what find would return for keys[i].  It overlaps their
 *     cache misses, so it is meant for a tree that is too large for the CPU's
 *     cache.
 * begin_iterate(tree), begin_iterate_range(tree, first, last)
 *     Returns an iterator, allocated in CurrentMemoryContext.  A range includes
 *     both its ends.
 * iterate_next(iter, &key)
 *     Returns a pointer to the next value and sets the key, or returns NULL at
 *     the end.  You may set and delete keys between two calls: the next key is
 *     always the lowest one above the previous key.
 * end_iterate(iter)
 *     Frees the iterator.
 * num_keys(tree)
 *     Returns the number of keys.
 * memory_usage(tree)
 *     Returns the bytes that the tree has taken from its context or DSA area.
 * get_stats(tree, &stats)
 *     Fills a RadixTreeStats with the tree's height and its numbers of nodes.
 *
 * With RT_USE_DELETE:
 *
 * delete(tree, key)
 *     Returns true if the key was there.  It never fails for lack of memory.
 *
 * With RT_USE_EXTENDED:
 *
 * find_or_insert(tree, key, &found)
 *     Returns a pointer to the key's value.  If the key was not there, it is
 *     added with a value of all zeros.  Not for variable-length values.
 * find_ge(tree, key, &found_key), find_le(tree, key, &found_key)
 *     find_ge finds the lowest key at or above this one.  find_le finds the
 *     highest at or below it.  Each sets found_key and returns a pointer to its
 *     value, or NULL if there is no such key.
 * delete_range(tree, first, last)
 *     Deletes those keys, both ends included, and returns how many there were.
 *     It also needs RT_USE_DELETE.
 *
 * With RT_DEBUG:
 *
 * stats(tree)
 *     Prints those statistics to stderr.
 * verify(tree, &reason)
 *     Checks every invariant.  If one is broken, it sets the reason and returns
 *     false.
 *
 * With RT_SHMEM, the tree lives in a DSA area:
 *
 * create(area, tranche_id)
 *     Replaces the create above.  Like attach, it keeps this process's own state
 *     in a child of CurrentMemoryContext.
 * get_handle(tree), attach(area, handle), detach(tree)
 *     Let another process use the tree.  All processes must define the same
 *     parameters.  attach raises an error for another key size or RT_CONCURRENT,
 *     but may not notice another type of value.
 * lock_exclusive(tree), lock_share(tree), unlock(tree)
 *     The functions above do not take the tree's lock.  While any process may
 *     change the tree, hold the lock exclusively to change it, and shared to read
 *     it.  You may release it between two calls of iterate_next.  It is an
 *     LWLock, so your query cannot be cancelled while you hold it.
 *
 * RT_CONCURRENT needs RT_SHMEM, and values of a fixed size.  It adds three
 * functions, which any number of processes may call at once without the lock:
 *
 * read(tree, key, &value)
 *     Copies out a value that the key had at some moment of the call.  If the
 *     key had none, it returns false and leaves your variable alone.
 * write(tree, key, &value)
 *     Stores a copy of the value, and returns ART_ADDED or ART_REPLACED.  If the
 *     area's size limit leaves no room for a new key, it returns ART_FULL.  If
 *     the system has no more memory, it raises an error.
 * erase(tree, key)
 *     Returns true if the key was there.  It also needs RT_USE_DELETE.
 *
 * Concurrent trees
 * ----------------
 *
 * write and erase wait while another process holds the tree's lock, and raise an
 * error if the caller holds it.  They also wait while more than 32 processes are
 * writing.  And they wait while a writer compacts the tree, by moving nodes into
 * the holes that others have left.  That happens after many changes, and whenever
 * a write finds the area full.  These waits cannot be cancelled.
 *
 * read does not wait for the tree's lock.  So it can see a half-done
 * delete_range, or the zeros of a new find_or_insert.  For its sake, change the
 * values of a concurrent tree only with set or write, and never through a
 * pointer.
 *
 * All three wait while another process changes a node on their way, and that
 * wait can be cancelled.  No error, cancel or termination leaves a node locked or
 * a value half written.
 *
 * Memory that deletes have freed serves later keys, but the area keeps its
 * segments until the tree is freed.
 *
 * Pointers to values
 * ------------------
 *
 * A value of up to 8 bytes lives inside a node, and nodes move.  A pointer to it
 * is valid only until any process adds or deletes any key, or a write compacts
 * the tree and returns ART_FULL.  A pointer to a larger value is valid until its
 * own key is set or deleted.  Since those values never move, deleting keys at
 * random gives little of their memory back until nearly all are gone.
 *
 * Keys of other sizes
 * -------------------
 *
 * With RT_KEY_SIZE, each "uint64 key" becomes "const void *key", and each
 * "uint64 *key_p" becomes "void *key_p".  Keys need no alignment, and those of
 * find_batch follow each other with no gap.
 *
 * Keys are in the order of memcmp, so store numbers big-endian if their order
 * matters.  Pad a shorter string with zeros.  If your strings can end in zeros
 * themselves, keep the length in the key's last byte, so that they stay distinct.
 * Zero a struct's padding.
 *
 * Differences from lib/radixtree.h
 * --------------------------------
 *
 * Code that was written for that header needs only its #include changed, unless
 * it depends on one of these:
 *
 * - PostgreSQL's small values move only when their own node changes, and on a
 *   32-bit CPU its 8-byte values never move.  Ours move more often: see above.
 * - PostgreSQL's free resets your context, and its memory_usage counts that whole
 *   context or area.  Ours touch and count only the tree's own memory.
 * - PostgreSQL's find only reads.  Ours remembers the last node that it visited,
 *   so threads cannot share one foo_radix_tree.
 * - The tree's fields differ, though tree->ctl->num_keys still works.
 * - We use names that start with art_, Art, ART_ and foo_art_.  We also
 *   define RadixTreeStats, foo_find_batch, foo_begin_iterate_range, foo_num_keys,
 *   foo_get_stats and foo_verify.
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
 * only those before it, and this guard serves them all.  radixtree/node.h has a map of
 * the files.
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
	uint64 num_leaves; /* the values that are larger than 8 bytes */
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
