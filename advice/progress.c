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
#include "utils/acl.h"
#include "utils/backend_status.h"

#include "advice/progress.h"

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

static const PgBackendStatus *
find_vacuum(Oid relid)
{
	for (int i = 1; i <= pgstat_fetch_stat_numbackends(); i++)
	{
		const PgBackendStatus *status =
			&pgstat_get_local_beentry_by_index(i)->backendStatus;

		if (status->st_progress_command == PROGRESS_COMMAND_VACUUM &&
			status->st_databaseid == MyDatabaseId &&
			status->st_progress_command_target == relid &&
			(has_privs_of_role(GetUserId(), ROLE_PG_READ_ALL_STATS) ||
			 has_privs_of_role(GetUserId(), status->st_userid)))
			return status;
	}
	return NULL;
}

static void
read_store(Progress *progress, const int64 *param)
{
#if PG_VERSION_NUM >= 170000
	int64 nindexes = param[PROGRESS_VACUUM_INDEXES_TOTAL];

	progress->work_mem_kb = param[PROGRESS_VACUUM_MAX_DEAD_TUPLE_BYTES] / 1024;
	progress->may_be_parallel =
		param[PROGRESS_VACUUM_DEAD_TUPLE_BYTES] % SHARED_STORE_UNIT == 0;

	/* The index at hand is taken as half done. */
	progress->pass_left =
		nindexes == 0 ?
			1 :
			Max(nindexes - param[PROGRESS_VACUUM_INDEXES_PROCESSED] - 0.5, 0.5) /
				nindexes;
#else
	progress->work_mem_kb =
		(param[PROGRESS_VACUUM_MAX_DEAD_TUPLES] * sizeof(ItemPointerData) +
		 1023) /
		1024;
	progress->may_be_parallel = true;
	progress->pass_left = 0.5;
#endif
}

bool
progress_find(Oid relid, Progress *progress)
{
	const PgBackendStatus *status;
	const int64 *param;
	int64 phase;

	/* To look afresh for each of many tables would copy every backend's status each time. */
	if (find_vacuum(relid) == NULL)
		return false;
	progress_refresh();
	status = find_vacuum(relid);
	if (status == NULL)
		return false;

	param = status->st_progress_param;
	phase = param[PROGRESS_VACUUM_PHASE];
	*progress = (Progress){
		.pid = status->st_procpid,
		.role = status->st_userid,
		.is_autovacuum = status->st_backendType == B_AUTOVAC_WORKER,
		.has_scanned_indexes = param[PROGRESS_VACUUM_NUM_INDEX_VACUUMS] > 0 ||
							   phase == PROGRESS_VACUUM_PHASE_VACUUM_INDEX,
		.unfreed = param[PROGRESS_VACUUM_HEAP_BLKS_VACUUMED],
		.scanned = param[PROGRESS_VACUUM_HEAP_BLKS_SCANNED],
		.end = phase == 0 ? MaxBlockNumber :
							param[PROGRESS_VACUUM_TOTAL_HEAP_BLKS],
		.is_filling = phase <= PROGRESS_VACUUM_PHASE_SCAN_HEAP,
	};
	read_store(progress, param);
#ifdef PROGRESS_VACUUM_MODE
	progress->is_aggressive =
		param[PROGRESS_VACUUM_MODE] >= PROGRESS_VACUUM_MODE_AGGRESSIVE;
	progress->is_failsafe =
		param[PROGRESS_VACUUM_MODE] == PROGRESS_VACUUM_MODE_FAILSAFE;
#endif

	if (phase != PROGRESS_VACUUM_PHASE_VACUUM_INDEX)
		progress->pass_left = 0;
	if (phase >= PROGRESS_VACUUM_PHASE_INDEX_CLEANUP)
		progress->unfreed = progress->scanned = progress->end;

	/* A full store is emptied after the page that the view names, or just before it. */
	else if (!progress->is_filling)
		progress->scanned = Min(progress->scanned + 1, progress->end);
	return true;
}
