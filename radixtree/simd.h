/*-------------------------------------------------------------------------
 *
 * radixtree/simd.h
 *	  Searches among a node's bytes.
 *
 * SSE2 and NEON are part of x86-64 and AArch64, so they need no run-time check.
 * Define ART_NO_SIMD to get the portable code on any CPU.
 *
 *-------------------------------------------------------------------------
 */
#ifndef ART_SIMD_H
#define ART_SIMD_H

#if defined(ART_NO_SIMD)
#elif defined(__SSE2__) || defined(_M_AMD64)
#include <emmintrin.h>
#define ART_USE_SSE2
#elif defined(__aarch64__) && defined(__ARM_NEON) && !defined(WORDS_BIGENDIAN)
#include <arm_neon.h>
#define ART_USE_NEON
#endif

static inline const char *
art_simd_name(void)
{
#if defined(ART_USE_SSE2)
	return "SSE2";
#elif defined(ART_USE_NEON)
	return "NEON";
#else
	return "none";
#endif
}

/* Converts a word either way between the CPU's byte order and little-endian. */
static inline uint64
art_little_endian(uint64 word)
{
#ifdef WORDS_BIGENDIAN
	return pg_bswap64(word);
#else
	return word;
#endif
}

/*
 * Both searches return the position of the first byte that equals "chunk", or
 * at least "count" if none of the first "count" does.  What follows those bytes
 * needs no mask, since a match there can only come after a real one.
 */

/* Reads 4 bytes. */
static pg_always_inline uint32
art_search_4(const uint8 *chunks, uint8 chunk)
{
	uint32 word;

	memcpy(&word, chunks, sizeof(word));
#ifdef WORDS_BIGENDIAN
	word = pg_bswap32(word);
#endif
	word ^= chunk * 0x01010101U;
	word = (word - 0x01010101U) & ~word & 0x80808080U;
	return word != 0 ? (uint32) pg_rightmost_one_pos32(word) / 8 : 4;
}

#if defined(ART_USE_SSE2)
static pg_always_inline uint64
art_match_16(const uint8 *bytes, __m128i wanted)
{
	return (uint32) _mm_movemask_epi8(
		_mm_cmpeq_epi8(_mm_loadu_si128((const __m128i *) bytes), wanted));
}
#elif defined(ART_USE_NEON)
/* Turn each matching lane into its position, counted from "at"; others, 255. */
static pg_always_inline uint8x16_t
art_match_positions(uint8x16_t matches, uint8 at)
{
	static const uint8 lanes[16] = {0, 1, 2,  3,  4,  5,  6,  7,
									8, 9, 10, 11, 12, 13, 14, 15};

	return vornq_u8(vaddq_u8(vld1q_u8(lanes), vdupq_n_u8(at)), matches);
}

static pg_always_inline uint8x16_t
art_match_16(const uint8 *bytes, uint8 at, uint8x16_t wanted)
{
	return art_match_positions(vceqq_u8(vld1q_u8(bytes + at), wanted), at);
}
#endif

/* Reads up to 48 bytes, whatever "count" is. */
static pg_always_inline uint32
art_search_48(const uint8 *chunks, uint32 count, uint8 chunk)
{
#if defined(ART_USE_SSE2)
	__m128i wanted = _mm_set1_epi32((int) (chunk * 0x01010101U));

	return pg_rightmost_one_pos64(
		art_match_16(chunks, wanted) | art_match_16(chunks + 16, wanted) << 16 |
		art_match_16(chunks + 32, wanted) << 32 | UINT64CONST(1) << 48);
#elif defined(ART_USE_NEON)
	uint8x16_t wanted = vdupq_n_u8(chunk);

	return vminvq_u8(vminq_u8(art_match_16(chunks, 0, wanted),
							  vminq_u8(art_match_16(chunks, 16, wanted),
									   art_match_16(chunks, 32, wanted))));
#else
	uint32 i = 0;

	while (i < count && chunks[i] != chunk)
		i++;
	return i;
#endif
}

/* A bit for each of 64 bytes that is not zero. */
static inline uint64
art_nonzero_bytes(const uint8 *bytes)
{
#if defined(ART_USE_SSE2)
	__m128i zero = _mm_setzero_si128();

	return ~(art_match_16(bytes, zero) | art_match_16(bytes + 16, zero) << 16 |
			 art_match_16(bytes + 32, zero) << 32 |
			 art_match_16(bytes + 48, zero) << 48);
#else
	const uint64 lows = UINT64CONST(0x7F7F7F7F7F7F7F7F);
	uint64 bits = 0;

	for (int i = 0; i < 64; i += 8)
	{
		uint64 eight;

		/* Reduce each byte to its high bit; the multiplication gathers those. */
		memcpy(&eight, bytes + i, sizeof(eight));
		eight = art_little_endian(eight);
		eight = (((eight & lows) + lows) | eight) & ~lows;
		bits |= (eight * UINT64CONST(0x0002040810204081) >> 56) << i;
	}
	return bits;
#endif
}

#endif /* ART_SIMD_H */
