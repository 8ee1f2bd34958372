/*-------------------------------------------------------------------------
 *
 * tidstore/segments.h
 *	  The sizes of the segments of a shared store's DSA area.
 *
 * Left to itself, DSA doubles its segments, and a third of the area can lie unused.
 * Held to small ones, it takes one of the server's few hundred slots for each, and
 * cannot make more than 92.  So we hold it to small ones, and before they run out ask
 * for one object of the size that we want next.  DSA makes a segment to measure for
 * that.  We free the object at once; the segment stays, and takes the blocks to come.
 *
 * Only the number of segments depends on our idea of what DSA does.  When it makes a
 * segment that we did not foresee, we see that from the pointer and go on from there.
 *
 * Before 17 an area cannot be given sizes, and DSA's doubling applies.
 *
 *-------------------------------------------------------------------------
 */
#ifndef ART_TIDSTORE_SEGMENTS_H
#define ART_TIDSTORE_SEGMENTS_H

/* A segment doubles a small store, and adds this fraction to a larger one. */
#define SEGMENT_DOUBLING_LIMIT (1024 * 1024)
#define SEGMENT_GROWTH 3

/* The smallest segment, and what it has left after its own header. */
#define SEGMENT_MIN_SIZE (256 * 1024)
#define SEGMENT_MIN_ROOM (SEGMENT_MIN_SIZE - ART_DSA_PAGE_SIZE)

/* The header of the largest takes under 1% of it. */
#define SEGMENT_MAX_ROOM ((UINT64CONST(1) << ART_SEGMENT_SHIFT) / 100 * 99)

/* DSA cuts objects up to the first size from superblocks of the second. */
#define DSA_LARGEST_SMALL_OBJECT 8192
#define DSA_SUPERBLOCK_BYTES (64 * 1024)

typedef struct Segments
{
	uint64 max_bytes; /* the caller's hint */

	/* The part of the newest segment that nothing has used yet. */
	ArtRef unused;
	ArtRef end;
} Segments;

/* The largest block that needs no new segment.  DSA may want a page for itself. */
static inline uint64
segments_room(const Segments *segments)
{
	uint64 npages = (segments->end - segments->unused) / ART_DSA_PAGE_SIZE;

	return (Max(npages, 1) - 1) * ART_DSA_PAGE_SIZE;
}

static inline uint64
segments_next_size(const Segments *segments, uint64 in_use)
{
	uint64 size =
		Max(in_use / SEGMENT_GROWTH, Min(in_use, SEGMENT_DOUBLING_LIMIT));

	/* A caller that keeps to its hint stops within a block of it. */
	if (in_use < segments->max_bytes && segments->max_bytes - in_use < size)
		size = Min(size, segments->max_bytes - in_use + segments->max_bytes / 8);
	return Min(Max(size, SEGMENT_MIN_ROOM), SEGMENT_MAX_ROOM);
}

/* Under a limit on the area's size, settle for what is left. */
static inline void
segments_add(Segments *segments, ArtSpace *space, Size needed)
{
	uint64 size = Max(segments_next_size(segments, space->ctl->bytes),
					  needed + ART_DSA_PAGE_SIZE);

	for (; size > needed; size /= 2)
	{
		Size pages = TYPEALIGN(ART_DSA_PAGE_SIZE, size);
		dsa_pointer object = dsa_allocate_extended(
			space->area, pages, DSA_ALLOC_HUGE | DSA_ALLOC_NO_OOM);

		if (DsaPointerIsValid(object))
		{
			dsa_free(space->area, object);
			segments->unused = object;
			segments->end = (ArtRef) object + pages;
			return;
		}
	}
}

/* In place of dsa_allocate. */
static inline dsa_pointer
segments_allocate(Segments *segments, ArtSpace *space, Size size)
{
	bool large = size > DSA_LARGEST_SMALL_OBJECT;
	ArtRef block;

	if (large && size > segments_room(segments) && segments->end != 0)
		segments_add(segments, space, size);
	block = dsa_allocate_extended(space->area, size, DSA_ALLOC_HUGE);

	/* A segment that DSA made by itself has the smallest size, or is full. */
	if (block >= segments->end)
		segments->end = Max(block + size,
							(block >> ART_SEGMENT_SHIFT << ART_SEGMENT_SHIFT) +
								SEGMENT_MIN_SIZE);
	if (block >= segments->unused)
		segments->unused =
			Min(block + (large ? size : DSA_SUPERBLOCK_BYTES), segments->end);
	Assert(segments->unused <= segments->end);
	return (dsa_pointer) block;
}

#endif /* ART_TIDSTORE_SEGMENTS_H */
