/*-------------------------------------------------------------------------
 *
 * tidstore/write/backlog.c
 *	  A writer's TIDs that came out of order, until they are merged into the store.
 *
 * Rewriting each group that the buffer touches, whenever that fills, would be quadratic on
 * shuffled input.  So a full buffer is sorted by group and packed into a spill, and spills
 * wait for as long as their memory allows.  One merge then takes them all, at a cost
 * for each TID that does not depend on how many spills there are.
 *
 * Both hold pieces: up to eight offsets that share a byte of their block's strip.  An
 * error at any point loses none of them.
 *
 *-------------------------------------------------------------------------
 */

/* In the buffer, a piece is these three in one word, from the top down. */
#define PIECE_BLKNO_SHIFT 32
#define PIECE_BYTE_SHIFT 8

#define BUFFER_BYTES_A_PIECE (2 * sizeof(uint64))

#define SKETCH_BITS 7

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
typedef struct Spill
{
	struct Spill *next;
	uint32 nlabels;

	/* For a merge. */
	uint32 next_label;
	const SpilledPiece *next_piece;
	struct Spill *next_in_group;

	uint32 labels[FLEXIBLE_ARRAY_MEMBER];
} Spill;

/* The spills that wait at each of the groups from "first" on. */
typedef struct Agenda
{
	uint32 first;
	uint64 waiting[MERGE_GROUPS / 64];
	Spill *spills[MERGE_GROUPS]; /* valid only where "waiting" says so */
} Agenda;

typedef struct Backlog
{
	/* The buffer.  Its second half, as long as the first, is for sorting. */
	uint64 *pieces;
	uint32 count;
	uint32 capacity;
	uint32 max_capacity;

	Spill *spills;
	uint64 spilled_bytes;
	uint64 spilled_pieces;
	uint32 lowest_group; /* of any that it has ever had */
	ArtSpace *space;

	/* See backlog_count_distinct. */
	bool keeps_sketch;
	uint32 sketch[1 << SKETCH_BITS];
} Backlog;

/* Gets each group's TIDs in the builder, which it must leave empty. */
typedef void (*GroupConsumer)(void *arg, uint32 group);

/* The part of buffer_bytes that the buffer has not taken. */
static inline Size
backlog_spare_bytes(const Backlog *backlog)
{
	return (backlog->max_capacity - backlog->capacity) * BUFFER_BYTES_A_PIECE;
}

static inline bool
backlog_has_room(const Backlog *backlog, uint32 npieces)
{
	return backlog->count + npieces <= backlog->capacity;
}

static inline uint64
piece_make(BlockNumber blkno, uint32 byte, uint8 bits)
{
	return (uint64) blkno << PIECE_BLKNO_SHIFT | byte << PIECE_BYTE_SHIFT | bits;
}

static inline uint64
piece_of_tid(BlockNumber blkno, uint32 offset)
{
	return piece_make(blkno, (offset - 1) / 8, 1 << (offset - 1) % 8);
}

static inline void
backlog_add_tid(Backlog *backlog, BlockNumber blkno, uint32 offset)
{
	Assert(backlog_has_room(backlog, 1));
	backlog->pieces[backlog->count++] = piece_of_tid(blkno, offset);
}

/* Needs room for a piece for each byte. */
static inline void
backlog_add_strip(Backlog *backlog, BlockNumber blkno, const uint64 *strip,
				  uint32 nbytes)
{
	uint64 *next = backlog->pieces + backlog->count;

	Assert(backlog_has_room(backlog, nbytes));
	for (uint32 byte = 0; byte < nbytes; byte++)
	{
		uint8 bits = (uint8) (strip[byte / 8] >> (byte % 8 * 8));

		*next = piece_make(blkno, byte, bits);
		next += bits != 0;
	}
	backlog->count = (uint32) (next - backlog->pieces);
}

static inline uint32
piece_group(uint64 piece)
{
	return (uint32) (piece >> (PIECE_BLKNO_SHIFT + GROUP_SHIFT));
}

static void
clear_sketch(Backlog *backlog)
{
	memset(backlog->sketch, 0xFF, sizeof(backlog->sketch));
}

/* Some bits of the piece's hash choose a cell, which keeps the least of some others. */
static inline void
add_to_sketch(uint32 *sketch, uint64 piece)
{
	const uint64 odd = UINT64CONST(0x9E3779B97F4A7C15);
	uint64 hash = piece * odd;
	uint32 *cell;

	hash = (hash ^ hash >> 32) * odd;
	cell = &sketch[hash >> (64 - SKETCH_BITS)];
	*cell = Min(*cell, (uint32) (hash >> (32 - SKETCH_BITS)));
}

/*
 * How many different pieces the spills have, within a tenth or so once they are thousands.
 * The least of n random fractions is about 1 / n, however often each of them comes.
 */
static uint64
backlog_count_distinct(const Backlog *backlog)
{
	uint64 sum = 1;

	for (Size i = 0; i < lengthof(backlog->sketch); i++)
		sum += backlog->sketch[i];
	return (UINT64CONST(1) << (32 + 2 * SKETCH_BITS)) / sum;
}

static void
backlog_init(Backlog *backlog, ArtSpace *space, Size buffer_bytes)
{
	buffer_bytes = Min(Max(buffer_bytes, MIN_BUFFER_BYTES), MAX_BUFFER_BYTES);
	*backlog =
		(Backlog){.max_capacity = (uint32) (buffer_bytes / BUFFER_BYTES_A_PIECE),
				  .lowest_group = NO_GROUP,
				  .space = space};
	clear_sketch(backlog);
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

/* The pieces end up in the first half, where they stay if there is no memory for a spill. */
static void
sort_by_group(const Backlog *backlog, uint32 lowest, uint32 highest)
{
	uint64 *from = backlog->pieces;
	uint64 *to = backlog->pieces + backlog->capacity;
	int nbits = pg_leftmost_one_pos32(highest - lowest) + 1;
	int npasses = (nbits - 1) / MAX_DIGIT_BITS + 1;

	nbits = (nbits - 1) / npasses + 1;
	for (int pass = 0; pass < npasses; pass++)
	{
		uint64 *sorted = to;

		sort_by_digit(from, to, backlog->count, lowest, pass * nbits, nbits);
		to = from;
		from = sorted;
	}
	if (from != backlog->pieces)
		memcpy(backlog->pieces, from, backlog->count * sizeof(uint64));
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

/* A spill for the buffer's pieces, which the caller must fill with no error between. */
static Spill *
add_spill(Backlog *backlog, uint32 nlabels)
{
	Size size = offsetof(Spill, labels) + nlabels * sizeof(uint32) +
				backlog->count * sizeof(SpilledPiece);
	Spill *spill = art_space_palloc(backlog->space, size);

	spill->nlabels = nlabels;
	spill->next = backlog->spills;
	backlog->spills = spill;
	backlog->spilled_bytes += size;
	backlog->spilled_pieces += backlog->count;
	return spill;
}

static inline SpilledPiece *
spill_pieces(Spill *spill)
{
	return (SpilledPiece *) (spill->labels + spill->nlabels);
}

static inline SpilledPiece
piece_without_group(uint64 piece)
{
	return (SpilledPiece){.block = (uint8) (piece >> PIECE_BLKNO_SHIFT),
						  .bits = (uint8) piece,
						  .byte = (uint16) (piece >> PIECE_BYTE_SHIFT)};
}

/* For pieces that are spread over more groups than can be counted. */
static void
spill_by_sorting(Backlog *backlog, uint32 lowest, uint32 highest)
{
	const uint64 *pieces = backlog->pieces;
	uint32 count = backlog->count;
	uint32 *labels = (uint32 *) (backlog->pieces + backlog->capacity);
	SpilledPiece *spilled;
	Spill *spill;

	sort_by_group(backlog, lowest, highest);
	spill = add_spill(backlog, make_labels(pieces, count, labels));
	memcpy(spill->labels, labels, spill->nlabels * sizeof(uint32));
	spilled = spill_pieces(spill);
	for (uint32 i = 0; i < count; i++)
		spilled[i] = piece_without_group(pieces[i]);
}

/* With a counter for each group, each piece goes straight to its place. */
static void
spill_by_counting(Backlog *backlog, uint32 lowest, uint32 ngroups)
{
	const uint64 *pieces = backlog->pieces;
	uint32 count = backlog->count;
	uint32 *counters = (uint32 *) (backlog->pieces + backlog->capacity);
	uint32 nlabels = 0;
	uint32 *label;
	SpilledPiece *spilled;
	Spill *spill;

	memset(counters, 0, ngroups * sizeof(uint32));
	for (uint32 i = 0; i < count; i++)
		counters[piece_group(pieces[i]) - lowest]++;
	for (uint32 i = 0; i < ngroups; i++)
		nlabels += (counters[i] + LABEL_MAX_PIECES - 1) / LABEL_MAX_PIECES;

	/* The last group has pieces, so a label for an empty one is always overwritten. */
	spill = add_spill(backlog, nlabels);
	label = spill->labels;
	for (uint32 i = 0, start = 0; i < ngroups; i++)
	{
		uint32 left = counters[i];

		counters[i] = start;
		start += left;
		for (; left > LABEL_MAX_PIECES; left -= LABEL_MAX_PIECES)
			*label++ = (lowest + i) << LABEL_COUNT_BITS | (LABEL_MAX_PIECES - 1);
		*label = (lowest + i) << LABEL_COUNT_BITS | (left - 1);
		label += left > 0;
	}
	Assert(label == spill->labels + nlabels);

	spilled = spill_pieces(spill);
	for (uint32 i = 0; i < count; i++)
		spilled[counters[piece_group(pieces[i]) - lowest]++] =
			piece_without_group(pieces[i]);
}

/* Widen a range to take in the buffer's pieces.  "sketches" is a constant. */
static pg_always_inline void
survey_buffer(Backlog *backlog, uint64 *first, uint64 *last, bool sketches)
{
	for (const uint64 *piece = backlog->pieces, *end = piece + backlog->count;
		 piece < end; piece++)
	{
		*first = Min(*first, *piece);
		*last = Max(*last, *piece);
		if (sketches)
			add_to_sketch(backlog->sketch, *piece);
	}
}

/* Empty the buffer into a spill. */
static void
spill_buffer(Backlog *backlog)
{
	uint64 first = PG_UINT64_MAX;
	uint64 last = 0;
	uint32 ngroups;

	if (backlog->count == 0)
		return;
	if (backlog->keeps_sketch)
		survey_buffer(backlog, &first, &last, true);
	else
		survey_buffer(backlog, &first, &last, false);
	ngroups = piece_group(last) - piece_group(first) + 1;

	/* The second half of the buffer has room for two counters for each piece. */
	if (ngroups <= 2 * backlog->count)
		spill_by_counting(backlog, piece_group(first), ngroups);
	else
		spill_by_sorting(backlog, piece_group(first), piece_group(last));
	backlog->count = 0;
	backlog->lowest_group = Min(backlog->lowest_group, piece_group(first));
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

/* Empty the buffer, and give it room for "npieces", or about "wanted_bytes" if that is more. */
static void
backlog_reserve(Backlog *backlog, uint32 npieces, uint64 wanted_bytes)
{
	uint64 bytes = pg_prevpower2_64(Max(wanted_bytes, MIN_BUFFER_BYTES));
	uint32 capacity = (uint32) Min(Max(bytes / BUFFER_BYTES_A_PIECE, npieces),
								   backlog->max_capacity);

	Assert(npieces <= capacity);
	spill_buffer(backlog);
	if (capacity > backlog->capacity)
	{
		free_buffer(backlog);
		backlog->pieces =
			art_space_palloc(backlog->space, capacity * BUFFER_BYTES_A_PIECE);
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
take_label(Spill *spill, Filling *filling, Builder **builder, ArtSpace *space)
{
	const SpilledPiece *piece = spill->next_piece;
	const SpilledPiece *end =
		piece + spill->labels[spill->next_label++] % LABEL_MAX_PIECES + 1;

	for (; piece < end; piece++)
	{
		uint32 byte = piece->byte;
		uint64 bits = (uint64) piece->bits << (byte % 8 * 8);

		if (unlikely(byte / 8 >= filling->strip_words))
		{
			filling_end(filling);
			builder_provide(builder, space, (byte + 1) * 8);
			*filling = filling_begin(*builder);
		}
		filling_claim(filling, piece->block)[byte / 8] |= bits;
	}
	spill->next_piece = end;
}

/* Fill the builder from the spills that wait at a group, and move them on. */
static void
take_group(Agenda *agenda, uint32 slot, Builder **builder, ArtSpace *space)
{
	Filling filling = filling_begin(*builder);
	Spill *next;

	for (Spill *spill = agenda->spills[slot]; spill != NULL; spill = next)
	{
		next = spill->next_in_group;
		do
			take_label(spill, &filling, builder, space);
		while (spill_group(spill) == agenda->first + slot);
		agenda_add(agenda, spill);
	}
	filling_end(&filling);
}

/*
 * Hand over all that waits, a group at a time and ascending, and free it.  The builder
 * must be empty.  After an error it may not be, and the next merge starts from the top,
 * as adding a TID twice does no harm.
 */
static void
backlog_merge(Backlog *backlog, Builder **builder, GroupConsumer consume,
			  void *arg)
{
	Agenda agenda;

	spill_buffer(backlog);
	free_buffer(backlog);
	for (Spill *spill = backlog->spills; spill != NULL; spill = spill->next)
	{
		spill->next_label = 0;
		spill->next_piece = spill_pieces(spill);
	}

	while (agenda_fill(&agenda, backlog->spills))
		for (uint32 i = 0; i < lengthof(agenda.waiting); i++)
			while (agenda.waiting[i] != 0)
			{
				uint32 slot = i * 64 + pg_rightmost_one_pos64(agenda.waiting[i]);

				CHECK_FOR_INTERRUPTS();
				agenda.waiting[i] &= agenda.waiting[i] - 1;
				take_group(&agenda, slot, builder, backlog->space);
				consume(arg, agenda.first + slot);
			}

	while (backlog->spills != NULL)
	{
		Spill *spill = backlog->spills;

		backlog->spills = spill->next;
		pfree(spill);
	}
	backlog->spilled_bytes = backlog->spilled_pieces = 0;
	clear_sketch(backlog);
}
