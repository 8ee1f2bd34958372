/*-------------------------------------------------------------------------
 *
 * tidstore/read/batch.c
 *	  Which of these TIDs are in the store?
 *
 * A batch can look ahead.  Where many TIDs in a row are neighbours, the window answers them
 * in a loop of a few instructions.  Scattered ones go in steps, and each step in short loops:
 * find the containers, locate the answers, read them.  The CPU overlaps far more of those
 * than of whole lookups.
 *
 * Locating all answers before reading any makes a batch 1.3 times as fast in a table of
 * 400,000 blocks.  AVX2 does not make these loops faster.
 *
 *-------------------------------------------------------------------------
 */

/* So many scattered TIDs are taken together. */
#define STEP 128

/* Less data than this is in a near cache anyway, and would only pay for the stages. */
#define STAGED_BYTES (256 * 1024)

typedef struct Step
{
	const ItemPointerData *tids;
	Size n;
	Container containers[STEP];
	Size nothers;
	uint8 others[STEP]; /* the numbers of those that a kind has left unanswered */
} Step;

static const uint64 no_data[READ_SLACK / sizeof(uint64)];

/* What a kind offers; the calls are inlined, as each caller passes constants. */
typedef Probe (*LocateFunction)(Container container, const void *data,
								uint32 block, uint32 offset, bool alone);
typedef bool (*MatchFunction)(Probe probe);

/*
 * Answer the TIDs of a step whose containers are of one kind, and list the others.  If
 * "staged", all are located before any is matched.
 */
static pg_always_inline void
test_kind(const ArtTidStore *ts, Step *step, bool *results, ContainerKind kind,
		  bool has_data, LocateFunction locate, MatchFunction match, bool staged)
{
	/* Copies, or they would be loaded again after each store. */
	const Arena arena = ts->arena;
	const ItemPointerData *tid = step->tids;
	const Size n = step->n;
	Probe probes[STEP];

	for (Size i = 0; i < n; i++, tid++)
	{
		Container container = step->containers[i];
		Probe probe;

		if (unlikely(container_kind(container) != kind))
		{
			step->others[step->nothers++] = (uint8) i;
			if (staged)
				probes[i] = probe_nothing(no_data);
			continue;
		}
		probe = locate(container, container_data(&arena, container, has_data),
					   tid_block(tid), tid->ip_posid, !staged);
		if (staged)
		{
			art_prefetch(probe.at);
			probes[i] = probe;
		}
		else
			results[i] = match(probe);
	}
	if (staged)
		for (Size i = 0; i < n; i++)
			results[i] = match(probes[i]);
}

/* A function for each kind, so that its loops have all the registers. */
#define KIND(NAME, name, tag, has_data) \
	static pg_noinline void name##_test_step(const ArtTidStore *ts, \
											 Step *step, bool *results) \
	{ \
		if (has_data && ts->ctl->arena.live > STAGED_BYTES) \
			test_kind(ts, step, results, CONTAINER_##NAME, has_data, \
					  name##_locate, name##_match, true); \
		else \
			test_kind(ts, step, results, CONTAINER_##NAME, has_data, \
					  name##_locate, name##_match, false); \
	}
CONTAINER_KINDS(KIND)
#undef KIND

/* Most stores have nearly all their groups in one kind.  Three samples vote on which. */
static void
test_containers(const ArtTidStore *ts, Step *step, bool *results)
{
	ContainerKind kind = container_kind(step->containers[0]);

	if (kind != container_kind(step->containers[step->n / 2]))
		kind = container_kind(step->containers[step->n - 1]);

	step->nothers = 0;
#define KIND(NAME, name, tag, has_data) \
	if (kind == CONTAINER_##NAME) \
		name##_test_step(ts, step, results);
	CONTAINER_KINDS(KIND)
#undef KIND

	for (Size j = 0; j < step->nothers; j++)
	{
		Size i = step->others[j];

		results[i] =
			store_test(ts, step->containers[i], tid_block(&step->tids[i]),
					   step->tids[i].ip_posid);
	}
}

static pg_always_inline void
find_containers(ArtTidStore *ts, const ItemPointerData *tids, int n,
				Container *containers, bool shared)
{
	for (const ItemPointerData *tid = tids; tid < tids + n; tid++)
		*containers++ = likely(array_is_known(ts, tid)) ?
							container_by_array(ts, tid) :
							container_by_search(ts, tid, shared);
}

static pg_noinline void
test_step(ArtTidStore *ts, const ItemPointerData *tids, int n, bool *results)
{
	Step step;

	Assert(n > 0 && n <= STEP);
	step.tids = tids;
	step.n = n;
	if (directory_is_shared(&ts->directory))
		find_containers(ts, tids, n, step.containers, true);
	else
		find_containers(ts, tids, n, step.containers, false);
	test_containers(ts, &step, results);
}

/* Gather the TIDs that get through the filter, with no branch on which do. */
static pg_noinline void
test_filtered_step(ArtTidStore *ts, const ItemPointerData *tids, int n,
				   bool *results)
{
	uint8 numbers[STEP];
	ItemPointerData passed[STEP];
	bool found[STEP];
	int npassed = 0;

	for (int i = 0; i < n; i++)
	{
		numbers[npassed] = (uint8) i;
		results[i] = false;
		npassed += !is_filtered_out(ts, &tids[i]);
	}
	if (npassed <= 0)
		return;
	for (int i = 0; i < npassed; i++)
		passed[i] = tids[numbers[i]];
	test_step(ts, passed, npassed, found);
	for (int i = 0; i < npassed; i++)
		results[numbers[i]] = found[i];
}

/* Answer the first TID and some more, and return how many. */
static int
test_scattered(ArtTidStore *ts, const ItemPointerData *tids, int n,
			   bool *results)
{
	n = Min(n, STEP);
	if (ts->shortcuts.filter != NULL)
		test_filtered_step(ts, tids, n, results);
	else
		test_step(ts, tids, n, results);
	return n;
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
	uint32 ahead = window_cost(0) / 2;

	if (ahead >= (uint32) n || window_key(&tids[ahead]) != window_key(tids))
		return false;

	/* If they last to the end of the batch, the next one is likely to go on there. */
	container = container_of_tid(ts, tids);
	ahead = Min(window_cost(container_any_width(container)) / 2, (uint32) n - 1);
	return window_key(&tids[ahead]) == window_key(tids) &&
		   window_move(ts, tids, container);
}

void
ArtTidStoreIsMemberBatch(ArtTidStore *ts, const ItemPointerData *tids, int n,
						 bool *results)
{
	const Window *window = &ts->shortcuts.window;

	if (unlikely(!shortcuts_are_valid(ts)))
		shortcuts_reset(ts);
	while (n > 0)
	{
		int done = window_key(tids) == window->key ||
						   move_window_if_it_pays(ts, tids, n) ?
					   test_in_window(window, tids, n, results) :
					   test_scattered(ts, tids, n, results);

		Assert(done > 0);
		tids += done;
		results += done;
		n -= done;
	}
}
