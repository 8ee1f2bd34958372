/*-------------------------------------------------------------------------
 *
 * limits.c
 *	  The tree and the TidStore at the limits of the server's shared memory.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "storage/lwlock.h"
#include "tidstore.h"

#include "stress.h"

#define RT_PREFIX words
#define RT_SCOPE static
#define RT_DECLARE
#define RT_DEFINE
#define RT_SHMEM
#define RT_USE_DELETE
#define RT_DEBUG
#define RT_VALUE_TYPE uint64
#include "radixtree.h"

#define MB (1024 * 1024)

/* Nobody waits for these locks, so their name does not matter. */
#define TRANCHE LWTRANCHE_PARALLEL_QUERY_DSA

PG_FUNCTION_INFO_V1(segments_of_stores);
PG_FUNCTION_INFO_V1(empty_a_starved_tree);

/* Wide groups take much memory for little work. */
static void
fill_store(ArtTidStore *store, size_t bytes)
{
	for (BlockNumber block = 0; ArtTidStoreMemoryUsage(store) < bytes; block++)
	{
		OffsetNumber offsets[128];
		uint64 bits = scramble(block + 1);

		for (int i = 0; i < lengthof(offsets); i++)
			offsets[i] = 1 + i * 16 + (bits >> (i % 60)) % 16;
		ArtTidStoreSetBlockOffsets(store, block, offsets, lengthof(offsets));
	}
}

static int
count_free_slots(void)
{
	int count =
		DatumGetInt32(DirectFunctionCall1(hold_segments, Int32GetDatum(0)));

	DirectFunctionCall1(release_segments, 0);
	return count;
}

/* Keep so many shared stores of so many MB, and return the slots that each takes. */
Datum
segments_of_stores(PG_FUNCTION_ARGS)
{
	int nstores = PG_GETARG_INT32(0);
	ArtTidStore **stores = palloc(nstores * sizeof(ArtTidStore *));
	int taken = count_free_slots();

	for (int i = 0; i < nstores; i++)
	{
		stores[i] = ArtTidStoreCreateShared(PG_GETARG_INT64(2), TRANCHE);
		fill_store(stores[i], (size_t) PG_GETARG_INT32(1) * MB);
	}
	taken -= count_free_slots();
	for (int i = 0; i < nstores; i++)
		ArtTidStoreDestroy(stores[i]);
	PG_RETURN_INT32(taken / nstores);
}

static bool
area_has_room(dsa_area *area, size_t size)
{
	dsa_pointer probe = dsa_allocate_extended(area, size, DSA_ALLOC_NO_OOM);

	if (DsaPointerIsValid(probe))
		dsa_free(area, probe);
	return DsaPointerIsValid(probe);
}

/*
 * Fill a tree for as long as its area has a little room, take what is left there
 * and every slot of the server, and delete all keys.  Returns their number.
 */
Datum
empty_a_starved_tree(PG_FUNCTION_ARGS)
{
	dsa_area *area = dsa_create(TRANCHE);
	words_radix_tree *tree = words_create(area, TRANCHE);
	uint64 nkeys = 0;

	dsa_set_size_limit(area, 16 * MB);
	while (area_has_room(area, 320 * 1024))
	{
		for (uint64 before = words_memory_usage(tree);
			 words_memory_usage(tree) == before; nkeys++)
			words_set(tree, nkeys, &nkeys);
	}
	for (size_t size = 64 * 1024; size >= 1024; size /= 2)
	{
		while (DsaPointerIsValid(
			dsa_allocate_extended(area, size, DSA_ALLOC_NO_OOM)))
			;
	}
	dsa_set_size_limit(area, SIZE_MAX);
	DirectFunctionCall1(hold_segments, Int32GetDatum(0));

	for (uint64 chunk = 0; chunk < 256; chunk++)
	{
		for (uint64 key = chunk; key < nkeys; key += 256)
			EXPECT(words_delete(tree, key));
	}
	EXPECT(words_num_keys(tree) == 0 && words_verify(tree, NULL));

	DirectFunctionCall1(release_segments, 0);
	words_free(tree);
	dsa_detach(area);
	PG_RETURN_INT64(nkeys);
}
