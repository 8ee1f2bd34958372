/*-------------------------------------------------------------------------
 *
 * test/unit/fake/dsa.c
 *	  Shared memory areas with the server's limits, in which a stale address shows.
 *
 * Each attachment stands for a process, and maps the segments at addresses of its
 * own.  The number of a segment that was given up is soon used again, at other
 * addresses.  Whatever is not allocated is poisoned.
 *
 * These are as in the server:
 *
 * - A segment's size doubles with every second number, and is only then capped, so it
 *   wraps to nothing in the end.  A larger request gets a segment made to measure.
 * - Each segment takes one of the slots that all areas share.
 * - DSA_ALLOC_NO_OOM covers the limits of the area, and not the creation of a segment.
 * - Only freeing an object of up to 8kB can give up a segment.
 *
 *-------------------------------------------------------------------------
 */
#define _GNU_SOURCE
#include "postgres.h"

#include <sys/mman.h>
#include <unistd.h>

#include "fake.h"

#define MAX_AREAS 40
#define MAX_ATTACHMENTS (MAX_AREAS + 4)
#define MAX_SEGMENTS (SIZEOF_DSA_POINTER == 4 ? 32 : 1024)
#define MAX_SEGMENT_SIZE ((Size) 1 << FAKE_DSA_OFFSET_WIDTH)
#define PAGE ((Size) 4096)
#define SEGMENT_HEADER 1152
#define LARGEST_SMALL_OBJECT 8192
#define FIRST_HANDLE 0xA4EA

/* Before each piece; it also leaves pieces no more than MAXALIGNed. */
#define GAP (64 + MAXIMUM_ALIGNOF)

/* The addresses of this many former mappings are kept from being used again. */
#define QUARANTINE 16

typedef struct Piece
{
	Size offset;
	Size size;
} Piece;

typedef struct Segment
{
	int fd;
	Size size;	   /* 0 if this number is not in use */
	Size used;	   /* nothing from here on has been given out lately */
	Piece *pieces; /* in order */
	int npieces;
	int capacity;
} Segment;

typedef struct Area
{
	int nattachments;
	Size first_segment;
	Size max_segment;
	Size size_limit;
	Size size;
	int end_number; /* no segment from here on is in use */
	Segment segments[MAX_SEGMENTS];
} Area;

struct dsa_area
{
	Area *area; /* NULL unless attached */
	char *mapped[MAX_SEGMENTS];
};

Size fake_shared_bytes;
int fake_attachments;
int fake_segments_freed;
int fake_free_segment_slots = FAKE_SEGMENT_SLOTS;
bool fake_real_segment_sizes;

static Area areas[MAX_AREAS];
static dsa_area attachments[MAX_ATTACHMENTS];

static char *
map_segment(dsa_area *attachment, int number)
{
	const Segment *segment = &attachment->area->segments[number];
	char *base = attachment->mapped[number];

	if (base != NULL)
		return base;
	base = mmap(NULL, segment->size, PROT_READ | PROT_WRITE, MAP_SHARED,
				segment->fd, 0);
	Assert(base != MAP_FAILED);
	ASAN_POISON_MEMORY_REGION(base, segment->size);
	for (int i = 0; i < segment->npieces; i++)
		ASAN_UNPOISON_MEMORY_REGION(base + segment->pieces[i].offset,
									segment->pieces[i].size);
	return attachment->mapped[number] = base;
}

static void
unmap_segment(dsa_area *attachment, int number)
{
	static struct
	{
		void *base;
		Size size;
	} former[QUARANTINE];
	static int oldest;
	char *base = attachment->mapped[number];
	Size size = attachment->area->segments[number].size;

	if (base == NULL)
		return;
	attachment->mapped[number] = NULL;
	ASAN_UNPOISON_MEMORY_REGION(base, size);
	mprotect(base, size, PROT_NONE);

	if (former[oldest].base != NULL)
		munmap(former[oldest].base, former[oldest].size);
	former[oldest].base = base;
	former[oldest].size = size;
	oldest = (oldest + 1) % QUARANTINE;
}

/* 0 if the area's limits allow no segment of this number for the request. */
static Size
segment_size(const Area *area, int number, Size request)
{
	Size left = area->size_limit - Min(area->size, area->size_limit);
	Size size =
		number / 2 < SIZEOF_VOID_P * 8 ? area->first_segment << (number / 2) : 0;
	Size to_measure = TYPEALIGN(PAGE, request) +
					  TYPEALIGN(PAGE, SEGMENT_HEADER + request / PAGE * 8);

	size = Min(Min(size, area->max_segment), left);
	if (size <= PAGE || to_measure > Min(left, MAX_SEGMENT_SIZE))
		return 0;
	if (!fake_real_segment_sizes && number < 20)
		size = Min(size, 2 * PAGE << (number / 2));
	return Max(size, to_measure);
}

/* Returns its number, or -1 if the area's limits allow none. */
static int
create_segment(Area *area, Size request)
{
	int number = 0;
	Segment *segment;
	Size size;

	while (number < MAX_SEGMENTS && area->segments[number].size != 0)
		number++;
	if (number == MAX_SEGMENTS ||
		(size = segment_size(area, number, request)) == 0)
		return -1;
	if (fake_free_segment_slots == 0)
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_RESOURCES),
				errmsg("no slot for a segment"));

	segment = &area->segments[number];
	segment->size = size;
	segment->fd = memfd_create("segment", 0);
	if (segment->fd < 0 || ftruncate(segment->fd, (off_t) size) != 0)
		fake_panic("could not create a segment");
	fake_free_segment_slots--;
	area->size += size;
	area->end_number = Max(area->end_number, number + 1);
	return number;
}

static void
destroy_segment(Area *area, int number)
{
	Segment *segment = &area->segments[number];

	for (int i = 0; i < MAX_ATTACHMENTS; i++)
		if (attachments[i].area == area)
			unmap_segment(&attachments[i], number);
	for (int i = 0; i < segment->npieces; i++)
		fake_shared_bytes -= segment->pieces[i].size;
	close(segment->fd);
	free(segment->pieces);
	fake_free_segment_slots++;
	area->size -= segment->size;
	*segment = (Segment){0};
}

static void
set_poisoned(const Area *area, int number, Piece piece, bool poisoned)
{
	for (int i = 0; i < MAX_ATTACHMENTS; i++)
	{
		char *base =
			attachments[i].area == area ? attachments[i].mapped[number] : NULL;

		if (base != NULL && poisoned)
			ASAN_POISON_MEMORY_REGION(base + piece.offset, piece.size);
		else if (base != NULL)
			ASAN_UNPOISON_MEMORY_REGION(base + piece.offset, piece.size);
	}
}

static dsa_area *
add_attachment(Area *area)
{
	dsa_area *attachment = attachments;

	fake_may_allocate(PAGE, 0);
	Assert(fake_attachments < MAX_ATTACHMENTS);
	while (attachment->area != NULL)
		attachment++;
	attachment->area = area;
	area->nattachments++;
	fake_attachments++;
	return attachment;
}

dsa_area *
fake_dsa_create(int tranche_id, Size first_segment, Size max_segment)
{
	Area *area = areas;
	dsa_area *attachment;

	Assert(tranche_id > 0 && first_segment >= 256 * 1024 &&
		   first_segment <= max_segment && max_segment <= MAX_SEGMENT_SIZE);
	for (; area->nattachments > 0; area++)
		Assert(area + 1 < areas + MAX_AREAS);
	area->first_segment = first_segment;
	area->max_segment = max_segment;
	area->size_limit = SIZE_MAX;
	area->end_number = 0;
	attachment = add_attachment(area);
	create_segment(area, 0);
	return attachment;
}

void
dsa_set_size_limit(dsa_area *attachment, Size limit)
{
	attachment->area->size_limit = limit;
}

Size
dsa_get_total_size(dsa_area *attachment)
{
	return attachment->area->size;
}

int
fake_area_segments(const dsa_area *attachment)
{
	int count = 0;

	for (int number = 0; number < attachment->area->end_number; number++)
		count += attachment->area->segments[number].size != 0;
	return count;
}

dsa_handle
dsa_get_handle(dsa_area *attachment)
{
	Assert(attachment->area != NULL);
	return FIRST_HANDLE + (dsa_handle) (attachment->area - areas);
}

dsa_area *
dsa_attach(dsa_handle handle)
{
	Assert(handle - FIRST_HANDLE < MAX_AREAS &&
		   areas[handle - FIRST_HANDLE].nattachments > 0);
	return add_attachment(&areas[handle - FIRST_HANDLE]);
}

void
dsa_detach(dsa_area *attachment)
{
	Area *area = attachment->area;

	Assert(area != NULL);
	area->nattachments--;
	for (int number = 0; number < area->end_number; number++)
	{
		unmap_segment(attachment, number);
		if (area->nattachments == 0 && area->segments[number].size != 0)
			destroy_segment(area, number);
	}
	attachment->area = NULL;
	fake_attachments--;
}

void
fake_detach_all(void)
{
	for (int i = 0; i < MAX_ATTACHMENTS; i++)
		if (attachments[i].area != NULL)
			dsa_detach(&attachments[i]);
}

static Size
piece_end(Piece piece)
{
	return piece.offset - GAP + TYPEALIGN(16, GAP + piece.size);
}

/*
 * Put the piece after all that the segment gave out, or with "reuse" in the first
 * hole that takes it.  Sets its offset, or returns false.
 */
static bool
place_piece(Segment *segment, Piece *piece, bool reuse)
{
	int at = reuse ? 0 : segment->npieces;

	for (piece->offset = GAP + (reuse ? 0 : segment->used);
		 at < segment->npieces &&
		 piece_end(*piece) + GAP > segment->pieces[at].offset;
		 at++)
		piece->offset = GAP + piece_end(segment->pieces[at]);
	if (piece_end(*piece) + GAP > segment->size)
		return false;

	if (segment->npieces == segment->capacity)
	{
		segment->capacity = segment->capacity * 2 + 4;
		segment->pieces =
			fake_realloc(segment->pieces, segment->capacity * sizeof(Piece));
	}
	memmove(&segment->pieces[at + 1], &segment->pieces[at],
			(segment->npieces++ - at) * sizeof(Piece));
	segment->pieces[at] = *piece;
	segment->used = Max(segment->used, piece_end(*piece));
	return true;
}

/* Freed room is used last, so that ASan sees a stale pointer for longer. */
static int
find_room(Area *area, Piece *piece)
{
	int number;

	for (int reuse = 0; reuse <= 1; reuse++)
		for (number = 0; number < area->end_number; number++)
			if (place_piece(&area->segments[number], piece, reuse))
				return number;
	number = create_segment(area, piece->size);
	if (number >= 0 && !place_piece(&area->segments[number], piece, false))
		fake_panic("a new segment is too small");
	return number;
}

dsa_pointer
dsa_allocate_extended(dsa_area *attachment, Size size, int flags)
{
	Piece piece = {0, size};
	int number;

	/* A planted failure stands for a full /dev/shm, so no flag covers it. */
	Assert(attachment->area != NULL && size > 0);
	fake_report(FAKE_DSA_CALL, 0);
	fake_may_allocate(size, flags & ~DSA_ALLOC_NO_OOM);

	number = find_room(attachment->area, &piece);
	if (number < 0 && (flags & DSA_ALLOC_NO_OOM) != 0)
		return InvalidDsaPointer;
	if (number < 0)
		ereport(ERROR, errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory"));

	fake_shared_bytes += size;
	fake_note_peak();
	set_poisoned(attachment->area, number, piece, false);
	memset(map_segment(attachment, number) + piece.offset,
		   (flags & DSA_ALLOC_ZERO) ? 0 : FAKE_GARBAGE, size);
	return (dsa_pointer) number << FAKE_DSA_OFFSET_WIDTH | piece.offset;
}

static int
segment_of(const Area *area, dsa_pointer pointer)
{
	dsa_pointer number = pointer >> FAKE_DSA_OFFSET_WIDTH;

	Assert(area != NULL);
	if (number >= MAX_SEGMENTS || area->segments[number].size == 0)
		fake_panic("a dsa_pointer leads to a segment that is gone");
	return (int) number;
}

static Size
offset_of(dsa_pointer pointer)
{
	return (Size) (pointer & (MAX_SEGMENT_SIZE - 1));
}

static int
compare_pieces(const void *a, const void *b)
{
	Size left = ((const Piece *) a)->offset;
	Size right = ((const Piece *) b)->offset;

	return (left > right) - (left < right);
}

void
dsa_free(dsa_area *attachment, dsa_pointer pointer)
{
	Area *area = attachment->area;
	int number = segment_of(area, pointer);
	Segment *segment = &area->segments[number];
	Piece piece = {offset_of(pointer), 0};
	Piece *found = bsearch(&piece, segment->pieces, segment->npieces,
						   sizeof(Piece), compare_pieces);

	if (found == NULL)
		fake_panic("dsa_free of what is not allocated");
	piece = *found;
	memset(map_segment(attachment, number) + piece.offset, FAKE_GARBAGE,
		   piece.size);
	set_poisoned(area, number, piece, true);
	fake_shared_bytes -= piece.size;
	memmove(found, found + 1,
			(--segment->npieces - (found - segment->pieces)) * sizeof(Piece));

	if (segment->npieces > 0)
		return;
	segment->used = 0;
	if (number > 0 && piece.size <= LARGEST_SMALL_OBJECT)
	{
		destroy_segment(area, number);
		fake_segments_freed++;
	}
}

void *
dsa_get_address(dsa_area *attachment, dsa_pointer pointer)
{
	int number;

	if (!DsaPointerIsValid(pointer))
		return NULL;
	number = segment_of(attachment->area, pointer);
	if (attachment->mapped[number] == NULL)
		fake_report(FAKE_DSA_CALL, 0);
	Assert(offset_of(pointer) < attachment->area->segments[number].size);
	return map_segment(attachment, number) + offset_of(pointer);
}

bool
fake_is_shared(const void *address)
{
	for (const dsa_area *at = attachments; at < attachments + MAX_ATTACHMENTS;
		 at++)
		for (int number = 0; at->area != NULL && number < at->area->end_number;
			 number++)
		{
			const Segment *segment = &at->area->segments[number];
			Size offset = (uintptr_t) address - (uintptr_t) at->mapped[number];

			if (at->mapped[number] != NULL && offset < segment->size)
				return true;
		}
	return false;
}
