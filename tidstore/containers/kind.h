/*-------------------------------------------------------------------------
 *
 * tidstore/containers/kind.h
 *	  What all kinds of container have in common.
 *
 * A container holds the TIDs of one group.  Most kinds number a TID by its position,
 * (block within the group) * width + offset - 1.
 *
 * A kind has a line in the table of container.c, an #include in tidstore.c, and a file
 * with its layout, its ContainerOps and two inline functions:
 *
 *   _locate   Where is the answer for this TID?  Reads at most the container's header.
 *   _match    Read it there.
 *
 * Both are short, and free of unpredictable branches.  A batch locates many TIDs before
 * it matches any, so that their cache misses overlap.  A lookup that is "alone" cannot.
 *
 *-------------------------------------------------------------------------
 */

/*
 * The tree's value.  It has all that a lookup needs to go straight to the one cache
 * line that answers it:
 *
 *	 63                 26 25     12 11          4 3     0
 *	|        place        |  width  |  parameter  |  tag  |
 *
 * The tag tells the kind, and each kind uses the parameter in its own way.  The place
 * is that of the data in the arena; kinds with no data have other uses for those bits.
 * 0 is an empty group.
 */
typedef uint64 Container;

#define CONTAINER_TAG_BITS 4
#define CONTAINER_PARAMETER_SHIFT CONTAINER_TAG_BITS
#define CONTAINER_WIDTH_SHIFT 12
#define CONTAINER_PLACE_SHIFT 26

StaticAssertDecl(MaxOffsetNumber <
					 1 << (CONTAINER_PLACE_SHIFT - CONTAINER_WIDTH_SHIFT),
				 "a container's width is too narrow");

/* The size of a group that a kind cannot hold. */
#define NO_FIT PG_UINT32_MAX

/* No container is larger than a plain bitmap of its group. */
#define MAX_CONTAINER_WORDS (GROUP_BLOCKS * MAX_STRIP_WORDS)

/* What a lookup takes from _locate to _match. */
typedef struct Probe
{
	const void *at;
	uint32 count; /* of the entries or bits to look at; with none, there is no match */
	uint32 key;
} Probe;

/* What the rest of the store says about which container is best. */
typedef struct SealHints
{
	int neighbour; /* the tag of the group before */

	/* It fits the CPU's cache, so instructions count for more than bytes and misses. */
	bool is_small;
} SealHints;

/* A container in private memory, on its way to the arena. */
typedef struct Parcel
{
	Container container; /* with no place yet */
	uint32 size;		 /* of the data */
	uint32 count;		 /* of TIDs */
	const void *data;
} Parcel;

/* One with room for any data. */
typedef struct Sealed
{
	Parcel parcel;
	uint64 data[MAX_CONTAINER_WORDS + 128 / sizeof(uint64)];
} Sealed;

typedef struct ContainerOps
{
	/*
	 * About how many bytes the group would take, erring on the low side.  It need not
	 * be right if that is over "limit", and should then be quick.
	 */
	uint32 (*estimate)(const Summary *summary, uint32 limit);

	/*
	 * Returns the true size, or NO_FIT.  Only if that is within "room" must the data
	 * and the container, but for its tag, be valid.  It may scribble on 128 bytes more.
	 */
	uint32 (*write)(const Summary *summary, SealHints hints, uint32 room,
					Sealed *sealed);

	/* Of the data.  NULL for a kind that has none. */
	uint32 (*size)(Container container, const void *data);

	/* Put the group's blocks in blocks[1] and on, and return the last. */
	ListedBlock *(*list)(Container container, const void *data, uint32 group,
						 ListedBlock *blocks);

	/* Add the positions of some blocks to a bitmap that starts with the first of them. */
	void (*expand)(Container container, const void *data, uint32 first_block,
				   uint32 nblocks, uint64 *bitmap);

	/* Optional: a quicker way to one block's offsets than to expand it, or -1 if not. */
	int (*decode)(Container container, const void *data, uint32 block,
				  OffsetNumber *offsets);

	/* Optional: for a kind that has no field for its width. */
	uint32 (*width)(Container container);

	/* Added to the cost of each byte, which is otherwise 8, for a kind that is slow. */
	int handicap;

	/* It spends a byte or more on most TIDs, so its size tells if it has few. */
	bool lists_tids;

	/*
	 * Optional, for a kind that a small store uses or writes as a large one would not.  Returns
	 * the container of a large store for the same data, or 0 to have the group sealed again.
	 */
	Container (*outgrow)(Container container, const void *data);
} ContainerOps;

static inline Container
container_make(uint32 width, uint32 parameter)
{
	Assert(width <= MaxOffsetNumber && parameter <= PG_UINT8_MAX);
	return (uint64) width << CONTAINER_WIDTH_SHIFT |
		   parameter << CONTAINER_PARAMETER_SHIFT;
}

static inline uint32
container_parameter(Container container)
{
	return (uint8) (container >> CONTAINER_PARAMETER_SHIFT);
}

static inline uint32
container_width(Container container)
{
	return ((uint32) container & ((1 << CONTAINER_PLACE_SHIFT) - 1)) >>
		   CONTAINER_WIDTH_SHIFT;
}

static inline uint64
container_place(Container container)
{
	return container >> CONTAINER_PLACE_SHIFT;
}

static inline Container
container_at(Container container, uint64 place)
{
	return (container & ((1 << CONTAINER_PLACE_SHIFT) - 1)) |
		   place << CONTAINER_PLACE_SHIFT;
}

/*
 * Is there a position for this offset?  Offset 0 wraps round, and has none.  Few rows
 * lie above the highest of a group's many TIDs, so this predicts well.
 */
static inline bool
offset_fits(Container container, uint32 offset)
{
	return likely(offset - 1 < container_width(container));
}

static inline uint32
tid_position(Container container, uint32 block, uint32 offset)
{
	return block * container_width(container) + offset - 1;
}

/* _match may read at a probe even so, and "data" is safe for that. */
static inline Probe
probe_nothing(const void *data)
{
	return (Probe){.at = data};
}

static inline Probe
probe_bit(const uint64 *bitmap, uint32 bit)
{
	return (Probe){&bitmap[bit / 64], 1, bit};
}

static pg_always_inline bool
match_bit(Probe probe)
{
	return likely(probe.count != 0) &&
		   (*(const uint64 *) probe.at >> probe.key % 64 & 1);
}

/* For a kind with no data, whose _locate has the answer already. */
static pg_always_inline bool
match_known(Probe probe)
{
	return probe.count;
}

static inline BitRange
block_positions(Container container, uint32 first_block, uint32 nblocks)
{
	Assert(first_block + nblocks <= GROUP_BLOCKS);
	return (BitRange){first_block * container_width(container),
					  nblocks * container_width(container)};
}

/* The size of a plain bitmap of a group. */
static inline uint32
bitmap_size(uint32 width)
{
	return GROUP_BLOCKS * width / 8;
}
