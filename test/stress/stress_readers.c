/*-------------------------------------------------------------------------
 *
 * test/stress/stress_readers.c
 *	  Backends that read RT_CONCURRENT trees with no lock, beside one that writes.
 *
 * The trees outlive any session, so that t/readers.sh can stop, cancel and end each.
 * Some items are residents, which are there throughout.  The others come and go.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "miscadmin.h"
#include "storage/lwlock.h"
#include "utils/builtins.h"

#include "stress.h"

typedef struct Triple
{
	uint64 words[3];
} Triple;

#define RT_PREFIX words
#define RT_SCOPE static inline
#define RT_DECLARE
#define RT_DEFINE
#define RT_SHMEM
#define RT_CONCURRENT
#define RT_USE_DELETE
#define RT_USE_EXTENDED
#define RT_DEBUG
#define RT_VALUE_TYPE uint64
#include "radixtree.h"

#define RT_PREFIX triples
#define RT_SCOPE static inline
#define RT_DECLARE
#define RT_DEFINE
#define RT_SHMEM
#define RT_CONCURRENT
#define RT_USE_DELETE
#define RT_USE_EXTENDED
#define RT_DEBUG
#define RT_VALUE_TYPE Triple
#include "radixtree.h"

PG_FUNCTION_INFO_V1(trees_create);
PG_FUNCTION_INFO_V1(trees_read);
PG_FUNCTION_INFO_V1(trees_reads_so_far);
PG_FUNCTION_INFO_V1(trees_churn);
PG_FUNCTION_INFO_V1(trees_starve);
PG_FUNCTION_INFO_V1(trees_stall);

#define TRANCHE LWTRANCHE_PARALLEL_QUERY_DSA

#define RESIDENTS 200
#define RESIDENT_SPACING 509
#define ITEMS (RESIDENTS * RESIDENT_SPACING)

/* Prime, so that its multiples go through all items. */
#define SHUFFLE_STEP UINT64CONST(2654435761)

#define READS_PER_REPORT 1000

typedef struct Board
{
	dsa_pointer words;
	dsa_pointer triples;
	pg_atomic_uint64 reads;
	pg_atomic_uint32 busy_item; /* where the writer is, for readers to get in its way */
} Board;

typedef struct Trees
{
	dsa_area *area;
	Board *board;
	words_radix_tree *words;
	triples_radix_tree *triples;
} Trees;

/* Ascending: a third are dense, a third in small clusters, and a third far apart. */
static uint64
key_of(uint64 item)
{
	if (item < ITEMS / 3)
		return item;
	if (item < ITEMS / 3 * 2)
		return item / 7 << 20 | item % 7 * 100;
	return item << 44 | scramble(item) >> 20;
}

/* A value shows if it is torn, or another key's. */
static uint64
word_of(uint64 key, uint32 stamp)
{
	return scramble(key) ^ ((uint64) stamp << 32 | stamp);
}

static Triple
triple_of(uint64 key, uint32 stamp)
{
	return (Triple){{stamp, word_of(key, stamp), word_of(key + 1, stamp)}};
}

static void
set_item(const Trees *trees, uint64 item, uint32 stamp)
{
	uint64 key = key_of(item);
	uint64 word = word_of(key, stamp);
	Triple triple = triple_of(key, stamp);

	pg_atomic_write_u32(&trees->board->busy_item, item);
	words_lock_exclusive(trees->words);
	words_set(trees->words, key, &word);
	words_unlock(trees->words);
	triples_lock_exclusive(trees->triples);
	triples_set(trees->triples, key, &triple);
	triples_unlock(trees->triples);
}

static void
delete_items(const Trees *trees, uint64 first, uint64 last)
{
	pg_atomic_write_u32(&trees->board->busy_item, last);
	words_lock_exclusive(trees->words);
	triples_lock_exclusive(trees->triples);
	if (first == last)
	{
		EXPECT(words_delete(trees->words, key_of(first)));
		EXPECT(triples_delete(trees->triples, key_of(first)));
	}
	else
	{
		words_delete_range(trees->words, key_of(first), key_of(last));
		triples_delete_range(trees->triples, key_of(first), key_of(last));
	}
	triples_unlock(trees->triples);
	words_unlock(trees->words);
}

static void
check_item(const Trees *trees, uint64 item)
{
	uint64 key = key_of(item);
	bool may_be_absent = item % RESIDENT_SPACING != 0;
	uint64 word;
	Triple triple;

	if (words_read(trees->words, key, &word))
		EXPECT(word == word_of(key, word ^ scramble(key)));
	else
		EXPECT(may_be_absent);
	if (triples_read(trees->triples, key, &triple))
	{
		Triple right = triple_of(key, triple.words[0]);

		EXPECT(memcmp(&triple, &right, sizeof(Triple)) == 0);
	}
	else
		EXPECT(may_be_absent);
}

/* The first two arguments are what trees_create returned. */
static Trees
attach_trees(FunctionCallInfo fcinfo)
{
	Trees trees = {dsa_attach(PG_GETARG_INT64(0))};

	trees.board = dsa_get_address(trees.area, PG_GETARG_INT64(1));
	trees.words = words_attach(trees.area, trees.board->words);
	trees.triples = triples_attach(trees.area, trees.board->triples);
	return trees;
}

Datum
trees_create(PG_FUNCTION_ARGS)
{
	Trees trees = {dsa_create(TRANCHE)};
	dsa_pointer board = dsa_allocate(trees.area, sizeof(Board));
	dsa_handle area = dsa_get_handle(trees.area);

	dsa_pin(trees.area);
	trees.words = words_create(trees.area, TRANCHE);
	trees.triples = triples_create(trees.area, TRANCHE);
	trees.board = dsa_get_address(trees.area, board);
	trees.board->words = words_get_handle(trees.words);
	trees.board->triples = triples_get_handle(trees.triples);
	pg_atomic_init_u64(&trees.board->reads, 0);
	pg_atomic_init_u32(&trees.board->busy_item, 0);
	for (uint64 item = 0; item < ITEMS; item += RESIDENT_SPACING)
		set_item(&trees, item, 0);
	dsa_detach(trees.area);
	PG_RETURN_TEXT_P(
		cstring_to_text(psprintf("%u, " UINT64_FORMAT, area, (uint64) board)));
}

/* Read for so many rounds, each time where the writer is, and at any resident. */
Datum
trees_read(PG_FUNCTION_ARGS)
{
	Trees trees = attach_trees(fcinfo);

	for (int64 round = 1; round <= PG_GETARG_INT64(2); round++)
	{
		uint64 busy = pg_atomic_read_u32(&trees.board->busy_item);

		check_item(&trees, busy);
		check_item(&trees, busy - busy % RESIDENT_SPACING);
		check_item(&trees, round % RESIDENTS * RESIDENT_SPACING);
		if (round % READS_PER_REPORT == 0)
		{
			CHECK_FOR_INTERRUPTS();
			pg_atomic_fetch_add_u64(&trees.board->reads, READS_PER_REPORT);
		}
	}
	dsa_detach(trees.area);
	PG_RETURN_BOOL(true);
}

Datum
trees_reads_so_far(PG_FUNCTION_ARGS)
{
	Trees trees = attach_trees(fcinfo);
	uint64 reads = pg_atomic_read_u64(&trees.board->reads);

	dsa_detach(trees.area);
	PG_RETURN_INT64(reads);
}

static void
fill(const Trees *trees, uint32 stamp)
{
	for (uint64 i = 0; i < ITEMS; i++)
		set_item(trees, i * SHUFFLE_STEP % ITEMS, stamp + i);
}

/* Fill and drain the trees so many times, singly and by ranges.  Returns their bytes. */
Datum
trees_churn(PG_FUNCTION_ARGS)
{
	Trees trees = attach_trees(fcinfo);
	uint64 bytes;

	for (int tide = 0; tide < PG_GETARG_INT32(2); tide++)
	{
		fill(&trees, tide);
		for (uint64 i = 0; i < ITEMS; i++)
		{
			uint64 item = i * SHUFFLE_STEP % ITEMS;

			if (item % RESIDENT_SPACING != 0)
				delete_items(&trees, item, item);
		}
		fill(&trees, ~tide);
		for (uint64 item = 0; item < ITEMS; item += RESIDENT_SPACING)
			delete_items(&trees, item + 1, item + RESIDENT_SPACING - 1);
	}
	EXPECT(words_num_keys(trees.words) == RESIDENTS);
	EXPECT(triples_num_keys(trees.triples) == RESIDENTS);
	EXPECT(words_verify(trees.words, NULL));
	EXPECT(triples_verify(trees.triples, NULL));
	bytes =
		words_memory_usage(trees.words) + triples_memory_usage(trees.triples);
	dsa_detach(trees.area);
	PG_RETURN_INT64(bytes);
}

/* Fill them with the area limited to so many bytes, which must end in an error. */
Datum
trees_starve(PG_FUNCTION_ARGS)
{
	Trees trees = attach_trees(fcinfo);

	dsa_set_size_limit(trees.area, PG_GETARG_INT64(2));
	PG_TRY();
	{
		fill(&trees, 0);
	}
	PG_FINALLY();
	{
		dsa_set_size_limit(trees.area, SIZE_MAX);
	}
	PG_END_TRY();
	dsa_detach(trees.area);
	PG_RETURN_VOID();
}

/* Begin or end a change of the first resident, as a writer that lost its CPU there. */
Datum
trees_stall(PG_FUNCTION_ARGS)
{
	Trees trees = attach_trees(fcinfo);
	const ArtLayout *layout = &words_art_layout;
	uint64 key = key_of(0);
	ArtRef bottom = art_descend(&trees.words->base, &key, layout);
	ArtGuard *guard =
		art_node_guard(art_node_at(&trees.words->base, bottom, layout), layout);

	art_write_version(guard, art_read_version(guard) + 1);
	EXPECT(art_read_version(guard) % 2 == PG_GETARG_BOOL(2));
	dsa_detach(trees.area);
	PG_RETURN_VOID();
}
