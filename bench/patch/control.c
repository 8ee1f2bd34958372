/*-------------------------------------------------------------------------
 *
 * control.c
 *	  The server's own header once more, for the control.
 *
 * A control that ran the stock twin's code would keep that code warm, and the branch
 * predictor trained for it, and so put the patched twin at a loss.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#define TREE_NAME CONTROL_NAME
#define TREE_HEADER "lib/radixtree.h"
#define TREE_MAP control_tree_map
#define PAGE_STORE control_page_store
#include "bench/patch/twin_impl.h"
