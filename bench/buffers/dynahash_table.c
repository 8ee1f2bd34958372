/*-------------------------------------------------------------------------
 *
 * dynahash_table.c
 *	  Buffer mapping as the server does it: a dynahash table with 128 partition locks.
 *
 * Its flags, sizes and use of the locks are those of buf_table.c and bufmgr.c.
 *
 * dynahash links its entries by address, so all processes must see them at the same
 * one.  The server's fixed shared memory has no room for us, and a dynamic segment is
 * mapped anywhere.  So each process maps the segment a second time, at the creator's
 * address.  That needs Linux.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <sys/mman.h>

#include "miscadmin.h"
#include "storage/lwlock.h"
#include "storage/shmem.h"
#include "utils/hsearch.h"

#include "bench/buffers/tags.h"

/* A multiple of any size of page. */
#define ADDRESS_ALIGN ((uintptr_t) 2 * 1024 * 1024)

typedef struct Entry
{
	PageTag tag;
	int buffer;
} Entry;

/* The segment starts with the locks.  The hash table's header follows. */
#define LOCKS_BYTES (NUM_BUFFER_PARTITIONS * sizeof(LWLockPadded))

/* The store's area holds only this. */
typedef struct Location
{
	dsm_handle segment;
	void *address;
} Location;

typedef struct HashTable
{
	dsm_segment *segment;
	LWLockPadded *locks;
	HTAB *hash;
	size_t bytes; /* of the segment that are in use; the creator's only */
} HashTable;

/*
 * Before 19, dynahash's allocator has no argument.  The creator's table has a fixed size,
 * so it allocates only while it is created.  In a worker these stay NULL.
 */
static char *free_start = NULL;
static char *free_end = NULL;

/* With NULL, dynahash borrows from another of its free lists. */
static void *
#if PG_VERSION_NUM >= 190000
allocate_shared(Size size, void *arg)
#else
allocate_shared(Size size)
#endif
{
	if (CACHELINEALIGN(size) > free_end - free_start)
		return NULL;
	free_start += CACHELINEALIGN(size);
	return free_start - CACHELINEALIGN(size);
}

static void
unmap_again(dsm_segment *segment, Datum address)
{
	munmap(DatumGetPointer(address), dsm_segment_map_length(segment));
}

/* Map the segment at that address too, until it is detached. */
static void *
map_again(dsm_segment *segment, void *address)
{
#ifdef MREMAP_FIXED
	size_t size = dsm_segment_map_length(segment);
	void *reserved;

	/* With min_dynamic_shared_memory, it may be in the fixed memory after all. */
	if (ShmemAddrIsValid(dsm_segment_address(segment)))
		return dsm_segment_address(segment);

	/* First as a hint, so that nothing of ours is replaced. */
	reserved =
		mmap(address, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (reserved != MAP_FAILED)
		on_dsm_detach(segment, unmap_again, PointerGetDatum(reserved));
	if (reserved != address ||
		mremap(dsm_segment_address(segment), 0, size,
			   MREMAP_MAYMOVE | MREMAP_FIXED, address) != address)
		ereport(
			ERROR, errcode(ERRCODE_INSUFFICIENT_RESOURCES),
			errmsg(
				"could not map the hash table at the same address in all processes"),
			errhint("With \"workers\" set to 0, one process does all the work."));
	return address;
#else
	ereport(
		ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
		errmsg("a hash table cannot be shared with workers on this platform"),
		errhint("With \"workers\" set to 0, one process does all the work."));
#endif
}

/* hash_create puts a shared table's handle in TopMemoryContext. */
static void
free_handle(dsm_segment *segment, Datum hash)
{
	pfree(DatumGetPointer(hash));
}

/* With no entries, this attaches. */
static void
open_hash(HashTable *table, long nentries)
{
	int flags = HASH_ELEM | HASH_BLOBS | HASH_PARTITION | HASH_SHARED_MEM |
				HASH_ALLOC | HASH_FIXED_SIZE | (nentries > 0 ? 0 : HASH_ATTACH);
	HASHCTL control = {
		.keysize = sizeof(PageTag),
		.entrysize = sizeof(Entry),
		.num_partitions = NUM_BUFFER_PARTITIONS,
		.alloc = allocate_shared,
		.hctl = (HASHHDR *) (table->locks + NUM_BUFFER_PARTITIONS),
	};

	/* Before 19, the header and the directory are not taken from the allocator. */
#if PG_VERSION_NUM < 190000
	if (nentries > 0)
	{
		flags |= HASH_DIRSIZE;
		control.dsize = control.max_dsize = hash_select_dirsize(nentries);
		allocate_shared(hash_get_shared_size(&control, flags));
	}
#endif
	table->hash = hash_create("bench_buffer_map", nentries, &control, flags);
	on_dsm_detach(table->segment, free_handle, PointerGetDatum(table->hash));
}

static void *
attach_table(HashTable *table, const Location *location)
{
	table->segment = dsm_attach(location->segment);
	if (table->segment == NULL)
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("could not attach to the hash table's shared memory"));
	table->locks = map_again(table->segment, location->address);
	open_hash(table, 0);
	return table;
}

static void *
hash_table_create(Store *store)
{
	HashTable *table = palloc0(sizeof(HashTable));
	long nentries = store->params.expected_tids + NUM_BUFFER_PARTITIONS;
	size_t size;

	if (store->attached)
		return attach_table(table, dsa_get_address(store->area, store->root));
	table->bytes = LOCKS_BYTES + hash_estimate_size(nentries, sizeof(Entry));
	if (!store_may_allocate(store, table->bytes))
		return table;

	/* The estimate leaves out the alignment of the pieces. */
	size = table->bytes * 33 / 32 + 64 * PG_CACHE_LINE_SIZE;
	table->segment = dsm_create(size, 0);
	table->locks = dsm_segment_address(table->segment);
	if (store->params.shared_number > 0)
	{
		/* Far below the server's shared memory, around which each process maps its own things. */
		uintptr_t address =
			TYPEALIGN(ADDRESS_ALIGN, (uintptr_t) MainLWLockArray / 8 * 7);

		address +=
			(store->params.shared_number - 1) * TYPEALIGN(ADDRESS_ALIGN, size);
		table->locks = map_again(table->segment, (void *) address);
	}

	for (int i = 0; i < NUM_BUFFER_PARTITIONS; i++)
		LWLockInitialize(&table->locks[i].lock, store_tranche_id());
	free_start = (char *) table->locks + LOCKS_BYTES;
	free_end = (char *) table->locks + size;
	open_hash(table, nentries);
	table->bytes = free_start - (char *) table->locks;

	store->root = dsa_allocate(store->area, sizeof(Location));
	*(Location *) dsa_get_address(store->area, store->root) =
		(Location){dsm_segment_handle(table->segment), table->locks};
	return table;
}

static void
hash_table_detach(Store *store)
{
	if (!store->over_limit)
		dsm_detach(((HashTable *) store->state)->segment);
}

static size_t
hash_table_size(const Store *store)
{
	return ((HashTable *) store->state)->bytes;
}

/* Returns the tag's hash code in *code. */
static inline LWLock *
lock_partition(const HashTable *table, const PageTag *tag, LWLockMode mode,
			   uint32 *code)
{
	LWLock *lock;

	*code = get_hash_value(table->hash, tag);
	lock = &table->locks[*code % NUM_BUFFER_PARTITIONS].lock;
	LWLockAcquire(lock, mode);
	return lock;
}

static bool
hash_find(void *arg, const void *tag, uint64 *buffer)
{
	const HashTable *table = arg;
	uint32 code;
	LWLock *lock = lock_partition(table, tag, LW_SHARED, &code);
	const Entry *entry =
		hash_search_with_hash_value(table->hash, tag, code, HASH_FIND, NULL);

	if (entry != NULL)
		*buffer = entry->buffer;
	LWLockRelease(lock);
	return entry != NULL;
}

static bool
hash_set(void *arg, const void *tag, uint64 buffer)
{
	const HashTable *table = arg;
	uint32 code;
	bool found;
	LWLock *lock = lock_partition(table, tag, LW_EXCLUSIVE, &code);
	Entry *entry =
		hash_search_with_hash_value(table->hash, tag, code, HASH_ENTER, &found);

	entry->buffer = buffer;
	LWLockRelease(lock);
	return found;
}

static bool
hash_remove(void *arg, const void *tag)
{
	const HashTable *table = arg;
	uint32 code;
	bool found;
	LWLock *lock = lock_partition(table, tag, LW_EXCLUSIVE, &code);

	hash_search_with_hash_value(table->hash, tag, code, HASH_REMOVE, &found);
	LWLockRelease(lock);
	return found;
}

static int
hash_drop(void *table, const Pool *pool, const RelationName *dropped)
{
	return pool_drop_by_scan(pool, *dropped, hash_remove, table);
}

const MapType tag_dynahash_map = {
	.store.name = "dynahash",
	.store.create = hash_table_create,
	.store.size = hash_table_size,
	.store.destroy = hash_table_detach,
	.store.has_area = true,
	.find = hash_find,
	.set = hash_set,
	.remove = hash_remove,
	.find_afresh = hash_find,
	.drop_relation = hash_drop,
};
