/*-------------------------------------------------------------------------
 *
 * tranche.c
 *	  The one LWLock tranche of this library.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "storage/lwlock.h"
#include "storage/shmem.h"

#include "common/tranche.h"

/*
 * The LWLock tranche of all that we share.  A tranche is never given back, and from 19
 * on a server has only 256.  So the first backend to need one leaves it in shared
 * memory for the rest.  The server keeps room for such small requests.
 */
int
store_tranche_id(void)
{
	static int tranche_id = 0;
	const char *name = "bench_radix_tree";
	bool found;
	int *shared_id;

	if (tranche_id != 0)
		return tranche_id;

	LWLockAcquire(AddinShmemInitLock, LW_EXCLUSIVE);
	shared_id = ShmemInitStruct(name, sizeof(int), &found);
	if (!found)
		*shared_id = 0;
#if PG_VERSION_NUM >= 190000
	/* If none is left this fails, and so does the next try. */
	if (*shared_id == 0)
		*shared_id = LWLockNewTrancheId(name);
#else
	if (*shared_id == 0)
		*shared_id = LWLockNewTrancheId();
	LWLockRegisterTranche(*shared_id, name);
#endif
	tranche_id = *shared_id;
	LWLockRelease(AddinShmemInitLock);
	return tranche_id;
}
