/*-------------------------------------------------------------------------
 *
 * store_simulator.c
 *	  What VACUUM would do with a table, for a store and a setting.
 *
 * We replay the dead pages into the store, and empty it whenever VACUUM would.
 * The array needs only a count.  The others are really built, and for
 * PostgreSQL's a model picks the runs that matter.  It stands alone where the
 * server lacks them, and where they would be large: advice on running out of
 * memory must not be what runs out of it.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "miscadmin.h"
#include "port/pg_bitutils.h"
#include "utils/guc.h"
#include "utils/memutils.h"

#include "advice/store_ops.h"
#include "advice/store_simulator.h"
#include "common/memory.h"
#include "common/vacuum_array.h"

/* Half of the /dev/shm that a container gets by default. */
#define MAX_REAL_CORE_BYTES (32 * 1024 * 1024)

/* See try_real_core_store(). */
#define REAL_PASSES 8

#define LOWEST_OCTAVE octave_of(0)
#define HIGHEST_OCTAVE octave_of(PG_UINT64_MAX)

/* Our shared store grows by this fraction of its size at a time. */
#define SHARED_STORE_STEP 16

/* Yields the dead pages in the detail that a store's size depends on. */
typedef struct Replay
{
	const uint8 *outline;
	ArtTidStoreIter *iter; /* NULL where the outline will do */
	OutlinePage page;
	OffsetNumber offsets[MaxHeapTuplesPerPage];

	/* Where they go. */
	const Simulator *simulator;
	void *store;
	void *beside; /* or NULL */
} Replay;

/* What became of the dead pages at one setting. */
typedef struct Trial
{
	int64 pages_left; /* if it stopped early */
	int64 times_full; /* before the scan was over */
	bool items_left;  /* at the end of the scan */
	size_t usage_at_end;
	size_t peak;
	size_t peak_before_last_page;
	size_t peak_held; /* from the system; a shared store of ours counts less than that */
} Trial;

const char *
advice_store_name(AdviceStore store)
{
	static const char *const names[] = {
		[ADVICE_ARRAY] = "array_minmax",
		[ADVICE_CORE] = "core_tidstore",
		[ADVICE_CORE_SHARED] = "core_tidstore_shared",
		[ADVICE_TIDSTORE] = "tidstore",
		[ADVICE_TIDSTORE_SHARED] = "tidstore_shared",
		[ADVICE_CHECKED] = "checked",
		[ADVICE_CHECKED_SHARED] = "checked_shared",
	};

	return names[store];
}

/* The store that VACUUM uses on this server. */
AdviceStore
advice_server_store(const VacuumSettings *settings, bool parallel)
{
#ifdef HAVE_DEAD_TID_STORE
	if (settings->value[SETTING_DEAD_TID_STORE] == DEAD_TID_STORE_ART)
		return parallel ? ADVICE_TIDSTORE_SHARED : ADVICE_TIDSTORE;
	if (settings->value[SETTING_DEAD_TID_STORE] == DEAD_TID_STORE_CHECKED)
		return parallel ? ADVICE_CHECKED_SHARED : ADVICE_CHECKED;
#endif
#ifdef HAVE_CORE_RADIX_TREE
	return parallel ? ADVICE_CORE_SHARED : ADVICE_CORE;
#else
	return ADVICE_ARRAY;
#endif
}

static bool
has_our_store(AdviceStore store)
{
	return store >= ADVICE_TIDSTORE;
}

static bool
is_shared(AdviceStore store)
{
	return store == ADVICE_CORE_SHARED || store == ADVICE_TIDSTORE_SHARED ||
		   store == ADVICE_CHECKED_SHARED;
}

static int64
pages_to_store(const TableInfo *table)
{
	return table->policy == INDEXES_NONE ? 0 : table->heap.dead_pages;
}

static int
octave_of(uint64 bytes)
{
	uint64 kb = Max(bytes / 1024, MIN_TIDSTORE_KB);

	return pg_leftmost_one_pos64(Min(kb, (uint64) MAX_KILOBYTES));
}

static uint64
octave_start(int octave)
{
	return UINT64CONST(1024) << octave;
}

/*
 * Does VACUUM look at its store again after this page?  It does before each page
 * that it visits, and 18 once more at the end.  On a server that has no TidStore,
 * we show 18's.
 */
static bool
store_is_checked_after(const TableInfo *table, AdviceStore store,
					   BlockNumber block)
{
	if (store != ADVICE_ARRAY && PG_VERSION_NUM / 10000 != 17)
		return true;
	return block + 1 < table->heap.scan_end;
}

static Trial
try_array(const TableInfo *table, size_t limit)
{
	const uint8 *outline = table->outline;
	OutlinePage page = {0};
	Trial trial = {0};
	uint64 ntids = 0;

	for (int64 left = pages_to_store(table); left > 0; left--)
	{
		CHECK_FOR_INTERRUPTS();
		outline_next(&outline, &page);
		trial.peak_before_last_page = trial.peak;
		ntids += page.noffsets;
		trial.peak = Max(trial.peak, ntids * sizeof(ItemPointerData));
		if (limit != 0 && array_store_is_full(ntids, limit) &&
			store_is_checked_after(table, ADVICE_ARRAY, page.block))
		{
			trial.times_full++;
			ntids = 0;
		}
	}
	trial.items_left = ntids > 0;
	trial.usage_at_end = ntids * sizeof(ItemPointerData);
	return trial;
}

static void
replay_create_stores(Replay *replay, size_t max_bytes)
{
	const Simulator *simulator = replay->simulator;
	bool shared = is_shared(simulator->store);

	Assert(max_bytes > 0);
	replay->store = simulator->ops->create(max_bytes, shared);
	if (simulator->beside != NULL)
		replay->beside = simulator->beside->create(max_bytes, shared);
}

static size_t
replay_usage(const Replay *replay)
{
	const Simulator *simulator = replay->simulator;

	return simulator->ops->usage(replay->store) +
		   (replay->beside != NULL ? simulator->beside->usage(replay->beside) :
									 0);
}

/*
 * What VACUUM compares with its setting.  With heap workers that includes their writers.  The
 * blocks then reach the store in an order that varies, so it can take one more of its steps.
 */
static size_t
counted_usage(const Replay *replay, size_t max_bytes)
{
	size_t usage = replay_usage(replay);

#ifdef HAVE_PARALLEL_HEAP_VACUUM
	if (replay->simulator->heap_workers > 0)
	{
		/* The end of the octave, as all of its settings must have the same need. */
		HeapWorkerLimits limits = {
			.nrequested = replay->simulator->heap_workers,
			.max_workers = replay->simulator->heap_workers,
			.max_bytes =
				Min(octave_start(octave_of(max_bytes) + 1) - 1, SIZE_MAX)};

		usage +=
			usage / SHARED_STORE_STEP +
			(count_heap_scan_workers(1, limits) + 1) * TIDSTORE_WRITER_BYTES;
	}
#endif
	return usage;
}

static void
replay_destroy_stores(Replay *replay, Trial *trial)
{
	const Simulator *simulator = replay->simulator;
	const StoreOps *ops = simulator->ops;
	size_t held = replay_usage(replay);

	if (is_shared(simulator->store) && ops->mapped_bytes != NULL)
		held += ops->mapped_bytes(replay->store) - ops->usage(replay->store);
	trial->peak_held = Max(trial->peak_held, held);
	ops->destroy(replay->store);
	if (replay->beside != NULL)
		simulator->beside->destroy(replay->beside);
}

static void
replay_next_page(Replay *replay)
{
	int noffsets;

	outline_next(&replay->outline, &replay->page);
	if (replay->iter != NULL)
		noffsets =
			ArtTidStoreGetBlockOffsets(ArtTidStoreIterateNext(replay->iter),
									   replay->offsets, MaxHeapTuplesPerPage);
	else
	{
		/* The fewest offsets that take as much room as the real ones. */
		noffsets = Min(replay->page.noffsets, CORE_OFFSETS_IN_SLOT + 1);
		for (int i = 0; i < noffsets; i++)
			replay->offsets[i] = replay->page.last_offset - (noffsets - 1 - i);
	}
	Assert(noffsets > 0 &&
		   replay->offsets[noffsets - 1] == replay->page.last_offset);
	replay->simulator->ops->add_block(replay->store, replay->page.block,
									  replay->offsets, noffsets);
	if (replay->beside != NULL)
		replay->simulator->beside->add_block(replay->beside, replay->page.block,
											 replay->offsets, noffsets);
}

/*
 * Replay the dead pages into a store that is told of max_bytes.  It is emptied
 * whenever it exceeds that, up to max_passes times, and then the trial stops.
 * With a max_passes of 0 it is never emptied.
 */
static Trial
try_store(const Simulator *simulator, size_t max_bytes, int64 max_passes)
{
	const TableInfo *table = simulator->table;
	Replay replay = {.outline = table->outline, .simulator = simulator};
	Trial trial = {.pages_left = pages_to_store(table)};
	size_t usage;

	replay_create_stores(&replay, max_bytes);
	trial.peak = usage = counted_usage(&replay, max_bytes);
	if (has_our_store(simulator->store))
		replay.iter = ArtTidStoreBeginIterate(table->dead);

	while (trial.pages_left > 0)
	{
		CHECK_FOR_INTERRUPTS();
		replay_next_page(&replay);
		usage = counted_usage(&replay, max_bytes);
		trial.pages_left--;
		trial.peak_before_last_page = trial.peak;
		trial.peak = Max(trial.peak, usage);
		trial.items_left =
			max_passes == 0 || usage <= max_bytes ||
			!store_is_checked_after(table, simulator->store, replay.page.block);
		if (trial.items_left)
			continue;

		if (++trial.times_full == max_passes)
			break;
		replay_destroy_stores(&replay, &trial);
		replay_create_stores(&replay, max_bytes);
	}
	trial.usage_at_end = usage;

	if (replay.iter != NULL)
		ArtTidStoreEndIterate(replay.iter);
	replay_destroy_stores(&replay, &trial);
	return trial;
}

/* A setting that holds every dead TID: rounding up never adds a half. */
static uint64
surely_enough(const Simulator *simulator)
{
	return (uint64) simulator->estimate * 3 / 2;
}

/*
 * The least memory that makes one pass, among the settings of an octave.
 * Overflowing on the last dead page only brings the one pass forward.
 */
static size_t
octave_need(Simulator *simulator, int octave)
{
	Assert(octave >= LOWEST_OCTAVE && octave < NUM_OCTAVES);
	if (simulator->need[octave] == 0)
		simulator->need[octave] =
			try_store(simulator, octave_start(octave), 0).peak_before_last_page;
	return simulator->need[octave];
}

/*
 * A store takes its memory in pieces whose size follows the octave of the
 * setting.  So one setting can fail where a smaller one does not, and we look
 * for the highest octave with any failure.  Returns that, or -1.
 */
static int
highest_failing_octave(Simulator *simulator)
{
	uint64 enough = surely_enough(simulator);
	int octave = octave_of(enough);

	if (enough <= octave_start(LOWEST_OCTAVE))
		return -1;
	while (octave < HIGHEST_OCTAVE &&
		   octave_need(simulator, octave) > octave_start(octave + 1))
		octave++;
	for (; octave >= LOWEST_OCTAVE; octave--)
	{
		if (octave_need(simulator, octave) > octave_start(octave))
			return octave;
	}
	return -1;
}

/* Does the real store need just what the model says, where one pass begins? */
static bool
model_is_confirmed(Simulator *simulator)
{
	int octave = highest_failing_octave(simulator->model);

	octave = Max(octave, LOWEST_OCTAVE);
	return octave_need(simulator, octave) ==
		   octave_need(simulator->model, octave);
}

/*
 * Each run of a real store costs a tenth of the scan or more, and a small
 * shared one maps new segments for every page.  So the model takes over where
 * it has just proved exact: far above one pass, and after the first passes.
 */
static Trial
try_real_core_store(Simulator *simulator, size_t bytes)
{
	Trial real;
	Trial model;

	if (bytes >= surely_enough(simulator) && model_is_confirmed(simulator))
		return try_store(simulator->model, bytes, 0);

	real = try_store(simulator, bytes, REAL_PASSES);
	if (real.pages_left == 0)
		return real;
	model = try_store(simulator->model, bytes, REAL_PASSES);
	if (model.pages_left == real.pages_left && model.peak == real.peak)
		simulator = simulator->model;
	return try_store(simulator, bytes, PG_INT64_MAX);
}

static Trial
try_setting(Simulator *simulator, int64 setting_kb)
{
	const TableInfo *table = simulator->table;
	size_t bytes = (size_t) setting_kb * 1024;
	Trial trial;

	if (simulator->store == ADVICE_ARRAY)
		return try_array(table, bytes);

	/* The scan may have been this very trial. */
	if (simulator->store == ADVICE_TIDSTORE && bytes == table->dead_max_bytes &&
		bytes >= table->dead_peak)
		return (Trial){.items_left = true,
					   .usage_at_end = table->dead_peak,
					   .peak = table->dead_peak};

	if (simulator->model != NULL)
		return try_real_core_store(simulator, bytes);

	trial = try_store(simulator, bytes, PG_INT64_MAX);
	if (trial.times_full == 0)
		simulator->need[octave_of(bytes)] = trial.peak_before_last_page;
	return trial;
}

static int64
array_one_pass_kb(const TableInfo *table)
{
	uint64 ntids =
		try_array(table, 0).peak_before_last_page / sizeof(ItemPointerData);
	uint64 bytes = ARRAY_HEADER_BYTES +
				   (ntids + MaxHeapTuplesPerPage) * sizeof(ItemPointerData);

	if (bytes > MaxAllocSize)
		return NO_ONE_PASS_SETTING;
	return Max((bytes + 1023) / 1024, MIN_ARRAY_KB);
}

/* The smallest setting at and above which there is at most one pass. */
int64
simulate_one_pass_kb(Simulator *simulator)
{
	const TableInfo *table = simulator->table;
	bool is_array = simulator->store == ADVICE_ARRAY;
	int octave;
	uint64 bytes;

	if (!scans_indexes(table->policy) || table->heap.dead_pages <= 1)
		return is_array ? MIN_ARRAY_KB : MIN_TIDSTORE_KB;
	if (is_array)
		return array_one_pass_kb(table);

	if (simulator->model != NULL && model_is_confirmed(simulator))
		simulator = simulator->model;
	octave = highest_failing_octave(simulator);
	if (octave < 0)
		return MIN_TIDSTORE_KB;
	bytes = Min(octave_need(simulator, octave), octave_start(octave + 1));
	return (bytes + 1023) / 1024;
}

Simulation
simulate_at(Simulator *simulator, int64 setting_kb)
{
	const TableInfo *table = simulator->table;
	BlockNumber few_pages = table->heap.rel_pages * BYPASS_SHARE_OF_PAGES;
	size_t few_bytes =
		BYPASS_BYTES -
		(simulator->store == ADVICE_ARRAY ? ARRAY_HEADER_BYTES : 0);
	Simulation simulation = {.bypassed = table->policy == INDEXES_OFF ||
										 table->policy == INDEXES_FAILSAFE};
	Trial trial;

	Assert(setting_kb > 0);
	Assert(simulator->modelled || !simulator->too_large);
	if (pages_to_store(table) == 0)
		return simulation;

	trial = try_setting(simulator, setting_kb);
	simulation.peak_bytes = trial.peak;
	if (table->policy == INDEXES_AUTO && trial.times_full == 0 &&
		trial.usage_at_end < few_bytes && table->heap.dead_pages < few_pages)
		simulation.bypassed = true;
	if (simulation.bypassed)
		return simulation;

	simulation.index_passes = trial.times_full + trial.items_left;
	simulation.fills = trial.times_full;
	if (trial.items_left)
		simulation.fills += Min(trial.usage_at_end / (setting_kb * 1024.0), 1);
	return simulation;
}

/* The array is reserved in full before the scan, however few TIDs there are. */
static int64
array_shared_bytes(BlockNumber rel_pages, int64 setting_kb)
{
	uint64 possible = (uint64) Max(rel_pages, 1) * MaxHeapTuplesPerPage;
	uint64 bytes = Min((uint64) setting_kb * 1024, MaxAllocSize);
	uint64 allowed = (bytes - ARRAY_HEADER_BYTES) / sizeof(ItemPointerData);

	return ARRAY_HEADER_BYTES + Min(allowed, possible) * sizeof(ItemPointerData);
}

/* The shared memory that a parallel VACUUM takes for its dead TIDs. */
int64
simulate_shared_bytes(Simulator *simulator, int64 setting_kb)
{
	if (simulator->store == ADVICE_ARRAY)
		return array_shared_bytes(simulator->table->heap.rel_pages, setting_kb);
	return try_setting(simulator, setting_kb).peak_held;
}

/*
 * The setting only caps the size of the store's segments, at an eighth of it.  So
 * once the whole store is smaller than that, a larger setting changes nothing.
 */
SharedNeed *
simulate_shared_need(Simulator *simulator, int64 setting_kb)
{
	SharedNeed *need = palloc0(sizeof(SharedNeed));
	const Simulator *model =
		simulator->model != NULL ? simulator->model : simulator;
	int first = octave_of((uint64) setting_kb * 1024);

	need->is_array = simulator->store == ADVICE_ARRAY;
	need->rel_pages = simulator->table->heap.rel_pages;
	for (int octave = first; !need->is_array && octave <= HIGHEST_OCTAVE;
		 octave++)
	{
		if (octave > first &&
			(uint64) need->bytes[octave - 1] * 16 < octave_start(octave))
			need->bytes[octave] = need->bytes[octave - 1];
		else
			need->bytes[octave] =
				try_store(model, octave_start(octave), 0).peak_held;
	}
	return need;
}

int64
shared_need_at(const SharedNeed *need, int64 setting_kb)
{
	int octave = octave_of((uint64) setting_kb * 1024);

	if (need->is_array)
		return array_shared_bytes(need->rel_pages, setting_kb);
	Assert(need->bytes[octave] > 0);
	return need->bytes[octave];
}

static size_t
whole_size(const Simulator *simulator)
{
	if (pages_to_store(simulator->table) == 0)
		return 0;
	return try_store(simulator, (size_t) MAX_KILOBYTES * 1024, 0).peak;
}

/* The model of a store of PostgreSQL's, or the real one if we can afford it. */
static void
choose_core_type(Simulator *simulator, bool use_model)
{
	const StoreOps *real = NULL;

#ifdef HAVE_CORE_RADIX_TREE
	if (!use_model)
		real = &core_store_ops;
#endif
	simulator->ops = &core_model_ops;
	simulator->estimate = whole_size(simulator);
	simulator->too_large =
		real != NULL && simulator->estimate >
							Min(MAX_REAL_CORE_BYTES, memory_limit_remaining());
	simulator->modelled = real == NULL || simulator->too_large;
	if (simulator->modelled)
		return;

	simulator->model =
		memcpy(palloc(sizeof(Simulator)), simulator, sizeof(Simulator));
	simulator->ops = real;
}

/* The TableInfo has our local store, and so tells what another one will take. */
static void
choose_our_type(Simulator *simulator)
{
	AdviceStore store = simulator->store;

	simulator->ops = &our_store_ops;
	if (store == ADVICE_CHECKED || store == ADVICE_CHECKED_SHARED)
		simulator->beside = &core_model_ops;
	simulator->estimate = simulator->table->dead_peak;
	simulator->too_large = simulator->estimate > memory_limit_remaining();
	if (store != ADVICE_TIDSTORE && !simulator->too_large)
		simulator->estimate = whole_size(simulator);
}

Simulator *
simulator_create(const TableInfo *table, AdviceStore store, int heap_workers,
				 bool use_model)
{
	Simulator *simulator = palloc0(sizeof(Simulator));

	Assert(table->stored_pages == pages_to_store(table));
	simulator->table = table;
	simulator->store = store;
	simulator->heap_workers = heap_workers;
	if (has_our_store(store))
		choose_our_type(simulator);
	else if (store != ADVICE_ARRAY)
		choose_core_type(simulator, use_model);
	return simulator;
}

/* For a caller that cannot do without figures.  Our store has no model to fall back on. */
Simulator *
simulator_require(const TableInfo *table, AdviceStore store, int heap_workers,
				  bool use_model)
{
	Simulator *simulator =
		simulator_create(table, store, heap_workers, use_model);

	if (simulator->too_large && !simulator->modelled)
		memory_limit_exceeded("a second copy of the dead TIDs");
	return simulator;
}

List *
simulator_notes(const Simulator *simulator, int64 one_pass_kb)
{
	if (one_pass_kb == NO_ONE_PASS_SETTING)
		return list_make1(
			"the array cannot exceed 1GB, so no setting makes one pass");
	if (simulator->too_large && simulator->modelled)
		return list_make1("modelled, to spare the memory of the real store");
	if (simulator->too_large)
		return list_make1("would exceed bench_radix_tree.memory_limit");
	if (simulator->heap_workers > 0 && pages_to_store(simulator->table) > 0)
		return list_make1(
			"with heap workers the memory varies, so it is an upper bound");
	return NIL;
}
