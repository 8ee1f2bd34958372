/*-------------------------------------------------------------------------
 *
 * tidstore/base.h
 *	  What every part of the TidStore starts from: groups, and bitmaps.
 *
 * The files in this folder are private parts of tidstore.c, which includes each once.
 * tidbitmap.c includes this one and owned.h too.  They all use these words:
 *
 * block      A page of the heap.  An "offset" is a row's number in one.
 * group      256 neighbouring blocks.  A "region" is 256 neighbouring groups.
 * directory  The radix tree, which maps a group's number to its container.
 * container  A group's TIDs in compact form: the tree's value, and any "data"
 *            that it points to.  Its "kind" is one of nine layouts.
 * width      The highest offset that a container or a builder has room for.
 * position   A TID's number in its group: block in group * width + offset - 1.
 * bucket     A stretch of positions that a container keeps together.  It has
 *            nothing to do with the tree's buckets.
 * strip      One block's offsets as a bitmap.
 * builder    One group as strips, which can be changed.  To "seal" it is to
 *            write its container, and to "unpack" a container is the reverse.
 * draft      The store's own builder, which lookups can see.
 * arena      The memory for the containers' data.  A "slab" is one allocation
 *            of it, and a "place" is an address in it.
 * backlog    A writer's TIDs that came out of order.  They are in its "buffer",
 *            or in the "spills" that full buffers are packed into.
 * window     16 blocks as a bitmap, which one process keeps for its lookups.
 * filter     A bitmap of the groups that a very sparse store may have.
 * small      Said of a store that still prefers speed to compression.  See
 *            SMALL_STORE_BYTES in tidstore.c.
 *
 *-------------------------------------------------------------------------
 */

#if defined(ART_USE_SSE2) && defined(__x86_64__) && defined(__GNUC__) && \
	defined(__ELF__)
#define ART_X86_ASSEMBLY
#endif

#define GROUP_SHIFT 8
#define GROUP_BLOCKS (1 << GROUP_SHIFT)
#define LAST_GROUP (PG_UINT32_MAX >> GROUP_SHIFT)
#define NO_GROUP PG_UINT32_MAX

/* So many bytes can be read after a container, which allows whole vectors. */
#define READ_SLACK 32

/*
 * A bitmap is an array of words in the CPU's byte order.  The functions that take a
 * stretch of one may touch the word after that stretch, and leave it as it was.
 */
#define WORDS_FOR_BITS(nbits) (((nbits) + 63) / 64)
#define MAX_STRIP_WORDS WORDS_FOR_BITS(MaxOffsetNumber)

typedef struct BitRange
{
	uint32 first;
	uint32 count;
} BitRange;

static inline bool
bit_is_set(const uint64 *bitmap, uint32 bit)
{
	return (bitmap[bit / 64] >> (bit % 64)) & 1;
}

static inline void
set_bit(uint64 *bitmap, uint32 bit)
{
	bitmap[bit / 64] |= UINT64CONST(1) << (bit % 64);
}

/* Set the bit if it is below "limit", with no branch on that. */
static inline void
set_bit_if_below(uint64 *bitmap, uint32 bit, uint32 limit)
{
	uint64 wanted = bit < limit;

	bitmap[bit / 64 & -wanted] |= wanted << (bit % 64);
}

/*
 * The first x86-64 CPUs had no instruction for this, so compilers do not use it unasked,
 * and pg_popcount64 is a call.  The check is one predicted branch.  The assembly here
 * and in lowest_bit_if_any makes loading 5% of a table's rows about 15% faster.
 */
static inline uint32
count_bits(uint64 word)
{
#ifdef ART_X86_ASSEMBLY
	if (likely(__builtin_cpu_supports("popcnt")))
	{
		__asm__ volatile("popcntq %0, %0" : "+r"(word) : : "cc");
		return (uint32) word;
	}
#endif
	word -= word >> 1 & UINT64CONST(0x5555555555555555);
	word = (word & UINT64CONST(0x3333333333333333)) +
		   (word >> 2 & UINT64CONST(0x3333333333333333));
	word = (word + (word >> 4)) & UINT64CONST(0x0F0F0F0F0F0F0F0F);
	return (uint32) (word * UINT64CONST(0x0101010101010101) >> 56);
}

/* The position of the lowest bit that is set; for 0, any number. */
static inline uint64
lowest_bit_if_any(uint64 word)
{
#ifdef ART_X86_ASSEMBLY
	uint64 position;

	__asm__("rep bsfq %1, %0" : "=r"(position) : "r"(word) : "cc");
	return position;
#else
	return pg_rightmost_one_pos64(word | UINT64CONST(1) << 63);
#endif
}

/* A word with its lowest "count" bits set, or all of them. */
static inline uint64
low_bits(uint32 count)
{
	Assert(count > 0);
	return PG_UINT64_MAX >> (-Min(count, 64) & 63);
}

/* The 64 bits from "at" on.  The shift has two steps, as one of 64 is undefined. */
static inline uint64
read_word_at(const uint64 *bitmap, uint32 at)
{
	return bitmap[at / 64] >> (at % 64) | bitmap[at / 64 + 1] << 1
															  << (63 - at % 64);
}

static inline void
or_word_at(uint64 *bitmap, uint32 at, uint64 word)
{
	bitmap[at / 64] |= word << (at % 64);
	bitmap[at / 64 + 1] |= word >> 1 >> (63 - at % 64);
}

/* Add a stretch of "from" to the bits of "to" that start at "at". */
static inline void
or_bits_at(uint64 *to, uint32 at, const uint64 *from, BitRange range)
{
	for (uint32 done = 0; done < range.count; done += 64)
		or_word_at(to, at + done,
				   read_word_at(from, range.first + done) &
					   low_bits(range.count - done));
}

static inline void
set_bits(uint64 *bitmap, BitRange range)
{
	for (uint32 done = 0; done < range.count; done += 64)
		or_word_at(bitmap, range.first + done, low_bits(range.count - done));
}

static inline bool
any_bit_is_set(const uint64 *bitmap, BitRange range)
{
	for (uint32 done = 0; done < range.count; done += 64)
		if (read_word_at(bitmap, range.first + done) &
			low_bits(range.count - done))
			return true;
	return false;
}

/* What two ranges have in common, which may be nothing. */
static inline BitRange
range_overlap(BitRange a, BitRange b)
{
	uint32 first = Max(a.first, b.first);
	uint32 end = Min(a.first + a.count, b.first + b.count);

	return (BitRange){first, Max(end, first) - first};
}

/*
 * Append base + i to an array of any type for each set bit i, and advance "n".  May
 * write APPEND_SLACK elements more.  It goes in fours, so that for sparse words the loop
 * has the same length each time, and its end is predicted.
 */
#define APPEND_SLACK 4
#define APPEND_BITS(array, n, base, word) \
	do \
	{ \
		uint64 rest_ = (word); \
		Size at_ = (n); \
		(n) += count_bits(rest_); \
		do \
		{ \
			TAKE_LOWEST_BIT((array)[at_], base, rest_); \
			TAKE_LOWEST_BIT((array)[at_ + 1], base, rest_); \
			TAKE_LOWEST_BIT((array)[at_ + 2], base, rest_); \
			TAKE_LOWEST_BIT((array)[at_ + 3], base, rest_); \
			at_ += 4; \
		} while (rest_ != 0); \
	} while (0)

#define TAKE_LOWEST_BIT(to, base, rest) \
	((to) = (base) + lowest_bit_if_any(rest), (rest) &= (rest) -1)
