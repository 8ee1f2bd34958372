/*-------------------------------------------------------------------------
 *
 * roaring_library.h
 *	  CRoaring, allocating in a memory context, with no effect on its other users.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_RIVALS_ROARING_LIBRARY_H
#define BENCH_RIVALS_ROARING_LIBRARY_H

#include <roaring/roaring.h>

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
typedef struct RoaringLibrary
{
#define DECLARE_POINTER(name) __typeof__(name) *name;
	ROARING_FUNCTIONS(DECLARE_POINTER)
#undef DECLARE_POINTER
} RoaringLibrary;
/* clang-format on */

extern RoaringLibrary croaring;

/* A context for the library's memory.  Deleting it is the only clean-up. */
extern MemoryContext croaring_context(MemoryContext parent);

/* Where the library allocates.  Set it before any call that may. */
extern MemoryContext croaring_current_context;

#endif /* BENCH_RIVALS_ROARING_LIBRARY_H */
