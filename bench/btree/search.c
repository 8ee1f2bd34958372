/*-------------------------------------------------------------------------
 *
 * search.c
 *	  Search keys drawn from an index, and checked runs of searches for them.
 *
 * We cannot invent a value of an arbitrary type, so every key is put together
 * from the index's own values.  The timed keys have a heap TID, as the key of an
 * insertion does.  Half of them are entries of the index.  The others are absent:
 * an entry's leading columns, another's last column, and a TID that no row has.
 *
 * The edge keys are only checked.  They reach the rest of the comparison: no TID,
 * leading columns only, a NULL, columns of two entries joined at any point.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "bench/btree/search.h"
#include "common/memory.h"
#include "common/random.h"

#define KEY_STREAM 61

/* A small index's keys are repeated up to this, for a time worth reporting. */
#define MIN_SEARCHES 1000
#define TIMED_KEYS_PER_EDGE_KEY 8

/*
 * A scan key takes up to 2kB, so only a batch of them exists at a time.  It is
 * filled before the clock starts, and checked after it stops.
 */
#define BATCH_SIZE 64

typedef enum KeyTid
{
	TID_OF_ENTRY,
	TID_OF_NO_ROW,
	TID_OMITTED
} KeyTid;

/* The recipe for a scan key. */
typedef struct SearchKey
{
	const IndexEntry *head; /* gives the leading columns and the TID */
	const IndexEntry *tail; /* gives the other columns */
	LeafPosition expected;
	uint8 head_columns;
	uint8 ncolumns;
	int8 null_column; /* is replaced by NULL; or -1 */
	uint8 tid;		  /* a KeyTid */
} SearchKey;

typedef struct KeyBatch
{
	BTScanInsert scan_keys[BATCH_SIZE];
	ItemPointerData tids[BATCH_SIZE];
	MemoryContext scratch; /* for what comparison functions leave behind */
} KeyBatch;

struct SearchKeys
{
	const IndexCopy *copy;
	SearchKey *timed; /* the edge keys follow them */
	uint64 ntimed;
	uint64 nedge;
	KeyBatch plain;
	KeyBatch counting; /* adds to ncompares */
};

static uint64 ncompares;

/* Stands between a scan key and its comparison function, which is in fn_extra. */
static Datum
call_counted(PG_FUNCTION_ARGS)
{
	ncompares++;
	return FunctionCall2Coll(fcinfo->flinfo->fn_extra, PG_GET_COLLATION(),
							 PG_GETARG_DATUM(0), PG_GETARG_DATUM(1));
}

/*
 * _bt_compare() asserts allequalimage when it meets a posting list, and has no
 * other use for it.  We do not go by the metapage, which may be damaged.
 */
static void
create_batch(KeyBatch *batch, Relation index)
{
	batch->scratch = AllocSetContextCreate(
		CurrentMemoryContext, "B-tree comparisons", ALLOCSET_DEFAULT_SIZES);
	for (int i = 0; i < BATCH_SIZE; i++)
	{
		batch->scan_keys[i] = _bt_mkscankey(index, NULL);
		batch->scan_keys[i]->allequalimage = true;
	}
}

static void
count_calls(KeyBatch *batch, int ncolumns)
{
	for (int i = 0; i < BATCH_SIZE * ncolumns; i++)
	{
		FmgrInfo *function =
			&batch->scan_keys[i / ncolumns]->scankeys[i % ncolumns].sk_func;
		FmgrInfo *real = palloc(sizeof(FmgrInfo));

		*real = *function;
		function->fn_addr = call_counted;
		function->fn_extra = real;
	}
}

/* Set the columns from "first" up to, but without, "end" to an entry's. */
static void
fill_columns(BTScanInsert scan_key, const KeyFormat *format,
			 const IndexEntry *entry, int first, int end)
{
	Datum values[INDEX_MAX_KEYS];
	bool nulls[INDEX_MAX_KEYS];

	if (first >= end)
		return;

	/* Not our own reader: its mistakes would be made twice, and go unseen. */
	index_deform_tuple(entry->tuple, format->descriptor, values, nulls);
	for (int i = first; i < end; i++)
	{
		ScanKey column = &scan_key->scankeys[i];

		column->sk_argument = values[i];
		column->sk_flags =
			(column->sk_flags & ~SK_ISNULL) | (nulls[i] ? SK_ISNULL : 0);
	}
}

static BTScanInsert
fill_scan_key(KeyBatch *batch, int slot, const KeyFormat *format,
			  const SearchKey *key)
{
	BTScanInsert scan_key = batch->scan_keys[slot];

	scan_key->keysz = key->ncolumns;
	fill_columns(scan_key, format, key->head, 0, key->head_columns);
	fill_columns(scan_key, format, key->tail, key->head_columns, key->ncolumns);
	if (key->null_column >= 0)
		scan_key->scankeys[key->null_column].sk_flags |= SK_ISNULL;

	batch->tids[slot] = key->head->tuple->t_tid;
	if (key->tid == TID_OF_NO_ROW)
		ItemPointerSetOffsetNumber(&batch->tids[slot], MaxOffsetNumber);
	scan_key->scantid = key->tid == TID_OMITTED ? NULL : &batch->tids[slot];
	return scan_key;
}

static const IndexEntry *
random_entry(const EntrySample *sample, Rng *rng)
{
	return &sample->entries[rng_below(rng, sample->count)];
}

static SearchKey
make_timed_key(const EntrySample *sample, uint64 number, int ncolumns, Rng *rng)
{
	uint64 entry = number % sample->count;
	uint64 round = number / sample->count;
	SearchKey key = {.head = &sample->entries[entry],
					 .head_columns = ncolumns,
					 .ncolumns = ncolumns,
					 .null_column = -1,
					 .tid = TID_OF_ENTRY};

	/* Two rounds use every entry both ways. */
	if ((entry + round) % 2 == 1)
	{
		key.tail = random_entry(sample, rng);
		key.head_columns = ncolumns - 1;
		key.tid = TID_OF_NO_ROW;
	}
	return key;
}

static SearchKey
make_edge_key(const EntrySample *sample, int ncolumns, Rng *rng)
{
	SearchKey key = {0};

	key.head = random_entry(sample, rng);
	key.tail = random_entry(sample, rng);
	key.tid = rng_below(rng, 2) ? TID_OMITTED : TID_OF_NO_ROW;
	key.ncolumns =
		key.tid == TID_OMITTED ? 1 + rng_below(rng, ncolumns) : ncolumns;
	key.head_columns = 1 + rng_below(rng, key.ncolumns);
	key.null_column =
		rng_below(rng, 4) == 0 ? (int) rng_below(rng, key.ncolumns) : -1;
	return key;
}

static void
make_keys(SearchKeys *keys, const EntrySample *sample)
{
	int ncolumns = keys->copy->format.nkeys;
	Rng rng = rng_start(KEY_STREAM);

	keys->ntimed = Min(Max(2 * keys->copy->nentries, MIN_SEARCHES),
					   operation_limit(keys->copy));
	keys->nedge = keys->ntimed / TIMED_KEYS_PER_EDGE_KEY + 1;
	keys->timed = memory_limit_alloc(keys->ntimed + keys->nedge,
									 sizeof(SearchKey), "the search keys");

	for (uint64 i = 0; i < keys->ntimed + keys->nedge; i++)
	{
		CHECK_FOR_INTERRUPTS();
		keys->timed[i] = i < keys->ntimed ?
							 make_timed_key(sample, i, ncolumns, &rng) :
							 make_edge_key(sample, ncolumns, &rng);
	}
	rng_shuffle(&rng, keys->timed, keys->ntimed, sizeof(SearchKey));
}

static bool
same_position(LeafPosition a, LeafPosition b)
{
	return a.block == b.block && a.offset == b.offset;
}

/* An entry's place is known without a search, which checks the descent too. */
static void
find_expected_positions(SearchKeys *keys)
{
	const IndexCopy *copy = keys->copy;
	DescendFunction descend = choose_descent(SHAPE_GENERIC, false);
	MemoryContext caller = MemoryContextSwitchTo(keys->plain.scratch);

	for (uint64 i = 0; i < keys->ntimed + keys->nedge; i++)
	{
		SearchKey *key = &keys->timed[i];

		key->expected =
			descend(copy, fill_scan_key(&keys->plain, 0, &copy->format, key));
		if (key->tid == TID_OF_ENTRY &&
			!same_position(key->expected, key->head->position))
			report_disorder(
				copy, key->head->position.block,
				psprintf("A search for its item %u ends at block %u, offset %u.",
						 key->head->position.offset, key->expected.block,
						 key->expected.offset));
		MemoryContextReset(keys->plain.scratch);
	}
	MemoryContextSwitchTo(caller);
}

SearchKeys *
search_keys_create(const IndexCopy *copy, const EntrySample *sample)
{
	SearchKeys *keys = palloc0(sizeof(SearchKeys));

	if (sample->count == 0)
		return keys;

	keys->copy = copy;
	create_batch(&keys->plain, copy->index);
	create_batch(&keys->counting, copy->index);
	count_calls(&keys->counting, copy->format.nkeys);
	make_keys(keys, sample);
	find_expected_positions(keys);
	return keys;
}

uint64
search_count(const SearchKeys *keys)
{
	return keys->ntimed;
}

/* Search for a batch of keys, or for all "count" if there are fewer. */
static void
search_batch(const Searcher *searcher, const SearchKey *keys, uint64 count,
			 KeyBatch *batch, Stopwatch *watch)
{
	MemoryContext caller = MemoryContextSwitchTo(batch->scratch);
	int nkeys = Min(count, BATCH_SIZE);
	LeafPosition found[BATCH_SIZE];

	for (int i = 0; i < nkeys; i++)
		fill_scan_key(batch, i, &searcher->copy->format, &keys[i]);

	stopwatch_start(watch);
	for (int i = 0; i < nkeys; i++)
		found[i] = searcher->descend(searcher->copy, batch->scan_keys[i]);
	stopwatch_stop(watch, nkeys);

	for (int i = 0; i < nkeys; i++)
	{
		if (!same_position(found[i], keys[i].expected))
			report_disorder(
				searcher->copy, keys[i].expected.block,
				psprintf(
					"A search that ended there, at offset %u, ends with \"%s\" at block %u, offset %u.",
					keys[i].expected.offset, searcher->name, found[i].block,
					found[i].offset));
	}
	MemoryContextSwitchTo(caller);
	MemoryContextReset(batch->scratch);
}

uint64
search_batches(const SearchKeys *keys)
{
	return (keys->ntimed + BATCH_SIZE - 1) / BATCH_SIZE;
}

void
search_timed(SearchKeys *keys, const Searcher *searcher, uint64 batch,
			 Stopwatch *watch)
{
	uint64 first = batch * BATCH_SIZE;

	Assert(first < keys->ntimed);
	search_batch(searcher, keys->timed + first, keys->ntimed - first,
				 &keys->plain, watch);
}

static void
search_untimed(const Searcher *searcher, const SearchKey *keys, uint64 count,
			   KeyBatch *batch)
{
	for (uint64 first = 0; first < count; first += BATCH_SIZE)
		search_batch(searcher, keys + first, count - first, batch, NULL);
}

double
search_column_compares(SearchKeys *keys, const Searcher *searcher)
{
	ncompares = 0;
	search_untimed(searcher, keys->timed, keys->ntimed, &keys->counting);
	return (double) ncompares / keys->ntimed;
}

void
search_check_edge_keys(SearchKeys *keys, const Searcher *searcher)
{
	search_untimed(searcher, keys->timed + keys->ntimed, keys->nedge,
				   &keys->plain);
}

double
search_cache_lines(SearchKeys *keys, const IndexCopy *copy)
{
	MemoryContext caller = MemoryContextSwitchTo(keys->plain.scratch);
	uint64 lines = 0;

	for (uint64 i = 0; i < keys->ntimed; i++)
	{
		lines += count_cache_lines(
			copy,
			fill_scan_key(&keys->plain, 0, &copy->format, &keys->timed[i]));
		MemoryContextReset(keys->plain.scratch);
	}
	MemoryContextSwitchTo(caller);
	return (double) lines / keys->ntimed;
}
