/*-------------------------------------------------------------------------
 *
 * store.h
 *	  The interface to every dead-TID store, ours and the rivals.
 *
 * A store lives as VACUUM's does: blocks are added in ascending order until it
 * is full, then it is sealed, probed, iterated and destroyed.  A new rival is
 * a StoreType in a file of its own, and a line in registry.c.  One from outside
 * the project uses REGISTER_STORE instead: see docs/benchmarking.md.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_RIVALS_STORE_H
#define BENCH_RIVALS_STORE_H

#include "fmgr.h"
#include "nodes/pg_list.h"
#include "storage/itemptr.h"
#include "utils/dsa.h"

#include "bench/rivals/tid.h"
#include "common/tranche.h"

/* No store can have this name: it is the baseline's, when that runs a second time. */
#define CONTROL_NAME "control"

typedef struct Store Store;

/* What a store may know beforehand. */
typedef struct StoreParams
{
	size_t work_mem;		 /* 0: never full */
	size_t memory_limit;	 /* not to be allocated beyond; 0: no limit */
	BlockNumber first_block; /* all blocks to be added lie in this range */
	BlockNumber last_block;
	OffsetNumber max_offset; /* of any dead TID or probe */
	uint64 expected_tids;	 /* at most so many are added; 0 if unknown */
	uint64 expected_blocks;
	bool random_order; /* the blocks will not ascend */
	bool probes_in_order; /* most are for the block of the one before, or the next */

	/* 0 unless workers will attach.  Then it differs between stores that are alive together. */
	int shared_number;
} StoreParams;

typedef bool (*StoreContains)(void *state, ItemPointer tid);

/* What another process needs to find a shared store. */
typedef struct StoreHandle
{
	dsa_handle area;
	dsa_pointer pointer;
} StoreHandle;

typedef struct SharedStoreOps
{
	dsa_area *(*get_area)(const Store *store);
	dsa_pointer (*get_pointer)(const Store *store);
	void *(*attach)(StoreHandle handle);
	void (*detach)(Store *store);
	void (*lock)(Store *store, bool exclusive);
	void (*unlock)(Store *store);

	/*
	 * Optional.  From here until the store is sealed, this process's add_block needs no
	 * lock, and what it adds need not be visible.
	 */
	void (*begin_writing)(Store *store);
} SharedStoreOps;

typedef struct StoreType
{
	const char *name;
	const char *description;
	const char *needs; /* what this build lacks for it, or NULL */
	bool any_order;	   /* takes blocks in any order */
	bool unchecked;	   /* only for "none", which gives no right answers */

	/*
	 * Returns the state.  Only a handle goes in the current context, which is
	 * store->context; the data goes in children of it.
	 */
	void *(*create)(Store *store);
	void (*add_block)(Store *store, BlockNumber block, OffsetNumber *offsets,
					  int noffsets);

	/* Takes the bare state, so that it can be the rival's own function. */
	StoreContains contains;

	/* Visits the blocks in ascending order. */
	void (*iterate)(Store *store, BlockVisitor visit, void *arg);

	/* The rest are optional. */
	void (*seal)(Store *store);
	void (*contains_batch)(void *state, const ItemPointerData *tids, int ntids,
						   bool *results);
	size_t (*usage)(const Store *store); /* default: size */
	size_t (*size)(const Store *store);	 /* default: what the allocator holds */
	bool (*is_full)(Store *store,
					BlockNumber next_block); /* default: usage > work_mem */
	void (*destroy)(Store *store);			 /* frees what is not in context */
	const SharedStoreOps *shared;

	/*
	 * For a shared map.  It gets store->area, which goes with it.  Every process calls
	 * create and destroy, and the first sets store->root for the others.
	 */
	bool has_area;
} StoreType;

struct Store
{
	const StoreType *type;
	StoreParams params;
	MemoryContext context;
	size_t handle_bytes; /* of the context while it is empty */
	dsa_area *area;		 /* if the type has_area */
	dsa_pointer root;
	void *state;
	void *writer;  /* for a store that has such a thing apart from its state */
	uint64 ntids;  /* added by this process */
	bool attached; /* created by another process */
	bool over_limit; /* an allocation was refused; it can only be destroyed */
};

/* registry.c */
extern List *store_types(void);
extern const StoreType *store_type_by_name(const char *typed);
extern List *arg_store_types(FunctionCallInfo fcinfo, int argno,
							 bool shared_only);
extern bool is_user_store(const StoreType *type);
extern bool have_user_code; /* of scripts/bench --store or --patch */

typedef struct UserStore
{
	const StoreType *type;
	struct UserStore *next;
} UserStore;

extern void register_user_store(UserStore *entry);

/* For a file of scripts/bench --store.  It takes effect when the library loads. */
#define REGISTER_STORE(variable) \
	static UserStore variable##_entry; \
	__attribute__((constructor)) static void register_##variable(void) \
	{ \
		variable##_entry.type = &(variable); \
		register_user_store(&variable##_entry); \
	} \
	extern int no_such_variable

/* store.c */
extern Store *store_create(const StoreType *type, const StoreParams *params);
extern Store *store_attach(const StoreType *type, StoreHandle handle);
extern StoreHandle store_get_handle(const Store *store);
extern void store_destroy(Store *store);
extern void store_seal(Store *store);
extern bool store_is_full(Store *store, BlockNumber next_block);
extern size_t store_usage(const Store *store);
extern size_t store_size(const Store *store);

/* For the stores' own use. */
extern MemoryContext store_data_context(Store *store);
extern bool store_may_allocate(Store *store, double bytes);
extern void *store_grow_array(Store *store, MemoryContext context, void *array,
							  uint64 *capacity, uint64 needed, size_t size);
extern void *palloc0_interruptible(MemoryContext context, size_t bytes);

/* The offsets must ascend, and there must be at least one. */
static inline void
store_add_block(Store *store, BlockNumber block, OffsetNumber *offsets,
				int noffsets)
{
	store->type->add_block(store, block, offsets, noffsets);
	store->ntids += noffsets;
}

/* The max_bytes hint, for a store that takes one. */
static inline size_t
store_max_bytes(const Store *store)
{
	return store->params.work_mem != 0 ? store->params.work_mem :
										 (size_t) 1024 * 1024 * 1024;
}

#endif /* BENCH_RIVALS_STORE_H */
