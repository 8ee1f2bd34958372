/*-------------------------------------------------------------------------
 *
 * test/unit/fake/memory.c
 *	  Memory contexts in which each chunk is a malloc, so that ASan guards it.
 *
 * A chunk has only the alignment that the server promises, which is less than
 * malloc's.  A context's size is that of its live chunks, plus a fixed overhead.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "fake.h"

typedef struct Chunk
{
	MemoryContext context;
	struct Chunk *next;
	struct Chunk **link; /* what points to this one */
	Size size;
} Chunk;

struct MemoryContextData
{
	FakeContextKind kind;
	Size slab_chunk_size;
	Size bytes;
	Chunk *chunks;
	MemoryContext parent;
	MemoryContext children;
	MemoryContext sibling;
};

/* Between a header and its chunk: breaks the alignment, and shows underruns. */
#define GAP (16 + MAXIMUM_ALIGNOF)
#define CONTEXT_OVERHEAD 256

static struct MemoryContextData top_context;

MemoryContext TopMemoryContext = &top_context;
MemoryContext CurrentMemoryContext;
Size fake_local_bytes;
Size fake_peak_bytes;

void
fake_note_peak(void)
{
	fake_peak_bytes = Max(fake_peak_bytes, fake_local_bytes + fake_shared_bytes);
}

static void
account(MemoryContext context, int64 change)
{
	context->bytes += change;
	fake_local_bytes += change;
	fake_note_peak();
}

MemoryContext
fake_context_create(MemoryContext parent, FakeContextKind kind, Size chunk_size)
{
	MemoryContext context;

	fake_may_allocate(CONTEXT_OVERHEAD, 0);
	context = fake_zalloc(sizeof(*context));
	context->kind = kind;
	context->slab_chunk_size = chunk_size;
	context->parent = parent;
	if (parent != NULL)
	{
		context->sibling = parent->children;
		parent->children = context;
	}
	account(context, CONTEXT_OVERHEAD);
	return context;
}

void *
MemoryContextAllocExtended(MemoryContext context, Size size, int flags)
{
	Chunk *chunk;

	if (context->kind == FAKE_SLAB && size != context->slab_chunk_size)
		fake_panic("a slab was asked for a chunk of another size");
	if (!fake_may_allocate(size, flags))
		return NULL;

	chunk = fake_realloc(NULL, sizeof(Chunk) + GAP + size);
	*chunk = (Chunk){context, context->chunks, &context->chunks, size};
	if (chunk->next != NULL)
		chunk->next->link = &chunk->next;
	context->chunks = chunk;
	account(context, size);
	ASAN_POISON_MEMORY_REGION(chunk + 1, GAP);
	return memset((char *) (chunk + 1) + GAP,
				  (flags & MCXT_ALLOC_ZERO) ? 0 : FAKE_GARBAGE, size);
}

/* The chunk always moves.  As in the server's count, it never exists twice. */
void *
repalloc(void *pointer, Size size)
{
	const Chunk *chunk = (Chunk *) ((char *) pointer - GAP) - 1;
	Size peak = fake_peak_bytes;
	void *moved = MemoryContextAlloc(chunk->context, size);

	memcpy(moved, pointer, Min(size, chunk->size));
	pfree(pointer);
	fake_peak_bytes = peak;
	fake_note_peak();
	return moved;
}

void
pfree(void *pointer)
{
	Chunk *chunk = (Chunk *) ((char *) pointer - GAP) - 1;

	if (chunk->context->kind == FAKE_BUMP)
		fake_panic("a bump context was asked to free a chunk");
	*chunk->link = chunk->next;
	if (chunk->next != NULL)
		chunk->next->link = chunk->link;
	account(chunk->context, -(int64) chunk->size);
	free(chunk);
}

void
MemoryContextDelete(MemoryContext context)
{
	MemoryContext child = context->children;
	Chunk *chunk = context->chunks;

	while (child != NULL)
	{
		MemoryContext sibling = child->sibling;

		MemoryContextDelete(child);
		child = sibling;
	}
	while (chunk != NULL)
	{
		Chunk *next = chunk->next;

		free(chunk);
		chunk = next;
	}
	if (context->parent != NULL)
	{
		MemoryContext *link = &context->parent->children;

		while (*link != context)
			link = &(*link)->sibling;
		*link = context->sibling;
	}
	fake_local_bytes -= context->bytes;
	free(context);
}

Size
MemoryContextMemAllocated(MemoryContext context, bool recurse)
{
	Size bytes = context->bytes;

	if (recurse)
		for (MemoryContext child = context->children; child != NULL;
			 child = child->sibling)
			bytes += MemoryContextMemAllocated(child, true);
	return bytes;
}
