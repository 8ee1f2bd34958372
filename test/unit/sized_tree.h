/*-------------------------------------------------------------------------
 *
 * test/unit/sized_tree.h
 *	  For tree_key_sizes.c: a tree with keys of SIZE bytes, and its SizedTree.
 *
 * No include guard: it is read once for each size.
 *
 *-------------------------------------------------------------------------
 */

#define JOIN(a, b) a##b
#define WITH_SIZE(prefix, size) JOIN(prefix, size)
#define NAMED(prefix, name) JOIN(prefix, _##name)
#define FUNCTION(prefix, name) (void *) NAMED(prefix, name)
#define PREFIX WITH_SIZE(bytes, SIZE)

#define RT_PREFIX PREFIX
#define RT_SCOPE static
#define RT_DECLARE
#define RT_DEFINE
#define RT_USE_DELETE
#define RT_USE_EXTENDED
#define RT_DEBUG
#define RT_KEY_SIZE SIZE
#define RT_VALUE_TYPE uint32
#include "radixtree.h"

static const SizedTree WITH_SIZE(sized_, SIZE) = {
	SIZE,
	FUNCTION(PREFIX, create),
	FUNCTION(PREFIX, set),
	FUNCTION(PREFIX, find),
	FUNCTION(PREFIX, find_le),
	FUNCTION(PREFIX, delete_range),
	FUNCTION(PREFIX, begin_iterate),
	FUNCTION(PREFIX, iterate_next),
	FUNCTION(PREFIX, verify),
};

#undef SIZE
