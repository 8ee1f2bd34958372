/*-------------------------------------------------------------------------
 *
 * test/unit/stepped/readers.c
 *	  Readers without a lock, beside a writer that stops at each store.
 *
 * At each stop, a fresh reader reads from start to end, or is cancelled if it has to
 * wait.  Slow readers, which are coroutines, each go on for a few loads, and may then
 * sleep through many writes.  An answer must be one that was right during its read.
 *
 * All this has one order of memory.  test/model/ shows which barriers a weaker one
 * needs, and here we check that the code has them.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <limits.h>
#include <ucontext.h>

#include "accesses.h"
#include "check.h"
#include "dice.h"
#include "tree_types.h"

#define MAX_KEYS 420
#define SLOW_READERS 8
#define MAX_ANSWERS 64
#define STACK_BYTES (64 * 1024)
#define UNTOUCHED 0xEE

/* A key's value follows from its stamp. */
#define ABSENT 0

typedef struct Value
{
	uint64 words[3];
} Value;

typedef struct Reader
{
	dsa_area *area;
	void *tree;
	int key;					 /* an index of the keys */
	uint32 answers[MAX_ANSWERS]; /* the stamps that it has had during this read */
	int nanswers;
	bool loaded_version; /* since the last barrier */
	bool loaded_data;
	bool began_watch;
	bool has_begun; /* it has a watch in this read */
	int nap;		/* so many stores of the writer's */
	ucontext_t context;
	char stack[STACK_BYTES];
} Reader;

static const TreeType *type;
static Dice dice;
static uint64 keys[MAX_KEYS]; /* ascending */
static int nkeys;

/* They differ for the keys that the writer is at. */
static uint32 old_stamps[MAX_KEYS];
static uint32 new_stamps[MAX_KEYS];
static int writers_key;

static Reader slow_readers[SLOW_READERS];
static Reader fresh_reader;
static Reader *running; /* NULL for the writer */
static ucontext_t writer_context;

static bool is_writing;
static bool is_in_change;
static bool owes_barrier; /* the writer, after it has made a version invalid */
static bool stored_data;  /* since the writer's last barrier */

static uint64 nstops, nreads, ncancels, nretries;

static Value
make_value(int key, uint32 stamp)
{
	Value value;

	for (Size i = 0; i < lengthof(value.words); i++)
		value.words[i] = scramble(scramble(keys[key] + i) + stamp);
	return value;
}

static void
read_and_check(Reader *reader, int key)
{
	Value value;
	Value untouched;
	bool found;

	reader->key = key;
	reader->answers[0] = old_stamps[key];
	reader->answers[1] = new_stamps[key];
	reader->nanswers = 2;
	reader->has_begun = reader->loaded_version = reader->loaded_data =
		reader->began_watch = false;
	memset(&untouched, UNTOUCHED, sizeof(Value));
	value = untouched;

	found = type->read(reader->tree, keys[key], &value);
	nreads++;
	CHECK(!reader->loaded_data);
	for (int i = 0; i < reader->nanswers; i++)
	{
		bool present = reader->answers[i] != ABSENT;
		Value right = present ? make_value(key, reader->answers[i]) : untouched;

		if (found == present && memcmp(&value, &right, type->value_size) == 0)
			return;
	}
	fake_panic("key %016llx is wrongly %s", (unsigned long long) keys[key],
			   found ? "found, or has a value that it never had" : "missing");
}

/* Mostly one that the writer is at or near. */
static int
choose_key(void)
{
	if (dice_one_in(&dice, 3))
		return dice_below(&dice, nkeys);
	return (writers_key + nkeys + dice_below(&dice, 5) - 2) % nkeys;
}

static void
slow_reader_main(void)
{
	for (;;)
		read_and_check(running, choose_key());
}

/* Called by a slow reader. */
static void
take_nap(int stores)
{
	running->nap = stores;
	swapcontext(&running->context, &writer_context);
}

static void
wake(Reader *reader)
{
	running = reader;
	swapcontext(&writer_context, &reader->context);
	running = NULL;
}

/* Only a change that is under way may make it wait. */
static void
read_afresh(int key)
{
	running = &fresh_reader;
	if (RAISES(read_and_check(&fresh_reader, key)))
	{
		CHECK(is_in_change);
		ncancels++;
	}
	running = NULL;
}

static void
stop_writer(void)
{
	nstops++;
	read_afresh(writers_key);
	read_afresh(choose_key());
	for (int i = 0; i < SLOW_READERS; i++)
		if (slow_readers[i].nap-- <= 0)
			wake(&slow_readers[i]);
}

static void
before_load(void)
{
	if (running != &fresh_reader && dice_one_in(&dice, 6))
		take_nap(dice_below(&dice, 1 << dice_below(&dice, 10)));
}

void
before_access(const void *address, bool is_store)
{
	if ((!is_writing && running == NULL) || (running == NULL && !is_store) ||
		!fake_is_shared(address))
		return;
	if (running == NULL)
	{
		CHECK(!owes_barrier);
		stop_writer();
		stored_data = true;
		return;
	}
	CHECK(!is_store && !running->began_watch);
	before_load();

	/* Before that comes only the top node's slot, which the first check covers. */
	running->loaded_data = running->has_begun;
}

static void
observe_writer(FakeEvent event, uint64 version)
{
	if (event == FAKE_ATOMIC_WRITE)
	{
		CHECK(!owes_barrier && !(is_in_change && stored_data));
		stop_writer();
		owes_barrier = !is_in_change;
		is_in_change = version % 2 == 1;
	}
	else if (event == FAKE_WRITE_BARRIER)
		owes_barrier = stored_data = false;
	else if (event != FAKE_ATOMIC_READ)
		CHECK(!is_in_change); /* it might raise an error */
}

static void
observe_reader(FakeEvent event)
{
	if (event == FAKE_ATOMIC_READ)
	{
		/* Only a check may be followed by the next version with no barrier. */
		CHECK(!running->loaded_data && !running->began_watch);
		running->began_watch = running->loaded_version || !running->has_begun;
		before_load();
		running->has_begun = running->loaded_version = true;
	}
	else if (event == FAKE_READ_BARRIER)
	{
		running->loaded_version = running->loaded_data = running->began_watch =
			false;

		/* A read from the top node has the watch that an earlier one began. */
		running->has_begun = true;
	}
	else if (event == FAKE_INTERRUPT_CHECK && running == &fresh_reader)
		elog(ERROR, "cancelled");
	else if (event == FAKE_WAIT)
	{
		nretries++;
		running->has_begun = running->loaded_version = false;
		take_nap(0);
	}
	CHECK(event != FAKE_ATOMIC_WRITE && fake_shared_locks == 0);
}

static void
observe(FakeEvent event, uint64 value)
{
	if (running != NULL)
		observe_reader(event);
	else if (is_writing)
		observe_writer(event, value);
}

static void
announce(int key, uint32 stamp)
{
	for (Reader *reader = slow_readers; reader < slow_readers + SLOW_READERS;
		 reader++)
	{
		while (reader->key == key && reader->nanswers == MAX_ANSWERS)
			wake(reader);
	}
	new_stamps[key] = stamp;
	for (Reader *reader = slow_readers; reader < slow_readers + SLOW_READERS;
		 reader++)
	{
		if (reader->key == key)
			reader->answers[reader->nanswers++] = stamp;
	}
}

static void
write_once(void *tree, uint32 stamp, bool is_growing)
{
	int key = writers_key = dice_below(&dice, nkeys);
	int last = key;
	bool sets = dice_one_in(&dice, 12) != is_growing;
	Value value = make_value(key, stamp);
	bool failed = false;

	if (!sets && !is_growing && dice_one_in(&dice, 40))
		last += dice_below(&dice, nkeys - key);
	for (int i = key; i <= last; i++)
		announce(i, sets ? stamp : ABSENT);
	fake_limit_memory(dice_one_in(&dice, 3) ? 0 : INT_MAX);

	is_writing = true;
	if (sets)
		failed = RAISES(type->set(tree, keys[key], &value));
	else if (last == key)
		type->remove(tree, keys[key]);
	else
		type->remove_range(tree, keys[key], keys[last]);
	is_writing = false;
	CHECK(fake_restore_memory() == failed && !is_in_change && !owes_barrier);

	if (failed)
		announce(key, old_stamps[key]);
	memcpy(old_stamps, new_stamps, sizeof(old_stamps));
	read_afresh(key);
}

/*
 * A last-level node, one above it that has leaves and small nodes, and a few keys that
 * split the paths to those.  With a fanout of 2 or 3, nodes come and go all the time.
 */
static void
make_keys(int fanout)
{
	nkeys = 0;
	for (int i = 0; i < fanout; i++)
		keys[nkeys++] = 0x10000 + i;
	for (int i = 0; i < Min(fanout, 110); i++)
	{
		keys[nkeys++] = 0x2000000 + (i << 8);
		if (i % 3 == 0)
			keys[nkeys++] = 0x2000001 + (i << 8);
	}
	keys[nkeys++] = 0x2010000;
	keys[nkeys++] = UINT64CONST(7) << 40;
	keys[nkeys++] = UINT64CONST(7) << 40 | 1;
	keys[nkeys++] = PG_UINT64_MAX;
	CHECK(nkeys <= MAX_KEYS);
	writers_key = 0;
	memset(old_stamps, ABSENT, sizeof(old_stamps));
	memset(new_stamps, ABSENT, sizeof(new_stamps));
}

static void
attach_reader(Reader *reader, dsa_area *area, void *tree)
{
	reader->area = dsa_attach(dsa_get_handle(area));
	reader->tree = type->attach(reader->area, type->get_handle(tree));
	reader->key = -1;
	reader->nap = 0;
	getcontext(&reader->context);
	reader->context.uc_stack.ss_sp = reader->stack;
	reader->context.uc_stack.ss_size = STACK_BYTES;
	makecontext(&reader->context, slow_reader_main, 0);
}

static void
run(int fanout, int nwrites)
{
	MemoryContext context = CurrentMemoryContext =
		AllocSetContextCreate(NULL, "test", ALLOCSET_DEFAULT_SIZES);
	dsa_area *area = dsa_create(1);
	void *tree = type->create(area);

	make_keys(fanout);
	attach_reader(&fresh_reader, area, tree);
	for (int i = 0; i < SLOW_READERS; i++)
		attach_reader(&slow_readers[i], area, tree);

	fake_observer = observe;
	for (int stamp = 1; stamp <= nwrites; stamp++)
		write_once(tree, stamp, stamp / (3 * nkeys) % 2 == 0);
	fake_observer = NULL;

	/* The slow readers die wherever they are. */
	CHECK(type->verify(tree, NULL));
	CHECK(fanout < 256 || fake_area_segments(area) > 1);
	fake_detach_all();
	MemoryContextDelete(context);
}

TEST(readers_are_right_at_each_store_of_the_writer)
{
	static const TreeType *const types[] = {&concurrent_small, &concurrent_word,
											&concurrent_large};
	static const int fanouts[] = {2, 3, 9, 256};

	for (int round = 0; round < test_rounds; round++)
		for (Size i = 0; i < lengthof(types); i++)
			for (Size j = 0; j < lengthof(fanouts); j++)
			{
				type = types[i];
				dice = dice_from_seed(scramble(test_seed + round) + i * 10 + j);
				NOTE("a %s tree with fanout %d, SEED=%llu", type->name,
					 fanouts[j], (unsigned long long) (test_seed + round));
				run(fanouts[j], 6000);
			}
	printf("# %llu stops, %llu reads, %llu cancels, %llu retries\n",
		   (unsigned long long) nstops, (unsigned long long) nreads,
		   (unsigned long long) ncancels, (unsigned long long) nretries);
	CHECK(nstops > 100000 && nreads > nstops && ncancels > 0 && nretries > 0);
}
