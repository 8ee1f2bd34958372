/*-------------------------------------------------------------------------
 *
 * workload.c
 *	  A synthetic table's blocks, and the probes of its index.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "miscadmin.h"

#include "bench/harness/workload/workload.h"
#include "common/memory.h"

BlockNumber
workload_first_block(const Workload *workload)
{
	return workload->high_blocks ? MAX_TABLE_BLOCKS - workload->blocks : 0;
}

/* "block" counts from the table's first. */
int
workload_rows_in_block(const Workload *workload, uint64 block)
{
	int most = workload->rows_per_block;
	int least = Max(most / 10, 1);

	if (!workload->uneven)
		return most;
	return least + rng_mix(rng_start(STREAM_BLOCK_SIZES).state + block) %
					   (most - least + 1);
}

static uint64
count_rows(const Workload *workload)
{
	uint64 rows = 0;

	if (!workload->uneven)
		return workload->blocks * workload->rows_per_block;

	for (uint64 block = 0; block < workload->blocks; block++)
	{
		CHECK_FOR_INTERRUPTS();
		rows += workload_rows_in_block(workload, block);
	}
	return rows;
}

static Sampler
begin_probes(PassInput *input, uint64 index_entries, ProbeOrder order)
{
	Sampler sampler = sampler_start(index_entries, order);

	input->index_entries = index_entries;
	input->nprobes = sampler.wanted;
	input->probes = memory_limit_alloc(sampler.wanted, sizeof(ItemPointerData),
									   "the probes");
	return sampler;
}

/* The index has an entry for each row, live or dead. */
static void
probe_all_rows(const Workload *workload, PassInput *input)
{
	Sampler sampler =
		begin_probes(input, count_rows(workload), workload->index_order);
	BlockNumber first_block = workload_first_block(workload);
	uint64 block = 0;
	uint64 rows_before = 0;

	for (uint64 i = 0; i < input->nprobes; i++)
	{
		uint64 row = sampler_next(&sampler);
		int rows;

		if (!workload->uneven)
		{
			block = row / workload->rows_per_block;
			rows_before = block * workload->rows_per_block;
		}
		while (row >=
			   rows_before + (rows = workload_rows_in_block(workload, block)))
		{
			CHECK_FOR_INTERRUPTS();
			rows_before += rows;
			block++;
		}
		ItemPointerSet(&input->probes[i], first_block + block,
					   row - rows_before + 1);
	}
	sampler_arrange(&sampler, input->probes, sizeof(ItemPointerData));
}

/* Give the input an index that has an entry for each dead TID and no other. */
void
probe_dead_tids(PassInput *input, ProbeOrder order)
{
	Sampler sampler = begin_probes(input, input->ntids, order);
	const DeadBlock *block = input->blocks;
	uint64 tids_before = 0;

	for (uint64 i = 0; i < input->nprobes; i++)
	{
		uint64 position = sampler_next(&sampler);

		while (position >= tids_before + block->noffsets)
			tids_before += (block++)->noffsets;
		ItemPointerSet(&input->probes[i], block->block,
					   dead_block_offsets(input, block)[position - tids_before]);
	}
	sampler_arrange(&sampler, input->probes, sizeof(ItemPointerData));
}

static void
shuffle_load_order(PassInput *input)
{
	Rng rng = rng_start(STREAM_LOAD_ORDER);

	input->load_order =
		memory_limit_alloc(input->nblocks, sizeof(uint32), "the dead TIDs");
	for (uint64 i = 0; i < input->nblocks; i++)
	{
		CHECK_FOR_INTERRUPTS();
		input->load_order[i] = i;
	}
	rng_shuffle(&rng, input->load_order, input->nblocks, sizeof(uint32));
}

/* Returns a finished input. */
PassInput *
workload_generate(const Workload *workload)
{
	PassInput *input = palloc0(sizeof(PassInput));

	report_progress("generating %s", workload->name);
	if (workload->dead_fraction != 0)
		workload->generate(workload, input);
	probe_all_rows(workload, input);
	if (workload->random_load)
		shuffle_load_order(input);
	pass_input_finish(input);
	return input;
}
