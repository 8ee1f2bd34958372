/*-------------------------------------------------------------------------
 *
 * test/unit/tree_calls.c
 *	  Promises of the tree's interface that random operations do not test.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "tree_rig.h"

TREE_TEST(batch_of_any_length)
{
	uint64 keys[130];

	for (Size i = 0; i < lengthof(keys); i++)
		keys[i] = i % 3 ? scramble(i / 2) : i;
	tree_find_batch(rig, keys, lengthof(keys));
	for (Size i = 0; i < lengthof(keys); i += 4)
		tree_set(rig, keys[i]);
	for (Size n = 0; n <= lengthof(keys); n++)
		tree_find_batch(rig, keys + lengthof(keys) - n, (int) n);
}

TREE_TEST(search_needs_no_memory)
{
	uint64 keys[300];

	for (Size i = 0; i < lengthof(keys); i++)
		tree_set(rig, keys[i] = scramble(i) % 2000);
	tree_switch_process(rig);
	fake_limit_memory(0);
	for (uint64 key = 0; key < 2000; key++)
		tree_find(rig, key);
	tree_find_batch(rig, keys, lengthof(keys));
	CHECK(!fake_restore_memory());
}

/* Growing a node moves it, and with it the value that is being copied. */
TREE_TEST(value_may_come_from_the_tree_itself)
{
	tree_set_value(rig, 0, 7, 6);
	tree_copy_value(rig, 0, 0);
	for (uint64 key = 1; key < 600; key++)
		tree_copy_value(rig, key, key - 1);
}

TREE_TEST(iterators_and_searches_do_not_disturb_each_other)
{
	void *iter;
	uint64 key = 0;

	for (int i = 0; i < 100; i++)
		tree_set(rig, (uint64) i * 77);
	iter = rig->type->begin_iterate(rig->tree, 0, PG_UINT64_MAX);
	for (int i = 0; i < 90; i++)
	{
		CHECK(rig->type->iterate_next(iter, &key) != NULL);
		CHECK_THAT(key, ==, i * 77);
		tree_scan(rig, key / 2, key * 2);
		tree_find(rig, key * 3);
	}
	rig->type->end_iterate(iter);
}

/* Enough is freed that segments go, and come back at other addresses. */
TREE_TEST(process_notices_that_another_rebuilt_the_tree)
{
	for (int round = 0; round < 3; round++)
	{
		tree_check(rig);
		tree_switch_process(rig);
		while (rig->count > 0)
			tree_delete(rig, rig->entries[rig->count - 1].key);
		for (int i = 0; i < 3000; i++)
			tree_set(rig, (uint64) i * 100 + round);
		tree_switch_process(rig);
	}
}

TEST(tree_lock_is_one_for_all_processes)
{
	TreeRig *rig = tree_open(&shared_word);

	rig->type->lock(rig->trees[0], false);
	rig->type->lock(rig->trees[1], false);
	CHECK(fake_shared_locks == 2 && fake_exclusive_locks == 0);
	rig->type->unlock(rig->trees[0]);
	rig->type->unlock(rig->trees[1]);

	/* A set that took the lock itself would deadlock. */
	rig->type->lock(rig->trees[1], true);
	CHECK(fake_shared_locks == 0 && fake_exclusive_locks == 1);
	CHECK(!rig->type->try_lock(rig->trees[0]));
	tree_set(rig, 1);
	rig->type->unlock(rig->trees[1]);
	tree_close(rig);
}

/* So many random keys make tables below the top one, and buckets that span their slots. */
TEST(large_tree_is_iterated_and_emptied)
{
	static const TreeType *const types[] = {&local_word, &shared_word};
	const uint64 nkeys = 120000;

	for (Size t = 0; t < lengthof(types); t++)
	{
		TreeRig *rig = tree_open(types[t]);
		uint64 visited = 0;
		uint64 previous = 0;
		const uint64 *value;
		uint64 key;
		void *iter;

		for (uint64 i = 0; i < nkeys; i++)
			CHECK(!rig->type->set(rig->tree, scramble(i), &i));
		iter = rig->type->begin_iterate(rig->tree, 0, PG_UINT64_MAX);
		for (; (value = rig->type->iterate_next(iter, &key)) != NULL; visited++)
		{
			CHECK(key == scramble(*value) && (visited == 0 || key > previous));
			previous = key;
		}
		rig->type->end_iterate(iter);
		CHECK(visited == nkeys);
		for (uint64 i = 0; i < nkeys; i++)
			CHECK(rig->type->remove(rig->tree, scramble(i)));
		tree_close(rig);
	}
}
