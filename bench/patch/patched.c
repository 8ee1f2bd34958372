/*-------------------------------------------------------------------------
 *
 * patched.c
 *	  The twin that is made from the user's header, which the Makefile names.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#define TREE_NAME "patched"
#define TREE_HEADER PATCHED_HEADER
#define TREE_STORE patched_tree_store
#define TREE_OPS patched_tree_ops
#define PAGE_STORE patched_page_store
#include "bench/patch/twin_impl.h"
