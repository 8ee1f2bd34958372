/*-------------------------------------------------------------------------
 *
 * tidstore/containers/container.c
 *	  The table of kinds, and the way from a builder to its best container and back.
 *
 * Each kind estimates its size for the group, and the cheapest is written.  If that turns
 * out much larger than its estimate, the choice is made again.  The cost of a kind is its
 * size, with some allowance for speed: see cost_of_byte and bits_estimate.
 *
 * All of this works on plain buffers.  Where those are kept is the store's business.
 *
 *-------------------------------------------------------------------------
 */

/*
 * KIND(NAME, name, tag, has_data), in the order in which both lookups and the choice of
 * a container try them.  BITS is first as it holds any group, and as its stores are the
 * largest and so have the most cache misses to overlap.  Slow estimates come last, when
 * the best so far lets them give up early.
 */
#define CONTAINER_KINDS(KIND) \
	KIND(BITS, bits, 1, true) \
	KIND(BYTES, bytes, 2, true) \
	KIND(FEW, few, 0, false) \
	KIND(SHORTS, shorts, 3, true) \
	KIND(SOLID, solid, 4, false) \
	KIND(NIBBLES, nibbles, 5, true) \
	KIND(RAGGED, ragged, 6, true) \
	KIND(RUNS, runs, 7, true) \
	KIND(MAPPED, mapped, 8, true)

typedef enum ContainerKind
{
#define KIND(NAME, name, tag, has_data) CONTAINER_##NAME = (tag),
	CONTAINER_KINDS(KIND)
#undef KIND
} ContainerKind;

#define MAX_KINDS (1 << CONTAINER_TAG_BITS)

/* By tag; NULL for one that no kind has. */
static const ContainerOps *const kind_ops[MAX_KINDS] = {
#define KIND(NAME, name, tag, has_data) [tag] = &name##_ops,
	CONTAINER_KINDS(KIND)
#undef KIND
};

static inline ContainerKind
container_kind(Container container)
{
	return (ContainerKind) (container & (MAX_KINDS - 1));
}

static inline const ContainerOps *
container_ops(Container container)
{
	Assert(kind_ops[container_kind(container)] != NULL);
	return kind_ops[container_kind(container)];
}

static inline bool
container_has_data(Container container)
{
	return container_ops(container)->size != NULL;
}

/* For any kind: no offset is higher, and positions are numbered by this. */
static inline uint32
container_any_width(Container container)
{
	const ContainerOps *ops = container_ops(container);

	return ops->width != NULL ? ops->width(container) :
								container_width(container);
}

/*
 * Has it so few TIDs, under about 2% of its positions, that taking them one by one from a
 * listing is quicker than expanding it?
 */
static inline bool
container_is_sparse(Container container, const void *data)
{
	const ContainerOps *ops = container_ops(container);

	return ops->lists_tids && (ops->size == NULL ||
							   ops->size(container, data) <
								   bitmap_size(container_width(container)) / 5);
}

/* One block's offsets, into room for the width and DECODE_SLACK.  Returns their number. */
static int
container_decode(Container container, const void *data, uint32 block,
				 OffsetNumber *offsets)
{
	uint64 strip[MAX_STRIP_WORDS + 8];
	uint32 nwords = WORDS_FOR_BITS(container_any_width(container));
	int count;

	if (container_ops(container)->decode != NULL &&
		(count = container_ops(container)->decode(container, data, block,
												  offsets)) >= 0)
		return count;

	/* A constant size needs no call. */
	if (nwords < 8)
		memset(strip, 0, 8 * sizeof(uint64));
	else
		memset(strip, 0, sizeof(strip));
	container_ops(container)->expand(container, data, block, 1, strip);
	return strip_decode(strip, nwords, offsets);
}

/* A listed block's offsets, into room for the width and DECODE_SLACK.  Returns their number. */
static inline int
container_listed_offsets(Container container, const void *data,
						 const ListedBlock *block, OffsetNumber *offsets)
{
	if (block->count > LISTED_OFFSETS)
		return container_decode(container, data, block->blkno % GROUP_BLOCKS,
								offsets);
	memcpy(offsets, block->offsets, sizeof(block->offsets));
	return (int) block->count;
}

static const ContainerKind kinds_in_order[] = {
#define KIND(NAME, name, tag, has_data) CONTAINER_##NAME,
	CONTAINER_KINDS(KIND)
#undef KIND
};

/*
 * What a byte costs in a kind with no handicap.  A small store pays up to twice the
 * bytes for BITS, whose lookups take half the instructions of NIBBLES or a crowded BYTES.
 * That makes lookups twice as fast where it holds 10% of 157 rows a block.
 */
#define BYTE_COST 8
#define SMALL_BITS_COST 4

/* Unpacking expands so many blocks at a time. */
#define UNPACK_BLOCKS 32

/*
 * The neighbouring group's kind is cheaper, so that a table on the border of two kinds
 * keeps to one, and the branch on the kind stays predictable.  That makes lookups 15%
 * faster where the store holds 0.65% of the rows.
 */
static inline uint32
cost_of_byte(ContainerKind kind, SealHints hints)
{
	uint32 cost =
		hints.is_small && kind == CONTAINER_BITS ? SMALL_BITS_COST : BYTE_COST;

	return 2 * (cost + kind_ops[kind]->handicap) -
		   ((int) kind == hints.neighbour) * cost / 4;
}

/* The kind that costs least, and its size.  A known size, unless 0, overrules the estimate. */
static ContainerKind
choose_kind(const Summary *summary, SealHints hints, const uint32 *known_sizes,
			uint32 *best_size)
{
	ContainerKind best = CONTAINER_BITS;
	uint32 best_cost = PG_UINT32_MAX;

	for (Size i = 0; i < lengthof(kinds_in_order) && best_cost > 0; i++)
	{
		ContainerKind kind = kinds_in_order[i];
		const ContainerOps *ops = kind_ops[kind];
		uint32 byte_cost = cost_of_byte(kind, hints);
		uint32 size = known_sizes[kind] != 0 ?
						  known_sizes[kind] :
						  ops->estimate(summary, best_cost / byte_cost);

		if (size <= bitmap_size(summary->width) && size * byte_cost < best_cost)
		{
			best = kind;
			best_cost = size * byte_cost;
			*best_size = size;
		}
	}
	return best;
}

/* Write the builder's TIDs in the smallest container, near enough. */
static void
container_seal(Builder *builder, SealHints hints, Sealed *sealed)
{
	const Summary *summary = builder_summarize(builder);
	uint32 known_sizes[MAX_KINDS] = {0};

	/*
	 * A Sealed is 8 pages of stack, and so is some kinds' scratch space.  With large pages a
	 * few of those would pass the margin that the server leaves beyond max_stack_depth.
	 */
#if BLCKSZ > 8192
	check_stack_depth();
#endif

	sealed->parcel.count = summary->count;
	sealed->parcel.data = sealed->data;
	if (summary->count == 0)
	{
		sealed->parcel.container = 0;
		sealed->parcel.size = 0;
		return;
	}

	/* A kind that has lost once is judged by its true size, so this ends. */
	for (;;)
	{
		uint32 size = 0;
		ContainerKind kind = choose_kind(summary, hints, known_sizes, &size);
		uint32 room = Min(size + size / 4 + 16, bitmap_size(summary->width));

		sealed->parcel.size =
			kind_ops[kind]->write(summary, hints, room, sealed);
		if (sealed->parcel.size <= room)
		{
			sealed->parcel.container |= kind;
			return;
		}
		Assert(known_sizes[kind] == 0);
		known_sizes[kind] = sealed->parcel.size;
	}
}

/* Takes time by the number of TIDs. */
static uint32
unpack_sparse(Container container, const void *data, Builder *builder)
{
	ListedBlock blocks[GROUP_BLOCKS + 1];
	const ListedBlock *last =
		container_ops(container)->list(container, data, 0, blocks);
	Filling filling = filling_begin(builder);
	uint32 total = 0;

	for (const ListedBlock *block = blocks + 1; block <= last; block++)
	{
		OffsetNumber offsets[MaxOffsetNumber + DECODE_SLACK];
		int count = container_listed_offsets(container, data, block, offsets);

		strip_add(filling_claim(&filling, block->blkno), filling.strip_words,
				  offsets, count);
		total += count;
	}
	filling_end(&filling);
	return total;
}

/* Takes time by the number of positions. */
static uint32
unpack_dense(Container container, const void *data, Builder *builder)
{
	uint64 bitmap[UNPACK_BLOCKS * MAX_STRIP_WORDS + 1];
	uint32 width = container_any_width(container);
	uint32 nwords = WORDS_FOR_BITS(UNPACK_BLOCKS * width);
	uint32 last = (width - 1) / 64;
	uint64 last_mask = low_bits(width - last * 64);
	Filling filling = filling_begin(builder);
	uint32 count = 0;

	for (uint32 first = 0; first < GROUP_BLOCKS; first += UNPACK_BLOCKS)
	{
		uint32 count_before = count;

		memset(bitmap, 0, (nwords + 1) * sizeof(uint64));
		container_ops(container)->expand(container, data, first, UNPACK_BLOCKS,
										 bitmap);
		for (uint32 i = 0; i < nwords; i++)
			count += count_bits(bitmap[i]);
		for (uint32 i = 0; i < UNPACK_BLOCKS && count > count_before; i++)
		{
			uint64 *strip = filling_claim(&filling, first + i);

			for (uint32 j = 0; j < last; j++)
				strip[j] |= read_word_at(bitmap, i * width + j * 64);
			strip[last] |=
				read_word_at(bitmap, i * width + last * 64) & last_mask;
		}
	}
	filling_end(&filling);
	return count;
}

/*
 * Add a container's TIDs to a builder that has room for a whole group of its width.
 * Returns how many the container has.
 */
static uint32
container_unpack(Container container, const void *data, Builder *builder)
{
	Assert(container_any_width(container) <= builder_width(builder));
	Assert(builder_has_room(builder, MAX_STRIPS, builder_width(builder)));
	if (container == 0)
		return 0;
	return container_is_sparse(container, data) ?
			   unpack_sparse(container, data, builder) :
			   unpack_dense(container, data, builder);
}
