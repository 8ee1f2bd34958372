/*-------------------------------------------------------------------------
 *
 * memory.h
 *	  Keeping one call within bench_radix_tree.memory_limit.
 *
 * What a call holds is the memory under its context (see bench_call_begin),
 * which must be the current one or an ancestor of it.  Sizes to be checked
 * are doubles, so that a product of user's arguments cannot overflow.
 * "what" is a noun phrase for the message, such as "the probes".
 *
 *-------------------------------------------------------------------------
 */
#ifndef COMMON_MEMORY_H
#define COMMON_MEMORY_H

#include "common/compat.h"

extern MemoryContext memory_limit_create_context(MemoryContext parent);

extern size_t memory_limit_remaining(void);
extern void memory_limit_require(double bytes, const char *what);
compat_noreturn extern void memory_limit_exceeded(const char *what);

extern void *memory_limit_alloc(uint64 count, size_t size, const char *what);
extern void *memory_limit_grow(void *array, uint64 *capacity, uint64 needed,
							   size_t size, const char *what);

#endif /* COMMON_MEMORY_H */
