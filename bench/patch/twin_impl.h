/*-------------------------------------------------------------------------
 *
 * twin_impl.h
 *	  One header as a tree of plain keys, and as a store of TIDs.
 *
 * Define PAGE_STORE as the store's variable, and what bench/rivals/tree_impl.h needs.
 *
 * The server's TidStore is compiled into the server, so we cannot put another tree
 * under it.  This store uses the tree in the same ways: a key for each block, values of
 * several sizes in a bump context, and small ones in the place of their pointer.
 *
 *-------------------------------------------------------------------------
 */
#ifndef BENCH_PATCH_TWIN_IMPL_H
#define BENCH_PATCH_TWIN_IMPL_H

#include "utils/memutils.h"

#include "bench/patch/twin.h"

__asm__(".text\n.p2align " CppAsString2(TWIN_ALIGN_BITS));

#define TREE_CORE
#include "bench/rivals/tree_impl.h"

/*
 * The head is a row of 16-bit fields.  The lowest has a bit that is the tree's, and
 * above it the number of words.  With no word, the other fields are the offsets.
 */
typedef struct PageEntry
{
	uintptr_t head;
	uint64 words[FLEXIBLE_ARRAY_MEMBER];
} PageEntry;

#define FIELD_BITS 16
#define HEAD_OFFSETS ((int) sizeof(uintptr_t) * BITS_PER_BYTE / FIELD_BITS - 1)
#define MAX_WORDS (MaxOffsetNumber / BITS_PER_VALUE + 1)

static inline int
entry_words(const PageEntry *entry)
{
	return (uint16) entry->head >> 1;
}

/* InvalidOffsetNumber beyond the last. */
static inline OffsetNumber
entry_offset(const PageEntry *entry, int i)
{
	return (OffsetNumber) (entry->head >> (i + 1) * FIELD_BITS);
}

#define RT_PREFIX pages
#define RT_SCOPE static inline
#define RT_DECLARE
#define RT_DEFINE
#define RT_VALUE_TYPE PageEntry
#define RT_VARLEN_VALUE_SIZE(entry) \
	(offsetof(PageEntry, words) + entry_words(entry) * sizeof(uint64))
#define RT_RUNTIME_EMBEDDABLE_VALUE
#include TREE_HEADER

static void *
page_store_create(Store *store)
{
	return pages_create(
		BumpContextCreate(store->context, "pages", ALLOCSET_DEFAULT_SIZES));
}

static void
page_store_add_block(Store *store, BlockNumber block, OffsetNumber *offsets,
					 int noffsets)
{
	uint64 room[1 + MAX_WORDS];
	PageEntry *entry = (PageEntry *) room;

	if (noffsets <= HEAD_OFFSETS)
	{
		entry->head = 0;
		for (int i = 0; i < noffsets; i++)
			entry->head |= (uintptr_t) offsets[i] << (i + 1) * FIELD_BITS;
	}
	else
	{
		int nwords = offsets[noffsets - 1] / BITS_PER_VALUE + 1;

		Assert(nwords <= MAX_WORDS);
		entry->head = nwords << 1;
		memset(entry->words, 0, nwords * sizeof(uint64));
		for (int i = 0; i < noffsets; i++)
			entry->words[offsets[i] / BITS_PER_VALUE] |=
				UINT64CONST(1) << offsets[i] % BITS_PER_VALUE;
	}
	pages_set(store->state, block, entry);
}

static bool
page_store_contains(void *state, ItemPointer tid)
{
	const PageEntry *entry =
		pages_find(state, ItemPointerGetBlockNumberNoCheck(tid));
	OffsetNumber offset = ItemPointerGetOffsetNumberNoCheck(tid);
	bool found = false;

	if (entry == NULL)
		return false;
	if (entry_words(entry) > 0)
		return offset / BITS_PER_VALUE < entry_words(entry) &&
			   entry->words[offset / BITS_PER_VALUE] >> offset % BITS_PER_VALUE &
				   1;
	for (int i = 0; i < HEAD_OFFSETS; i++)
		found |= entry_offset(entry, i) == offset;
	return found;
}

static void
page_store_iterate(Store *store, BlockVisitor visit, void *arg)
{
	pages_iter *iter = pages_begin_iterate(store->state);
	OffsetNumber offsets[HEAD_OFFSETS + MAX_WORDS * BITS_PER_VALUE];
	const PageEntry *entry;
	uint64 block;

	while ((entry = pages_iterate_next(iter, &block)) != NULL)
	{
		int n = 0;

		while (n < HEAD_OFFSETS &&
			   (offsets[n] = entry_offset(entry, n)) != InvalidOffsetNumber)
			n++;

		/* A faulty tree can return anything. */
		for (int i = 0; i < Min(entry_words(entry), MAX_WORDS); i++)
			n += offsets_from_bits(entry->words[i], i * BITS_PER_VALUE,
								   &offsets[n]);
		visit(arg, block, offsets, n);
	}
	pages_end_iterate(iter);
}

const StoreType PAGE_STORE = {
	.name = TREE_NAME,
	.any_order = true,
	.create = page_store_create,
	.add_block = page_store_add_block,
	.contains = page_store_contains,
	.iterate = page_store_iterate,
};

#endif /* BENCH_PATCH_TWIN_IMPL_H */
