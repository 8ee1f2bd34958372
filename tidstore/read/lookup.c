/*-------------------------------------------------------------------------
 *
 * tidstore/read/lookup.c
 *	  Is this TID in the store?
 *
 * A lookup in random order costs what its cache misses cost, and the CPU overlaps
 * those of as many lookups as it can hold at once.  So every instruction counts, and
 * a mispredicted branch, which throws those away, counts most.
 *
 * Nothing tells us in which order lookups come.  So now and then the window is tried at
 * the TID that is asked for.  For as long as it answers enough lookups to pay for its moves,
 * it follows at once; otherwise it rests until the next trial.
 *
 *-------------------------------------------------------------------------
 */

/* Lookups between trials, which in random order are all in vain; and before the first. */
#define TRIAL_INTERVAL 4096
#define FIRST_TRIAL 256

/* The window's past can pay for so many moves in vain, as at a jump in the table. */
#define SAVED_MOVES 4

/* Forget what a change to the store has made wrong. */
static void
shortcuts_reset(ArtTidStore *ts)
{
	Shortcuts *shortcuts = &ts->shortcuts;
	const StoreControl *ctl = ts->ctl;

	store_catch_up(ts);
	shortcuts->window.key = NO_WINDOW;
	shortcuts->window.credit = 0;
	shortcuts->window_follows = false;
	shortcuts->countdown = FIRST_TRIAL;
	memset(shortcuts->region_numbers, 0xFF, sizeof(shortcuts->region_numbers));

	/* Where regions would evict each other, a search of the tree is quicker. */
	shortcuts->remembers_regions = regions_can_be_known(ctl->bounds);
	shortcuts->filter = filter_bitmap(&ctl->filter, &ts->arena);
	shortcuts->filter_mask = ctl->filter.mask;
	shortcuts->version = ctl->version;
}

/* Put the window over a TID, whose container this is.  False if that is too wide. */
static bool
window_move(ArtTidStore *ts, const ItemPointerData *tid, Container container)
{
	Window *window = &ts->shortcuts.window;
	uint32 width = container_any_width(container);

	if (width > WINDOW_MAX_WIDTH)
		return false;
	window->key = window_key(tid);
	window->width = width;
	memset(window->bitmap, 0,
		   (WORDS_FOR_BITS(WINDOW_BLOCKS * width) + 1) * sizeof(uint64));
	container_ops(container)->expand(container, store_data(ts, container),
									 tid_block(tid) & -WINDOW_BLOCKS,
									 WINDOW_BLOCKS, window->bitmap);
	return true;
}

/* The less usual cases are apart, so that the usual ones save no registers. */

static pg_noinline bool
test_after_change(ArtTidStore *ts, const ItemPointerData *tid)
{
	shortcuts_reset(ts);
	return ArtTidStoreIsMember(ts, tid);
}

/* Move the window to this TID, or have it rest. */
static pg_noinline bool
test_and_steer(ArtTidStore *ts, const ItemPointerData *tid)
{
	Shortcuts *shortcuts = &ts->shortcuts;
	Window *window = &shortcuts->window;
	Container container = container_of_tid(ts, tid);
	bool is_trial = !shortcuts->window_follows;
	uint64 cost = window_cost(container_any_width(container));

	if ((is_trial || window->credit >= cost) && window_move(ts, tid, container))
	{
		window->credit =
			is_trial ? 0 : Min(window->credit - cost, SAVED_MOVES * cost);
		shortcuts->window_follows = true;
	}
	else
	{
		shortcuts->window_follows = false;
		shortcuts->countdown = TRIAL_INTERVAL;
	}
	return store_test(ts, container, tid_block(tid), tid->ip_posid);
}

static pg_noinline bool
test_by_local_search(ArtTidStore *ts, const ItemPointerData *tid)
{
	return store_test(ts, container_by_search(ts, tid, false), tid_block(tid),
					  tid->ip_posid);
}

static pg_noinline bool
test_by_shared_search(ArtTidStore *ts, const ItemPointerData *tid)
{
	return store_test(ts, container_by_search(ts, tid, true), tid_block(tid),
					  tid->ip_posid);
}

bool
ArtTidStoreIsMember(ArtTidStore *ts, const ItemPointerData *tid)
{
	Shortcuts *shortcuts = &ts->shortcuts;

	if (unlikely(!shortcuts_are_valid(ts)))
		return test_after_change(ts, tid);
	if (unlikely(--shortcuts->countdown < 0))
	{
		if (unlikely(window_key(tid) != shortcuts->window.key))
			return test_and_steer(ts, tid);
		shortcuts->window.credit++;
		return window_test(&shortcuts->window, shortcuts->window.width, tid);
	}
	if (likely(array_is_known(ts, tid)))
		return store_test(ts, container_by_array(ts, tid), tid_block(tid),
						  tid->ip_posid);
	if (is_filtered_out(ts, tid))
		return false;
	return directory_is_shared(&ts->directory) ? test_by_shared_search(ts, tid) :
												 test_by_local_search(ts, tid);
}
