/*-------------------------------------------------------------------------
 *
 * array_inline.c
 *	  The store "array_inline": the array with a branch-free binary search.
 *
 * Each 6-byte element holds a TID as a 48-bit integer in the machine's byte
 * order, so that a comparison is one load.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "bench/rivals/array.h"
#include "bench/rivals/types.h"
#include "radixtree/port.h"

#define UNUSED_BITS (64 - BITS_PER_BYTE * sizeof(ItemPointerData))

/* This and put_number() touch two bytes of the next element. */
static inline uint64
get_number(const ItemPointerData *element)
{
	uint64 word;

	memcpy(&word, element, sizeof(word));
#ifdef WORDS_BIGENDIAN
	return word >> UNUSED_BITS;
#else
	return word & (PG_UINT64_MAX >> UNUSED_BITS);
#endif
}

static inline void
put_number(ItemPointerData *element, uint64 number)
{
#ifdef WORDS_BIGENDIAN
	number <<= UNUSED_BITS;
#endif
	memcpy(element, &number, sizeof(number));
}

void
inline_array_add_block(Store *store, BlockNumber block, OffsetNumber *offsets,
					   int noffsets)
{
	ItemPointerData *elements = tid_array_extend(store, noffsets);

	if (elements == NULL)
		return;
	for (int i = 0; i < noffsets; i++)
		put_number(&elements[i],
				   tid_number(block, offsets[i], TID_ALL_OFFSET_BITS));
}

static inline bool
spans(const TidArray *array, uint64 number)
{
	return array->ntids > 0 && number >= get_number(array->tids) &&
		   number <= get_number(&array->tids[array->ntids - 1]);
}

/* Is the TID between the first and the last? */
bool
inline_array_spans(const TidArray *array, ItemPointer tid)
{
	return spans(array, tid_to_number(tid, TID_ALL_OFFSET_BITS));
}

bool
inline_array_contains(void *state, ItemPointer tid)
{
	const TidArray *array = state;
	const ItemPointerData *base = array->tids;
	uint64 number = tid_to_number(tid, TID_ALL_OFFSET_BITS);
	uint64 n = array->ntids;

	if (!spans(array, number))
		return false;

	while (n > 1)
	{
		uint64 half = n / 2;
		const ItemPointerData *middle = base + half;

		/* With no branch to predict, nothing else starts the next load. */
		n -= half;
		art_prefetch(base + n / 2);
		art_prefetch(middle + n / 2);
		base = get_number(middle) <= number ? middle : base;
	}
	return get_number(base) == number;
}

void
inline_array_iterate(Store *store, BlockVisitor visit, void *arg)
{
	const TidArray *array = store->state;
	BlockGatherer gatherer;

	gather_begin(&gatherer, visit, arg);
	for (uint64 i = 0; i < array->ntids; i++)
		gather_number(&gatherer, get_number(&array->tids[i]),
					  TID_ALL_OFFSET_BITS);
	gather_flush(&gatherer);
}

const StoreType array_inline_store = {
	.name = "array_inline",
	.description =
		"the array, with TIDs compared as integers by an inlined, branch-free binary search",
	.create = tid_array_create,
	.add_block = inline_array_add_block,
	.contains = inline_array_contains,
	.iterate = inline_array_iterate,
	.size = tid_array_size,
	.is_full = tid_array_is_full,
};
