/*-------------------------------------------------------------------------
 *
 * tidbitmap/add.c
 *	  Adding TIDs and lossy pages, and the step from an array to a store.
 *
 *-------------------------------------------------------------------------
 */

static inline bool
offset_is_valid(uint32 offset)
{
	return offset - 1 < ART_TBM_MAX_TUPLES_PER_PAGE;
}

/* Returns the highest offset.  Only a damaged index has a bad one. */
static inline uint32
check_offsets(const ItemPointerData *tids, int ntids)
{
	uint16 highest = 0;

	/* Offset 0 wraps round. */
	for (int i = 0; i < ntids; i++)
		highest =
			Max(highest,
				(uint16) (ItemPointerGetOffsetNumberNoCheck(&tids[i]) - 1));
	if (unlikely(!offset_is_valid(highest + 1)))
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("tuple offset out of range: %u",
							   (OffsetNumber) (highest + 1))));
	return highest + 1;
}

static inline void
mark_page(ArtTIDBitmap *tbm, MarkKind kind, BlockNumber blkno)
{
	marks_set(&tbm->large->marks, kind, blkno, page_bit(blkno));
}

/* Before the first TID that needs no recheck, give the pages so far marks of their own. */
static pg_noinline void
end_recheck_all(ArtTIDBitmap *tbm)
{
	Large *large = tbm->large;

	Assert(large->recheck_all && !large->has_shed_rechecks);
	flush(tbm);
	FOR_EACH_GROUP(group, large, NULL)
	{
		if (large->has_shed_rechecks)
			break;
		marks_set_group(&large->marks, MARK_RECHECK, group,
						art_store_group_blocks(large->store, group));
		check_growth(tbm);
	}
	large->recheck_all = large->has_shed_rechecks;
}

static inline bool
ends_recheck_all(const Large *large, bool recheck)
{
	return large->recheck_all && !recheck && !large->has_shed_rechecks;
}

/* Call this before adding TIDs.  Afterwards a recheck needs a mark, unless recheck_all is set. */
static inline void
expect_tids(ArtTIDBitmap *tbm, bool recheck)
{
	if (unlikely(ends_recheck_all(tbm->large, recheck)))
		end_recheck_all(tbm);
}

/*
 * Is this TID's page lossy, or does it become so now?  Where a group has been shed, its
 * other pages follow, or it would fill up and be shed again and again.
 */
static inline bool
falls_on_lossy_page(Large *large, BlockNumber blkno)
{
	uint64 *word = marks_find(&large->marks, MARK_LOSSY, blkno);

	if (word == NULL)
		return false;
	if (large->has_shed)
		*word |= page_bit(blkno);
	return (*word & page_bit(blkno)) != 0;
}

/* Do TIDs go to the writer with no more ado? */
static inline bool
needs_no_marks(const Large *large, bool recheck)
{
	return large->marks.nlossy_words == 0 &&
		   (recheck == large->recheck_all || large->has_shed_rechecks) &&
		   !large->all_lossy;
}

static pg_noinline void
add_tid_with_marks(ArtTIDBitmap *tbm, const ItemPointerData *tid, bool recheck)
{
	Large *large = tbm->large;
	BlockNumber blkno = ItemPointerGetBlockNumberNoCheck(tid);

	if (falls_on_lossy_page(large, blkno))
		return;
	if (large->all_lossy)
		mark_page(tbm, MARK_LOSSY, blkno);
	else
	{
		/* The mark is first, so that an error leaves no TID without it. */
		if (recheck && !large->recheck_all)
			mark_page(tbm, MARK_RECHECK, blkno);
		art_store_write_one(large->writer, tid);
	}
	check_growth(tbm);
}

/* The offsets are valid, and up to "width". */
static void
add_to_large(ArtTIDBitmap *tbm, const ItemPointerData *tids, int ntids,
			 uint32 width, bool recheck)
{
	Large *large = tbm->large;

	check_stack_depth();
	expect_tids(tbm, recheck);
	while (ntids > 0)
	{
		int n = Min(ntids, CHECK_INTERVAL);

		if (large->allowance < (uint32) n || width > large->width)
			make_room(tbm, width);
		large->allowance -= n;
		if (needs_no_marks(large, recheck))
			art_store_write(large->writer, tids, n);
		else
			for (int i = 0; i < n; i++)
				add_tid_with_marks(tbm, &tids[i], recheck);
		tids += n;
		ntids -= n;
	}
}

static void
add_page_to_large(ArtTIDBitmap *tbm, BlockNumber blkno)
{
	mark_page(tbm, MARK_LOSSY, blkno);
	check_growth(tbm);
}

static void
add_entries_to_large(ArtTIDBitmap *tbm, const Entry *entries, uint32 count)
{
	ItemPointerData tids[CHECK_INTERVAL];

	for (uint32 i = 0; i < count;)
	{
		Entry flags = entries[i] & (ENTRY_RECHECK | ENTRY_LOSSY);
		int n = 0;

		if (flags & ENTRY_LOSSY)
		{
			add_page_to_large(tbm, entry_block(entries[i++]));
			continue;
		}
		for (; i < count &&
			   (entries[i] & (ENTRY_RECHECK | ENTRY_LOSSY)) == flags &&
			   n <= CHECK_INTERVAL - ENTRY_OFFSETS;
			 i++)
			for (uint32 bits = entry_bits(entries[i]); bits != 0;
				 bits &= bits - 1, n++)
				ItemPointerSet(&tids[n], entry_block(entries[i]),
							   entry_base(entries[i]) +
								   pg_rightmost_one_pos32(bits) + 1);
		add_to_large(tbm, tids, n, check_offsets(tids, n), flags != 0);
	}
}

static inline void
sort_array(ArtTIDBitmap *tbm)
{
	if (array_is_sorted(&tbm->array))
		return;
	if (array_sort_bytes(&tbm->array) > 0)
		note_peak(tbm, array_sort_bytes(&tbm->array));
	array_sort_entries(&tbm->array, tbm->context);
}

/* The array stays until all of it is copied, so an error loses nothing. */
static pg_noinline void
make_large(ArtTIDBitmap *tbm)
{
	Assert(!is_large(tbm) && !tbm->is_read_only);
	if (tbm->large != NULL)
		free_large(tbm);

	/* In heap order, the writer needs no buffer beside the array. */
	sort_array(tbm);
	tbm->large = MemoryContextAlloc(tbm->context, sizeof(Large));
	*tbm->large = (Large){.marks = {.context = tbm->context,
									.allocated = note_allocation,
									.observer = tbm},
						  .recheck_all = true,
						  .is_roomy = tbm->maxbytes >= ROOMY_MAXBYTES,
						  .limit = tbm->maxbytes};
	note_allocation(tbm);
	add_entries_to_large(tbm, tbm->array.entries, tbm->array.count);

	tbm->large->is_complete = true;
	array_free(&tbm->array);
	array_init(&tbm->array);
}

/* Give a full array more room.  False if the bitmap has become large instead. */
static pg_noinline bool
grow_array(ArtTIDBitmap *tbm)
{
	uint32 capacity = pg_nextpower2_32(Max(tbm->array.capacity + 1, 128));

	if (capacity > max_array_entries(tbm->maxbytes))
	{
		make_large(tbm);
		return false;
	}
	array_grow(&tbm->array, tbm->context, capacity);
	note_peak(tbm, 0);
	return true;
}

/* False, and the entry is not added, if the bitmap has become large. */
static inline bool
add_to_array(ArtTIDBitmap *tbm, Entry entry)
{
	Assert(!is_large(tbm));
	while (unlikely(!array_add(&tbm->array, entry)))
		if (!grow_array(tbm))
			return false;
	return true;
}

static inline Entry
tid_entry(const ItemPointerData *tid, bool recheck)
{
	return entry_of_tid(ItemPointerGetBlockNumberNoCheck(tid),
						ItemPointerGetOffsetNumberNoCheck(tid), recheck);
}

static pg_noinline void
add_tuples(ArtTIDBitmap *tbm, const ItemPointerData *tids, int ntids,
		   bool recheck)
{
	uint32 width = check_offsets(tids, ntids);
	int done = 0;

	check_writable(tbm);
	if (!is_large(tbm))
		while (done < ntids && add_to_array(tbm, tid_entry(&tids[done], recheck)))
			done++;
	if (done < ntids)
		add_to_large(tbm, tids + done, ntids - done, width, recheck);
}

void
art_tbm_add_tuples(ArtTIDBitmap *tbm, const ItemPointerData *tids, int ntids,
				   bool recheck)
{
	Large *large = tbm->large;

	/* Most indexes give one TID a call, which then saves no registers. */
	if (ntids == 1 && !tbm->is_read_only)
	{
		uint32 offset = ItemPointerGetOffsetNumberNoCheck(tids);

		if (large == NULL)
		{
			if (offset_is_valid(offset) &&
				array_add(&tbm->array, tid_entry(tids, recheck)))
				return;
		}
		else if (large->allowance > 0 && offset - 1 < large->width &&
				 large->is_complete && !ends_recheck_all(large, recheck))
		{
			large->allowance--;
			if (needs_no_marks(large, recheck))
				art_store_write_one(large->writer, tids);
			else
				add_tid_with_marks(tbm, tids, recheck);
			return;
		}
	}
	add_tuples(tbm, tids, ntids, recheck);
}

void
art_tbm_add_page(ArtTIDBitmap *tbm, BlockNumber pageno)
{
	check_writable(tbm);
	if (is_large(tbm) || !add_to_array(tbm, entry_of_lossy_page(pageno)))
		add_page_to_large(tbm, pageno);
}
