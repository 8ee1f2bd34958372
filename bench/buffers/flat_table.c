/*-------------------------------------------------------------------------
 *
 * flat_table.c
 *	  Buffer mapping with open addressing: a flat array for each of 128 partitions.
 *
 * This kind of table was proposed on pgsql-hackers in 2026 to replace dynahash.  It has the
 * same locks.  But an entry lies in the array itself, so a lookup mostly takes one cache
 * miss, and that starts before the lock is taken.  Hashing and comparing are inlined.
 *
 * A search goes on from the tag's home to the next empty entry.  A delete closes its gap,
 * so the table does not age.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "storage/lwlock.h"

#include "bench/buffers/tags.h"
#include "common/mix.h"
#include "radixtree/port.h"

/* A partition is half full on average, which takes the memory that dynahash does. */
#define ENTRIES_A_BUFFER 2
#define EXTRA_ENTRIES 64

typedef struct Entry
{
	PageTag tag;
	uint32 buffer; /* plus one; 0 if the entry is empty */
} Entry;

typedef struct FlatShared
{
	LWLockPadded locks[NUM_BUFFER_PARTITIONS];
	uint32 partition_entries;
	Entry entries[FLEXIBLE_ARRAY_MEMBER];
} FlatShared;

typedef struct FlatTable
{
	FlatShared *shared;
	uint32 partition_entries;
	size_t bytes;
} FlatTable;

/* Where a search is. */
typedef struct Probe
{
	LWLock *lock;
	Entry *entries; /* of the partition */
	uint32 at;
} Probe;

static void *
flat_create(Store *store)
{
	FlatTable *table = palloc0(sizeof(FlatTable));

	if (!store->attached)
	{
		table->partition_entries = store->params.expected_tids *
									   ENTRIES_A_BUFFER / NUM_BUFFER_PARTITIONS +
								   EXTRA_ENTRIES;
		table->bytes = offsetof(FlatShared, entries) +
					   (size_t) table->partition_entries *
						   NUM_BUFFER_PARTITIONS * sizeof(Entry);
		if (!store_may_allocate(store, table->bytes))
			return table;
		store->root = dsa_allocate_extended(store->area, table->bytes,
											DSA_ALLOC_HUGE | DSA_ALLOC_ZERO);
	}
	table->shared = dsa_get_address(store->area, store->root);
	if (store->attached)
		table->partition_entries = table->shared->partition_entries;
	else
	{
		table->shared->partition_entries = table->partition_entries;
		for (int i = 0; i < NUM_BUFFER_PARTITIONS; i++)
			LWLockInitialize(&table->shared->locks[i].lock, store_tranche_id());
	}
	return table;
}

static size_t
flat_size(const Store *store)
{
	return ((FlatTable *) store->state)->bytes;
}

static inline uint64
hash_tag(const PageTag *tag)
{
	uint64 place =
		(uint64) tag->relation.tablespace << 32 | tag->relation.database;

	return rng_mix((place + tag->fork) * UINT64CONST(0x9E3779B97F4A7C15) +
				   ((uint64) tag->relation.file << 32 | tag->block));
}

/* With no division. */
static inline uint32
home_of(const FlatTable *table, uint64 hash)
{
	return (hash >> 32) * table->partition_entries >> 32;
}

static inline uint32
next_place(const FlatTable *table, uint32 at)
{
	return at + 1 < table->partition_entries ? at + 1 : 0;
}

/* Lock the tag's partition, and go to its entry, or to the empty one that it would get. */
static pg_always_inline Probe
find_entry(const FlatTable *table, const PageTag *tag, LWLockMode mode)
{
	uint64 hash = hash_tag(tag);
	Size partition = hash % NUM_BUFFER_PARTITIONS;
	Probe probe = {&table->shared->locks[partition].lock,
				   &table->shared->entries[partition * table->partition_entries],
				   home_of(table, hash)};
	uint32 home = probe.at;

	art_prefetch(&probe.entries[home]);
	art_prefetch(&probe.entries[home + 1].buffer);
	LWLockAcquire(probe.lock, mode);
	while (probe.entries[probe.at].buffer != 0 &&
		   memcmp(&probe.entries[probe.at].tag, tag, sizeof(PageTag)) != 0)
	{
		probe.at = next_place(table, probe.at);
		if (unlikely(probe.at == home))
			elog(ERROR, "a partition of the flat hash table is full");
	}
	return probe;
}

static bool
flat_find(void *table, const void *tag, uint64 *buffer)
{
	Probe probe = find_entry(table, tag, LW_SHARED);
	uint32 found = probe.entries[probe.at].buffer;

	LWLockRelease(probe.lock);
	*buffer = found - 1;
	return found != 0;
}

static bool
flat_set(void *table, const void *tag, uint64 buffer)
{
	Probe probe = find_entry(table, tag, LW_EXCLUSIVE);
	bool found = probe.entries[probe.at].buffer != 0;

	probe.entries[probe.at] = (Entry){*(const PageTag *) tag, buffer + 1};
	LWLockRelease(probe.lock);
	return found;
}

static bool
flat_remove(void *arg, const void *tag)
{
	const FlatTable *table = arg;
	Probe probe = find_entry(table, tag, LW_EXCLUSIVE);
	Entry *entries = probe.entries;
	bool found = entries[probe.at].buffer != 0;
	uint32 gap = probe.at;

	entries[gap].buffer = 0;
	for (uint32 at = next_place(table, gap); found && entries[at].buffer != 0;
		 at = next_place(table, at))
	{
		/* An entry moves into the gap if its search passes that.  The differences wrap. */
		if (at - home_of(table, hash_tag(&entries[at].tag)) >= at - gap)
		{
			entries[gap] = entries[at];
			entries[at].buffer = 0;
			gap = at;
		}
	}
	LWLockRelease(probe.lock);
	return found;
}

static int
flat_drop(void *table, const Pool *pool, const RelationName *dropped)
{
	return pool_drop_by_scan(pool, *dropped, flat_remove, table);
}

const MapType tag_flat_map = {
	.store.name = "flat_hash",
	.store.create = flat_create,
	.store.size = flat_size,
	.store.has_area = true,
	.find = flat_find,
	.set = flat_set,
	.remove = flat_remove,
	.find_afresh = flat_find,
	.drop_relation = flat_drop,
};
