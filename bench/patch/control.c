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

#include "bench/harness/record.h"

#define TREE_NAME CONTROL_NAME
#define TREE_HEADER "lib/radixtree.h"
#define TREE_STORE control_tree_store
#define TREE_OPS control_tree_ops
#define PAGE_STORE control_page_store
#include "bench/patch/twin_impl.h"
