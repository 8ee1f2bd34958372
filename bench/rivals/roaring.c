/*-------------------------------------------------------------------------
 *
 * roaring.c
 *	  The store "roaring": a 64-bit bitmap of the CRoaring library.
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

#include "bench/rivals/types.h"

#ifdef HAVE_ROARING

#include <dlfcn.h>
#include <roaring/roaring.h>

#include "miscadmin.h"
#include "utils/memutils.h"

#define ITERATE_BATCH 256

/*
 * With blocks this small, an AllocSet gives all but tiny chunks a block of
 * their exact size.  Otherwise it would round containers up to powers of two,
 * and undo the library's shrinking.  It is the minimum size too, or the server
 * would hand us a recycled context that still rounds.
 */
#define ROARING_BLOCK_SIZE 1024

/* clang-format off */
#define ROARING_FUNCTIONS(F) \
	F(roaring_init_memory_hook) \
	F(roaring64_bitmap_create) \
	F(roaring64_bitmap_add_bulk) \
	F(roaring64_bitmap_add_range_closed) \
	F(roaring64_bitmap_run_optimize) \
	F(roaring64_bitmap_shrink_to_fit) \
	F(roaring64_bitmap_contains) \
	F(roaring64_bitmap_contains_bulk) \
	F(roaring64_iterator_create) \
	F(roaring64_iterator_read) \
	F(roaring64_iterator_free)

/* Call the library through these only, and after croaring_context(). */
static struct
{
#define DECLARE_POINTER(name) __typeof__(name) *name;
	ROARING_FUNCTIONS(DECLARE_POINTER)
#undef DECLARE_POINTER
} croaring;
/* clang-format on */

typedef struct TidRoaring
{
	roaring64_bitmap_t *bitmap;
	int offset_bits;
	bool probes_in_order;
	roaring64_bulk_context_t last_container;
	MemoryContext context;
} TidRoaring;

/* Where the library allocates.  Set it before any call that may. */
static MemoryContext croaring_current_context;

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

/* A context for the library's memory.  Deleting it is the only clean-up. */
static MemoryContext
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

static void *
tid_roaring_create(Store *store)
{
	TidRoaring *tids = palloc0(sizeof(TidRoaring));

	tids->context = croaring_current_context = croaring_context(store->context);
	tids->bitmap = croaring.roaring64_bitmap_create();
	tids->offset_bits = tid_offset_bits(store->params.max_offset);
	tids->probes_in_order = store->params.probes_in_order;
	return tids;
}

/* Anything but a bulk call invalidates the remembered container. */
static void
forget_last_container(TidRoaring *tids)
{
	memset(&tids->last_container, 0, sizeof(tids->last_container));
}

static void
tid_roaring_add_block(Store *store, BlockNumber block, OffsetNumber *offsets,
					  int noffsets)
{
	TidRoaring *tids = store->state;
	uint64 base = tid_number(block, 0, tids->offset_bits);
	const int min_run = 8; /* shorter ones go in faster one by one */

	croaring_current_context = tids->context;
	if (noffsets >= min_run && offsets[noffsets - 1] - offsets[0] == noffsets - 1)
	{
		croaring.roaring64_bitmap_add_range_closed(
			tids->bitmap, base + offsets[0], base + offsets[noffsets - 1]);
		forget_last_container(tids);
		return;
	}
	for (int i = 0; i < noffsets; i++)
		croaring.roaring64_bitmap_add_bulk(tids->bitmap, &tids->last_container,
										   base + offsets[i]);
}

static void
tid_roaring_compact(Store *store)
{
	TidRoaring *tids = store->state;

	croaring_current_context = tids->context;

	/* Each of these can take most of a second, and cannot be cancelled. */
	CHECK_FOR_INTERRUPTS();
	croaring.roaring64_bitmap_run_optimize(tids->bitmap);
	CHECK_FOR_INTERRUPTS();
	croaring.roaring64_bitmap_shrink_to_fit(tids->bitmap);
	forget_last_container(tids);
}

/* Go on after compacting only if that left room enough to be worth it. */
static bool
tid_roaring_is_full(Store *store, BlockNumber next_block)
{
	if (store_size(store) <= store->params.work_mem)
		return false;
	tid_roaring_compact(store);
	return store_size(store) > store->params.work_mem / 8 * 7;
}

/* Remembering the container saves time in heap order, and costs some in any other. */
static bool
tid_roaring_contains(void *state, ItemPointer tid)
{
	TidRoaring *tids = state;
	uint64 number = tid_to_number(tid, tids->offset_bits);

	if (tids->probes_in_order)
		return croaring.roaring64_bitmap_contains_bulk(
			tids->bitmap, &tids->last_container, number);
	return croaring.roaring64_bitmap_contains(tids->bitmap, number);
}

static void
tid_roaring_iterate(Store *store, BlockVisitor visit, void *arg)
{
	const TidRoaring *tids = store->state;
	roaring64_iterator_t *iterator;
	uint64_t numbers[ITERATE_BATCH];
	uint64 n;
	BlockGatherer gatherer;

	croaring_current_context = tids->context;
	iterator = croaring.roaring64_iterator_create(tids->bitmap);
	gather_begin(&gatherer, visit, arg);
	while ((n = croaring.roaring64_iterator_read(iterator, numbers,
												 ITERATE_BATCH)) > 0)
	{
		for (uint64 i = 0; i < n; i++)
			gather_number(&gatherer, numbers[i], tids->offset_bits);
	}
	gather_flush(&gatherer);
	croaring.roaring64_iterator_free(iterator);
}

#endif /* HAVE_ROARING */

const StoreType roaring_store = {
	.name = "roaring",
	.description = "CRoaring's 64-bit bitmap, run-optimized and shrunk",
#ifdef HAVE_ROARING
	.any_order = true,
	.create = tid_roaring_create,
	.add_block = tid_roaring_add_block,
	.seal = tid_roaring_compact,
	.contains = tid_roaring_contains,
	.iterate = tid_roaring_iterate,
	.is_full = tid_roaring_is_full,
#else
	.needs = "a build with CRoaring 4.3 or later",
#endif
};
