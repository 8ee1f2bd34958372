/*-------------------------------------------------------------------------
 *
 * tidbitmap/combine.c
 *	  Union and intersection.
 *
 * Each step sets its marks before it changes TIDs.  So after an error the bitmap lies
 * between what it was and what it should become, and no TID has lost its recheck.
 *
 *-------------------------------------------------------------------------
 */

static void
add_marks(ArtTIDBitmap *a, const Marks *theirs, MarkKind kind)
{
	for (MarkCursor cursor = cursor_on_tree(theirs, kind);
		 cursor.first_page != NO_PAGE; cursor_advance(&cursor))
	{
		CHECK_FOR_INTERRUPTS();
		marks_set(&a->large->marks, kind, (BlockNumber) cursor.first_page,
				  cursor.word);
		check_growth(a);
	}
}

/* As for single TIDs, a group that has been shed stays lossy. */
static bool
group_was_shed(const Large *large, uint32 group)
{
	if (large->has_shed)
		for (int i = 0; i < GROUP_WORDS; i++)
			if (marks_word(&large->marks, MARK_LOSSY, word_start(group, i)) != 0)
				return true;
	return large->all_lossy;
}

static void
add_group(ArtTIDBitmap *a, const Large *theirs, uint32 group)
{
	Large *ours = a->large;

	if (group_was_shed(ours, group))
	{
		marks_set_group(&ours->marks, MARK_LOSSY, group,
						art_store_group_blocks(theirs->store, group));
		return;
	}
	if (!ours->recheck_all &&
		(theirs->recheck_all || marks_count_words(&theirs->marks) > 0))
	{
		GroupBlocks blocks = art_store_group_blocks(theirs->store, group);

		for (int i = 0; i < GROUP_WORDS && !theirs->recheck_all; i++)
			blocks.words[i] &=
				marks_word(&theirs->marks, MARK_RECHECK, word_start(group, i));
		marks_set_group(&ours->marks, MARK_RECHECK, group, blocks);
	}
	art_store_add_group(ours->store, theirs->store, group);
}

void
art_tbm_union(ArtTIDBitmap *a, const ArtTIDBitmap *b)
{
	const Large *theirs = b->large;

	check_writable(a);
	if (a == b)
		return;
	if (!is_large(b))
	{
		uint32 done = 0;

		if (!is_large(a))
			while (done < b->array.count &&
				   add_to_array(a, b->array.entries[done]))
				done++;
		add_entries_to_large(a, b->array.entries + done, b->array.count - done);
		return;
	}

	ready_for_reading(b);
	if (!is_large(a))
		make_large(a);
	flush(a);
	add_marks(a, &theirs->marks, MARK_LOSSY);
	if (theirs->store == NULL)
		return;

	expect_tids(a, theirs->recheck_all);
	make_room(a, theirs->width);
	FOR_EACH_GROUP(group, theirs, NULL)
	{
		add_group(a, theirs, group);
		check_growth(a);
	}
}

/* Nothing here can fail, so the array is never left half done. */
static void
intersect_array(EntryArray *array, const ArtTIDBitmap *b)
{
	Entry *kept = array->entries;

	Assert(array->nsorted == array->count);
	for (uint32 i = 0; i < array->count;)
	{
		BlockNumber blkno = entry_block(array->entries[i]);
		uint32 first = i;
		Entry flags = 0;
		PageOffsets page;

		for (; i < array->count && entry_block(array->entries[i]) == blkno; i++)
			flags |= array->entries[i] & (ENTRY_RECHECK | ENTRY_LOSSY);
		get_page(b, blkno, &page);
		if (!page.exists)
			continue;
		if (flags & ENTRY_LOSSY)
		{
			*kept++ = entry_of_lossy_page(blkno);
			continue;
		}

		/* Any entry may go, so each gets the page's flag. */
		for (uint32 j = first; j < i; j++)
		{
			Entry entry =
				array->entries[j] | flags | (page.recheck ? ENTRY_RECHECK : 0);
			uint32 base = entry_base(entry);

			if (!page.lossy)
				entry &=
					page.words[base / 64] >> base % 64 | ~(Entry) PG_UINT16_MAX;
			if (entry_bits(entry) != 0)
				*kept++ = entry;
		}
	}
	array->count = array->nsorted = (uint32) (kept - array->entries);
}

typedef struct Intersection
{
	ArtTIDBitmap *a;
	const ArtTIDBitmap *b;
} Intersection;

static void
intersect_block(void *arg, BlockNumber blkno, uint64 *words, uint32 nwords)
{
	const Intersection *both = arg;
	PageOffsets page;
	uint64 left = 0;

	get_page(both->b, blkno, &page);
	for (uint32 i = 0; i < nwords; i++)
	{
		if (!page.lossy)
			words[i] &= i < PAGE_WORDS ? page.words[i] : 0;
		left |= words[i];
	}
	if (page.recheck && left != 0 && !both->a->large->recheck_all)
		mark_page(both->a, MARK_RECHECK, blkno);
}

static void
intersect_store(ArtTIDBitmap *a, const ArtTIDBitmap *b)
{
	Large *ours = a->large;
	const Large *theirs = b->large;
	Intersection both = {a, b};

	/* With no marks in the way, the stores can do it a word at a time. */
	if (is_large(b) && theirs->store != NULL &&
		marks_count_words(&theirs->marks) == 0)
	{
		make_room(a, theirs->width);
		ours->recheck_all |= theirs->recheck_all;
		if (ours->store != NULL)
			ArtTidStoreIntersect(ours->store, theirs->store);
		flush(a);
		return;
	}
	FOR_EACH_GROUP(group, ours, NULL)
	{
		art_store_filter_group(ours->store, group, intersect_block, &both);
		check_growth(a);
	}
}

/* Those of the 64 pages from "first" on that a large bitmap has TIDs of. */
static uint64
pages_in_store(const Large *large, BlockNumber first)
{
	if (large->store == NULL)
		return 0;
	return art_store_group_blocks(large->store, first >> GROUP_SHIFT)
		.words[first % GROUP_BLOCKS / 64];
}

/* The same for any bitmap, with its lossy pages. */
static uint64
pages_in_bitmap(const ArtTIDBitmap *tbm, BlockNumber first)
{
	const Entry *end = tbm->array.entries + tbm->array.count;
	uint64 pages = 0;

	if (is_large(tbm))
		return marks_word(&tbm->large->marks, MARK_LOSSY, first) |
			   pages_in_store(tbm->large, first);
	for (const Entry *entry = array_search(&tbm->array, first);
		 entry < end && entry_block(*entry) - first < 64; entry++)
		pages |= page_bit(entry_block(*entry));
	return pages;
}

/* A lossy page stays if "b" has it in any form, and a recheck mark if its page has. */
static void
intersect_marks(ArtTIDBitmap *a, const ArtTIDBitmap *b, MarkKind kind)
{
	Marks *marks = &a->large->marks;

	for (MarkCursor cursor = cursor_on_tree(marks, kind);
		 cursor.first_page != NO_PAGE; cursor_advance(&cursor))
	{
		BlockNumber first = (BlockNumber) cursor.first_page;

		CHECK_FOR_INTERRUPTS();
		marks_clear(marks, kind, first,
					kind == MARK_LOSSY ? ~pages_in_bitmap(b, first) :
										 ~pages_in_store(a->large, first));
	}
}

void
art_tbm_intersect(ArtTIDBitmap *a, const ArtTIDBitmap *b)
{
	check_writable(a);
	if (a == b)
		return;
	ready_for_reading(a);
	ready_for_reading(b);
	if (!is_large(a))
	{
		intersect_array(&a->array, b);
		return;
	}

	/* The TIDs go first: those under a lossy mark would show if it went before them. */
	if (a->large->store != NULL)
		intersect_store(a, b);
	intersect_marks(a, b, MARK_LOSSY);
	intersect_marks(a, b, MARK_RECHECK);
}
