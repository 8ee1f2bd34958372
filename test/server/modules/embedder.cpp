/*-------------------------------------------------------------------------
 *
 * embedder.cpp
 *	  Every kind of tree, the TidStore and the bitmap, from C++.
 *
 * The first of our headers is the one that brings in the server's, so TIDSTORE_FIRST
 * and TIDBITMAP_FIRST change their order.
 *
 *-------------------------------------------------------------------------
 */
// clang-format off
extern "C" {
#include "postgres.h"

#include "fmgr.h"

PG_MODULE_MAGIC;
PG_FUNCTION_INFO_V1(embedder);
}
// clang-format on

#ifdef TIDSTORE_FIRST
#include "tidstore.h"
#endif
#ifdef TIDBITMAP_FIRST
#include "tidbitmap.h"
#endif

typedef struct Triple
{
	uint64 words[3];
} Triple;

#define RT_PREFIX words
#define RT_SCOPE static
#define RT_DECLARE
#define RT_DEFINE
#define RT_USE_DELETE
#define RT_USE_EXTENDED
#define RT_DEBUG
#define RT_VALUE_TYPE uint64
#include "radixtree.h"

#define RT_PREFIX triples
#define RT_SCOPE static
#define RT_DECLARE
#define RT_DEFINE
#define RT_USE_DELETE
#define RT_USE_EXTENDED
#define RT_SHMEM
#define RT_CONCURRENT
#define RT_KEY_SIZE 12
#define RT_VALUE_TYPE Triple
#include "radixtree.h"

#define RT_PREFIX counts
#define RT_SCOPE static
#define RT_DECLARE
#define RT_DEFINE
#define RT_SHMEM
#define RT_VALUE_TYPE uint64
#include "radixtree.h"

#define RT_PREFIX texts
#define RT_SCOPE static inline
#define RT_DECLARE
#define RT_DEFINE
#define RT_USE_DELETE
#define RT_USE_EXTENDED
#define RT_VALUE_TYPE char
#define RT_VARLEN_VALUE_SIZE(text) (strlen(text) + 1)
#define RT_RUNTIME_EMBEDDABLE_VALUE
#include "radixtree.h"

#include "tidbitmap.h"
#include "tidstore.h"

#define TRANCHE LWTRANCHE_PARALLEL_QUERY_DSA

static uint64
use_store(ArtTidStore *store)
{
	OffsetNumber offsets[] = {1, 2, 3};
	ArtTidStoreIter *iter;
	uint64 count;

	ArtTidStoreSetBlockOffsets(store, 7, offsets, lengthof(offsets));
	iter = ArtTidStoreBeginIterate(store);
	count = ArtTidStoreGetBlockOffsets(ArtTidStoreIterateNext(iter), NULL, 0);
	ArtTidStoreEndIterate(iter);
	ArtTidStoreDestroy(store);
	return count;
}

static uint64
use_bitmap(void)
{
	ArtTIDBitmap *tbm = art_tbm_create(0, NULL);
	ArtTBMIterator iterator;
	ArtTBMIterateResult page;

	art_tbm_add_page(tbm, 600000);
	iterator = art_tbm_begin_iterate(tbm, NULL, InvalidDsaPointer);
	art_tbm_iterate(&iterator, &page);
	art_tbm_end_iterate(&iterator);
	art_tbm_free(tbm);
	return page.blockno;
}

static uint64
use_shared_trees(void)
{
	dsa_area *area = dsa_create(TRANCHE);
	counts_radix_tree *counts = counts_create(area, TRANCHE);
	triples_radix_tree *triples = triples_create(area, TRANCHE);
	Triple triple = {{0, 0, 4000}};
	Triple copy = {{0}};
	uint64 count = 50000;

	counts_lock_exclusive(counts);
	counts_set(counts, 7, &count);
	counts_unlock(counts);
	triples_set(triples, "another key", &copy);
	triples_write(triples, "twelve byte", &triple);
	triples_erase(triples, "another key");
	triples_read(triples_attach(area, triples_get_handle(triples)),
				 "twelve byte", &copy);
	count = *counts_find(counts, 7) + copy.words[2];
	dsa_detach(area);
	return count;
}

/* Returns the sum of what it stored. */
Datum
embedder(PG_FUNCTION_ARGS)
{
	words_radix_tree *words = words_create(CurrentMemoryContext);
	texts_radix_tree *texts = texts_create(CurrentMemoryContext);
	char text[] = "twenty letters of it";
	uint64 value = 300;

	words_set(words, 7, &value);
	texts_set(texts, 7, text);
	PG_RETURN_INT64(use_bitmap() + use_shared_trees() + *words_find(words, 7) +
					strlen(texts_find(texts, 7)) +
					use_store(ArtTidStoreCreateLocal(0, true)) +
					use_store(ArtTidStoreCreateShared(0, TRANCHE)));
}
