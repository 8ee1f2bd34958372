/*-------------------------------------------------------------------------
 *
 * test/unit/fake/port/pg_bitutils.h
 *	  Stands in for the server's bit searches, which must not be given 0.
 *
 *-------------------------------------------------------------------------
 */
#ifndef PG_BITUTILS_H
#define PG_BITUTILS_H

static inline int
pg_leftmost_one_pos64(uint64 word)
{
	Assert(word != 0);
	return 63 - __builtin_clzll(word);
}

static inline int
pg_rightmost_one_pos64(uint64 word)
{
	Assert(word != 0);
	return __builtin_ctzll(word);
}

#define pg_leftmost_one_pos32(word) pg_leftmost_one_pos64((uint32) (word))
#define pg_rightmost_one_pos32(word) pg_rightmost_one_pos64((uint32) (word))
#define pg_popcount32(word) __builtin_popcount(word)
#define pg_popcount64(word) __builtin_popcountll(word)

#define pg_prevpower2_32(n) (1U << pg_leftmost_one_pos32(n))
#define pg_prevpower2_64(n) (UINT64CONST(1) << pg_leftmost_one_pos64(n))

static inline uint32
pg_nextpower2_32(uint32 n)
{
	Assert(n > 0 && n <= 1U << 31);
	return n == 1 ? 1 : 2U << pg_leftmost_one_pos32(n - 1);
}

#endif /* PG_BITUTILS_H */
