/*-------------------------------------------------------------------------
 *
 * test/unit/fake/port/atomics.h
 *	  Stands in for the server's atomic reads and writes, and its barriers.
 *
 * There is one thread, so they only report to fake_observer.
 *
 *-------------------------------------------------------------------------
 */
#ifndef ATOMICS_H
#define ATOMICS_H

#if SIZEOF_VOID_P == 8
#define PG_HAVE_8BYTE_SINGLE_COPY_ATOMICITY
#endif

typedef struct pg_atomic_uint32
{
	uint32 value;
} pg_atomic_uint32;

typedef struct pg_atomic_uint64
{
	uint64 value;
} pg_atomic_uint64;

#define pg_atomic_init_u32(atomic, initial) ((atomic)->value = (initial))
#define pg_atomic_init_u64(atomic, initial) ((atomic)->value = (initial))

extern uint32 pg_atomic_read_u32(pg_atomic_uint32 *atomic);
extern uint64 pg_atomic_read_u64(pg_atomic_uint64 *atomic);
extern void pg_atomic_write_u32(pg_atomic_uint32 *atomic, uint32 value);
extern void pg_atomic_write_u64(pg_atomic_uint64 *atomic, uint64 value);
extern uint32 pg_atomic_fetch_add_u32(pg_atomic_uint32 *atomic, int32 more);
extern uint64 pg_atomic_fetch_add_u64(pg_atomic_uint64 *atomic, int64 more);
extern bool pg_atomic_compare_exchange_u32(pg_atomic_uint32 *atomic,
										   uint32 *expected, uint32 value);
extern bool pg_atomic_compare_exchange_u64(pg_atomic_uint64 *atomic,
										   uint64 *expected, uint64 value);
#define pg_atomic_fetch_sub_u32(atomic, less) \
	pg_atomic_fetch_add_u32(atomic, -(less))
extern void pg_read_barrier(void);
extern void pg_write_barrier(void);
extern void pg_spin_delay(void);

#endif /* ATOMICS_H */
