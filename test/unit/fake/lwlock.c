/*-------------------------------------------------------------------------
 *
 * test/unit/fake/lwlock.c
 *	  Locks that check how they are used.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "fake.h"

int fake_shared_locks;
int fake_exclusive_locks;
int fake_busy_tries;

static LWLock *latest_exclusive;

void
LWLockInitialize(LWLock *lock, int tranche_id)
{
	*lock = (LWLock){.tranche = tranche_id};
}

bool
LWLockAcquire(LWLock *lock, LWLockMode mode)
{
	if (lock->tranche <= 0)
		fake_panic("the lock is not initialized");
	if (lock->holders < 0 || (lock->holders > 0 && mode == LW_EXCLUSIVE))
		fake_panic("deadlock");
	if (mode == LW_EXCLUSIVE)
	{
		lock->holders = -1;
		latest_exclusive = lock;
		fake_exclusive_locks++;
	}
	else
	{
		lock->holders++;
		fake_shared_locks++;
	}
	return true;
}

bool
LWLockConditionalAcquire(LWLock *lock, LWLockMode mode)
{
	if (lock->holders < 0 || (lock->holders > 0 && mode == LW_EXCLUSIVE))
		return false;
	if (fake_busy_tries > 0)
	{
		fake_busy_tries--;
		return false;
	}
	return LWLockAcquire(lock, mode);
}

void
fake_release_exclusive_lock(void)
{
	if (fake_exclusive_locks > 0)
		LWLockRelease(latest_exclusive);
	Assert(fake_exclusive_locks == 0);
}

void
LWLockRelease(LWLock *lock)
{
	if (lock->holders == 0)
		fake_panic("the lock is not held");
	if (lock->holders < 0)
	{
		lock->holders = 0;
		fake_exclusive_locks--;
	}
	else
	{
		lock->holders--;
		fake_shared_locks--;
	}
}
