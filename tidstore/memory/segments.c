/*-------------------------------------------------------------------------
 *
 * tidstore/memory/segments.c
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

#if PG_VERSION_NUM >= 170000

/* See segments_next_size. */
#define SEGMENT_SMALL_AREA (1024 * 1024)
#define SEGMENT_LARGE_AREA (32 * 1024 * 1024)

static dsa_area *
segments_create_area(int tranche_id)
{
	return dsa_create_ext(tranche_id, SEGMENT_MIN_SIZE, SEGMENT_MIN_SIZE);
}

/*
 * A small area doubles, as it wastes little.  Then it takes four steps to double,
 * and a large one only two, to leave slots for other stores.  So 20MB are 15
 * segments, 1GB are 28, and 1TB are 48.
 */
static uint64
segments_next_size(const Segments *segments, const ArtSpace *space)
{
	uint64 area = pg_prevpower2_64(dsa_get_total_size(space->area));
	uint64 size = Max(area / (area < SEGMENT_LARGE_AREA ? 4 : 2),
					  Min(area, SEGMENT_SMALL_AREA));
	uint64 allowed =
		segments->max_bytes - Min(space->ctl->bytes, segments->max_bytes);

	/* A caller that keeps to its hint stops within a block of it. */
	if (allowed > 0 && allowed < size)
		size = Min(size, allowed + segments->max_bytes / 8);
	return Min(Max(size, SEGMENT_MIN_SIZE), SEGMENT_MAX_SIZE);
}

/* The object that fills a segment, after a header and 8 bytes for each page. */
static inline Size
segment_object_size(uint64 size)
{
	uint64 npages = size / ART_DSA_PAGE_SIZE;

	return (Size) ((npages -
					(npages * 8 + ART_DSA_PAGE_SIZE / 3) / ART_DSA_PAGE_SIZE -
					1) *
				   ART_DSA_PAGE_SIZE);
}

/* Under a limit on the area's size, settle for what is left. */
static void
segments_add(Segments *segments, ArtSpace *space, Size needed)
{
	for (uint64 size = segments_next_size(segments, space);
		 size >= SEGMENT_MIN_SIZE && segment_object_size(size) > needed;
		 size /= 2)
	{
		dsa_pointer object =
			dsa_allocate_extended(space->area, segment_object_size(size),
								  DSA_ALLOC_HUGE | DSA_ALLOC_NO_OOM);

		if (DsaPointerIsValid(object))
		{
			dsa_free(space->area, object);
			segments->unused = object;
			segments->end = (ArtRef) object + segment_object_size(size);
			return;
		}
	}
}

/* In place of dsa_allocate. */
static dsa_pointer
segments_allocate(ArtSpace *space, Size size)
{
	Segments *segments = space->owner;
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

#else

static dsa_area *
segments_create_area(int tranche_id)
{
	return dsa_create(tranche_id);
}

static dsa_pointer
segments_allocate(ArtSpace *space, Size size)
{
	return dsa_allocate_extended(space->area, size, DSA_ALLOC_HUGE);
}

#endif
