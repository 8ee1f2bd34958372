/*-------------------------------------------------------------------------
 *
 * tidstore/memory/segments.h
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

#include "../base.h"

#define SEGMENT_MIN_SIZE (256 * 1024)
#define SEGMENT_MAX_SIZE (UINT64CONST(1) << ART_SEGMENT_SHIFT)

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

art_internal dsa_area *art_segments_create_area(int tranche_id);
art_internal dsa_pointer art_segments_allocate(Segments *segments,
											   ArtSpace *space, Size size);

#endif /* ART_TIDSTORE_SEGMENTS_H */
