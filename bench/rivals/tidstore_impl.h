/*-------------------------------------------------------------------------
 *
 * tidstore_impl.h
 *	  The callbacks of a store that has the interface of the server's TidStore.
 *
 * Ours and the server's are driven by this same code.  Define TS(name) to give
 * the full name of a type or function, and TS_RESULT_HAS_OFFSETS if an
 * iteration's results need no decoding, then include this.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_RIVALS_TIDSTORE_IMPL_H
#define BENCH_RIVALS_TIDSTORE_IMPL_H

/* As serial or parallel VACUUM creates it. */
static void *
ts_create(Store *store)
{
	if (store->type->shared == NULL)
		return TS(CreateLocal)(store_max_bytes(store), true);
	return TS(CreateShared)(store_max_bytes(store), store_tranche_id());
}

static void
ts_destroy(Store *store)
{
	TS(Destroy)(store->state);
}

static inline void
ts_add_block(Store *store, BlockNumber block, OffsetNumber *offsets,
			 int noffsets)
{
	TS(SetBlockOffsets)(store->state, block, offsets, noffsets);
}

static void
ts_iterate(Store *store, BlockVisitor visit, void *arg)
{
	TS(Iter) *iter = TS(BeginIterate)(store->state);
	TS(IterResult) * result;

	while ((result = TS(IterateNext)(iter)) != NULL)
	{
#ifdef TS_RESULT_HAS_OFFSETS
		visit(arg, result->blkno, result->offsets, result->num_offsets);
#else
		OffsetNumber offsets[MaxOffsetNumber];

		visit(arg, result->blkno, offsets,
			  TS(GetBlockOffsets)(result, offsets, lengthof(offsets)));
#endif
	}
	TS(EndIterate)(iter);
}

/*
 * The two shared stores count differently.  The server's counts whole segments, of at
 * least 256kB, so with a smaller work_mem it makes a pass for each block.  Ours counts
 * only the bytes that it has taken from its area, so its size can exceed work_mem.
 */
static size_t
ts_usage(const Store *store)
{
	return TS(MemoryUsage)(store->state);
}

static dsa_area *
ts_get_area(const Store *store)
{
	return TS(GetDSA)(store->state);
}

static dsa_pointer
ts_get_pointer(const Store *store)
{
	return TS(GetHandle)(store->state);
}

static void *
ts_attach(StoreHandle handle)
{
	return TS(Attach)(handle.area, handle.pointer);
}

static void
ts_detach(Store *store)
{
	TS(Detach)(store->state);
}

static void
ts_lock(Store *store, bool exclusive)
{
	if (exclusive)
		TS(LockExclusive)(store->state);
	else
		TS(LockShare)(store->state);
}

static void
ts_unlock(Store *store)
{
	TS(Unlock)(store->state);
}

/* For a SharedStoreOps's initializer. */
#define TS_SHARED_OPS \
	.get_area = ts_get_area, .get_pointer = ts_get_pointer, \
	.attach = ts_attach, .detach = ts_detach, .lock = ts_lock, \
	.unlock = ts_unlock

/* For a StoreType's initializer; add .create and .add_block. */
#define TS_CALLBACKS \
	.any_order = true, .contains = (StoreContains) TS(IsMember), \
	.iterate = ts_iterate, .usage = ts_usage, .destroy = ts_destroy

#endif /* BENCH_RIVALS_TIDSTORE_IMPL_H */
