/*-------------------------------------------------------------------------
 *
 * give_way.c
 *	  Letting go of a heap that another process waits to lock.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "storage/proc.h"
#include "utils/rel.h"

#include "common/relation/give_way.h"

/*
 * LockHasWaiters() cannot be asked about a lock that was taken by the fast path, as ours
 * is.  We read without the lock manager's locks: its entries are never unmapped, and a
 * stale answer only makes us give way once too often, or one check later.
 */
void
give_way_to_waiter(Relation heap)
{
	LOCKTAG ours;

	SET_LOCKTAG_RELATION(ours, heap->rd_lockInfo.lockRelId.dbId,
						 heap->rd_lockInfo.lockRelId.relId);
	for (uint32 i = 0; i < ProcGlobal->allProcCount; i++)
	{
		const volatile PGPROC *proc = &ProcGlobal->allProcs[i];
		const LOCK *awaited = proc->waitLock;

		if (awaited != NULL && proc->waitLockMode == AccessExclusiveLock &&
			memcmp(&awaited->tag, &ours, sizeof(LOCKTAG)) == 0)
			ereport(ERROR, errcode(ERRCODE_OBJECT_IN_USE),
					errmsg("gave way to a process that waits to lock \"%s\"",
						   RelationGetRelationName(heap)));
	}
}
