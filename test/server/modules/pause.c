/*-------------------------------------------------------------------------
 *
 * pause.c
 *	  Holds a process where it logs a given message, until it is signalled.
 *
 * A test can then act on a phase that it could not catch by polling.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "fmgr.h"
#include "miscadmin.h"
#include "utils/guc.h"

PG_MODULE_MAGIC;

extern PGDLLEXPORT void _PG_init(void);

static void
pause_at_message(ErrorData *data)
{
	const char *wanted = GetConfigOption("test.pause_at", true, false);

	if (wanted == NULL || data->message == NULL ||
		strcmp(data->message, wanted) != 0)
		return;
	while (!QueryCancelPending && !ProcDiePending)
		pg_usleep(1000);
}

void
_PG_init(void)
{
	emit_log_hook = pause_at_message;
}
