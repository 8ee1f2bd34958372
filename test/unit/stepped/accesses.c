/*-------------------------------------------------------------------------
 *
 * test/unit/stepped/accesses.c
 *	  Stopping the tree's code before each of its loads and stores.
 *
 * The trees are compiled for ThreadSanitizer, and get these functions in place of
 * its library.  The Makefile also renames their memcpy, memmove and memset.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "accesses.h"

/* A copy goes in parts this small, so that even one word can be torn. */
#define PART 4

#define HOOK(name, is_store, ...) \
	extern void name(void *address, ##__VA_ARGS__); \
	void name(void *address, ##__VA_ARGS__) \
	{ \
		before_access(address, is_store); \
	}
#define HOOKS(size, ...) \
	HOOK(__tsan_read##size, false, ##__VA_ARGS__) \
	HOOK(__tsan_write##size, true, ##__VA_ARGS__)

HOOKS(1)
HOOKS(2)
HOOKS(4)
HOOKS(8)
HOOKS(16)
HOOKS(_range, size_t size)

extern void __tsan_init(void);
extern void *stepped_memmove(void *to, const void *from, size_t size);
extern void *stepped_memcpy(void *to, const void *from, size_t size);
extern void *stepped_memset(void *to, int byte, size_t size);

void
__tsan_init(void)
{
}

void *
stepped_memcpy(void *to, const void *from, size_t size)
{
	for (size_t done = 0; done < size; done += PART)
	{
		char part[PART];

		before_access((const char *) from + done, false);
		memcpy(part, (const char *) from + done, Min(PART, size - done));
		before_access((char *) to + done, true);
		memcpy((char *) to + done, part, Min(PART, size - done));
	}
	return to;
}

/* The tree moves only whole values, which are the same or apart. */
void *
stepped_memmove(void *to, const void *from, size_t size)
{
	return stepped_memcpy(to, from, size);
}

void *
stepped_memset(void *to, int byte, size_t size)
{
	for (size_t done = 0; done < size; done += PART)
	{
		before_access((char *) to + done, true);
		memset((char *) to + done, byte, Min(PART, size - done));
	}
	return to;
}
