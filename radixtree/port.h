/*-------------------------------------------------------------------------
 *
 * radixtree/port.h
 *	  All that the tree takes from the server: memory, errors, locks and barriers.
 *
 * An ArtSpace hands out blocks from a memory context or from a DSA area, so
 * that the code above it is the same for both.
 *
 *-------------------------------------------------------------------------
 */
#ifndef ART_PORT_H
#define ART_PORT_H

/* The server's headers do not tell C++ that their functions are C. */
/* clang-format off */
#ifdef __cplusplus
extern "C" {
#endif

#include "miscadmin.h"
#include "port/atomics.h"
#include "port/pg_bitutils.h"
#include "port/pg_bswap.h"
#include "storage/lwlock.h"
#include "utils/dsa.h"
#include "utils/memutils.h"

/* Code written for lib/radixtree.h may count on getting these from it. */
#include "nodes/bitmapset.h"
#if PG_VERSION_NUM >= 160000
#include "port/simd.h"
#endif

#if PG_VERSION_NUM >= 200000
#include "storage/spin.h"
#define art_spin_delay() SPIN_DELAY()
#else
#define art_spin_delay() pg_spin_delay()
#endif

#ifdef __cplusplus
}
#endif
/* clang-format on */

/* Its name since 20. */
#ifndef pg_always_inline
#define pg_always_inline pg_attribute_always_inline
#endif

/* From 19 on, pg_attribute_unused() may be [[maybe_unused]], which cannot follow "static". */
#ifdef __GNUC__
#define art_unused __attribute__((unused))
#else
#define art_unused
#endif

/* Marks a rare path in a header, which not every includer uses. */
#define art_noinline pg_noinline art_unused

/* An address in a local space, a dsa_pointer in a shared one; 0 is neither. */
typedef uint64 ArtRef;

enum
{
/* The low bits of a dsa_pointer are an offset, the rest a segment number. */
#ifdef DSA_OFFSET_WIDTH
	ART_SEGMENT_SHIFT = DSA_OFFSET_WIDTH,
#else
	ART_SEGMENT_SHIFT = SIZEOF_DSA_POINTER == 4 ? 27 : 40,
#endif
	ART_MAX_SEGMENTS = 1024,

	ART_DSA_PAGE_SIZE = 4096,
	ART_DSA_SMALL_BLOCK = 1024,
};

/* The part of a space that all its processes share. */
typedef struct ArtSpaceControl
{
	uint64 bytes;  /* taken from the DSA area */
	uint64 nfreed; /* blocks given back, each perhaps with its segment */
} ArtSpaceControl;

typedef struct ArtSpace
{
	MemoryContext context; /* our own; holds everything that is local */
	dsa_area *area;		   /* NULL for a local space */
	ArtSpaceControl *ctl;
	bool keeps_segments; /* its user sees to it that none of them goes */

	/* If set, called in place of dsa_allocate by whoever owns the area. */
	dsa_pointer (*allocate)(struct ArtSpace *space, Size size);
	void *owner;

	/* If set, called after each local allocation, so that a peak can be measured. */
	void (*allocated)(void *observer);
	void *observer;

	/* What to add to a dsa_pointer to get its address, by segment; or 0. */
	uintptr_t *segment_bias;
	int nsegments;		/* entries from here on are all 0 */
	uint64 seen_nfreed; /* ctl->nfreed when they were last cleared */
} ArtSpace;

static inline void
art_prefetch(const void *address)
{
#ifdef __GNUC__
	__builtin_prefetch(address);
#endif
}

/*
 * What a block of at least "size" bytes really takes.  DSA sets 64kB aside for
 * each size up to 8kB that is in use, so use only two; above that it gives pages.
 */
static inline Size
art_space_round(const ArtSpace *space, Size size)
{
	if (space->area == NULL)
		return size;
	if (size <= ART_DSA_SMALL_BLOCK)
		return ART_DSA_SMALL_BLOCK;
	if (size <= ART_DSA_PAGE_SIZE)
		return ART_DSA_PAGE_SIZE;
	return TYPEALIGN(ART_DSA_PAGE_SIZE, Max(size, 2 * ART_DSA_PAGE_SIZE + 1));
}

static inline void
art_space_note_allocation(const ArtSpace *space)
{
	if (space->allocated != NULL)
		space->allocated(space->observer);
}

/* Local memory, even for a shared space.  Raises an error when memory is short. */
static inline void *
art_space_palloc(ArtSpace *space, Size size)
{
	void *block =
		MemoryContextAllocExtended(space->context, size, MCXT_ALLOC_HUGE);

	art_space_note_allocation(space);
	return block;
}

/* Raises an error when memory is short. */
static inline ArtRef
art_space_alloc(ArtSpace *space, Size size)
{
	dsa_pointer block;

	Assert(size > 0);
	if (space->area == NULL)
		return (uintptr_t) art_space_palloc(space, size);

	block = space->allocate != NULL ?
				space->allocate(space, size) :
				dsa_allocate_extended(space->area, size, DSA_ALLOC_HUGE);
	space->ctl->bytes += size;
	return block;
}

/*
 * The same, but returns 0.  A shared space can still raise an error: DSA_ALLOC_NO_OOM
 * covers the area's limit, and not a failure to create a segment.
 */
static inline ArtRef
art_space_try_alloc(ArtSpace *space, Size size)
{
	ArtRef block;

	if (space->area == NULL)
	{
		block = (uintptr_t) MemoryContextAllocExtended(
			space->context, size, MCXT_ALLOC_HUGE | MCXT_ALLOC_NO_OOM);
		art_space_note_allocation(space);
		return block;
	}
	Assert(space->allocate == NULL);
	block = dsa_allocate_extended(space->area, size,
								  DSA_ALLOC_HUGE | DSA_ALLOC_NO_OOM);
	if (block != 0)
		space->ctl->bytes += size;
	return block;
}

/* Forget the segments' addresses if any of them can have been unmapped. */
static inline void
art_space_refresh(ArtSpace *space)
{
	if (space->seen_nfreed == space->ctl->nfreed)
		return;
	for (; space->nsegments > 0; space->nsegments--)
		space->segment_bias[space->nsegments - 1] = 0;
	space->seen_nfreed = space->ctl->nfreed;
}

static inline void
art_space_free(ArtSpace *space, ArtRef block, Size size)
{
	Assert(block != 0);
	if (space->area == NULL)
	{
		pfree((void *) (uintptr_t) block);
		return;
	}
	dsa_free(space->area, (dsa_pointer) block);
	space->ctl->bytes -= size;
	space->ctl->nfreed += !space->keeps_segments;
	art_space_refresh(space);
}

/* The address of a ref, for code that is not in a hurry. */
static inline void *
art_space_address(const ArtSpace *space, ArtRef ref)
{
	if (space->area == NULL)
		return (void *) (uintptr_t) ref;
	return dsa_get_address(space->area, (dsa_pointer) ref);
}

static art_noinline uintptr_t
art_space_map_segment(ArtSpace *space, ArtRef ref)
{
	int segment = (int) (ref >> ART_SEGMENT_SHIFT);

	Assert(segment < ART_MAX_SEGMENTS);
	space->segment_bias[segment] =
		(uintptr_t) art_space_address(space, ref) - (uintptr_t) ref;
	space->nsegments = Max(space->nsegments, segment + 1);
	return space->segment_bias[segment];
}

/*
 * The address of a ref without a function call.  A shared space must have its
 * segment_bias array, and have been refreshed since another process wrote.
 */
static pg_always_inline void *
art_address(ArtSpace *space, ArtRef ref, bool shared)
{
	uintptr_t bias;

	Assert(ref != 0 && shared == (space->area != NULL));
	if (!shared)
		return (void *) (uintptr_t) ref;
	bias = space->segment_bias[ref >> ART_SEGMENT_SHIFT];
	if (unlikely(bias == 0))
		bias = art_space_map_segment(space, ref);
	Assert(bias + (uintptr_t) ref == (uintptr_t) art_space_address(space, ref));
	return (void *) (bias + (uintptr_t) ref);
}

static inline uint64
art_space_usage(const ArtSpace *space)
{
	if (space->area == NULL)
		return MemoryContextMemAllocated(space->context, true);
	return space->ctl->bytes;
}

#endif /* ART_PORT_H */
