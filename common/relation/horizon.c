/*-------------------------------------------------------------------------
 *
 * horizon.c
 *	  How old a deletion must be before VACUUM removes the row, and who decides it.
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

#include "access/htup_details.h"
#include "access/transam.h"
#include "access/twophase.h"
#include "access/xlog.h"
#include "catalog/catalog.h"
#include "miscadmin.h"
#include "replication/slot.h"
#include "storage/proc.h"
#include "storage/procarray.h"
#include "storage/standby.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"

#include "common/relation/catalog.h"
#include "common/relation/horizon.h"

#if PG_VERSION_NUM < 170000
#define TransamVariables ShmemVariableCache
#endif

static bool
is_user_catalog(const FormData_pg_class *form)
{
	const StdRdOptions *options = catalog_heap_options(form->oid);

	return options != NULL && options->user_catalog_table &&
		   form->relpersistence == RELPERSISTENCE_PERMANENT;
}

HorizonScope
horizon_scope(Oid relid)
{
	HeapTuple tuple = SearchSysCache1(RELOID, ObjectIdGetDatum(relid));
	HorizonScope scope = HORIZON_DATA;
	Form_pg_class form;

	/* Nobody needs the rows of a table that was dropped meanwhile. */
	if (!HeapTupleIsValid(tuple))
		return HORIZON_TEMP;

	form = (Form_pg_class) GETSTRUCT(tuple);
	if (form->relpersistence == RELPERSISTENCE_TEMP)
		scope = HORIZON_TEMP;
	else if (form->relisshared)
		scope = HORIZON_SHARED;
	else if (IsCatalogRelationOid(relid) ||
			 (XLogLogicalInfoActive() && is_user_catalog(form)))
		scope = HORIZON_CATALOG;
	ReleaseSysCache(tuple);
	return scope;
}

/* The PGPROCs of prepared transactions follow the counted ones. */
static int
count_procs(void)
{
	return ProcGlobal->allProcCount + max_prepared_xacts;
}

static bool
proc_holds_back(const PGPROC *proc, HorizonScope scope)
{
	if (scope == HORIZON_TEMP ||
		proc->statusFlags & (PROC_IN_VACUUM | PROC_IN_LOGICAL_DECODING))
		return false;
	if (scope == HORIZON_SHARED || proc->databaseId == MyDatabaseId)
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

HorizonHolder *
horizon_holders(HorizonScope scope, int *nholders)
{
	int nprocs = count_procs();
	HorizonHolder *holders = palloc(nprocs * sizeof(HorizonHolder));

	*nholders = 0;
	LWLockAcquire(ProcArrayLock, LW_SHARED);
	for (int i = 0; i < nprocs; i++)
	{
		const PGPROC *proc = &ProcGlobal->allProcs[i];
		const PGPROC *leader = proc->lockGroupLeader;
		TransactionId xmin = oldest_in_use(proc);

		if (TransactionIdIsValid(xmin) && proc != MyProc &&
			(leader == NULL || leader == proc) &&
			proc_holds_back(proc, scope) && proc_is_in_array(proc))
			holders[(*nholders)++] = (HorizonHolder){proc->pid, xmin};
	}
	LWLockRelease(ProcArrayLock);
	return holders;
}

HorizonSlot *
horizon_slots(int *nslots)
{
	HorizonSlot *slots = palloc(max_replication_slots * sizeof(HorizonSlot));

	*nslots = 0;
	LWLockAcquire(ReplicationSlotControlLock, LW_SHARED);
	for (int i = 0; i < max_replication_slots; i++)
	{
		ReplicationSlot *slot = &ReplicationSlotCtl->replication_slots[i];
		HorizonSlot copy;

		if (!slot->in_use)
			continue;
		SpinLockAcquire(&slot->mutex);
		copy = (HorizonSlot){slot->data.name, slot->effective_xmin};
		SpinLockRelease(&slot->mutex);
		if (TransactionIdIsValid(copy.xmin))
			slots[(*nslots)++] = copy;
	}
	LWLockRelease(ReplicationSlotControlLock);
	return slots;
}

TransactionId
horizon_latest_ended(void)
{
	FullTransactionId latest;

	LWLockAcquire(ProcArrayLock, LW_SHARED);
	latest = TransamVariables->latestCompletedXid;
	LWLockRelease(ProcArrayLock);
	return XidFromFullTransactionId(latest);
}

static TransactionId
backends_horizon(HorizonScope scope)
{
	int nprocs = count_procs();
	TransactionId horizon;

	LWLockAcquire(ProcArrayLock, LW_SHARED);
	horizon = XidFromFullTransactionId(TransamVariables->latestCompletedXid);
	TransactionIdAdvance(horizon);
	for (int i = 0; i < nprocs; i++)
	{
		const PGPROC *proc = &ProcGlobal->allProcs[i];
		TransactionId older = TransactionIdOlder(horizon, oldest_in_use(proc));

		/* The last test is a search, which few processes get as far as. */
		if (older != horizon && proc_holds_back(proc, scope) &&
			proc_is_in_array(proc))
			horizon = older;
	}
	LWLockRelease(ProcArrayLock);
	return horizon;
}

TransactionId
vacuum_horizon(Relation rel)
{
	HorizonScope scope = horizon_scope(RelationGetRelid(rel));
	TransactionId horizon;
	TransactionId slot_xmin;
	TransactionId slot_catalog_xmin;

	/* What holds back the primary is unknown here, so give an upper bound. */
	if (RecoveryInProgress())
		return backends_horizon(HORIZON_TEMP);

	horizon = backends_horizon(scope);
	if (scope == HORIZON_TEMP)
		return TransactionIdOlder(horizon, MyProc->xid);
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
	if (scope >= HORIZON_CATALOG)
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
