/*-------------------------------------------------------------------------
 *
 * store.h
 *	  The interface to every dead-TID store, ours and the rivals.
 *
 * A store lives as VACUUM's does: blocks are added in ascending order until it
 * is full, then it is sealed, probed, iterated and destroyed.  Each index pass
 * gets a new store.  Several stores of one type can exist at once, so they must
 * keep no state in global variables.
 *
 * A new rival is a StoreType in a file of its own, with a line in types.h and
 * one in registry.c.  The pgTAP tests then check it against the others.  One
 * from outside the project uses REGISTER_STORE instead: see docs/benchmarking.md.
 * tid.h has helpers that turn TIDs into numbers, and numbers back into blocks.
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

/*
 * For a store in a DSA area of its own.  The leader creates it, and workers
 * attach to it.  Each worker adds some of the blocks and calls seal.  When all
 * have done so, they look up TIDs without the lock.
 */
typedef struct SharedStoreOps
{
	/* These two make up the StoreHandle. */
	dsa_area *(*get_area)(const Store *store);
	dsa_pointer (*get_pointer)(const Store *store);

	/* A worker calls these in place of create and destroy.  Its params are zero. */
	void *(*attach)(StoreHandle handle);
	void (*detach)(Store *store);

	/* A worker holds the lock exclusively while it adds blocks. */
	void (*lock)(Store *store, bool exclusive);
	void (*unlock)(Store *store);

	/*
	 * Optional.  From here until the store is sealed, this process's add_block needs no
	 * lock, and what it adds need not be visible.
	 */
	void (*begin_writing)(Store *store);
} SharedStoreOps;

/* A store needs a name, create, add_block, contains and iterate. */
typedef struct StoreType
{
	/* Lower-case letters, digits and underscores.  No other store may have it. */
	const char *name;

	/* bench_stores() shows this. */
	const char *description;

	/* If this build cannot run the store, what it lacks.  Otherwise NULL. */
	const char *needs;

	/*
	 * True if add_block takes blocks in any order.  Other stores are left out
	 * where the blocks come at random, or from more than one worker.
	 */
	bool any_order;

	/* Only for the store "none", whose answers are not checked. */
	bool unchecked;

	/*
	 * Makes an empty store, and returns what is to be store->state.  Allocate
	 * only a small struct in the current context, which is store->context.  The
	 * data goes in children of that: see store_data_context.
	 */
	void *(*create)(Store *store);

	/*
	 * Adds the dead TIDs of one block.  Each block comes only once, with one or
	 * more offsets in ascending order.  Do not change or keep that array.
	 */
	void (*add_block)(Store *store, BlockNumber block, OffsetNumber *offsets,
					  int noffsets);

	/*
	 * Tells whether a TID was added.  It is called only on a store that is sealed
	 * and not empty.  It takes the bare state, so that it can be the rival's own
	 * function.
	 */
	StoreContains contains;

	/*
	 * Calls visit(arg, block, offsets, noffsets) for each block.  Blocks and
	 * offsets must ascend.  It can be called several times, but no lookup follows.
	 */
	void (*iterate)(Store *store, BlockVisitor visit, void *arg);

	/* The rest are optional. */

	/* Runs after the last block is added.  Its time counts as a part of the load. */
	void (*seal)(Store *store);

	/*
	 * Sets results[i] to whether tids[i] was added.  It is timed in place of
	 * contains, and gets up to an index page's TIDs at a time.
	 */
	void (*contains_batch)(void *state, const ItemPointerData *tids, int ntids,
						   bool *results);

	/* The bytes that count against work_mem.  The default is the size. */
	size_t (*usage)(const Store *store);

	/*
	 * The bytes that are reported, and held to memory_limit.  The default is what
	 * the store's contexts hold, or the segments of its DSA area.  Before 17 an
	 * area cannot tell its size, so a shared store must have this or usage.
	 */
	size_t (*size)(const Store *store);

	/*
	 * Tells whether an index pass must come before that block is added.  It is
	 * asked only if there is a work_mem and the store is not empty.  By default,
	 * a store is full once its usage exceeds work_mem.
	 */
	bool (*is_full)(Store *store, BlockNumber next_block);

	/* Frees whatever is outside store->context and its children. */
	void (*destroy)(Store *store);

	/* With this, the store also runs in bench_vacuum_parallel(). */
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

/* The following are for the stores' own use. */

/*
 * Makes a new context for the store's data, suited to a few big allocations.
 * What it holds counts as the store's size, and is freed with the store.
 */
extern MemoryContext store_data_context(Store *store);

/*
 * Ask this before a big allocation.  If the bytes do not fit in memory_limit, it
 * sets store->over_limit and returns false.  Then just return, also from further
 * calls of add_block: the store will not be sealed or read.  A store that grows
 * in small steps need not ask, since its caller watches its size.
 */
extern bool store_may_allocate(Store *store, double bytes);

/*
 * Makes room for "needed" elements of "size" bytes, and returns the array, which
 * may have moved.  Start with a NULL array and a *capacity of 0.  It asks
 * store_may_allocate, so check store->over_limit afterwards.
 */
extern void *store_grow_array(Store *store, MemoryContext context, void *array,
							  uint64 *capacity, uint64 needed, size_t size);

/* Allocates zeroed memory, which may exceed 1GB, and can be cancelled meanwhile. */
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
