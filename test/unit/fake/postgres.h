/*-------------------------------------------------------------------------
 *
 * test/unit/fake/postgres.h
 *	  Stands in for the server's basic types, macros and error reports.
 *
 * The headers in this folder declare only what the libraries use.
 * fake.h has the controls that tests use.
 *
 *-------------------------------------------------------------------------
 */
#ifndef POSTGRES_H
#define POSTGRES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef PG_VERSION_NUM
#define PG_VERSION_NUM 180000
#endif
#ifndef BLCKSZ
#define BLCKSZ 8192
#endif
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
#define WORDS_BIGENDIAN 1
#endif
#ifdef __i386__
#define MAXIMUM_ALIGNOF 4
#else
#define MAXIMUM_ALIGNOF 8
#endif
#define SIZEOF_VOID_P __SIZEOF_POINTER__
#define PG_CACHE_LINE_SIZE 128

typedef int8_t int8;
typedef int16_t int16;
typedef int32_t int32;
typedef int64_t int64;
typedef uint8_t uint8;
typedef uint16_t uint16;
typedef uint32_t uint32;
typedef uint64_t uint64;
typedef size_t Size;

#define UINT64CONST(x) UINT64_C(x)
#define PG_UINT8_MAX UINT8_MAX
#define PG_UINT16_MAX UINT16_MAX
#define PG_INT32_MAX INT32_MAX
#define PG_UINT32_MAX UINT32_MAX
#define PG_UINT64_MAX UINT64_MAX

#define FLEXIBLE_ARRAY_MEMBER
#define pg_attribute_unused() __attribute__((unused))
#ifdef FAKE_FEW_INLINES /* forcing them doubles the time to compile */
#define pg_attribute_always_inline inline
#else
#define pg_attribute_always_inline inline __attribute__((always_inline))
#endif
#define pg_noinline __attribute__((noinline))
#define pg_unreachable() abort()
#define likely(x) __builtin_expect(!!(x), 1)
#define unlikely(x) __builtin_expect(!!(x), 0)
#define unconstify(type, x) ((type) (x))
#define lengthof(array) (sizeof(array) / sizeof(*(array)))
#define Min(a, b) ((a) < (b) ? (a) : (b))
#define Max(a, b) ((a) > (b) ? (a) : (b))

#define FAKE_ALIGN(type, to, n) (((type) (n) + (to) -1) & ~((type) (to) -1))
#define TYPEALIGN(to, n) FAKE_ALIGN(uintptr_t, to, n)
#define TYPEALIGN64(to, n) FAKE_ALIGN(uint64, to, n)
#define MAXALIGN(n) TYPEALIGN(MAXIMUM_ALIGNOF, n)

#define StaticAssertDecl(condition, message) _Static_assert(condition, message)
#define StaticAssertStmt(condition, message) \
	do \
	{ \
		_Static_assert(condition, message); \
	} while (0)

/* Ends the program: for what would crash or hang a server, and failed checks. */
extern void fake_panic(const char *format, ...)
	__attribute__((noreturn, format(printf, 1, 2)));

#define USE_ASSERT_CHECKING 1
#define Assert(condition) \
	((condition) ? (void) 0 : \
				   fake_panic("%s:%d: %s", __FILE__, __LINE__, #condition))

enum
{
	ERRCODE_INTERNAL_ERROR,
	ERRCODE_INSUFFICIENT_RESOURCES,
	ERRCODE_INVALID_PARAMETER_VALUE,
	ERRCODE_OUT_OF_MEMORY,
	ERRCODE_PROGRAM_LIMIT_EXCEEDED,
	ERRCODE_QUERY_CANCELED,
	ERRCODE_STATEMENT_TOO_COMPLEX,
};

extern void errcode(int code);
extern void errmsg(const char *format, ...)
	__attribute__((format(printf, 1, 2)));
extern void fake_throw(void) __attribute__((noreturn));

/* ERROR is the only level. */
#define ereport(level, ...) (__VA_ARGS__, fake_throw())
#define elog(level, ...) \
	ereport(level, errcode(ERRCODE_INTERNAL_ERROR), errmsg(__VA_ARGS__))

extern void pg_usleep(long microseconds);

typedef struct MemoryContextData *MemoryContext;
extern MemoryContext CurrentMemoryContext;

#define MCXT_ALLOC_HUGE 1
#define MCXT_ALLOC_NO_OOM 2
#define MCXT_ALLOC_ZERO 4

extern void *MemoryContextAllocExtended(MemoryContext context, Size size,
										int flags);
extern void *repalloc(void *pointer, Size size);
extern void pfree(void *pointer);

static inline MemoryContext
MemoryContextSwitchTo(MemoryContext context)
{
	MemoryContext old = CurrentMemoryContext;

	CurrentMemoryContext = context;
	return old;
}

#define palloc(size) MemoryContextAllocExtended(CurrentMemoryContext, size, 0)
#define palloc0(size) MemoryContextAllocZero(CurrentMemoryContext, size)
#define MemoryContextAlloc(context, size) \
	MemoryContextAllocExtended(context, size, 0)
#define MemoryContextAllocZero(context, size) \
	MemoryContextAllocExtended(context, size, MCXT_ALLOC_ZERO)

#endif /* POSTGRES_H */
