/*-------------------------------------------------------------------------
 *
 * settings.h
 *	  The settings that a VACUUM runs with: this session's, or an autovacuum worker's.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_ADVICE_SETTINGS_H
#define BENCH_ADVICE_SETTINGS_H

#include "commands/vacuum.h"
#include "utils/rel.h"

/* Those that bear on the advice, and that a role, a database or a SET can change. */
typedef enum VacuumSetting
{
	SETTING_WORK_MEM, /* in kB */
#ifdef HAVE_DEAD_TID_STORE
	SETTING_DEAD_TID_STORE, /* of a server with our patch */
#endif
#ifdef HAVE_PARALLEL_HEAP_VACUUM
	SETTING_PARALLEL_HEAP, /* likewise; 0 or 1 */
	SETTING_PARALLEL_TABLE_PAGES,
#endif
	SETTING_COST_DELAY, /* in ms */
	SETTING_COST_LIMIT,
	SETTING_COST_HIT,
	SETTING_COST_MISS,
	SETTING_COST_DIRTY,
	SETTING_PARALLEL_WORKERS,	  /* that one VACUUM may ask for */
	SETTING_ALL_PARALLEL_WORKERS, /* that can run at once */
	SETTING_PARALLEL_INDEX_PAGES,
#if PG_VERSION_NUM >= 160000
	SETTING_RING_KB,
#endif
#if PG_VERSION_NUM >= 180000
	SETTING_EAGER_FAILURE_RATE,
#endif
	SETTING_FREEZE_MIN_AGE,
	SETTING_FREEZE_TABLE_AGE,
	SETTING_MULTIXACT_FREEZE_MIN_AGE,
	SETTING_MULTIXACT_FREEZE_TABLE_AGE,
	SETTING_FAILSAFE_AGE,
	SETTING_MULTIXACT_FAILSAFE_AGE,
} VacuumSetting;

#define NUM_VACUUM_SETTINGS (SETTING_MULTIXACT_FAILSAFE_AGE + 1)

typedef struct VacuumSettings
{
	double value[NUM_VACUUM_SETTINGS];
	const char *doubt; /* a note on why they may be wrong, or NULL */
} VacuumSettings;

extern VacuumSettings session_vacuum_settings(void);

/* For this database.  "function" is any SQL function of this library. */
extern VacuumSettings role_vacuum_settings(Oid role, Oid function);
extern VacuumSettings autovacuum_settings(Oid function);

/* A heap's own options, or for a TOAST relation with none, its table's.  May be NULL. */
extern const AutoVacOpts *autovacuum_options(Relation heap);

/* A worker has the limit to itself on a heap with cost options of its own. */
extern bool autovacuum_shares_cost_limit(Oid relid);

/* Those options count for autovacuum alone. */
extern VacuumSettings with_table_options(VacuumSettings settings, Relation heap);

/* As ALTER SYSTEM takes it. */
extern char *memory_setting_text(int64 kb);

extern bool failsafe_would_trigger(Relation heap,
								   const VacuumSettings *settings);

extern PGDLLEXPORT void bench_server_settings_main(Datum segment_handle);

#endif /* BENCH_ADVICE_SETTINGS_H */
