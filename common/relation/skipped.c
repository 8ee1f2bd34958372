/*-------------------------------------------------------------------------
 *
 * skipped.c
 *	  Telling the user of the tables that a call left out.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "utils/fmgrprotos.h"

#include "common/relation/skipped.h"

/* The newest table is the least likely to be one of the server's own. */
void
skipped_tables_add(SkippedTables *skipped, SkipReason reason, Oid relid)
{
	skipped->count[reason]++;
	skipped->example[reason] = Max(skipped->example[reason], relid);
}

void
skipped_tables_warn(const SkippedTables *skipped)
{
	static const char *const reasons[NUM_SKIP_REASONS] = {
		[SKIPPED_FOR_RIGHTS] = "permission denied",
		[SKIPPED_NOT_HEAP] = "the access method is not heap",
		[SKIPPED_UNLOGGED] = "a standby cannot read unlogged tables",
	};

	for (int reason = 0; reason < NUM_SKIP_REASONS; reason++)
	{
		int count = skipped->count[reason];
		char *example;

		if (count == 0)
			continue;
		example = DatumGetCString(DirectFunctionCall1(
			regclassout, ObjectIdGetDatum(skipped->example[reason])));
		ereport(
			WARNING,
			errmsg_plural("skipped %d table: %s", "skipped %d tables: %s",
						  count, count, reasons[reason]),
			errdetail_plural("It is %s.", "One of them is %s.", count, example),
			reason == SKIPPED_FOR_RIGHTS ?
				errhint("A member of pg_read_all_data may read every table.") :
				0);
	}
}
