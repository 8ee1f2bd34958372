/*-------------------------------------------------------------------------
 *
 * horizon.c
 *	  How old a deletion must be before VACUUM removes the row.
 *
 * GetOldestNonRemovableTransactionId() would give us a different answer than
 * it gives VACUUM.  Our own snapshot reaches back to the oldest transaction
 * that writes in any database, whereas VACUUM hides its snapshot and then
 * heeds its own database only.  Hiding ours would let a real VACUUM remove
 * rows that our caller can still see, so we ask the other backends directly.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/transam.h"
#include "access/twophase.h"
#include "access/xlog.h"
#include "catalog/catalog.h"
#include "miscadmin.h"
#include "storage/proc.h"
#include "storage/procarray.h"
#include "storage/standby.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "relation/horizon.h"

#if PG_VERSION_NUM < 170000
#define TransamVariables ShmemVariableCache
#endif

static bool
proc_holds_back(const PGPROC *proc, Relation rel)
{
	if (proc->statusFlags & (PROC_IN_VACUUM | PROC_IN_LOGICAL_DECODING))
		return false;
	if (rel->rd_rel->relisshared || proc->databaseId == MyDatabaseId)
		return true;

		/* A walsender passes on the feedback of a standby, for all databases. */
#ifdef PROC_AFFECTS_ALL_HORIZONS
	return (proc->statusFlags & PROC_AFFECTS_ALL_HORIZONS) != 0;
#else
	return !OidIsValid(proc->databaseId);
#endif
}

/*
 * A PGPROC that has left the process array keeps what it held: a prepared
 * transaction its xid, and a walsender its standby's xmin.  That array is
 * private, but we can look things up in it.  The caller holds ProcArrayLock.
 */
static bool
proc_is_in_array(const PGPROC *proc)
{
	if (proc->pid != 0)
		return BackendPidGetProcWithLock(proc->pid) == proc;
	return TransactionIdIsValid(proc->xid) &&
		   ProcGlobal->xids[proc->pgxactoff] == proc->xid;
}

static TransactionId
oldest_in_use(const PGPROC *proc)
{
	TransactionId xid = *(const volatile TransactionId *) &proc->xid;
	TransactionId xmin = *(const volatile TransactionId *) &proc->xmin;

	if (proc == MyProc || proc->lockGroupLeader == MyProc)
		return xid;
	return TransactionIdOlder(xid, xmin);
}

static TransactionId
backends_horizon(Relation rel, bool ask_backends)
{
	/* The PGPROCs of prepared transactions follow the counted ones. */
	int nprocs = ProcGlobal->allProcCount + max_prepared_xacts;
	TransactionId horizon;

	LWLockAcquire(ProcArrayLock, LW_SHARED);
	horizon = XidFromFullTransactionId(TransamVariables->latestCompletedXid);
	TransactionIdAdvance(horizon);
	for (int i = 0; ask_backends && i < nprocs; i++)
	{
		const PGPROC *proc = &ProcGlobal->allProcs[i];
		TransactionId older = TransactionIdOlder(horizon, oldest_in_use(proc));

		/* The last test is a search, which few processes get as far as. */
		if (older != horizon && proc_holds_back(proc, rel) &&
			proc_is_in_array(proc))
			horizon = older;
	}
	LWLockRelease(ProcArrayLock);
	return horizon;
}

TransactionId
vacuum_horizon(Relation rel)
{
	TransactionId horizon;
	TransactionId slot_xmin;
	TransactionId slot_catalog_xmin;

	/* What holds back the primary is unknown here, so give an upper bound. */
	if (RecoveryInProgress())
		return backends_horizon(rel, false);

	/* Nobody else can see a temporary table. */
	if (rel->rd_islocaltemp)
		return TransactionIdOlder(backends_horizon(rel, false), MyProc->xid);

	horizon = backends_horizon(rel, true);
#if PG_VERSION_NUM < 160000
	if (vacuum_defer_cleanup_age > 0)
	{
		uint64 next = U64FromFullTransactionId(ReadNextFullTransactionId());
		uint64 full = next - (TransactionId) ((TransactionId) next - horizon);

		full -= Min(full - FirstNormalTransactionId,
					(uint64) vacuum_defer_cleanup_age);
		horizon = Max((TransactionId) full, FirstNormalTransactionId);
	}
#endif

	ProcArrayGetReplicationSlotXmin(&slot_xmin, &slot_catalog_xmin);
	if (IsCatalogRelation(rel) || RelationIsAccessibleInLogicalDecoding(rel))
		horizon = TransactionIdOlder(horizon, slot_catalog_xmin);
	return TransactionIdOlder(horizon, slot_xmin);
}

bool
vacuum_may_pass_old_snapshots(Relation rel)
{
#if PG_VERSION_NUM < 170000
	return RelationAllowsEarlyPruning(rel) && OldSnapshotThresholdActive();
#else
	return false;
#endif
}
