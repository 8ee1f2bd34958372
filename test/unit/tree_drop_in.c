/*-------------------------------------------------------------------------
 *
 * test/unit/tree_drop_in.c
 *	  What code written for the server's lib/radixtree.h may count on.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "tree_rig.h"

typedef struct Pair
{
	uint64 key;
	uint64 other;
} Pair;

#define RT_PREFIX pairs
#define RT_SCOPE static
#define RT_DECLARE
#define RT_DEFINE
#define RT_USE_DELETE
#define RT_VALUE_TYPE Pair
#include "radixtree.h"

#define RT_PREFIX words
#define RT_SCOPE static
#define RT_DECLARE
#define RT_DEFINE
#define RT_USE_DELETE
#define RT_SHMEM
#define RT_DEBUG
#define RT_VALUE_TYPE uint64
#include "radixtree.h"

#define RT_PREFIX guarded
#define RT_SCOPE static
#define RT_DECLARE
#define RT_DEFINE
#define RT_SHMEM
#define RT_CONCURRENT
#define RT_VALUE_TYPE uint64
#include "radixtree.h"

#define RT_PREFIX wide
#define RT_SCOPE static
#define RT_DECLARE
#define RT_DEFINE
#define RT_SHMEM
#define RT_VALUE_TYPE Pair
#include "radixtree.h"

#define RT_PREFIX narrow
#define RT_SCOPE static
#define RT_DECLARE
#define RT_DEFINE
#define RT_SHMEM
#define RT_KEY_SIZE 7
#define RT_VALUE_TYPE uint64
#include "radixtree.h"

#define KB ((Size) 1024)
#define MB (1024 * KB)

static pairs_radix_tree *
open_pairs(void)
{
	CurrentMemoryContext =
		AllocSetContextCreate(NULL, "test", ALLOCSET_DEFAULT_SIZES);
	return pairs_create(CurrentMemoryContext);
}

static words_radix_tree *
open_words(dsa_area **area)
{
	fake_real_segment_sizes = true;
	CurrentMemoryContext =
		AllocSetContextCreate(NULL, "test", ALLOCSET_DEFAULT_SIZES);
	*area = dsa_create(1);
	return words_create(*area, 1);
}

static void
close_all(void)
{
	MemoryContextDelete(CurrentMemoryContext);
	fake_detach_all();
}

TEST(pointer_to_a_large_value_outlives_writes_to_other_keys)
{
	pairs_radix_tree *tree = open_pairs();
	const Pair *tenth;

	for (uint64 key = 1; key <= 10; key++)
		pairs_set(tree, key, &(Pair){key});
	tenth = pairs_find(tree, 10);
	pairs_delete(tree, 3);
	pairs_set(tree, 11, &(Pair){11});
	CHECK_THAT(tenth->key, ==, 10);
	close_all();
}

TEST(value_that_looks_like_a_free_leaf_survives_a_sweep)
{
	pairs_radix_tree *tree = open_pairs();
	const Pair lookalike = {0, ART_HOLE_MARK};

	for (uint64 key = 0; key < 2000; key++)
		pairs_set(tree, key, &(Pair){key, key == 1000 ? ART_HOLE_MARK : 0});
	*pairs_find(tree, 1000) = lookalike;
	for (uint64 key = 0; key < 2000; key++)
		CHECK(key == 1000 || pairs_delete(tree, key));
	for (uint64 key = 2000; key < 4000; key++)
		pairs_set(tree, key, &(Pair){key});
	CHECK(memcmp(pairs_find(tree, 1000), &lookalike, sizeof(Pair)) == 0);
	close_all();
}

TREE_TEST(value_replaced_by_one_of_its_size_keeps_its_address)
{
	const void *address;

	tree_set_value(rig, 1, 1, 20);
	address = rig->type->find(rig->tree, 1);
	tree_set_value(rig, 1, 2, 20);
	CHECK(rig->type->find(rig->tree, 1) == address);
}

static void
delete_visited(TreeRig *rig, uint64 key, void *arg)
{
	CHECK(tree_delete(rig, key));
}

TREE_TEST(deleting_the_key_just_returned_skips_nothing)
{
	for (int shape = 0; shape < NUM_KEY_SHAPES; shape++)
	{
		Dice dice = dice_from_seed(shape);
		int nkeys;

		for (int i = 0; i < 1500; i++)
			tree_set(rig, tree_random_key(&dice, shape));
		nkeys = rig->count;
		CHECK_THAT(tree_walk(rig, 0, PG_UINT64_MAX, delete_visited, NULL), ==,
				   nkeys);
	}
}

TREE_TEST(iterator_sees_keys_added_before_its_first_step_and_none_after_its_last)
{
	void *iter = rig->type->begin_iterate(rig->tree, 0, PG_UINT64_MAX);
	uint64 key = 0;

	tree_set(rig, 5);
	CHECK(rig->type->iterate_next(iter, &key) != NULL && key == 5);
	CHECK(rig->type->iterate_next(iter, &key) == NULL);
	tree_set(rig, 6);
	CHECK(rig->type->iterate_next(iter, &key) == NULL);
	rig->type->end_iterate(iter);
}

/* As after an error, they are never ended. */
TEST(iterators_go_with_the_callers_context)
{
	dsa_area *area;
	words_radix_tree *shared = open_words(&area);
	pairs_radix_tree *local = pairs_create(CurrentMemoryContext);
	Size bytes = fake_local_bytes;
	MemoryContext caller =
		AllocSetContextCreate(NULL, "caller", ALLOCSET_DEFAULT_SIZES);

	IN_CONTEXT(caller, pairs_begin_iterate(local));
	IN_CONTEXT(caller, words_begin_iterate_range(shared, 1, 9));
	MemoryContextDelete(caller);
	CHECK_THAT(fake_local_bytes, ==, bytes);
	close_all();
}

TEST(iterator_can_be_ended_after_its_tree)
{
	pairs_radix_tree *tree = open_pairs();
	pairs_iter *iter = pairs_begin_iterate(tree);

	pairs_free(tree);
	pairs_end_iterate(iter);
	close_all();
}

TEST(no_allocation_is_larger_than_a_superblock)
{
	pairs_radix_tree *tree = open_pairs();

	fake_largest_request = 0;
	for (uint64 key = 0; key < 300000; key++)
		pairs_set(tree, key, &(Pair){key});
	CHECK_THAT(fake_largest_request, <=, 64 * KB);
	close_all();
}

TEST(set_works_while_a_limited_area_has_some_room)
{
	dsa_area *area;
	words_radix_tree *tree = open_words(&area);
	uint64 key = 0;

	dsa_set_size_limit(area, 16 * MB);
	for (;;)
	{
		uint64 before = words_memory_usage(tree);
		dsa_pointer probe =
			dsa_allocate_extended(area, 320 * KB, DSA_ALLOC_NO_OOM);

		if (!DsaPointerIsValid(probe))
			break;
		dsa_free(area, probe);

		/* The probe's answer stays the same until the tree takes something. */
		for (; words_memory_usage(tree) == before; key++)
			words_set(tree, key, &key);
	}
	CHECK_THAT(words_memory_usage(tree), >, 13 * MB);
	close_all();
}

/* Full nodes, each of which has to shrink through every class. */
TEST(delete_shrinks_a_shared_tree_with_no_memory_to_be_had)
{
	const uint64 nkeys = 256 * 700;
	dsa_area *area;
	words_radix_tree *tree = open_words(&area);
	uint64 peak;

	for (uint64 key = 0; key < nkeys; key++)
		words_set(tree, key, &key);
	peak = words_memory_usage(tree);

	fake_limit_memory(0);
	for (uint64 chunk = 4; chunk < 256; chunk++)
		for (uint64 key = chunk; key < nkeys; key += 256)
			CHECK(words_delete(tree, key));
	CHECK(!fake_restore_memory());
	CHECK(words_verify(tree, NULL));
	CHECK_THAT(words_memory_usage(tree), <, peak / 2);
	close_all();
}

TEST(set_fails_whole_when_the_server_has_no_slot_left)
{
	dsa_area *area;
	words_radix_tree *tree = open_words(&area);
	int slots = fake_free_segment_slots;
	static uint64 key;

	fake_free_segment_slots = 0;
	for (key = 0; !RAISES(words_set(tree, key, &key)); key++)
		;
	CHECK(fake_error_code == ERRCODE_INSUFFICIENT_RESOURCES);
	CHECK(words_verify(tree, NULL) && words_num_keys(tree) == key);
	while (key > 0)
		CHECK(words_delete(tree, --key));
	fake_free_segment_slots += slots;
	close_all();
}

#define CHECK_REFUSED(attach, message) \
	CHECK(RAISES(attach) && strstr(fake_error_message, message) != NULL)

TEST(attach_refuses_all_but_a_tree_of_its_own_layout)
{
	dsa_area *area;
	dsa_pointer words = words_get_handle(open_words(&area));
	dsa_pointer guarded = guarded_get_handle(guarded_create(area, 1));
	dsa_pointer wide = wide_get_handle(wide_create(area, 1));
	dsa_pointer other = dsa_allocate_extended(area, 4 * KB, DSA_ALLOC_ZERO);
	Size bytes = fake_local_bytes;

	CHECK_REFUSED(words_attach(area, other), "invalid radix tree handle");
	CHECK_REFUSED(words_attach(area, InvalidDsaPointer),
				  "invalid radix tree handle");
	CHECK_REFUSED(words_attach(area, guarded), "with RT_CONCURRENT");
	CHECK_REFUSED(guarded_attach(area, words), "without RT_CONCURRENT");
	CHECK_REFUSED(words_attach(area, wide), "another size");
	CHECK_REFUSED(wide_attach(area, words), "another size");
	CHECK_REFUSED(narrow_attach(area, words), "keys of another size");
	CHECK_THAT(fake_local_bytes, ==, bytes);
	CHECK(!RAISES(words_attach(area, words)) &&
		  !RAISES(guarded_attach(area, guarded)));
	close_all();
}
