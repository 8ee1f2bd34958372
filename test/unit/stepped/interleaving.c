/*-------------------------------------------------------------------------
 *
 * test/unit/stepped/interleaving.c
 *	  Two writers and some readers, each of which can stop at any load or store.
 *
 * They are coroutines.  Each goes on for a few accesses, and may then sleep through many
 * writes.  Where a writer stops, a fresh reader reads from start to end, or is cancelled if
 * it has to wait.  An answer must be one that was right during its read.
 *
 * All this has one order of memory.  test/model/ shows which barriers a weaker one
 * needs, and here we check that the code has them.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <limits.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include "accesses.h"
#include "check.h"
#include "dice.h"
#include "tree_types.h"

#define MAX_KEYS 420
#define WRITERS 2
#define SLOW_READERS 4
#define MAX_ANSWERS 64
#define STACK_BYTES (128 * 1024)
#define UNTOUCHED 0xEE

/* A key's value follows from its stamp. */
#define ABSENT 0

typedef struct Value
{
	uint64 words[3];
} Value;

typedef struct Process
{
	dsa_area *area;
	void *tree;
	bool is_writer;
	bool is_done;
	int key; /* an index of the keys */
	int nap; /* so many rounds of the others */
	FakeEvent latest_event;
	jmp_buf *error_handler;
	ucontext_t context;
	char stack[STACK_BYTES];

	/* A reader's. */
	uint32 answers[MAX_ANSWERS]; /* the stamps that its key has had during this read */
	int nanswers;
	bool loaded_data;  /* since the last barrier */
	bool is_unchecked; /* it has loaded data since the last check of a version */
	bool began_watch;  /* since the last barrier */

	/* A writer's. */
	int locked_nodes;
	bool stored_data;  /* since the last barrier */
	bool owes_barrier; /* after it has advanced the epoch */
} Process;

static const TreeType *type;
static Dice dice;
static uint64 keys[MAX_KEYS]; /* ascending */
static int nkeys;

/* They differ for the keys that a writer is at, and the other leaves those alone. */
static uint32 old_stamps[MAX_KEYS];
static uint32 new_stamps[MAX_KEYS];
static bool is_taken[MAX_KEYS];
static uint32 latest_stamp;
static uint32 last_stamp;

static Process processes[WRITERS + SLOW_READERS];
static Process fresh_reader;
static Process *running; /* NULL between them */
static ucontext_t scheduler;

static uint64 nstops, nreads, ncancels, nretries, nconflicts, noverlaps, nepochs;

#define foreach_process(process) \
	for (Process *process = processes; \
		 process < processes + lengthof(processes); process++)

static Value
make_value(int key, uint32 stamp)
{
	Value value;

	for (Size i = 0; i < lengthof(value.words); i++)
		value.words[i] = scramble(scramble(keys[key] + i) + stamp);
	return value;
}

static void
read_and_check(Process *reader, int key)
{
	Value value;
	Value untouched;
	bool found;

	reader->key = key;
	reader->answers[0] = old_stamps[key];
	reader->answers[1] = new_stamps[key];
	reader->nanswers = 2;
	reader->loaded_data = reader->is_unchecked = reader->began_watch = false;
	memset(&untouched, UNTOUCHED, sizeof(Value));
	value = untouched;

	found = type->read(reader->tree, keys[key], &value);
	nreads++;
	CHECK(!reader->is_unchecked);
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

/* Mostly one that a writer is at or near. */
static int
choose_key(void)
{
	int near = processes[dice_below(&dice, WRITERS)].key;

	if (dice_one_in(&dice, 3))
		return dice_below(&dice, nkeys);
	return (near + nkeys + dice_below(&dice, 7) - 3) % nkeys;
}

static void
take_nap(int rounds)
{
	running->nap = rounds;
	running->error_handler = fake_error_handler;
	swapcontext(&running->context, &scheduler);
}

static void
wake(Process *process)
{
	running = process;
	fake_process = process - processes;
	fake_error_handler = process->error_handler;
	swapcontext(&scheduler, &process->context);
	fake_error_handler = NULL;
	running = NULL;
}

static void
perhaps_nap(void)
{
	if (running != &fresh_reader &&
		dice_one_in(&dice, running->is_writer ? 12 : 6))
		take_nap(dice_below(&dice, 1 << dice_below(&dice, 9)));
}

/* Only a node that is locked may make it wait. */
static void
read_afresh(int key)
{
	running = &fresh_reader;
	if (RAISES(read_and_check(&fresh_reader, key)))
	{
		CHECK(processes[0].locked_nodes + processes[1].locked_nodes > 0);
		ncancels++;
	}
	running = NULL;
}

void
before_access(const void *address, bool is_store)
{
	if (running == NULL || !fake_is_shared(address))
		return;
	perhaps_nap();
	if (running->is_writer)
	{
		CHECK(!running->owes_barrier);
		running->stored_data |= is_store;
		return;
	}
	CHECK(!is_store && !running->began_watch);
	running->loaded_data = running->is_unchecked = true;
}

static void
observe_writer(Process *writer, FakeEvent event)
{
	if (event == FAKE_SWAPPED)
	{
		writer->locked_nodes++;
		noverlaps +=
			processes[0].locked_nodes > 0 && processes[1].locked_nodes > 0;
	}
	else if (event == FAKE_ATOMIC_WRITE)
	{
		/* It unlocks a node, or else advances the epoch. */
		CHECK(!writer->stored_data);
		perhaps_nap();
		writer->owes_barrier = writer->locked_nodes == 0;
		nepochs += writer->locked_nodes == 0;
		writer->locked_nodes -= writer->locked_nodes > 0;
	}
	else if (event == FAKE_WRITE_BARRIER)
		writer->owes_barrier = writer->stored_data = false;
	else if (event == FAKE_ATOMIC_READ || event == FAKE_READ_BARRIER)
	{
		/* Between its walk and its locks is where a writer can be overtaken. */
		if (dice_one_in(&dice, 40))
			take_nap(dice_below(&dice, 3000));
	}
	else
	{
		/* It might wait, or raise an error. */
		CHECK(writer->locked_nodes == 0);
		nconflicts += event == FAKE_INTERRUPT_CHECK;
		if (event == FAKE_WAIT)
			take_nap(0);
		else if (event == FAKE_LOCK_CALL)
			perhaps_nap();
	}
}

static void
observe_reader(Process *reader, FakeEvent event)
{
	if (event == FAKE_ATOMIC_READ)
	{
		/* A check follows a barrier.  Any other load of a version begins a watch. */
		if (reader->latest_event == FAKE_READ_BARRIER && !reader->loaded_data)
			reader->is_unchecked = false;
		else
			reader->began_watch = true;
		perhaps_nap();
	}
	else if (event == FAKE_READ_BARRIER)
		reader->loaded_data = reader->began_watch = false;
	else if (event == FAKE_INTERRUPT_CHECK && reader == &fresh_reader)
		elog(ERROR, "cancelled");
	else if (event == FAKE_WAIT)
	{
		nretries++;
		take_nap(0);
	}
	CHECK(event != FAKE_ATOMIC_WRITE && event != FAKE_SWAPPED &&
		  event != FAKE_LOCK_CALL);
	reader->latest_event = event;
}

static void
observe(FakeEvent event, uint64 value)
{
	if (running != NULL && running->is_writer)
		observe_writer(running, event);
	else if (running != NULL)
		observe_reader(running, event);
}

/* Can a writer have this key, and would its readers have room for the answers? */
static bool
is_free(int key)
{
	foreach_process(reader)
		if (!reader->is_writer && reader->key == key &&
			reader->nanswers > MAX_ANSWERS - 2)
			return false;
	return !is_taken[key];
}

static void
announce(int key, uint32 stamp)
{
	new_stamps[key] = stamp;
	foreach_process(reader)
		if (!reader->is_writer && reader->key == key)
			reader->answers[reader->nanswers++] = stamp;
}

/* Set or delete under the tree's lock.  Returns how many of the keys were there. */
static int
change_under_lock(void *tree, int first, int last, Value *value)
{
	int found;

	type->lock(tree, true);
	if (value != NULL)
		found = type->set(tree, keys[first], value);
	else if (first == last)
		found = type->remove(tree, keys[first]);
	else
		found = type->remove_range(tree, keys[first], keys[last]);
	type->unlock(tree);
	return found;
}

/* The same in a lane; -1 if there is no room. */
static int
change_in_lane(void *tree, int key, const Value *value)
{
	Written written;

	if (value == NULL)
		return type->erase(tree, keys[key]);
	written = type->write(tree, keys[key], value);
	return written == WRITE_FULL ? -1 : written == WRITE_REPLACED;
}

static void
write_once(Process *writer, int first)
{
	uint32 stamp = ++latest_stamp;
	bool is_growing = stamp / (2 * nkeys) % 2 == 0;
	bool sets = dice_one_in(&dice, 12) != is_growing;
	bool takes_lock = dice_one_in(&dice, 8);
	Value value = make_value(first, stamp);
	volatile int found = -1;
	int expected = 0;
	int last = first;

	if (takes_lock && !sets && !is_growing && dice_one_in(&dice, 4))
		for (int more = dice_below(&dice, nkeys - first);
			 more > 0 && is_free(last + 1); more--)
			last++;
	for (int key = first; key <= last; key++)
	{
		is_taken[key] = true;
		expected += old_stamps[key] != ABSENT;
		announce(key, sets ? stamp : ABSENT);
	}

	fake_limit_memory(dice_one_in(&dice, 4) ? 0 : INT_MAX);
	dsa_set_size_limit(writer->area, dice_one_in(&dice, 4) ? 0 : SIZE_MAX);
	if (RAISES(found = takes_lock ? change_under_lock(writer->tree, first, last,
													  sets ? &value : NULL) :
									change_in_lane(writer->tree, first,
												   sets ? &value : NULL)))
	{
		CHECK(fake_error_code == ERRCODE_OUT_OF_MEMORY);
		fake_release_locks();
	}
	CHECK(writer->locked_nodes == 0 && !writer->owes_barrier);

	/* Only a new key can fail. */
	CHECK(found == expected || (found < 0 && sets && expected == 0));
	if (found < 0)
		announce(first, old_stamps[first]);
	for (int key = first; key <= last; key++)
	{
		old_stamps[key] = new_stamps[key];
		is_taken[key] = false;
	}
}

static void
process_main(void)
{
	Process *self = running;

	while (!self->is_writer)
		read_and_check(self, choose_key());
	while (latest_stamp < last_stamp)
	{
		self->key = choose_key();
		if (is_free(self->key))
			write_once(self, self->key);
		else
			take_nap(0);
	}
	self->is_done = true;
	take_nap(0);
}

/*
 * A dense node, a branch with buckets of long runs, and a few keys that split the paths to
 * those.  With a small fanout, a bucket or two come and go all the time.
 */
static void
make_keys(int fanout)
{
	nkeys = 0;
	for (int i = 0; i < Min(fanout, 130); i++)
		keys[nkeys++] = 0x10000 + i;
	for (int i = 0; i < fanout; i++)
		keys[nkeys++] = 0x2000000 + i * 99;
	keys[nkeys++] = 0x2010000;
	keys[nkeys++] = UINT64CONST(7) << 40;
	keys[nkeys++] = UINT64CONST(7) << 40 | 1;
	keys[nkeys++] = PG_UINT64_MAX;
	CHECK(nkeys <= MAX_KEYS);
	memset(old_stamps, ABSENT, sizeof(old_stamps));
	memset(new_stamps, ABSENT, sizeof(new_stamps));
	memset(is_taken, false, sizeof(is_taken));
}

static void
start_process(Process *process, bool is_writer, dsa_area *area, void *tree)
{
	memset(process, 0, sizeof(Process));
	process->area = dsa_attach(dsa_get_handle(area));
	process->tree = type->attach(process->area, type->get_handle(tree));
	process->is_writer = is_writer;
	getcontext(&process->context);
	process->context.uc_stack.ss_sp = process->stack;
	process->context.uc_stack.ss_size = STACK_BYTES;
	makecontext(&process->context, process_main, 0);
}

static void
run_until_writers_are_done(void)
{
	fake_observer = observe;
	while (!processes[0].is_done || !processes[1].is_done)
		foreach_process(process)
		{
			if (process->is_done || process->nap-- > 0)
				continue;
			wake(process);
			if (process->is_writer)
			{
				nstops++;
				read_afresh(dice_one_in(&dice, 2) ? process->key : choose_key());
			}
		}
	for (int key = 0; key < nkeys; key++)
		read_afresh(key);
	fake_observer = NULL;
	fake_process = 0;
	fake_restore_memory();
}

static void
run(const TreeType *of_type, int fanout, int nwrites, uint64 seed)
{
	MemoryContext context = CurrentMemoryContext =
		AllocSetContextCreate(NULL, "test", ALLOCSET_DEFAULT_SIZES);
	dsa_area *area = dsa_create(1);
	void *tree = (type = of_type)->create(area);

	NOTE("a %s tree with fanout %d, SEED=%llu", type->name, fanout,
		 (unsigned long long) seed);
	dice = dice_from_seed(scramble(seed) + type->value_size * 1000 + fanout);
	latest_stamp = 0;
	last_stamp = nwrites;
	make_keys(fanout);
	start_process(&fresh_reader, false, area, tree);
	foreach_process(process)
		start_process(process, process < processes + WRITERS, area, tree);
	run_until_writers_are_done();

	/* The slow readers die wherever they are. */
	CHECK(type->verify(tree, NULL));
	CHECK(fake_area_segments(area) > 1);
	fake_detach_all();
	MemoryContextDelete(context);
}

TEST(readers_and_writers_are_right_at_each_step_of_the_others)
{
	static const TreeType *const types[] = {&concurrent_small, &concurrent_word,
											&concurrent_large,
											&concurrent_word_20};
	static const int fanouts[] = {2, 35, 70, 280};

	for (int round = 0; round < test_rounds; round++)
		for (Size i = 0; i < lengthof(types); i++)
			for (Size j = 0; j < lengthof(fanouts); j++)
				run(types[i], fanouts[j], 3000, test_seed + round);
	printf("# %llu stops, %llu reads, %llu cancels, %llu retries\n",
		   (unsigned long long) nstops, (unsigned long long) nreads,
		   (unsigned long long) ncancels, (unsigned long long) nretries);
	printf("# %llu conflicts, %llu overlaps, %llu epochs\n",
		   (unsigned long long) nconflicts, (unsigned long long) noverlaps,
		   (unsigned long long) nepochs);
	CHECK(nstops > 100000 && nreads > 100000 && ncancels > 0 && nretries > 0);
	CHECK(nconflicts > 0 && noverlaps > 0 && nepochs > 0);
}

/* The test above can fail: it does if one of the things that the protocol rests on is broken. */
TEST(broken_locks_are_noticed)
{
	for (FakeFault fault = FAKE_NO_FAULT + 1; fault < NUM_FAKE_FAULTS; fault++)
	{
		pid_t child = fork();
		int status;

		if (child == 0)
		{
			setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
			close(STDERR_FILENO);
			fake_fault = fault;
			for (int seed = 0; seed < 50; seed++)
				run(&concurrent_word, 70, 3000, seed);
			_exit(0);
		}
		NOTE("fault %d", fault);
		CHECK(waitpid(child, &status, 0) == child && WIFSIGNALED(status));
	}
}
