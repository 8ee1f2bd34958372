/*-------------------------------------------------------------------------
 *
 * array.h
 *	  The sorted array of 6-byte TIDs, which several stores build on.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_RIVALS_ARRAY_H
#define BENCH_RIVALS_ARRAY_H

#include "bench/rivals/store.h"

/* A store that adds to it has this as the first member of its state. */
typedef struct TidArray
{
	ItemPointerData *tids;
	uint64 ntids;
	uint64 capacity;
	MemoryContext context;
	size_t added_bytes; /* what such a store has besides the array */
} TidArray;

extern void *tid_array_allocate(Store *store, size_t state_size);
extern ItemPointerData *tid_array_extend(Store *store, int ntids);

/* StoreType callbacks. */
extern void *tid_array_create(Store *store);
extern void tid_array_add_block(Store *store, BlockNumber block,
								OffsetNumber *offsets, int noffsets);
extern void tid_array_iterate(Store *store, BlockVisitor visit, void *arg);
extern size_t tid_array_size(const Store *store);
extern bool tid_array_is_full(Store *store, BlockNumber next_block);
extern bool tid_array_is_full_beside(const Store *store, size_t other_bytes);

/* array_inline.c: the same array, in the form that is the fastest to search. */
extern void inline_array_add_block(Store *store, BlockNumber block,
								   OffsetNumber *offsets, int noffsets);
extern bool inline_array_spans(const TidArray *array, ItemPointer tid);
extern bool inline_array_contains(void *state, ItemPointer tid);
extern void inline_array_iterate(Store *store, BlockVisitor visit, void *arg);

static inline int
tid_array_compare(const void *left, const void *right)
{
	uint64 a = tid_to_number(left, TID_ALL_OFFSET_BITS);
	uint64 b = tid_to_number(right, TID_ALL_OFFSET_BITS);

	if (a < b)
		return -1;
	return a > b;
}

static inline bool
tid_array_search(const ItemPointerData *tids, uint64 ntids, ItemPointer tid)
{
	return bsearch(tid, tids, ntids, sizeof(ItemPointerData),
				   tid_array_compare) != NULL;
}

#endif /* BENCH_RIVALS_ARRAY_H */
