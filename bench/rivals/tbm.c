/*-------------------------------------------------------------------------
 *
 * tbm.c
 *	  The store "tbm": a simplehash table from block to a fixed bitmap.
 *
 * This is the layout of the server's TIDBitmap, which has no membership test.
 * That one stops at MaxHeapTuplesPerPage; here a block with higher offsets
 * takes further entries, called parts.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "common/hashfn.h"
#include "miscadmin.h"

#include "bench/rivals/types.h"

#define WORDS_PER_PART ((MaxHeapTuplesPerPage + 63) / 64)
#define OFFSETS_PER_PART (WORDS_PER_PART * 64)
#define MIN_INITIAL_ENTRIES 128

typedef struct PartKey
{
	BlockNumber block;
	uint8 part;
} pg_attribute_packed() PartKey;

typedef struct PageEntry
{
	PartKey key;
	char status;
	uint64 words[WORDS_PER_PART];
} PageEntry;

#define SH_PREFIX page_table
#define SH_ELEMENT_TYPE PageEntry
#define SH_KEY_TYPE PartKey
#define SH_KEY key
#define SH_HASH_KEY(table, key) \
	murmurhash32((key).block ^ (uint32) (key).part << 24)
#define SH_EQUAL(table, a, b) ((a).block == (b).block && (a).part == (b).part)
#define SH_USE_NONDEFAULT_ALLOCATOR
#define SH_SCOPE static inline
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

static inline void *
page_table_allocate(page_table_hash *table, Size size)
{
	return palloc0_interruptible(table->ctx, size);
}

static inline void
page_table_free(page_table_hash *table, void *pointer)
{
	pfree(pointer);
}

static inline PartKey
part_key(BlockNumber block, OffsetNumber offset)
{
	PartKey key = {block, (OffsetNumber) (offset - 1) / OFFSETS_PER_PART};

	return key;
}

static inline uint32
bit_in_part(OffsetNumber offset)
{
	return (OffsetNumber) (offset - 1) % OFFSETS_PER_PART;
}

static void *
page_bitmaps_create(Store *store)
{
	uint64 entries = MIN_INITIAL_ENTRIES;

	/* The table is a power of two, and at most nine tenths full. */
	if (store->params.work_mem == 0)
		entries = Max(entries, store->params.expected_blocks);
	if (!store_may_allocate(store, (double) pg_nextpower2_64(entries * 10 / 9) *
									   sizeof(PageEntry)))
		return NULL;
	return page_table_create(store_data_context(store),
							 Min(entries, PG_UINT32_MAX), NULL);
}

static void
page_bitmaps_add_block(Store *store, BlockNumber block, OffsetNumber *offsets,
					   int noffsets)
{
	page_table_hash *table = store->state;
	PageEntry *entry = NULL;

	if (store->over_limit)
		return;

	for (int i = 0; i < noffsets; i++)
	{
		PartKey key = part_key(block, offsets[i]);
		uint32 bit = bit_in_part(offsets[i]);
		bool found;

		if (entry == NULL || entry->key.part != key.part)
		{
			if (table->members >= table->grow_threshold &&
				!store_may_allocate(store, 2.0 * table->size * sizeof(PageEntry)))
				return;
			entry = page_table_insert(table, key, &found);
			memset(entry->words, 0, sizeof(entry->words));
		}
		entry->words[bit / 64] |= UINT64CONST(1) << (bit % 64);
	}
}

/* Make sure that there will be room to sort. */
static void
page_bitmaps_seal(Store *store)
{
	const page_table_hash *table = store->state;

	store_may_allocate(store, (double) table->members * sizeof(uint64));
}

static bool
page_bitmaps_contains(void *state, ItemPointer tid)
{
	OffsetNumber offset = ItemPointerGetOffsetNumberNoCheck(tid);
	const PageEntry *entry = page_table_lookup(
		state, part_key(ItemPointerGetBlockNumberNoCheck(tid), offset));
	uint32 bit = bit_in_part(offset);

	return entry != NULL && (entry->words[bit / 64] >> (bit % 64)) & 1;
}

static void
page_bitmaps_iterate(Store *store, BlockVisitor visit, void *arg)
{
	page_table_hash *table = store->state;
	uint64 *keys = MemoryContextAllocHuge(CurrentMemoryContext,
										  table->members * sizeof(uint64));
	uint64 n = 0;
	const PageEntry *entry;
	page_table_iterator scan;
	BlockGatherer gatherer;

	page_table_start_iterate(table, &scan);
	while ((entry = page_table_iterate(table, &scan)) != NULL)
	{
		CHECK_FOR_INTERRUPTS();
		keys[n++] = (uint64) entry->key.block << BITS_PER_BYTE | entry->key.part;
	}
	sort_tid_numbers(keys, n);

	gather_begin(&gatherer, visit, arg);
	for (uint64 i = 0; i < n; i++)
	{
		PartKey key = {keys[i] >> BITS_PER_BYTE, (uint8) keys[i]};

		entry = page_table_lookup(table, key);
		for (int word = 0; word < WORDS_PER_PART; word++)
			gather_bits(&gatherer, key.block,
						key.part * OFFSETS_PER_PART + word * 64 + 1,
						entry->words[word]);
	}
	gather_flush(&gatherer);
	pfree(keys);
}

const StoreType tbm_store = {
	.name = "tbm",
	.description =
		"a simplehash table from block to a fixed page bitmap, the layout of TIDBitmap",
	.any_order = true,
	.create = page_bitmaps_create,
	.add_block = page_bitmaps_add_block,
	.seal = page_bitmaps_seal,
	.contains = page_bitmaps_contains,
	.iterate = page_bitmaps_iterate,
};
