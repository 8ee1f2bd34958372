/*-------------------------------------------------------------------------
 *
 * random.c
 *	  Biased bits and shuffles from the seeded generator.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "miscadmin.h"

#include "common/random.h"

/*
 * 64 independent bits, each set with the given probability.
 *
 * This compares 64 random fractions with the probability at once, a binary
 * digit at a time.  Each digit settles half of those left, so it takes about
 * eight random words and not 64.
 */
uint64
rng_biased_bits(Rng *rng, double probability)
{
	uint64 digits;
	uint64 below = 0;
	uint64 unsettled = PG_UINT64_MAX;

	if (probability >= 1)
		return PG_UINT64_MAX;

	digits = (uint64) (probability * 0x1p64);
	for (; digits != 0 && unsettled != 0; digits <<= 1)
	{
		uint64 settled = unsettled & rng_next(rng);

		below |= settled & -(digits >> 63);
		unsettled &= ~settled;
	}
	return below;
}

/* Fisher and Yates's shuffle of "count" elements of "size" bytes. */
void
rng_shuffle(Rng *rng, void *array, uint64 count, size_t size)
{
	char *bytes = array;

	for (; count > 1; count--)
	{
		char *last = bytes + (count - 1) * size;
		char *other = bytes + rng_below(rng, count) * size;

		CHECK_FOR_INTERRUPTS();
		for (size_t i = 0; i < size; i++)
		{
			char byte = last[i];

			last[i] = other[i];
			other[i] = byte;
		}
	}
}
