/*-------------------------------------------------------------------------
 *
 * test/unit/work/steps.c
 *	  Counting the libraries' work.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "steps.h"

#define BYTES_PER_STEP 32

extern void __sanitizer_cov_trace_pc(void);
extern void *__real_memmove(void *to, const void *from, size_t size);
extern void *__wrap_memmove(void *to, const void *from, size_t size);
extern void *__wrap_memcpy(void *to, const void *from, size_t size);

uint64 steps;

void
__sanitizer_cov_trace_pc(void)
{
	steps++;
}

void *
__wrap_memmove(void *to, const void *from, size_t size)
{
	steps += size / BYTES_PER_STEP;
	return __real_memmove(to, from, size);
}

void *
__wrap_memcpy(void *to, const void *from, size_t size)
{
	return __wrap_memmove(to, from, size);
}
