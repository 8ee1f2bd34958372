/*-------------------------------------------------------------------------
 *
 * progress.c
 *	  How far a running VACUUM has come.
 *
 * This reads what lies behind pg_stat_progress_vacuum, under the same rights.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_authid.h"
#include "commands/progress.h"
#include "miscadmin.h"
#include "storage/itemptr.h"
#include "storage/proc.h"
#include "storage/procarray.h"
#include "utils/acl.h"
#include "utils/backend_status.h"
#include "utils/wait_event.h"

#include "advice/progress.h"
#include "advice/settings.h"

#if PG_VERSION_NUM < 160000
#define pgstat_get_local_beentry_by_index pgstat_fetch_stat_local_beentry
#endif

/* The server's shared store is always a whole number of these, and its local one seldom. */
#define SHARED_STORE_UNIT (256 * 1024)

void
progress_refresh(void)
{
	pgstat_clear_backend_activity_snapshot();
}

static const LocalPgBackendStatus *
find_vacuum(Oid relid)
{
	for (int i = 1; i <= pgstat_fetch_stat_numbackends(); i++)
	{
		const LocalPgBackendStatus *entry = pgstat_get_local_beentry_by_index(i);
		const PgBackendStatus *status = &entry->backendStatus;

		if (status->st_progress_command == PROGRESS_COMMAND_VACUUM &&
			status->st_databaseid == MyDatabaseId &&
			status->st_progress_command_target == relid &&
			(has_privs_of_role(GetUserId(), ROLE_PG_READ_ALL_STATS) ||
			 has_privs_of_role(GetUserId(), status->st_userid)))
			return entry;
	}
	return NULL;
}

static void
read_store(Progress *progress, const int64 *param)
{
#if PG_VERSION_NUM >= 170000
	progress->work_mem_kb = param[PROGRESS_VACUUM_MAX_DEAD_TUPLE_BYTES] / 1024;
	progress->may_be_parallel =
		param[PROGRESS_VACUUM_DEAD_TUPLE_BYTES] % SHARED_STORE_UNIT == 0;
	progress->indexes_done = param[PROGRESS_VACUUM_INDEXES_PROCESSED];
	progress->stored_items = param[PROGRESS_VACUUM_NUM_DEAD_ITEM_IDS];
#else
	progress->work_mem_kb =
		(param[PROGRESS_VACUUM_MAX_DEAD_TUPLES] * sizeof(ItemPointerData) +
		 1023) /
		1024;
	progress->may_be_parallel = true;
	progress->indexes_done = -1;
	progress->stored_items = param[PROGRESS_VACUUM_NUM_DEAD_TUPLES];
#endif
}

static void
read_position(Progress *progress, const int64 *param)
{
	int64 phase = param[PROGRESS_VACUUM_PHASE];

	progress->phase =
		phase <= PROGRESS_VACUUM_PHASE_SCAN_HEAP	 ? VACUUM_IN_SCAN :
		phase == PROGRESS_VACUUM_PHASE_VACUUM_INDEX	 ? VACUUM_IN_INDEXES :
		phase == PROGRESS_VACUUM_PHASE_VACUUM_HEAP	 ? VACUUM_IN_HEAP :
		phase == PROGRESS_VACUUM_PHASE_INDEX_CLEANUP ? VACUUM_IN_CLEANUP :
													   VACUUM_IN_TRUNCATION;
	progress->passes_done = param[PROGRESS_VACUUM_NUM_INDEX_VACUUMS];
	progress->has_scanned_indexes =
		progress->passes_done > 0 || progress->phase == VACUUM_IN_INDEXES;
	progress->unfreed = param[PROGRESS_VACUUM_HEAP_BLKS_VACUUMED];
	progress->scanned = param[PROGRESS_VACUUM_HEAP_BLKS_SCANNED];
	progress->end =
		phase == 0 ? MaxBlockNumber : param[PROGRESS_VACUUM_TOTAL_HEAP_BLKS];

	/* It sleeps between pages, when it has finished the one that the view names. */
	if (progress->scanned > 0 || progress->phase != VACUUM_IN_SCAN)
		progress->scanned = Min(progress->scanned + 1, progress->end);
	if (progress->phase >= VACUUM_IN_CLEANUP)
		progress->unfreed = progress->scanned = progress->end;
}

/* A rough measure, by which to compare workers: the indexes count as half a heap. */
static double
blocks_left(const Progress *progress)
{
	double unfreed = progress->end - progress->unfreed;
	double unscanned = progress->end - progress->scanned;
	double unindexed =
		progress->phase == VACUUM_IN_SCAN	 ? unfreed :
		progress->phase == VACUUM_IN_INDEXES ? (unfreed + unscanned) / 2 :
											   unscanned;

	return unscanned + unfreed + unindexed / 2;
}

/*
 * All workers that share the limit go at the same pace.  So each other one slows this one
 * down for as long as the shorter of their two tasks takes.  If one ends sooner than we
 * expect, our time is too long.
 */
static void
count_workers(Progress *progress)
{
	for (int i = 1; i <= pgstat_fetch_stat_numbackends(); i++)
	{
		const PgBackendStatus *status =
			&pgstat_get_local_beentry_by_index(i)->backendStatus;
		Progress other;

		/* The options of a table in another database are out of reach. */
		if (status->st_backendType != B_AUTOVAC_WORKER ||
			status->st_procpid == progress->pid ||
			status->st_progress_command == PROGRESS_COMMAND_INVALID ||
			(status->st_databaseid == MyDatabaseId &&
			 !autovacuum_shares_cost_limit(status->st_progress_command_target)))
			continue;
		progress->workers++;
		if (status->st_progress_command == PROGRESS_COMMAND_ANALYZE)
		{
			const int64 *param = status->st_progress_param;

			progress->analyzers++;
			progress->blocks_to_analyze +=
				Max(param[PROGRESS_ANALYZE_BLOCKS_TOTAL] -
						param[PROGRESS_ANALYZE_BLOCKS_DONE],
					0);
			continue;
		}
		read_position(&other, status->st_progress_param);
		progress->mean_workers +=
			Min(blocks_left(&other) / Max(blocks_left(progress), 1), 1);
	}
}

static const char *
describe_wait(int pid)
{
	PGPROC *proc = BackendPidGetProc(pid);
	uint32 wait = proc != NULL ? *(volatile uint32 *) &proc->wait_event_info : 0;
	const char *type = pgstat_get_wait_event_type(wait);
	const char *event = pgstat_get_wait_event(wait);

	if (type == NULL || event == NULL)
		return NULL;
	if (strcmp(type, "Lock") == 0)
		return "a lock";
	if (strcmp(event, "VacuumTruncate") == 0)
		return "the lock that it needs to truncate the table";

	/* 19 renamed the event. */
	if (strcmp(event, "BufferPin") == 0 || strcmp(event, "BufferCleanup") == 0)
		return "another session's pin on a page";
	return NULL;
}

bool
progress_find(Oid relid, Progress *progress)
{
	const LocalPgBackendStatus *entry;
	const PgBackendStatus *status;
	const int64 *param;

	/* To look afresh for each of many tables would copy every backend's status each time. */
	if (find_vacuum(relid) == NULL)
		return false;
	progress_refresh();
	entry = find_vacuum(relid);
	if (entry == NULL)
		return false;

	status = &entry->backendStatus;
	param = status->st_progress_param;
	*progress = (Progress){
		.pid = status->st_procpid,
		.role = status->st_userid,
		.is_autovacuum = status->st_backendType == B_AUTOVAC_WORKER,
		.xmin = entry->backend_xmin,
		.waits_for = describe_wait(status->st_procpid),
		.workers = 1,
		.mean_workers = 1,
	};
	read_position(progress, param);
	read_store(progress, param);

	/* Before 19 nothing tells us of a VACUUM FREEZE, so its costs are those of a plain one. */
#ifdef PROGRESS_VACUUM_MODE
	progress->is_aggressive =
		param[PROGRESS_VACUUM_MODE] >= PROGRESS_VACUUM_MODE_AGGRESSIVE;
	progress->is_failsafe =
		param[PROGRESS_VACUUM_MODE] == PROGRESS_VACUUM_MODE_FAILSAFE;
#endif
	if (progress->is_autovacuum && autovacuum_shares_cost_limit(relid))
		count_workers(progress);
	return true;
}
