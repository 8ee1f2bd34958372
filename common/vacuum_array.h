/*-------------------------------------------------------------------------
 *
 * vacuum_array.h
 *	  The size of the array in which VACUUM keeps dead TIDs on 14 to 16.
 *
 *-------------------------------------------------------------------------
 */
#ifndef COMMON_VACUUM_ARRAY_H
#define COMMON_VACUUM_ARRAY_H

#include "access/htup_details.h"
#include "utils/memutils.h"

/* The two counters in front of VACUUM's array. */
#define ARRAY_HEADER_BYTES (2 * sizeof(int))

/* VACUUM's array is one ordinary allocation, so it ends at 1GB. */
static inline uint64
array_max_items(size_t work_mem_bytes)
{
	uint64 items = (Min(work_mem_bytes, MaxAllocSize) - ARRAY_HEADER_BYTES) /
				   sizeof(ItemPointerData);

	return Max(items, MaxHeapTuplesPerPage);
}

/* It is full when it might not hold another page's TIDs. */
static inline bool
array_store_is_full(uint64 ntids, size_t work_mem_bytes)
{
	return ntids + MaxHeapTuplesPerPage > array_max_items(work_mem_bytes);
}

#endif /* COMMON_VACUUM_ARRAY_H */
