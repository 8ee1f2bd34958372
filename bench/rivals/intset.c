/*-------------------------------------------------------------------------
 *
 * intset.c
 *	  The store "intset": the server's IntegerSet.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "lib/integerset.h"
#include "utils/memutils.h"

#include "bench/rivals/types.h"
#include "common/compat.h"

/* As GiST vacuum keeps its sets.  An AllocSet would about double the size. */
#define INTSET_BLOCK_SIZE (16 * 1024)

typedef struct TidIntegerSet
{
	IntegerSet *set;
	int offset_bits;
} TidIntegerSet;

static void *
integer_set_create(Store *store)
{
	TidIntegerSet *tids = palloc(sizeof(TidIntegerSet));
	MemoryContext old_context = MemoryContextSwitchTo(compat_generation_context(
		store->context, "integer set", INTSET_BLOCK_SIZE));

	tids->set = intset_create();
	tids->offset_bits = tid_offset_bits(store->params.max_offset);
	MemoryContextSwitchTo(old_context);
	return tids;
}

static void
integer_set_add_block(Store *store, BlockNumber block, OffsetNumber *offsets,
					  int noffsets)
{
	const TidIntegerSet *tids = store->state;

	for (int i = 0; i < noffsets; i++)
		intset_add_member(tids->set,
						  tid_number(block, offsets[i], tids->offset_bits));
}

static bool
integer_set_contains(void *state, ItemPointer tid)
{
	const TidIntegerSet *tids = state;

	return intset_is_member(tids->set, tid_to_number(tid, tids->offset_bits));
}

static void
integer_set_iterate(Store *store, BlockVisitor visit, void *arg)
{
	const TidIntegerSet *tids = store->state;
	BlockGatherer gatherer;
	uint64 number;

	gather_begin(&gatherer, visit, arg);
	intset_begin_iterate(tids->set);
	while (intset_iterate_next(tids->set, &number))
		gather_number(&gatherer, number, tids->offset_bits);
	gather_flush(&gatherer);
}

const StoreType intset_store = {
	.name = "intset",
	.description = "the server's IntegerSet, in a generation context",
	.create = integer_set_create,
	.add_block = integer_set_add_block,
	.contains = integer_set_contains,
	.iterate = integer_set_iterate,
};
