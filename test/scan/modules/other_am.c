/*-------------------------------------------------------------------------
 *
 * other_am.c
 *	  A table access method that is not the heap's, though it borrows its functions.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/tableam.h"
#include "fmgr.h"
#include "storage/bufmgr.h"

PG_MODULE_MAGIC;

PG_FUNCTION_INFO_V1(other_am_handler);

/* The heap's function refuses any table but a heap. */
static double
scan_for_index(Relation table, Relation index, struct IndexInfo *info,
			   bool allow_sync, bool anyvisible, bool progress,
			   BlockNumber first, BlockNumber nblocks,
			   IndexBuildCallback callback, void *state, TableScanDesc scan)
{
	if (RelationGetNumberOfBlocks(table) > 0)
		elog(ERROR, "only an empty table can be indexed");
	return 0;
}

Datum
other_am_handler(PG_FUNCTION_ARGS)
{
	static TableAmRoutine routine;

	routine = *GetHeapamTableAmRoutine();
	routine.index_build_range_scan = scan_for_index;
	PG_RETURN_POINTER(&routine);
}
