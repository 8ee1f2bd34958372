/*-------------------------------------------------------------------------
 *
 * backends.c
 *	  The processes of bench_buffer_map, which look up and replace pages at once.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "bench/buffers/backends.h"
#include "bench/harness/phases.h"

/* Lookups between checks for a cancel. */
#define LOOKUP_CHUNK 8192

/* Of each process in a turn.  A small pool's pages come and go several times. */
#define REPLACEMENTS 8192

/* No more of the pool than one part in so many is out at a time. */
#define EVICTED_SHARE 8

const TableType *const table_types[NUM_TABLE_TYPES] = {&tree_table,
													   &dynahash_table};

typedef struct Backend
{
	Crew *crew;
	Orders *orders;
	OpenTable open;
	const CachedPage *pages;
	int nbuffers;
} Backend;

void
mapping_open(OpenTable *open, Orders *orders, bool create)
{
	MemoryContext old_context;

	open->type = table_types[orders->type_number];
	open->context = AllocSetContextCreate(CurrentMemoryContext, "buffer table",
										  ALLOCSET_SMALL_SIZES);
	old_context = MemoryContextSwitchTo(open->context);
	open->table = create ? open->type->create(&orders->handle, orders->lane) :
						   open->type->attach(&orders->handle);
	MemoryContextSwitchTo(old_context);
}

void
mapping_close(OpenTable *open)
{
	if (open->table == NULL)
		return;
	open->type->detach(open->table);
	MemoryContextDelete(open->context);
	open->table = NULL;
}

void
mapping_check(const OpenTable *open, bool right, const char *operation)
{
	if (!right)
		elog(ERROR, "structure \"%s\" gave a wrong answer in %s",
			 open->type->name, operation);
}

void
mapping_insert(const OpenTable *open, const CachedPage *page)
{
	mapping_check(open,
				  !open->type->insert(open->table, &page->tag, page->buffer),
				  "an insert");
}

static void
mapping_remove(const OpenTable *open, const CachedPage *page)
{
	mapping_check(open, open->type->remove(open->table, &page->tag), "a delete");
}

/* The timed loop, the same for both tables: one indirect call a page. */
static pg_noinline int
count_right(const Backend *backend, const CachedPage *pages, int count)
{
	LookUp find = backend->orders->step == STEP_LOOKUP ?
					  backend->open.type->look_up :
					  backend->open.type->look_up_afresh;
	void *table = backend->open.table;
	int right = 0;

	for (const CachedPage *page = pages; page < pages + count; page++)
		right += find(table, &page->tag) == page->buffer;
	return right;
}

/* The pages are a ring. */
static void
look_up(const Backend *backend, uint64 position, uint64 count)
{
	while (count > 0)
	{
		int at = position % backend->nbuffers;
		int n = Min(Min(count, backend->nbuffers - at), LOOKUP_CHUNK);

		CHECK_FOR_INTERRUPTS();
		mapping_check(&backend->open,
					  count_right(backend, &backend->pages[at], n) == n,
					  "a lookup");
		position += n;
		count -= n;
	}
}

/* Each process starts in its own part of the ring. */
static void
lookup_turn(const Backend *backend)
{
	Orders *orders = backend->orders;
	bool is_fresh = orders->step == STEP_FRESH_LOOKUP;
	Stopwatch watch = {is_fresh ? "fresh_lookup" : "lookup", orders->contender};
	uint64 start = round_start(orders->lookups, orders->round);
	uint64 count = round_start(orders->lookups, orders->round + 1) - start;
	uint64 warm_up = warm_up_length(orders->table_bytes, orders->lookups);
	uint64 start_ns;

	start += (uint64) backend->nbuffers * crew_my_number(backend->crew) /
				 crew_size(backend->crew) +
			 orders->lookups;

	/* To map the table's pages, and to see that none is lost. */
	if (orders->round == 0 && !is_fresh)
		look_up(backend, 0, backend->nbuffers);
	look_up(backend, start - warm_up, warm_up);

	start_ns =
		crew_start_clocks(backend->crew, &watch, "bench_buffer_map: lookup");
	look_up(backend, start, count);
	crew_stop_clocks(backend->crew, &orders->tally, &watch, start_ns, count);
}

/*
 * A process takes two sets of its own pages, and evicts one before the clock starts.
 * Then each page that is out replaces one that is in.  As in the server, the old tag
 * goes and the new one comes under separate holds of a lock.
 */
static void
replace_turn(const Backend *backend)
{
	Orders *orders = backend->orders;
	const OpenTable *open = &backend->open;
	Stopwatch watch = {"replace", orders->contender};
	int own = backend->nbuffers / crew_size(backend->crew);
	int n = Min(Max(own / EVICTED_SHARE, own >= 2), REPLACEMENTS);
	const CachedPage *in;
	const CachedPage *out;
	uint64 start_ns;
	int count = 0;

	if (n == 0)
		return;
	in = &backend->pages[own * crew_my_number(backend->crew) +
						 orders->round % (own / (2 * n)) * 2 * n];
	out = in + n;
	for (int i = 0; i < n; i++)
		mapping_remove(open, &out[i]);

	start_ns =
		crew_start_clocks(backend->crew, &watch, "bench_buffer_map: replace");
	for (; count < REPLACEMENTS; count += n)
	{
		const CachedPage *victims = in;

		CHECK_FOR_INTERRUPTS();
		for (int i = 0; i < n; i++)
		{
			mapping_remove(open, &victims[i]);
			mapping_insert(open, &out[i]);
		}
		in = out;
		out = victims;
	}
	crew_stop_clocks(backend->crew, &orders->tally, &watch, start_ns, count);

	crew_meet(backend->crew);
	for (int i = 0; i < n; i++)
		mapping_insert(open, &out[i]);
}

void
backend_take_turn(Crew *crew, const OpenTable *open)
{
	Orders *orders = crew_part(crew, PART_ORDERS);
	Backend backend = {crew, orders, *open, crew_part(crew, PART_PAGES),
					   orders->nbuffers};

	if (orders->step == STEP_REPLACE)
		replace_turn(&backend);
	else if (orders->step == STEP_LOOKUP || orders->step == STEP_FRESH_LOOKUP)
		lookup_turn(&backend);
}

void
bench_buffer_map_main(dsm_segment *segment, shm_toc *toc)
{
	Crew *crew = crew_join(toc);
	Orders *orders = crew_part(crew, PART_ORDERS);

	/* The control needs a lane too. */
	OpenTable lanes[NUM_TABLE_TYPES + 1] = {{0}};

	while (crew_await_turn(crew))
	{
		OpenTable *open = &lanes[orders->lane];

		Assert(orders->lane < lengthof(lanes));
		if (orders->step == STEP_ATTACH)
			mapping_open(open, orders, false);
		else if (orders->step == STEP_DETACH)
			mapping_close(open);
		else
			backend_take_turn(crew, open);
	}
}
