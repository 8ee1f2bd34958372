/*-------------------------------------------------------------------------
 *
 * store.c
 *	  What all stores have in common: their life, size and when they are full.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "bench/rivals/store.h"
#include "common/compat.h"

static Store *
store_allocate(const StoreType *type)
{
	MemoryContext context = AllocSetContextCreate(
		CurrentMemoryContext, "dead TID store", ALLOCSET_SMALL_SIZES);
	Store *store = palloc0(sizeof(Store));

	MemoryContextSetIdentifier(context, type->name);
	store->type = type;
	store->context = context;
	store->handle_bytes = MemoryContextMemAllocated(context, false);
	return store;
}

Store *
store_create(const StoreType *type, const StoreParams *params)
{
	Store *store = store_allocate(type);
	MemoryContext old_context = MemoryContextSwitchTo(store->context);

	store->params = *params;
	if (type->has_area)
		store->area = dsa_create(store_tranche_id());
	store->state = type->create(store);
	MemoryContextSwitchTo(old_context);
	return store;
}

Store *
store_attach(const StoreType *type, StoreHandle handle)
{
	Store *store = store_allocate(type);
	MemoryContext old_context = MemoryContextSwitchTo(store->context);

	store->attached = true;
	store->root = handle.pointer;
	if (type->has_area)
		store->area = dsa_attach(handle.area);
	store->state =
		type->has_area ? type->create(store) : type->shared->attach(handle);
	MemoryContextSwitchTo(old_context);
	return store;
}

StoreHandle
store_get_handle(const Store *store)
{
	const SharedStoreOps *shared = store->type->shared;

	if (store->area != NULL)
		return (StoreHandle){dsa_get_handle(store->area), store->root};
	return (StoreHandle){dsa_get_handle(shared->get_area(store)),
						 shared->get_pointer(store)};
}

/* Destroy the store, or detach from it if another process created it. */
void
store_destroy(Store *store)
{
	if (store->attached && store->area == NULL)
		store->type->shared->detach(store);
	else if (store->type->destroy != NULL)
		store->type->destroy(store);
	if (store->area != NULL)
		dsa_detach(store->area);
	MemoryContextDelete(store->context);
	pfree(store);
}

/* Call this after the last block is added, and before the first lookup. */
void
store_seal(Store *store)
{
	if (store->type->seal != NULL && !store->over_limit)
		store->type->seal(store);
}

/*
 * Would VACUUM start an index pass before it adds the next block?  The default
 * is the rule of 17 and later.
 */
bool
store_is_full(Store *store, BlockNumber next_block)
{
	if (store->params.work_mem == 0 || store->ntids == 0)
		return false;
	if (store->type->is_full != NULL)
		return store->type->is_full(store, next_block);
	return store_usage(store) > store->params.work_mem;
}

/* The store's own account of its memory, which VACUUM compares to work_mem. */
size_t
store_usage(const Store *store)
{
	if (store->type->usage != NULL)
		return store->type->usage(store);
	return store_size(store);
}

/*
 * What the allocator holds for the store: DSA segments or context blocks.  We
 * ask the allocator and not the store, so that all are counted in one way.
 */
size_t
store_size(const Store *store)
{
	if (store->type->size != NULL)
		return store->type->size(store);
	if (store->type->shared == NULL && store->area == NULL)
		return MemoryContextMemAllocated(store->context, true) -
			   store->handle_bytes;
#ifdef HAVE_DSA_TOTAL_SIZE
	return dsa_get_total_size(store->area != NULL ?
								  store->area :
								  store->type->shared->get_area(store));
#else
	return store->type->usage(store);
#endif
}

MemoryContext
store_data_context(Store *store)
{
	return AllocSetContextCreate(store->context, "dead TID store data",
								 ALLOCSET_SMALL_SIZES);
}

static double
bytes_left(const Store *store)
{
	if (store->params.memory_limit == 0)
		return (double) MaxAllocHugeSize;
	return (double) store->params.memory_limit -
		   MemoryContextMemAllocated(store->context, true);
}

bool
store_may_allocate(Store *store, double bytes)
{
	if (bytes > bytes_left(store))
		store->over_limit = true;
	return !store->over_limit;
}

void *
store_grow_array(Store *store, MemoryContext context, void *array,
				 uint64 *capacity, uint64 needed, size_t size)
{
	uint64 spare;

	if (needed <= *capacity ||
		!store_may_allocate(store, (double) (needed - *capacity) * size))
		return array;

	spare = Min(*capacity, (uint64) (bytes_left(store) / size / 2));
	*capacity = Max(needed, *capacity + spare);
	if (array == NULL)
		return MemoryContextAllocHuge(context, *capacity * size);
	return repalloc_huge(array, *capacity * size);
}

/* Faulting in gigabytes takes seconds. */
void *
palloc0_interruptible(MemoryContext context, size_t bytes)
{
	const size_t step = 16 * 1024 * 1024;
	char *memory = MemoryContextAllocHuge(context, bytes);

	for (size_t done = 0; done < bytes; done += step)
	{
		CHECK_FOR_INTERRUPTS();
		memset(memory + done, 0, Min(step, bytes - done));
	}
	return memory;
}
