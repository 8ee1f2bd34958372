/*-------------------------------------------------------------------------
 *
 * tranche.c
 *	  Takes an LWLock tranche, whose number tells how many were taken before.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "fmgr.h"
#include "storage/lwlock.h"

PG_MODULE_MAGIC;

PG_FUNCTION_INFO_V1(new_tranche);

Datum
new_tranche(PG_FUNCTION_ARGS)
{
#if PG_VERSION_NUM >= 190000
	PG_RETURN_INT32(LWLockNewTrancheId("test"));
#else
	PG_RETURN_INT32(LWLockNewTrancheId());
#endif
}
