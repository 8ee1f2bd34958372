/*-------------------------------------------------------------------------
 *
 * test/unit/tree_lanes.c
 *	  write and erase, beside the tree's lock and at the limit of an area.
 *
 * stepped/ has them beside each other.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "tree_rig.h"

#define MB ((Size) 1024 * 1024)

static const TreeType *const types[] = {&concurrent_word, &concurrent_large,
										&concurrent_word_20};

/* Large enough for any type. */
static const uint64 value[3] = {1, 2, 3};

static uint64
key_of(uint64 number, bool is_dense)
{
	return is_dense ? number : scramble(number);
}

/* These two bypass the model, which is slow with so many keys in no order. */
static uint64
fill(TreeRig *rig, bool is_dense)
{
	uint64 count = 0;
	Written written;

	while ((written = rig->type->write(rig->tree, key_of(count, is_dense),
									   value)) == WRITE_ADDED)
		count++;
	CHECK(written == WRITE_FULL && fake_exclusive_locks == 0);
	CHECK(rig->type->find(rig->tree, key_of(count, is_dense)) == NULL);
	CHECK(rig->type->write(rig->tree, key_of(0, is_dense), value) ==
		  WRITE_REPLACED);
	CHECK(rig->type->verify(rig->tree, NULL));
	CHECK_THAT(rig->type->num_keys(rig->tree), ==, count);
	return count;
}

/* In no order, so that each block of leaves keeps one until nearly the end. */
static void
erase_all(TreeRig *rig, uint64 count, bool is_dense)
{
	for (uint64 i = 0; i < count; i++)
		CHECK(rig->type->erase(rig->tree, key_of(scattered(i, count), is_dense)));
}

TEST(erased_keys_leave_their_memory_to_any_others)
{
	for (Size i = 0; i < lengthof(types); i++)
	{
		TreeRig *rig;
		uint64 at_first;
		uint64 later;

		fake_real_segment_sizes = true;
		rig = tree_open(types[i]);
		NOTE("a %s tree", rig->type->name);
		dsa_set_size_limit(rig->areas[0], 2 * MB);
		at_first = fill(rig, true);
		erase_all(rig, at_first, true);

		tree_switch_process(rig);
		fake_busy_tries = 2;
		erase_all(rig, fill(rig, false), false);

		tree_switch_process(rig);
		later = fill(rig, true);
		CHECK_THAT(later, >, at_first * 9 / 10);
		erase_all(rig, later, true);
		tree_close(rig);
	}
}

TEST(lanes_give_memory_back_by_themselves)
{
	const uint64 nkeys = 150000;

	for (Size i = 0; i < 2; i++)
	{
		TreeRig *rig = tree_open(types[i]);
		uint64 peak;

		for (uint64 number = 0; number < nkeys; number++)
			CHECK(rig->type->write(rig->tree, scramble(number), value) ==
				  WRITE_ADDED);
		peak = tree_memory(rig);
		CHECK_THAT(peak, <, nkeys * (24 + (i == 0 ? 0 : sizeof(value))));
		erase_all(rig, nkeys, false);
		CHECK_THAT(tree_memory(rig), <, peak / 8);
		tree_close(rig);
	}
}

static TreeRig *holder;
static int nwaits;

/* The holder of the tree's lock gives it up once the writer has waited for a while. */
static void
unlock_when_waited_for(FakeEvent event, uint64 number)
{
	if (event != FAKE_WAIT || ++nwaits < 3)
		return;
	CHECK_THAT(holder->type->num_keys(holder->trees[1]), ==, holder->count);
	fake_process = 1;
	holder->type->unlock(holder->trees[1]);
	fake_process = 0;
}

TEST(write_and_erase_wait_for_the_trees_lock)
{
	holder = tree_open(&concurrent_word);
	holder->uses_lanes = true;
	for (int round = 0; round < 4; round++)
	{
		tree_set(holder, 100 + round);
		fake_process = 1;
		holder->type->lock(holder->trees[1], round % 2);
		fake_process = 0;

		nwaits = 0;
		fake_observer = unlock_when_waited_for;
		if (round < 2)
			tree_set(holder, round);
		else
			CHECK(tree_delete(holder, round - 2));
		fake_observer = NULL;
		CHECK_THAT(nwaits, ==, 3);
	}
	tree_close(holder);
}

TEST(write_under_its_own_lock_is_an_error_and_no_deadlock)
{
	TreeRig *rig = tree_open(&concurrent_word);

	rig->type->lock(rig->tree, true);
	CHECK(RAISES(rig->type->write(rig->tree, 1, value)));
	CHECK(strstr(fake_error_message, "while holding") != NULL);
	CHECK(RAISES(rig->type->erase(rig->tree, 1)));
	CHECK(fake_exclusive_locks == 1);
	rig->type->unlock(rig->tree);
	tree_close(rig);
}

TEST(more_writers_than_lanes_share_them)
{
	TreeRig *rig = tree_open(&concurrent_large);

	rig->uses_lanes = true;
	for (int i = 0; i < 200; i++)
	{
		fake_busy_tries = 1000;
		tree_set(rig, scramble(i));
	}
	fake_busy_tries = 0;
	tree_close(rig);
}
