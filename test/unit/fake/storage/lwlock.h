/*-------------------------------------------------------------------------
 *
 * test/unit/fake/storage/lwlock.h
 *	  Stands in for the server's locks.
 *
 * There is one thread, so having to wait is a deadlock, and ends the program, unless
 * fake_observer lets another process run.
 *
 *-------------------------------------------------------------------------
 */
#ifndef LWLOCK_H
#define LWLOCK_H

typedef struct LWLock
{
	int tranche;
	int holders; /* -1 if held exclusively */
} LWLock;

typedef enum LWLockMode
{
	LW_EXCLUSIVE,
	LW_SHARED,
} LWLockMode;

extern void LWLockInitialize(LWLock *lock, int tranche_id);
extern bool LWLockAcquire(LWLock *lock, LWLockMode mode);
extern bool LWLockConditionalAcquire(LWLock *lock, LWLockMode mode);
extern bool LWLockHeldByMe(LWLock *lock);
extern void LWLockRelease(LWLock *lock);

#endif /* LWLOCK_H */
