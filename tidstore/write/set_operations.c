/*-------------------------------------------------------------------------
 *
 * tidstore/write/set_operations.c
 *	  Union, intersection and difference of stores, and removing a range of blocks.
 *
 * They go a group at a time, and make each result in a builder.  That is slower than a
 * routine for each pair of kinds would be, but there are 81 such pairs.
 *
 *-------------------------------------------------------------------------
 */

static void
free_scratch(ArtTidStore *ts)
{
	builder_free(&ts->scratch[0]);
	builder_free(&ts->scratch[1]);
}

/*
 * The next group of a scan.  Both stores catch up each time, as they may be two handles
 * of the same one.
 */
static Container
next_group(DirectoryScan *scan, ArtTidStore *ts, ArtTidStore *other,
		   uint32 *group)
{
	CHECK_FOR_INTERRUPTS();
	store_catch_up(ts);
	store_catch_up(other);
	return directory_next(scan, group);
}

void
ArtTidStoreUnion(ArtTidStore *ts, ArtTidStore *other)
{
	DirectoryScan scan;
	Container theirs;
	uint32 group;

	directory_scan(&other->directory, 0, LAST_GROUP, &scan);
	while ((theirs = next_group(&scan, ts, other, &group)) != 0)
	{
		store_unpack_anew(ts, 0, theirs, store_data(other, theirs));
		store_merge(ts, group, &ts->scratch[0]);
		store_tidy(ts);
	}
	free_scratch(ts);
}

/* Keep the TIDs that "mask" has too; or, if "inverted", those that it lacks. */
static void
apply_mask(Builder *builder, const Builder *mask, bool inverted)
{
	uint8 blocks[BLOCK_LIST_LENGTH];
	uint32 nblocks = builder_blocks(builder, blocks);
	uint32 nwords = builder->strip_words;

	Assert(nwords <= mask->strip_words);
	for (uint32 i = 0; i < nblocks; i++)
	{
		uint64 *strip = builder_claim(builder, blocks[i]);
		const uint64 *theirs = builder_strip(mask, blocks[i]);

		for (uint32 j = 0; j < nwords; j++)
			strip[j] &= theirs[j] ^ -(uint64) inverted;
	}
}

/*
 * The same for a group with few TIDs, which are looked up one by one in the other store.
 * Neither side is unpacked, as that costs by the number of positions.  What is kept
 * goes in the first scratch builder.  Returns how many TIDs the group had.
 */
static uint32
mask_by_lookups(ArtTidStore *ts, Container ours, const ArtTidStore *other,
				Container theirs, bool inverted)
{
	const void *data = store_data(ts, ours);
	ListedBlock blocks[GROUP_BLOCKS + 1];
	const ListedBlock *last = container_ops(ours)->list(ours, data, 0, blocks);
	uint32 old_count = 0;
	Builder *builder = store_empty_scratch(ts, 0, container_any_width(ours));

	for (const ListedBlock *block = blocks + 1; block <= last; block++)
	{
		OffsetNumber offsets[MaxOffsetNumber + DECODE_SLACK];
		int count = container_listed_offsets(ours, data, block, offsets);
		int nkept = 0;

		for (int i = 0; i < count; i++)
		{
			offsets[nkept] = offsets[i];
			nkept +=
				store_test(other, theirs, block->blkno, offsets[i]) != inverted;
		}
		if (nkept > 0)
			strip_add(builder_append(builder, block->blkno, nkept,
									 offsets[nkept - 1]),
					  builder->strip_words, offsets, nkept);
		old_count += count;
	}
	return old_count;
}

static void
mask_groups(ArtTidStore *ts, ArtTidStore *other, bool inverted)
{
	DirectoryScan scan;
	Container ours;
	uint32 group;

	directory_scan(&ts->directory, 0, LAST_GROUP, &scan);
	while ((ours = next_group(&scan, ts, other, &group)) != 0)
	{
		Container theirs = store_get(other, group);
		uint32 old_count;

		if (theirs == 0 && inverted)
			continue;
		if (container_is_sparse(ours, store_data(ts, ours)))
			old_count = mask_by_lookups(ts, ours, other, theirs, inverted);
		else
		{
			old_count = store_unpack_anew(ts, 0, ours, store_data(ts, ours));
			store_unpack_anew(ts, 1, theirs, store_data(other, theirs));
			builder_provide(&ts->scratch[1], store_space(ts),
							builder_width(ts->scratch[0]));
			apply_mask(ts->scratch[0], ts->scratch[1], inverted);
		}
		store_rewrite(ts, group, ours, old_count, ts->scratch[0]);
		store_tidy(ts);
	}
	free_scratch(ts);
}

void
ArtTidStoreIntersect(ArtTidStore *ts, ArtTidStore *other)
{
	mask_groups(ts, other, false);
}

void
ArtTidStoreSubtract(ArtTidStore *ts, ArtTidStore *other)
{
	mask_groups(ts, other, true);
}

void
ArtTidStoreRemoveBlocks(ArtTidStore *ts, BlockNumber first, BlockNumber last)
{
	DirectoryScan scan;
	Container ours;
	uint32 group;

	directory_scan(&ts->directory, first >> GROUP_SHIFT, last >> GROUP_SHIFT,
				   &scan);
	while ((ours = next_group(&scan, ts, ts, &group)) != 0)
	{
		uint32 old_count = store_unpack_anew(ts, 0, ours, store_data(ts, ours));
		Builder *builder = ts->scratch[0];
		uint8 blocks[BLOCK_LIST_LENGTH];
		uint32 nblocks = builder_blocks(builder, blocks);

		for (uint32 i = 0; i < nblocks; i++)
		{
			BlockNumber blkno = group << GROUP_SHIFT | blocks[i];

			if (blkno >= first && blkno <= last)
				strip_clear(builder_claim(builder, blocks[i]),
							builder->strip_words);
		}
		store_rewrite(ts, group, ours, old_count, ts->scratch[0]);
		store_tidy(ts);
	}
	free_scratch(ts);
}
