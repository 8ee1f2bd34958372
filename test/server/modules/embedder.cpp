/*-------------------------------------------------------------------------
 *
 * embedder.cpp
 *	  Every kind of tree, and the TidStore, from C++.
 *
 *-------------------------------------------------------------------------
 */
// clang-format off
extern "C" {
#include "postgres.h"

#include "fmgr.h"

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

PG_MODULE_MAGIC;
PG_FUNCTION_INFO_V1(embedder);
}
// clang-format on

#define RT_PREFIX triples
#define RT_SCOPE static
#define RT_DECLARE
#define RT_DEFINE
#define RT_USE_DELETE
#define RT_USE_EXTENDED
#define RT_SHMEM
#define RT_CONCURRENT
#define RT_VALUE_TYPE Triple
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

#include "tidstore.h"

/* Returns the sum of what it stored. */
Datum
embedder(PG_FUNCTION_ARGS)
{
	words_radix_tree *words = words_create(CurrentMemoryContext);
	texts_radix_tree *texts = texts_create(CurrentMemoryContext);
	ArtTidStore *store = ArtTidStoreCreateLocal(0, true);
	OffsetNumber offsets[] = {1, 2, 3};
	char text[] = "twenty letters of it";
	uint64 value = 100;

	words_set(words, 7, &value);
	texts_set(texts, 7, text);
	ArtTidStoreSetBlockOffsets(store, 7, offsets, lengthof(offsets));
	PG_RETURN_INT64(*words_find(words, 7) + strlen(texts_find(texts, 7)) +
					ArtTidStoreNumTids(store));
}
