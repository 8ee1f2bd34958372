/*-------------------------------------------------------------------------
 *
 * tidstore/art_batch.c
 *	  Which of these TIDs are in the store?
 *
 * A batch can look ahead.  Where many TIDs in a row are neighbours, the window answers them
 * in a loop of a few instructions.  The others go in steps, whose cache misses overlap.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "shortcuts.h"

/* So many scattered TIDs are taken together. */
#define STEP 64

/* Data up to this size stays in the CPU's nearest caches, and prefetching only costs. */
#define CACHED_BYTES (512 * 1024)

static pg_attribute_always_inline Container
container_of(ArtTidStore *ts, const ItemPointerData *tid, bool shared)
{
	if (likely(region_is_known(ts, tid)))
		return container_by_region(ts, tid);
	return container_by_search(ts, tid, shared);
}

static pg_attribute_always_inline void
prefetch(const ArtTidStore *ts, Container container, const ItemPointerData *tid)
{
#define KIND(NAME, name, tag, has_data) \
	if (container_kind(container) == CONTAINER_##NAME) \
	{ \
		if (has_data) \
			name##_prefetch( \
				container, \
				arena_address(&ts->arena, container_place(container)), \
				tid_block(tid), tid->ip_posid); \
		return; \
	}
	CONTAINER_KINDS(KIND)
#undef KIND
}

static pg_attribute_always_inline void
test_scattered(ArtTidStore *ts, const ItemPointerData *tids, int n,
			   bool *results, bool shared)
{
	Container containers[STEP];

	Assert(n <= STEP);
	for (int i = 0; i < n; i++)
		containers[i] = container_of(ts, &tids[i], shared);
	if (ts->ctl->arena.live > CACHED_BYTES)
		for (int i = 0; i < n; i++)
			prefetch(ts, containers[i], &tids[i]);
	for (int i = 0; i < n; i++)
		results[i] = store_test(ts, containers[i], tid_block(&tids[i]),
								tids[i].ip_posid);
}

static pg_noinline void
test_scattered_local(ArtTidStore *ts, const ItemPointerData *tids, int n,
					 bool *results)
{
	test_scattered(ts, tids, n, results, false);
}

static pg_noinline void
test_scattered_shared(ArtTidStore *ts, const ItemPointerData *tids, int n,
					  bool *results)
{
	test_scattered(ts, tids, n, results, true);
}

/* Answer TIDs up to the first that is outside the window, and return how many. */
static int
test_in_window(const Window *window, const ItemPointerData *tids, int n,
			   bool *results)
{
	uint32 key = window->key;
	uint32 width = window->width;
	int i;

	for (i = 0; i < n && window_key(&tids[i]) == key; i++)
		results[i] = window_test(window, width, &tids[i]);
	return i;
}

/* Move the window to the first TID, if enough of those that follow seem to be in it. */
static bool
move_window_if_it_pays(ArtTidStore *ts, const ItemPointerData *tids, int n)
{
	Container container;
	uint32 ahead = Min(window_cost(0), (uint32) n - 1);

	if (ahead < window_cost(0) / 2 ||
		window_key(&tids[ahead]) != window_key(tids))
		return false;
	container =
		region_is_known(ts, tids) ?
			container_by_region(ts, tids) :
			store_get(ts, ItemPointerGetBlockNumberNoCheck(tids) >> GROUP_SHIFT);

	/* If they last to the end of the batch, the next one is likely to go on there. */
	ahead = Min(window_cost(container_any_width(container)) / 2, (uint32) n - 1);
	return window_key(&tids[ahead]) == window_key(tids) &&
		   art_window_move(ts, tids, container);
}

void
ArtTidStoreIsMemberBatch(ArtTidStore *ts, const ItemPointerData *tids, int n,
						 bool *results)
{
	const Window *window = &ts->shortcuts.window;

	if (unlikely(!shortcuts_are_valid(ts)))
		art_shortcuts_reset(ts);
	while (n > 0)
	{
		int done = Min(n, STEP);

		if (window_key(tids) == window->key ||
			move_window_if_it_pays(ts, tids, n))
			done = test_in_window(window, tids, n, results);
		else if (directory_is_shared(&ts->directory))
			test_scattered_shared(ts, tids, done, results);
		else
			test_scattered_local(ts, tids, done, results);
		Assert(done > 0);
		tids += done;
		results += done;
		n -= done;
	}
}
