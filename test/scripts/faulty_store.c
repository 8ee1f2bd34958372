/* For store.sh: the example of the docs, and a shared store, with the fault that test.fault names. */
#include "../../docs/example_store.c"

#include "access/parallel.h"

#include "fault.h"
#include "rivals/types.h"

static void
faulty_add_block(Store *store, BlockNumber block, OffsetNumber *offsets, int n)
{
	if (has_fault("full_page") && n == MaxOffsetNumber)
		n--;
	if (has_fault("last_block") && block == MaxBlockNumber)
		block--;
	numbers_add_block(store, block, offsets, n);
}

static bool
faulty_contains(void *state, ItemPointer tid)
{
	BlockNumber block = ItemPointerGetBlockNumber(tid);
	OffsetNumber offset = ItemPointerGetOffsetNumber(tid);
	ItemPointerData asked = *tid;

	if (has_fault("low_byte"))
		asked.ip_posid = (uint8) offset;
	if (has_fault("high_block_bit") && block == 1U << 31)
		ItemPointerSetBlockNumber(&asked, 0);
	if (has_fault("one_live") && block == 777 && offset == 7)
		return true;
	if (has_fault("one_dead") && block == 0 && offset == 1)
		return false;
	if (has_fault("one_far") && block == 50001 && offset == 7)
		return true;
	return numbers_contain(state, &asked);
}

static void
faulty_contains_batch(void *state, const ItemPointerData *tids, int n,
					  bool *results)
{
	if (has_fault("odd_batch"))
		n &= ~1;
	for (int i = 0; i < n; i++)
		results[i] =
			faulty_contains(state, unconstify(ItemPointerData *, &tids[i]));
}

static bool
faulty_contains_singly(void *state, ItemPointer tid)
{
	if (has_fault("error"))
		elog(ERROR, "my own");
	return faulty_contains(state, tid) && !has_fault("singly");
}

static void
faulty_iterate(Store *store, BlockVisitor visit, void *arg)
{
	if (!has_fault("second_pass") || store->params.work_mem == 0 ||
		((Numbers *) store->state)->numbers[0] < 1 << TID_ALL_OFFSET_BITS)
		numbers_iterate(store, visit, arg);
}

static const StoreType faulty_store = {
	.name = "faulty",
	.description = "wrong on request",
	.create = numbers_create,
	.add_block = faulty_add_block,
	.contains = faulty_contains_singly,
	.contains_batch = faulty_contains_batch,
	.iterate = faulty_iterate,
};

REGISTER_STORE(faulty_store);

static StoreType faulty_shared_store;

static bool
shared_contains(void *state, ItemPointer tid)
{
	if (IsParallelWorker() && has_fault("crash_in_worker"))
		abort();
	return tidstore_shared_store.contains(state, tid) &&
		   !(IsParallelWorker() && has_fault("attached"));
}

__attribute__((constructor)) static void
define_shared_store(void)
{
	faulty_shared_store = tidstore_shared_store;
	faulty_shared_store.name = "faulty_shared";
	faulty_shared_store.any_order = false;
	faulty_shared_store.contains = shared_contains;
}

REGISTER_STORE(faulty_shared_store);
