/*-------------------------------------------------------------------------
 *
 * mix.h
 *	  Mixing the bits of a number, for a hash table and for the workloads.
 *
 *-------------------------------------------------------------------------
 */
#ifndef COMMON_MIX_H
#define COMMON_MIX_H

/* SplitMix64's finalizer: a permutation of the 64-bit numbers. */
static inline uint64
rng_mix(uint64 x)
{
	x = (x ^ (x >> 30)) * UINT64CONST(0xbf58476d1ce4e5b9);
	x = (x ^ (x >> 27)) * UINT64CONST(0x94d049bb133111eb);
	return x ^ (x >> 31);
}

#endif /* COMMON_MIX_H */
