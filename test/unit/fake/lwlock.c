/*-------------------------------------------------------------------------
 *
 * test/unit/fake/lwlock.c
 *	  Locks that check how they are used.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "fake.h"

#define MAX_HOLDS 100

int fake_shared_locks;
int fake_exclusive_locks;
int fake_busy_tries;
int fake_process;

typedef struct Hold
{
	LWLock *lock;
	int process;
} Hold;

static Hold holds[MAX_HOLDS];
static int nholds;

void
LWLockInitialize(LWLock *lock, int tranche_id)
{
	*lock = (LWLock){.tranche = tranche_id};
}

static bool
is_free(const LWLock *lock, LWLockMode mode)
{
	if (lock->tranche <= 0)
		fake_panic("the lock is not initialized");
	return lock->holders == 0 || (lock->holders > 0 && mode == LW_SHARED);
}

static void
take(LWLock *lock, LWLockMode mode)
{
	Assert(nholds < MAX_HOLDS);
	holds[nholds++] = (Hold){lock, fake_process};
	lock->holders = mode == LW_EXCLUSIVE ? -1 : lock->holders + 1;
	fake_exclusive_locks += mode == LW_EXCLUSIVE;
	fake_shared_locks += mode == LW_SHARED;
}

bool
LWLockAcquire(LWLock *lock, LWLockMode mode)
{
	fake_report(FAKE_LOCK_CALL, 0);
	while (!is_free(lock, mode))
		fake_report(FAKE_WAIT, 0);
	take(lock, mode);
	return true;
}

bool
LWLockConditionalAcquire(LWLock *lock, LWLockMode mode)
{
	fake_report(FAKE_LOCK_CALL, 0);
	if (!is_free(lock, mode) && fake_fault != FAKE_TRY_LOCK_IS_GRANTED)
		return false;
	if (fake_busy_tries > 0)
	{
		fake_busy_tries--;
		return false;
	}
	take(lock, mode);
	return true;
}

/* NULL stands for any lock. */
static Hold *
find_hold(const LWLock *lock)
{
	for (Hold *hold = holds; hold < holds + nholds; hold++)
		if (hold->process == fake_process && (lock == NULL || hold->lock == lock))
			return hold;
	return NULL;
}

bool
LWLockHeldByMe(LWLock *lock)
{
	return find_hold(lock) != NULL;
}

/* Another attachment sees the lock at another address, and may not release it. */
void
LWLockRelease(LWLock *lock)
{
	Hold *hold;

	fake_report(FAKE_LOCK_CALL, 0);
	if ((hold = find_hold(lock)) == NULL)
		fake_panic("the lock is not held");
	*hold = holds[--nholds];
	fake_exclusive_locks -= lock->holders < 0;
	fake_shared_locks -= lock->holders > 0;
	lock->holders = Max(lock->holders - 1, 0);
}

void
fake_release_locks(void)
{
	const Hold *hold;

	while ((hold = find_hold(NULL)) != NULL)
		LWLockRelease(hold->lock);
}
