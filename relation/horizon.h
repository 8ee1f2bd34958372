/*-------------------------------------------------------------------------
 *
 * horizon.h
 *	  How old a deletion must be before VACUUM removes the row.
 *
 *-------------------------------------------------------------------------
 */
#ifndef RELATION_HORIZON_H
#define RELATION_HORIZON_H

#include "utils/relcache.h"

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
