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

/* Those that bear on the advice, and that a role, a database or a SET can change. */
typedef enum VacuumSetting
{
	SETTING_WORK_MEM, /* in kB */
#ifdef HAVE_DEAD_TID_STORE
	SETTING_DEAD_TID_STORE, /* of a server with our patch; the only enum */
#endif
	SETTING_FAILSAFE_AGE,
	SETTING_MULTIXACT_FAILSAFE_AGE,
} VacuumSetting;

#define NUM_VACUUM_SETTINGS (SETTING_MULTIXACT_FAILSAFE_AGE + 1)

typedef struct VacuumSettings
{
	int value[NUM_VACUUM_SETTINGS];
	const char *doubt; /* a note on why they may be wrong, or NULL */
} VacuumSettings;

extern VacuumSettings session_vacuum_settings(void);

/* For this database.  "function" is any SQL function of this library. */
extern VacuumSettings autovacuum_settings(Oid function);

extern bool failsafe_would_trigger(Relation heap,
								   const VacuumSettings *settings);

extern PGDLLEXPORT void bench_server_settings_main(Datum segment_handle);

#endif /* BENCH_ADVICE_SETTINGS_H */
