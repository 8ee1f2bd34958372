/*-------------------------------------------------------------------------
 *
 * read_only.c
 *	  Running code that a user wrote, so that nothing of it stays behind.
 *
 * The read-only flag alone is not enough.  It allows writes to temporary tables, changes of
 * role and settings, and before 16 large objects.  A rollback alone is not enough either,
 * as it does not take back nextval().  So we use both.
 *
 * What neither prevents does stay, such as a session-level advisory lock or the next value of
 * a temporary sequence.  And on a standby, a recovery conflict inside a subtransaction ends
 * the session, where it would otherwise only cancel the statement.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/xact.h"
#include "utils/guc_tables.h"
#include "utils/resowner.h"

#include "common/relation/read_only.h"

/*
 * Before 16, "RESET transaction_read_only" passes by the check that keeps a transaction
 * read-only, so we change what it resets to.  Returns the value that this replaces.
 */
static bool
swap_reset_value(bool value)
{
#if PG_VERSION_NUM < 160000
	static struct config_bool *setting;
	bool old_value;

	for (struct config_generic **each = get_guc_variables(); setting == NULL;
		 each++)
	{
		if (strcmp((*each)->name, "transaction_read_only") == 0)
			setting = (struct config_bool *) *each;
	}
	old_value = setting->reset_val;
	setting->reset_val = value;
	return old_value;
#else
	return false;
#endif
}

ErrorData *
read_only_try(ReadOnlyStep step, void *arg)
{
	MemoryContext context = CurrentMemoryContext;
	ResourceOwner owner = CurrentResourceOwner;
	ErrorData *volatile error = NULL;
	bool reset_value;

	BeginInternalSubTransaction(NULL);
	MemoryContextSwitchTo(context);
	XactReadOnly = true; /* until the rollback */
	reset_value = swap_reset_value(true);
	PG_TRY();
	{
		step(arg);
		swap_reset_value(reset_value);
	}
	PG_CATCH();
	{
		swap_reset_value(reset_value);
		MemoryContextSwitchTo(context);
		error = CopyErrorData();
		FlushErrorState();
	}
	PG_END_TRY();
	RollbackAndReleaseCurrentSubTransaction();
	MemoryContextSwitchTo(context);
	CurrentResourceOwner = owner;
	return error;
}

void
read_only_run(ReadOnlyStep step, void *arg)
{
	ErrorData *error = read_only_try(step, arg);

	if (error != NULL)
		ReThrowError(error);
}
