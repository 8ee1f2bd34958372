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

#include "bench/buffers/table.h"
#include "bench/rivals/store.h"

/* A multiple of any size of page. */
#define ADDRESS_ALIGN ((uintptr_t) 2 * 1024 * 1024)

typedef struct Entry
{
	PageTag tag;
	int buffer;
} Entry;

/* The start of the segment.  The hash table's header follows. */
typedef struct HashTableRoot
{
	LWLockPadded locks[NUM_BUFFER_PARTITIONS];
} HashTableRoot;

typedef struct HashTable
{
	dsm_segment *segment;
	HashTableRoot *root;
	HTAB *hash;
	size_t bytes; /* of the segment that are in use; the creator's only */
} HashTable;

/* dynahash's allocator has no argument.  It is set only while a table is created. */
static HashTable *being_created = NULL;

/* With NULL, dynahash borrows from another of its free lists. */
static void *
#if PG_VERSION_NUM >= 190000
allocate_shared(Size size, void *arg)
#else
allocate_shared(Size size)
#endif
{
	HashTable *table = being_created;
	char *memory;

	if (table == NULL ||
		table->bytes + size > dsm_segment_map_length(table->segment))
		return NULL;
	memory = (char *) table->root + table->bytes;
	table->bytes += CACHELINEALIGN(size);
	return memory;
}

static size_t
hash_least_bytes(int nbuffers)
{
	return sizeof(HashTableRoot) +
		   hash_estimate_size(nbuffers + NUM_BUFFER_PARTITIONS, sizeof(Entry));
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

static void
open_hash(HashTable *table, int nbuffers, bool create)
{
	long nentries = nbuffers + NUM_BUFFER_PARTITIONS;
	int flags =
		HASH_ELEM | HASH_BLOBS | HASH_PARTITION | HASH_SHARED_MEM | HASH_ALLOC;
	HASHCTL control = {
		.keysize = sizeof(PageTag),
		.entrysize = sizeof(Entry),
		.num_partitions = NUM_BUFFER_PARTITIONS,
		.alloc = allocate_shared,
		.hctl = (HASHHDR *) (table->root + 1),
	};

	table->bytes = sizeof(HashTableRoot);

	/* Before 19, the header and the directory are not taken from the allocator. */
#if PG_VERSION_NUM < 190000
	flags |= HASH_DIRSIZE;
	control.dsize = control.max_dsize = hash_select_dirsize(nentries);
	table->bytes += CACHELINEALIGN(hash_get_shared_size(&control, flags));
#endif
	PG_TRY();
	{
		being_created = create ? table : NULL;
		table->hash = hash_create("bench_buffer_map", nentries, &control,
								  create ? flags : flags | HASH_ATTACH);
	}
	PG_FINALLY();
	{
		being_created = NULL;
	}
	PG_END_TRY();
	on_dsm_detach(table->segment, free_handle, PointerGetDatum(table->hash));
}

static void *
hash_table_create(TableHandle *handle, int lane)
{
	HashTable *table = palloc0(sizeof(HashTable));

	/* The estimate leaves out the alignment of the pieces. */
	size_t size =
		hash_least_bytes(handle->nbuffers) * 33 / 32 + 64 * PG_CACHE_LINE_SIZE;

	table->segment = dsm_create(size, 0);
	table->root = dsm_segment_address(table->segment);
	if (handle->is_for_workers)
	{
		/* Far below the server's shared memory, around which each process maps its own things. */
		uintptr_t address = (uintptr_t) MainLWLockArray / 8 * 7;

		table->root = map_again(
			table->segment, (void *) (TYPEALIGN(ADDRESS_ALIGN, address) +
									  lane * TYPEALIGN(ADDRESS_ALIGN, size)));
	}
	handle->memory = dsm_segment_handle(table->segment);
	handle->address = table->root;

	for (int i = 0; i < NUM_BUFFER_PARTITIONS; i++)
		LWLockInitialize(&table->root->locks[i].lock, store_tranche_id());
	open_hash(table, handle->nbuffers, true);
	return table;
}

static void *
hash_table_attach(const TableHandle *handle)
{
	HashTable *table = palloc0(sizeof(HashTable));

	table->segment = dsm_attach(handle->memory);
	if (table->segment == NULL)
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("could not attach to the hash table's shared memory"));
	table->root = map_again(table->segment, handle->address);
	open_hash(table, handle->nbuffers, false);
	return table;
}

static void
hash_table_detach(void *table)
{
	dsm_detach(((HashTable *) table)->segment);
}

static size_t
hash_table_bytes(void *table)
{
	return ((HashTable *) table)->bytes;
}

/* Returns the tag's hash code in *code. */
static inline LWLock *
lock_partition(const HashTable *table, const PageTag *tag, LWLockMode mode,
			   uint32 *code)
{
	LWLock *lock;

	*code = get_hash_value(table->hash, tag);
	lock = &table->root->locks[*code % NUM_BUFFER_PARTITIONS].lock;
	LWLockAcquire(lock, mode);
	return lock;
}

static int
hash_look_up(void *arg, const PageTag *tag)
{
	const HashTable *table = arg;
	uint32 code;
	LWLock *lock = lock_partition(table, tag, LW_SHARED, &code);
	const Entry *entry =
		hash_search_with_hash_value(table->hash, tag, code, HASH_FIND, NULL);
	int buffer = entry != NULL ? entry->buffer : NO_BUFFER;

	LWLockRelease(lock);
	return buffer;
}

static bool
hash_insert(void *arg, const PageTag *tag, int buffer)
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
hash_remove(void *arg, const PageTag *tag)
{
	const HashTable *table = arg;
	uint32 code;
	bool found;
	LWLock *lock = lock_partition(table, tag, LW_EXCLUSIVE, &code);

	hash_search_with_hash_value(table->hash, tag, code, HASH_REMOVE, &found);
	LWLockRelease(lock);
	return found;
}

/* A hash table cannot find a relation's pages, so the server looks at every buffer. */
static int
hash_drop(void *table, RelationName relation, const Pool *pool)
{
	Descriptor *end = pool->descriptors + pool->nbuffers;
	int count = 0;

	for (Descriptor *descriptor = pool->descriptors; descriptor < end;
		 descriptor++)
	{
		if (same_relation(descriptor->page.tag.relation, relation) &&
			descriptor->is_valid)
		{
			CHECK_FOR_INTERRUPTS();
			descriptor->is_valid = false;
			count += hash_remove(table, &descriptor->page.tag);
		}
	}
	return count;
}

const TableType dynahash_table = {
	.name = "dynahash",
	.least_bytes = hash_least_bytes,
	.create = hash_table_create,
	.attach = hash_table_attach,
	.detach = hash_table_detach,
	.bytes = hash_table_bytes,
	.look_up = hash_look_up,
	.look_up_afresh = hash_look_up,
	.insert = hash_insert,
	.remove = hash_remove,
	.drop = hash_drop,
};
