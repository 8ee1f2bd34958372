/*-------------------------------------------------------------------------
 *
 * test/unit/fake/atomics.c
 *	  Atomics, barriers and waits, which a test can observe.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "fake.h"
#include "miscadmin.h"
#include "port/atomics.h"

void (*fake_observer)(FakeEvent event, uint64 value);
FakeFault fake_fault;

void
fake_report(FakeEvent event, uint64 value)
{
	if (fake_observer != NULL)
		fake_observer(event, value);
	else if (event == FAKE_WAIT)
		fake_panic("waiting, with no other process to wait for");
}

uint32
pg_atomic_read_u32(pg_atomic_uint32 *atomic)
{
	fake_report(FAKE_ATOMIC_READ, 0);
	return atomic->value;
}

uint64
pg_atomic_read_u64(pg_atomic_uint64 *atomic)
{
	fake_report(FAKE_ATOMIC_READ, 0);
	return atomic->value;
}

void
pg_atomic_write_u32(pg_atomic_uint32 *atomic, uint32 value)
{
	fake_report(FAKE_ATOMIC_WRITE, value);
	atomic->value = value;
}

void
pg_atomic_write_u64(pg_atomic_uint64 *atomic, uint64 value)
{
	fake_report(FAKE_ATOMIC_WRITE, value);
	atomic->value = value;
}

uint32
pg_atomic_fetch_add_u32(pg_atomic_uint32 *atomic, int32 more)
{
	uint32 old = atomic->value;

	pg_atomic_write_u32(atomic, old + more);
	return old;
}

uint64
pg_atomic_fetch_add_u64(pg_atomic_uint64 *atomic, int64 more)
{
	uint64 old = atomic->value;

	pg_atomic_write_u64(atomic, old + more);
	return old;
}

static bool
may_swap(uint64 present, uint64 expected)
{
	if (fake_fault == FAKE_SWAP_IGNORES_CHANGES && present % 2 == 0)
		return true;
	if (fake_fault == FAKE_SWAP_IS_NOT_ATOMIC)
		fake_report(FAKE_ATOMIC_READ, 0);
	return present == expected;
}

bool
pg_atomic_compare_exchange_u32(pg_atomic_uint32 *atomic, uint32 *expected,
							   uint32 value)
{
	fake_report(FAKE_ATOMIC_READ, 0);
	if (!may_swap(atomic->value, *expected))
	{
		*expected = atomic->value;
		return false;
	}
	atomic->value = value;
	fake_report(FAKE_SWAPPED, value);
	return true;
}

bool
pg_atomic_compare_exchange_u64(pg_atomic_uint64 *atomic, uint64 *expected,
							   uint64 value)
{
	fake_report(FAKE_ATOMIC_READ, 0);
	if (!may_swap(atomic->value, *expected))
	{
		*expected = atomic->value;
		return false;
	}
	atomic->value = value;
	fake_report(FAKE_SWAPPED, value);
	return true;
}

void
pg_read_barrier(void)
{
	fake_report(FAKE_READ_BARRIER, 0);
}

void
pg_write_barrier(void)
{
	fake_report(FAKE_WRITE_BARRIER, 0);
}

void
pg_spin_delay(void)
{
	fake_report(FAKE_WAIT, 0);
}

void
pg_usleep(long microseconds)
{
	fake_report(FAKE_WAIT, microseconds);
}

void
fake_check_for_interrupts(void)
{
	fake_report(FAKE_INTERRUPT_CHECK, 0);
}
