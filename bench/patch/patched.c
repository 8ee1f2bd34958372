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
#define TREE_MAP patched_tree_map
#define PAGE_STORE patched_page_store
#include "bench/patch/twin_impl.h"
