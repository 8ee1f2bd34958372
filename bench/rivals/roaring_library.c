/*-------------------------------------------------------------------------
 *
 * roaring_library.c
 *	  CRoaring, allocating in a memory context, with no effect on its other users.
 *
 * We need its memory hooks to count what it holds, and to get that back after an
 * error.  But it has one set of them for the whole process, and no way to read it.
 * Another module may have set its own, or hold bitmaps that came from malloc.  So we
 * load a second copy of the library, in a namespace that nobody else sees.
 *
 * Only glibc can do that.  Elsewhere we use the common copy, and put the default
 * hooks back when our last context goes.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#ifdef HAVE_ROARING

#include <dlfcn.h>

#include "utils/memutils.h"

#include "bench/rivals/roaring_library.h"

/*
 * With blocks this small, an AllocSet gives all but tiny chunks a block of
 * their exact size.  Otherwise it would round containers up to powers of two,
 * and undo the library's shrinking.  It is the minimum size too, or the server
 * would hand us a recycled context that still rounds.
 */
#define ROARING_BLOCK_SIZE 1024

RoaringLibrary croaring;
MemoryContext croaring_current_context;

static int live_contexts = 0;

static void *
hook_malloc(size_t size)
{
	return MemoryContextAllocHuge(croaring_current_context, size);
}

static void *
hook_realloc(void *pointer, size_t size)
{
	return pointer == NULL ? hook_malloc(size) : repalloc_huge(pointer, size);
}

static void *
hook_calloc(size_t count, size_t size)
{
	return MemoryContextAllocExtended(croaring_current_context, count * size,
									  MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO);
}

static void
hook_free(void *pointer)
{
	if (pointer != NULL)
		pfree(pointer);
}

/* The chunk's own address is kept just before the aligned one. */
static void *
hook_aligned_malloc(size_t alignment, size_t size)
{
	char *chunk = hook_malloc(size + Max(alignment, sizeof(void *)));
	void **aligned = (void **) TYPEALIGN(alignment, chunk + sizeof(void *));

	aligned[-1] = chunk;
	return aligned;
}

static void
hook_aligned_free(void *pointer)
{
	if (pointer != NULL)
		pfree(((void **) pointer)[-1]);
}

static const roaring_memory_t context_hooks = {
	.malloc = hook_malloc,
	.realloc = hook_realloc,
	.calloc = hook_calloc,
	.free = hook_free,
	.aligned_malloc = hook_aligned_malloc,
	.aligned_free = hook_aligned_free,
};

static void *
libc_aligned_malloc(size_t alignment, size_t size)
{
	void *pointer;

	return posix_memalign(&pointer, alignment, size) == 0 ? pointer : NULL;
}

static const roaring_memory_t default_hooks = {
	.malloc = malloc,
	.realloc = realloc,
	.calloc = calloc,
	.free = free,
	.aligned_malloc = libc_aligned_malloc,
	.aligned_free = free,
};

/* NULL where there can be none, or where the library is linked into ours. */
static void *
open_private_copy(void)
{
	void *copy = NULL;
#ifdef LM_ID_NEWLM
	Dl_info theirs;
	Dl_info ours;

	if (!dladdr((void *) roaring64_bitmap_shrink_to_fit, &theirs) ||
		!dladdr((void *) open_private_copy, &ours))
		elog(ERROR, "could not find the file of CRoaring");
	if (theirs.dli_fbase == ours.dli_fbase)
		return NULL;

	copy = dlmopen(LM_ID_NEWLM, theirs.dli_fname, RTLD_NOW);
	if (copy == NULL)
		ereport(ERROR, errcode(ERRCODE_SYSTEM_ERROR),
				errmsg("could not load a private copy of \"%s\": %s",
					   theirs.dli_fname, dlerror()));
#endif
	return copy;
}

static void
load_library(void)
{
	void *copy = open_private_copy();

#define FIND_FUNCTION(name) \
	croaring.name = \
		copy != NULL ? (__typeof__(name) *) dlsym(copy, #name) : name;
	ROARING_FUNCTIONS(FIND_FUNCTION)
#undef FIND_FUNCTION
}

/* Runs however the context goes: with its store, or after an error. */
static void
forget_context(void *context)
{
	if (croaring_current_context == context)
		croaring_current_context = NULL;
	if (--live_contexts == 0)
		croaring.roaring_init_memory_hook(default_hooks);
}

MemoryContext
croaring_context(MemoryContext parent)
{
	MemoryContextCallback *callback =
		MemoryContextAlloc(parent, sizeof(MemoryContextCallback));
	MemoryContext context;

	if (croaring.roaring_init_memory_hook == NULL)
		load_library();
	context = AllocSetContextCreate(parent, "roaring bitmap", ROARING_BLOCK_SIZE,
									ROARING_BLOCK_SIZE, ROARING_BLOCK_SIZE);
	callback->func = forget_context;
	callback->arg = context;
	MemoryContextRegisterResetCallback(context, callback);
	if (live_contexts++ == 0)
		croaring.roaring_init_memory_hook(context_hooks);
	return context;
}

#endif /* HAVE_ROARING */
