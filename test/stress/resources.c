/*-------------------------------------------------------------------------
 *
 * resources.c
 *	  Using up, and so counting, the server's segment slots and tranche ids.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "fmgr.h"
#include "nodes/pg_list.h"
#include "storage/dsm.h"
#include "storage/lwlock.h"
#include "utils/memutils.h"

PG_FUNCTION_INFO_V1(hold_segments);
PG_FUNCTION_INFO_V1(release_segments);
PG_FUNCTION_INFO_V1(take_tranche_id);

static List *held_segments = NIL;

static void
release_last(int count)
{
	for (; count > 0 && held_segments != NIL; count--)
	{
		dsm_detach(llast(held_segments));
		held_segments = list_delete_last(held_segments);
	}
}

/* Take all but "leave" of the free slots, and return how many are held. */
Datum
hold_segments(PG_FUNCTION_ARGS)
{
	MemoryContext old_context = MemoryContextSwitchTo(TopMemoryContext);
	dsm_segment *segment;

	while ((segment = dsm_create(1, DSM_CREATE_NULL_IF_MAXSEGMENTS)) != NULL)
	{
		dsm_pin_mapping(segment);
		held_segments = lappend(held_segments, segment);
	}
	MemoryContextSwitchTo(old_context);

	release_last(PG_GETARG_INT32(0));
	PG_RETURN_INT32(list_length(held_segments));
}

Datum
release_segments(PG_FUNCTION_ARGS)
{
	release_last(list_length(held_segments));
	PG_RETURN_VOID();
}

Datum
take_tranche_id(PG_FUNCTION_ARGS)
{
#if PG_VERSION_NUM >= 190000
	PG_RETURN_INT32(LWLockNewTrancheId("art_stress"));
#else
	PG_RETURN_INT32(LWLockNewTrancheId());
#endif
}
