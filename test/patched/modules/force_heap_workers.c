/*-------------------------------------------------------------------------
 *
 * force_heap_workers.c
 *	  Gives every VACUUM heap workers, however small its table.
 *
 * min_parallel_table_scan_size = 0 would do so too, but would change the plans of queries.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "fmgr.h"
#include "optimizer/paths.h"
#include "tcop/utility.h"

PG_MODULE_MAGIC;

static void
run_utility(PlannedStmt *statement, const char *text, bool read_only_tree,
			ProcessUtilityContext context, ParamListInfo params,
			QueryEnvironment *environment, DestReceiver *dest,
			QueryCompletion *completion)
{
	const int usual_size = min_parallel_table_scan_size;
	const bool is_vacuum = IsA(statement->utilityStmt, VacuumStmt) &&
						   ((VacuumStmt *) statement->utilityStmt)->is_vacuumcmd;

	if (is_vacuum)
		min_parallel_table_scan_size = 0;
	PG_TRY();
	{
		standard_ProcessUtility(statement, text, read_only_tree, context,
								params, environment, dest, completion);
	}
	PG_FINALLY();
	{
		if (is_vacuum)
			min_parallel_table_scan_size = usual_size;
	}
	PG_END_TRY();
}

void
_PG_init(void)
{
	ProcessUtility_hook = run_utility;
}
