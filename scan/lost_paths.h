/*-------------------------------------------------------------------------
 *
 * lost_paths.h
 *	  Bitmap heap paths that the planner dropped because it priced them as lossy.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SCAN_LOST_PATHS_H
#define SCAN_LOST_PATHS_H

#include "nodes/pathnodes.h"

/* Those for the table's own conditions, serial and parallel; or NIL if none can matter. */
extern List *remake_lost_paths(PlannerInfo *root, RelOptInfo *rel);

#endif /* SCAN_LOST_PATHS_H */
