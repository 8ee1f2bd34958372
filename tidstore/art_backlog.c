/*-------------------------------------------------------------------------
 *
 * tidstore/art_backlog.c
 *	  Sorting a writer's buffer into spills, and merging those.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "backlog.h"

#define MIN_BUFFER_BYTES 8192

/* A larger buffer is no faster, and would delay a cancel. */
#define MAX_BUFFER_BYTES (64 * 1024 * 1024)

/* The counters of a pass of the sort stay in the first-level cache. */
#define MAX_DIGIT_BITS 10

/* A merge looks at all spills once for so many groups. */
#define MERGE_GROUPS 1024

/* A piece without its group. */
typedef struct SpilledPiece
{
	uint8 block;
	uint8 bits;
#if BLCKSZ <= 8192
	uint8 byte;
#else
	uint16 byte;
#endif
} SpilledPiece;

/* A label has a group's number, above the number of its pieces less one. */
#define LABEL_COUNT_BITS 8
#define LABEL_MAX_PIECES (1 << LABEL_COUNT_BITS)

/* The labels ascend, and the pieces follow them.  A group can have several labels. */
struct Spill
{
	Spill *next;
	uint32 nlabels;

	/* For a merge. */
	uint32 next_label;
	const SpilledPiece *next_piece;
	Spill *next_in_group;

	uint32 labels[FLEXIBLE_ARRAY_MEMBER];
};

/* The spills that wait at each of the groups from "first" on. */
typedef struct Agenda
{
	uint32 first;
	uint64 waiting[MERGE_GROUPS / 64];
	Spill *spills[MERGE_GROUPS]; /* valid only where "waiting" says so */
} Agenda;

static inline uint32
piece_group(uint64 piece)
{
	return (uint32) (piece >> (PIECE_BLKNO_SHIFT + GROUP_SHIFT));
}

void
art_backlog_init(Backlog *backlog, MemoryContext context, Size buffer_bytes)
{
	buffer_bytes = Min(Max(buffer_bytes, MIN_BUFFER_BYTES), MAX_BUFFER_BYTES);
	*backlog =
		(Backlog){.max_capacity = (uint32) (buffer_bytes / BUFFER_BYTES_A_PIECE),
				  .context = context};
}

/* One pass of a radix sort, by a digit of the groups' distance from the lowest. */
static void
sort_by_digit(const uint64 *from, uint64 *to, uint32 count, uint32 lowest,
			  int shift, int nbits)
{
	uint32 starts[1 << MAX_DIGIT_BITS];
	uint32 mask = (1 << nbits) - 1;
	uint32 sum = 0;

	memset(starts, 0, (mask + 1) * sizeof(uint32));
	for (uint32 i = 0; i < count; i++)
		starts[(piece_group(from[i]) - lowest) >> shift & mask]++;
	for (uint32 digit = 0; digit <= mask; digit++)
	{
		uint32 size = starts[digit];

		starts[digit] = sum;
		sum += size;
	}
	for (uint32 i = 0; i < count; i++)
		to[starts[(piece_group(from[i]) - lowest) >> shift & mask]++] = from[i];
}

/* Returns the half of the buffer in which the pieces have ended up. */
static uint64 *
sort_by_group(const Backlog *backlog)
{
	uint64 *from = backlog->pieces;
	uint64 *to = backlog->pieces + backlog->capacity;
	uint32 lowest = LAST_GROUP;
	uint32 highest = 0;
	int nbits;
	int npasses;

	for (uint32 i = 0; i < backlog->count; i++)
	{
		lowest = Min(lowest, piece_group(from[i]));
		highest = Max(highest, piece_group(from[i]));
	}
	if (lowest == highest)
		return from;

	nbits = pg_leftmost_one_pos32(highest - lowest) + 1;
	npasses = (nbits - 1) / MAX_DIGIT_BITS + 1;
	nbits = (nbits - 1) / npasses + 1;
	for (int pass = 0; pass < npasses; pass++)
	{
		uint64 *sorted = to;

		sort_by_digit(from, to, backlog->count, lowest, pass * nbits, nbits);
		to = from;
		from = sorted;
	}
	return from;
}

/* Returns their number.  Where a group ends cannot be predicted, so that is no branch. */
static uint32
make_labels(const uint64 *pieces, uint32 count, uint32 *labels)
{
	uint32 label = piece_group(pieces[0]) << LABEL_COUNT_BITS;
	uint32 last = 0;

	labels[0] = label;
	for (uint32 i = 1; i < count; i++)
	{
		uint32 fresh = piece_group(pieces[i]) << LABEL_COUNT_BITS;
		bool goes_on = label - fresh < LABEL_MAX_PIECES - 1;

		Assert(piece_group(pieces[i]) >= piece_group(pieces[i - 1]));
		label = fresh + ((label - fresh + 1) & -(uint32) goes_on);
		last += !goes_on;
		labels[last] = label;
	}
	return last + 1;
}

/* Empty the buffer into a spill. */
static void
spill_buffer(Backlog *backlog)
{
	uint32 count = backlog->count;
	uint64 *pieces;
	uint32 *labels;
	uint32 nlabels;
	SpilledPiece *spilled;
	Spill *spill;
	Size size;

	if (count == 0)
		return;

	/* The first half must keep the pieces, in case there is no memory. */
	pieces = sort_by_group(backlog);
	if (pieces != backlog->pieces)
		pieces = memcpy(backlog->pieces, pieces, count * sizeof(uint64));
	labels = (uint32 *) (pieces + backlog->capacity);
	nlabels = make_labels(pieces, count, labels);

	size = offsetof(Spill, labels) + nlabels * sizeof(uint32) +
		   count * sizeof(SpilledPiece);
	spill = MemoryContextAlloc(backlog->context, size);
	spill->nlabels = nlabels;
	memcpy(spill->labels, labels, nlabels * sizeof(uint32));
	spilled = (SpilledPiece *) (spill->labels + nlabels);
	for (uint32 i = 0; i < count; i++)
		spilled[i] =
			(SpilledPiece){.block = (uint8) (pieces[i] >> PIECE_BLKNO_SHIFT),
						   .bits = (uint8) pieces[i],
						   .byte = (uint16) (pieces[i] >> PIECE_BYTE_SHIFT)};

	spill->next = backlog->spills;
	backlog->spills = spill;
	backlog->spilled_bytes += size;
	backlog->count = 0;
}

static void
free_buffer(Backlog *backlog)
{
	Assert(backlog->count == 0);
	if (backlog->pieces != NULL)
		pfree(backlog->pieces);
	backlog->pieces = NULL;
	backlog->capacity = 0;
}

/*
 * Empty the buffer, and give it room for "npieces".  It doubles for as long as that
 * keeps it within "wanted_bytes".
 */
void
art_backlog_reserve(Backlog *backlog, uint32 npieces, uint64 wanted_bytes)
{
	uint32 capacity =
		Max(backlog->capacity, MIN_BUFFER_BYTES / BUFFER_BYTES_A_PIECE);

	Assert(npieces <= backlog->max_capacity);
	if (backlog->capacity > 0 &&
		2 * capacity * BUFFER_BYTES_A_PIECE <= wanted_bytes)
		capacity *= 2;
	capacity = Min(Max(capacity, npieces), backlog->max_capacity);

	spill_buffer(backlog);
	if (capacity != backlog->capacity)
	{
		free_buffer(backlog);
		backlog->pieces = MemoryContextAlloc(backlog->context,
											 capacity * BUFFER_BYTES_A_PIECE);
		backlog->capacity = capacity;
	}
}

/* The group at which a merge has arrived in this spill, or NO_GROUP at its end. */
static inline uint32
spill_group(const Spill *spill)
{
	return spill->next_label < spill->nlabels ?
			   spill->labels[spill->next_label] >> LABEL_COUNT_BITS :
			   NO_GROUP;
}

/* Have a spill wait at its next group, if the agenda reaches that far. */
static inline void
agenda_add(Agenda *agenda, Spill *spill)
{
	uint32 slot = spill_group(spill) - agenda->first;

	if (slot >= MERGE_GROUPS)
		return;
	spill->next_in_group =
		bit_is_set(agenda->waiting, slot) ? agenda->spills[slot] : NULL;
	agenda->spills[slot] = spill;
	set_bit(agenda->waiting, slot);
}

/* Start at the lowest group that is left.  False if there is none. */
static bool
agenda_fill(Agenda *agenda, Spill *spills)
{
	agenda->first = NO_GROUP;
	for (const Spill *spill = spills; spill != NULL; spill = spill->next)
		agenda->first = Min(agenda->first, spill_group(spill));
	if (agenda->first == NO_GROUP)
		return false;

	memset(agenda->waiting, 0, sizeof(agenda->waiting));
	for (Spill *spill = spills; spill != NULL; spill = spill->next)
		agenda_add(agenda, spill);
	return true;
}

/* Add the pieces of the spill's next label to the builder. */
static inline void
take_label(Spill *spill, Builder **builder, MemoryContext context)
{
	const SpilledPiece *piece = spill->next_piece;
	const SpilledPiece *end =
		piece + spill->labels[spill->next_label++] % LABEL_MAX_PIECES + 1;
	Builder *to = *builder;

	for (; piece < end; piece++)
	{
		SpilledPiece copy = *piece;

		if (unlikely(copy.byte / 8U >= to->strip_words))
		{
			art_builder_provide(builder, context, (copy.byte + 1) * 8);
			to = *builder;
		}
		builder_claim(to, copy.block)[copy.byte / 8] |= (uint64) copy.bits
														<< (copy.byte % 8 * 8);
	}
	spill->next_piece = end;
}

/*
 * Hand over all that waits, a group at a time and ascending, and free it.  The builder
 * must be empty.  After an error it may not be, and the next merge starts from the top,
 * as adding a TID twice does no harm.
 */
void
art_backlog_merge(Backlog *backlog, Builder **builder, GroupConsumer consume,
				  void *arg)
{
	Agenda agenda;

	spill_buffer(backlog);
	free_buffer(backlog);
	for (Spill *spill = backlog->spills; spill != NULL; spill = spill->next)
	{
		spill->next_label = 0;
		spill->next_piece =
			(const SpilledPiece *) (spill->labels + spill->nlabels);
	}

	while (agenda_fill(&agenda, backlog->spills))
		for (uint32 i = 0; i < lengthof(agenda.waiting); i++)
			while (agenda.waiting[i] != 0)
			{
				uint32 slot = i * 64 + pg_rightmost_one_pos64(agenda.waiting[i]);
				Spill *next;

				CHECK_FOR_INTERRUPTS();
				agenda.waiting[i] &= agenda.waiting[i] - 1;
				for (Spill *spill = agenda.spills[slot]; spill != NULL;
					 spill = next)
				{
					next = spill->next_in_group;
					while (spill_group(spill) == agenda.first + slot)
						take_label(spill, builder, backlog->context);
					agenda_add(&agenda, spill);
				}
				consume(arg, agenda.first + slot);
			}

	while (backlog->spills != NULL)
	{
		Spill *spill = backlog->spills;

		backlog->spills = spill->next;
		pfree(spill);
	}
	backlog->spilled_bytes = 0;
}
