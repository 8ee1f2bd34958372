/*-------------------------------------------------------------------------
 *
 * horizon.h
 *	  How old a deletion must be before VACUUM removes the row, and who decides it.
 *
 *-------------------------------------------------------------------------
 */
#ifndef RELATION_HORIZON_H
#define RELATION_HORIZON_H

#include "utils/relcache.h"

/* Who can still need a heap's dead rows.  Each value includes those before it. */
typedef enum HorizonScope
{
	HORIZON_TEMP,	 /* its own session */
	HORIZON_DATA,	 /* this database's transactions, and all standbys */
	HORIZON_CATALOG, /* logical decoding */
	HORIZON_SHARED,	 /* the transactions of all databases */
} HorizonScope;

/* A process, or with no pid a prepared transaction, and the oldest xid that it needs. */
typedef struct HorizonHolder
{
	int pid;
	TransactionId xmin;
} HorizonHolder;

/* A replication slot that holds back every table. */
typedef struct HorizonSlot
{
	NameData name;
	TransactionId xmin;
} HorizonSlot;

/* Needs no lock on the heap. */
extern HorizonScope horizon_scope(Oid relid);

/* All but the caller, and with no slots.  A leader stands for its parallel workers. */
extern HorizonHolder *horizon_holders(HorizonScope scope, int *nholders);

/* pg_replication_slots lacks the xmin of a logical slot that is building a snapshot. */
extern HorizonSlot *horizon_slots(int *nslots);

/* No later transaction has ended, so no later xmin holds anything back. */
extern TransactionId horizon_latest_ended(void);

/*
 * The cutoff that a VACUUM of rel would use if it started now and the caller
 * held no snapshot.  It is for counting, and makes nothing safe to remove.
 */
extern TransactionId vacuum_horizon(Relation rel);

/*
 * Under old_snapshot_threshold, which went in 17, the cutoff can be later than
 * that.  By how much depends on the minute in which VACUUM starts.
 */
extern bool vacuum_may_pass_old_snapshots(Relation rel);

#endif /* RELATION_HORIZON_H */
