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

/* These two are little-endian, and need no alignment. */
static pg_always_inline uint64
art_load_word(const uint8 *bytes)
{
	uint64 word;

	memcpy(&word, bytes, sizeof(word));
	return art_little_endian(word);
}

static pg_always_inline void
art_store_word(uint8 *bytes, uint64 word)
{
	word = art_little_endian(word);
	memcpy(bytes, &word, sizeof(word));
}

/* A bit for each byte that is not zero. */
static pg_always_inline uint64
art_nonzero_of_8(uint64 bytes)
{
	const uint64 lows = UINT64CONST(0x7F7F7F7F7F7F7F7F);

	/* Reduce each byte to its high bit; the multiplication gathers those. */
	bytes = (((bytes & lows) + lows) | bytes) & ~lows;
	return bytes * UINT64CONST(0x0002040810204081) >> 56;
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

/* Turn each matching lane into its own bit of a byte. */
static pg_always_inline uint8x16_t
art_match_16(const uint8 *bytes, uint8x16_t wanted)
{
	static const uint8 bits[16] = {1, 2, 4, 8, 16, 32, 64, 128,
								   1, 2, 4, 8, 16, 32, 64, 128};

	return vandq_u8(vceqq_u8(vld1q_u8(bytes), wanted), vld1q_u8(bits));
}
#endif

/*
 * Both searches read all their bytes, whatever "count" is.  What follows the first "count"
 * needs no mask, since a match there can only come after the real ones.
 */

/* A bit for each of 48 bytes that equals "tag". */
static pg_always_inline uint64
art_match_48(const uint8 *bytes, uint32 count, uint8 tag)
{
#if defined(ART_USE_SSE2)
	__m128i wanted = _mm_set1_epi32((int) (tag * 0x01010101U));

	return art_match_16(bytes, wanted) | art_match_16(bytes + 16, wanted) << 16 |
		   art_match_16(bytes + 32, wanted) << 32;
#elif defined(ART_USE_NEON)
	uint8x16_t wanted = vdupq_n_u8(tag);
	uint8x16_t sums = vpaddq_u8(
		vpaddq_u8(art_match_16(bytes, wanted), art_match_16(bytes + 16, wanted)),
		vpaddq_u8(art_match_16(bytes + 32, wanted), vdupq_n_u8(0)));

	return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(sums, sums)), 0);
#else
	uint64 matches = 0;

	for (uint32 i = 0; i < count; i += 8)
		matches |= (art_nonzero_of_8(art_load_word(bytes + i) ^
									 tag * UINT64CONST(0x0101010101010101)) ^
					0xFF)
				   << i;
	return matches;
#endif
}

/* The first of 32 bytes that is at least "chunk"; "count" or more if there is none. */
static pg_always_inline uint32
art_first_not_below_32(const uint8 *bytes, uint32 count, uint8 chunk)
{
#if defined(ART_USE_SSE2)
	__m128i wanted = _mm_set1_epi32((int) (chunk * 0x01010101U));
	uint64 matches = UINT64CONST(1) << 32;

	for (int i = 0; i < 32; i += 16)
		matches |=
			(uint64) _mm_movemask_epi8(_mm_cmpeq_epi8(
				_mm_min_epu8(_mm_loadu_si128((const __m128i *) (bytes + i)),
							 wanted),
				wanted))
			<< i;
	return pg_rightmost_one_pos64(matches);
#elif defined(ART_USE_NEON)
	uint8x16_t wanted = vdupq_n_u8(chunk);

	return vminvq_u8(vminq_u8(
		art_match_positions(vcgeq_u8(vld1q_u8(bytes), wanted), 0),
		art_match_positions(vcgeq_u8(vld1q_u8(bytes + 16), wanted), 16)));
#else
	uint32 i = 0;

	while (i < count && bytes[i] < chunk)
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
	uint64 bits = 0;

	for (int i = 0; i < 64; i += 8)
		bits |= art_nonzero_of_8(art_load_word(bytes + i)) << i;
	return bits;
#endif
}

#endif /* ART_SIMD_H */
