/*-------------------------------------------------------------------------
 *
 * test/unit/fake/utils/memutils.h
 *	  Stands in for the server's memory contexts.
 *
 *-------------------------------------------------------------------------
 */
#ifndef MEMUTILS_H
#define MEMUTILS_H

#define ALLOCSET_DEFAULT_SIZES 0, 8192, 8388608
#define ALLOCSET_START_SMALL_SIZES 0, 1024, 8388608
#define ALLOCSET_SMALL_SIZES 0, 1024, 8192

typedef enum FakeContextKind
{
	FAKE_ALLOC_SET,
	FAKE_SLAB, /* allocates chunks of one size only */
	FAKE_BUMP, /* cannot free a chunk */
} FakeContextKind;

extern MemoryContext fake_context_create(MemoryContext parent,
										 FakeContextKind kind, Size chunk_size);

/* These take the sizes as "...", since a macro may stand for all three. */
#define AllocSetContextCreate(parent, name, ...) \
	fake_context_create(parent, FAKE_ALLOC_SET, 0)
#define BumpContextCreate(parent, name, ...) \
	fake_context_create(parent, FAKE_BUMP, 0)
#define SlabContextCreate(parent, name, block_size, chunk_size) \
	fake_context_create(parent, FAKE_SLAB, chunk_size)

extern MemoryContext TopMemoryContext;

extern void MemoryContextDelete(MemoryContext context);
extern Size MemoryContextMemAllocated(MemoryContext context, bool recurse);

#endif /* MEMUTILS_H */
