/*-------------------------------------------------------------------------
 *
 * tidstore/containers/match.h
 *	  Searches of one bucket, with SSE2, NEON or portable code.
 *
 * Each reads up to 32 bytes, and asks if one of the first "count" entries
 * matches.  Entries beyond those belong to the next bucket or to nothing.
 *
 *-------------------------------------------------------------------------
 */

#define MATCH_BYTES 32

StaticAssertDecl(MATCH_BYTES <= READ_SLACK,
				 "a search must stay within the slack");

/*
 * A run of positions.  With its end inverted, both bounds are tested by the
 * same compare: position >= first and ~position >= not_last.
 */
typedef struct Run
{
	uint16 first;
	uint16 not_last;
} Run;

#if defined(ART_USE_SSE2)

static inline __m128i
load_half(const void *entries, int half)
{
	return _mm_loadu_si128((const __m128i *) entries + half);
}

/* Shifting the other matches out is quicker than finding the first. */
static inline bool
any_of_first(__m128i low, __m128i high, uint32 nbytes)
{
	uint64 matches = (uint32) _mm_movemask_epi8(low) |
					 (uint32) _mm_movemask_epi8(high) << 16;

	Assert(nbytes <= MATCH_BYTES);
	return (uint32) (matches << (MATCH_BYTES - nbytes)) != 0;
}

static inline bool
any_of_first_shorts(__m128i low, __m128i high, uint32 count)
{
	Assert(count <= 16);
	return (uint16) ((uint32) _mm_movemask_epi8(_mm_packs_epi16(low, high))
					 << (16 - count)) != 0;
}

static pg_always_inline bool
match_byte(const uint8 *entries, uint32 count, uint8 value)
{
	__m128i wanted = _mm_set1_epi32((int) (value * 0x01010101U));

	return any_of_first(_mm_cmpeq_epi8(load_half(entries, 0), wanted),
						_mm_cmpeq_epi8(load_half(entries, 1), wanted), count);
}

static pg_always_inline bool
match_short(const uint16 *entries, uint32 count, uint16 value)
{
	__m128i wanted = _mm_set1_epi16((short) value);

	return any_of_first_shorts(_mm_cmpeq_epi16(load_half(entries, 0), wanted),
							   _mm_cmpeq_epi16(load_half(entries, 1), wanted),
							   count);
}

static pg_always_inline bool
match_run(const Run *entries, uint32 count, uint16 value)
{
	__m128i wanted = _mm_set1_epi32((int) (value | ~(uint32) value << 16));
	__m128i zero = _mm_setzero_si128();

	return any_of_first_shorts(
		_mm_cmpeq_epi32(_mm_subs_epu16(load_half(entries, 0), wanted), zero),
		_mm_cmpeq_epi32(_mm_subs_epu16(load_half(entries, 1), wanted), zero),
		count * 2);
}

#elif defined(ART_USE_NEON)

static inline bool
any_of_first(uint8x16_t low, uint8x16_t high, uint32 nbytes)
{
	return vminvq_u8(vminq_u8(art_match_positions(low, 0),
							  art_match_positions(high, 16))) < nbytes;
}

static pg_always_inline bool
match_byte(const uint8 *entries, uint32 count, uint8 value)
{
	uint8x16_t wanted = vdupq_n_u8(value);

	return any_of_first(vceqq_u8(vld1q_u8(entries), wanted),
						vceqq_u8(vld1q_u8(entries + 16), wanted), count);
}

static pg_always_inline bool
match_short(const uint16 *entries, uint32 count, uint16 value)
{
	uint16x8_t wanted = vdupq_n_u16(value);

	return any_of_first(
		vreinterpretq_u8_u16(vceqq_u16(vld1q_u16(entries), wanted)),
		vreinterpretq_u8_u16(vceqq_u16(vld1q_u16(entries + 8), wanted)),
		count * sizeof(uint16));
}

static inline uint8x16_t
match_four_runs(const Run *entries, uint16x8_t wanted)
{
	uint16x8_t excess = vqsubq_u16(vld1q_u16((const uint16 *) entries), wanted);

	return vreinterpretq_u8_u32(vceqzq_u32(vreinterpretq_u32_u16(excess)));
}

static pg_always_inline bool
match_run(const Run *entries, uint32 count, uint16 value)
{
	uint16x8_t wanted =
		vreinterpretq_u16_u32(vdupq_n_u32(value | ~(uint32) value << 16));

	return any_of_first(match_four_runs(entries, wanted),
						match_four_runs(entries + 4, wanted),
						count * sizeof(Run));
}

#else

static pg_always_inline bool
match_byte(const uint8 *entries, uint32 count, uint8 value)
{
	return memchr(entries, value, count) != NULL;
}

static pg_always_inline bool
match_short(const uint16 *entries, uint32 count, uint16 value)
{
	bool found = false;

	for (uint32 i = 0; i < count; i++)
		found |= entries[i] == value;
	return found;
}

static pg_always_inline bool
match_run(const Run *entries, uint32 count, uint16 value)
{
	bool found = false;

	for (uint32 i = 0; i < count; i++)
		found |=
			value >= entries[i].first && (uint16) ~value >= entries[i].not_last;
	return found;
}

#endif
