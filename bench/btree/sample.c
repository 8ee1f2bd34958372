/*-------------------------------------------------------------------------
 *
 * sample.c
 *	  A random sample of an index's entries.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "miscadmin.h"

#include "bench/btree/sample.h"
#include "common/memory.h"
#include "common/random.h"

#define SAMPLE_STREAM 60

/*
 * A search costs tens to thousands of times what a TID lookup does, so
 * max_lookups alone would let a call take hours.  A run is held to this much
 * work, where each key column and each BYTES_PER_WORK_UNIT count as one.
 * A time limit would do too, but then no count would repeat.
 */
#define WORK_PER_RUN 400000
#define BYTES_PER_WORK_UNIT 64

uint64
operation_limit(const IndexCopy *copy)
{
	uint64 work = copy->format.nkeys +
				  (uint64) (copy->mean_key_bytes / BYTES_PER_WORK_UNIT);

	if (bench_max_lookups == 0)
		return PG_UINT64_MAX;
	return bench_lookups(Max(WORK_PER_RUN / work, 1));
}

/* Pick one of "total" things from the i-th of "count" even stretches. */
static uint64
pick_in_stretch(Rng *rng, uint64 i, uint64 count, uint64 total)
{
	uint64 length = total / count;
	uint64 nlonger = total % count; /* the first stretches have one more */

	return i * length + Min(i, nlonger) + rng_below(rng, length + (i < nlonger));
}

/* Fill in the entries' positions, in one walk.  Returns the size of their tuples. */
static uint64
choose_entries(const IndexCopy *copy, EntrySample *sample, Rng *rng)
{
	uint64 chosen = 0;
	uint64 passed = 0;
	uint64 bytes = 0;
	uint64 wanted = pick_in_stretch(rng, 0, sample->count, copy->nentries);

	for (BlockNumber block = copy->first_leaf; block != P_NONE;
		 block = right_sibling(copy, block))
	{
		Page page = copy->pages[block];

		CHECK_FOR_INTERRUPTS();
		for (int offset = P_FIRSTDATAKEY(btree_page_opaque(page));
			 offset <= page_last_offset(page); offset++)
		{
			IndexTuple tuple = page_tuple(page, offset);
			uint64 end = passed + tuple_entry_count(tuple);

			while (wanted < end)
			{
				sample->entries[chosen] =
					(IndexEntry){.rank = chosen,
								 .position = {block, offset},
								 .posting_index = wanted - passed};
				bytes += MAXALIGN(tuple_key_size(tuple));
				if (++chosen == sample->count)
					return bytes;
				wanted =
					pick_in_stretch(rng, chosen, sample->count, copy->nentries);
			}
			passed = end;
		}
	}
	elog(ERROR, "the leaves hold fewer entries than were counted");
}

/* Write the entry as a tuple of its own, and return the space used. */
static Size
form_entry_tuple(const IndexCopy *copy, IndexEntry *entry, char *space)
{
	IndexTuple stored =
		page_tuple(copy->pages[entry->position.block], entry->position.offset);
	Size size = tuple_key_size(stored);

	entry->tuple = memcpy(space, stored, size);
	if (BTreeTupleIsPosting(stored))
	{
		entry->tuple->t_info &= ~(INDEX_ALT_TID_MASK | INDEX_SIZE_MASK);
		entry->tuple->t_info |= size;
		entry->tuple->t_tid =
			*BTreeTupleGetPostingN(stored, entry->posting_index);
	}
	return MAXALIGN(size);
}

EntrySample
sample_entries(const IndexCopy *copy)
{
	EntrySample sample = {.count = Min(copy->nentries, operation_limit(copy))};
	Rng rng = rng_start(SAMPLE_STREAM);
	char *space;

	if (sample.count == 0)
		return sample;

	sample.entries =
		memory_limit_alloc(sample.count, sizeof(IndexEntry), "the search keys");
	space = memory_limit_alloc(choose_entries(copy, &sample, &rng), 1,
							   "the search keys");
	rng_shuffle(&rng, sample.entries, sample.count, sizeof(IndexEntry));

	/* A key that pointed into its page would bring the answer into the cache. */
	for (uint64 i = 0; i < sample.count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		space += form_entry_tuple(copy, &sample.entries[i], space);
	}
	return sample;
}
