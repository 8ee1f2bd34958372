/*-------------------------------------------------------------------------
 *
 * test/unit/out_of_memory.c
 *	  Failing every allocation in turn.
 *
 * Each test replays one story from the start, with memory running out one allocation
 * later each time.  After the error, the structure must verify and hold all that it
 * held.  The story then goes on to its end, where nothing may be left allocated.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "store_rig.h"
#include "tree_rig.h"

#define FANOUT 256

/* How many errors the replays of a story have met. */
static int nerrors;

static void
recover(void)
{
	CHECK(fake_error_code == ERRCODE_OUT_OF_MEMORY);
	CHECK(fake_restore_memory());
	nerrors++;
}

static void
write_key(TreeRig *rig, uint64 key, Size size)
{
	if (key % 2 == 1 && rig->type->value_size != 0 && !rig->uses_lanes)
		tree_find_or_insert(rig, key);
	else
		tree_set_value(rig, key, (uint16) (key + size), size);
}

/* Every other time, the other process picks up after the error. */
static void
set_key(TreeRig *rig, uint64 key, Size size)
{
	if (!RAISES(write_key(rig, key, size)))
		return;
	recover();
	if (nerrors % 2 == 0)
		tree_switch_process(rig);
	tree_check(rig);
	tree_find(rig, key);
	tree_set_value(rig, key, 1, size);
}

/* Splits, growth through every class, and replaced values. */
static void
grow_tree(TreeRig *rig)
{
	for (int shift = 0; shift < 64; shift += 8)
		set_key(rig, (uint64) 0x55 << shift, MIN_VARLEN + shift);
	for (int i = 0; i < FANOUT * 3 / 4; i++)
		set_key(rig, scattered(i, FANOUT) << 8 * (i % 4 == 0), MIN_VARLEN);
	for (int i = 0; i < 40; i++)
		set_key(rig, scramble(i / 2) + i % 2, MIN_VARLEN + i);
	for (int i = 0; i < 8; i++)
		set_key(rig, 0x55, i % 2 ? MIN_VARLEN : 100);
}

static void
replay_tree_story(const TreeType *type, void (*story)(TreeRig *), int lone_keys,
				  bool uses_lanes)
{
	bool ran_out = true;

	for (int successes = 0; ran_out; successes++)
	{
		TreeRig *rig = tree_open(type);

		NOTE("allocation %d of a %s tree that had %d keys", successes,
			 type->name, lone_keys);
		for (int i = 1; i <= lone_keys; i++)
			tree_set(rig, (uint64) i << 56);
		rig->uses_lanes = type->concurrent && uses_lanes;
		fake_limit_memory(successes);
		story(rig);
		ran_out = fake_restore_memory();
		tree_close(rig);
	}
}

TEST(out_of_memory_halfway_through_an_insert_or_a_grow)
{
	for (int type = 0; type < NUM_TREE_TYPES; type++)
	{
		nerrors = 0;
		replay_tree_story(tree_types[type], grow_tree, 0, false);
		if (tree_types[type]->concurrent)
			replay_tree_story(tree_types[type], grow_tree, 0, true);
		CHECK_THAT(nerrors, >, 5);
	}
}

static void
split_and_grow(TreeRig *rig)
{
	for (int i = 0; i < 10; i++)
		set_key(rig, i << 8, MIN_VARLEN);
}

/* With some number of keys before, leaves run out just as a node is made. */
TEST(out_of_memory_between_a_node_and_its_leaf)
{
	nerrors = 0;
	for (int lone_keys = 0; lone_keys < 80; lone_keys++)
	{
		replay_tree_story(&local_word, split_and_grow, lone_keys, false);
		replay_tree_story(&shared_large, split_and_grow, lone_keys, false);
		replay_tree_story(&concurrent_large, split_and_grow, lone_keys, true);
	}
	CHECK_THAT(nerrors, >, 5);
}

/* Nodes that each grew alone, so that shrinking all of them needs memory. */
static void
fill_nodes(TreeRig *rig, int nnodes, int fanout)
{
	for (int node = 0; node < nnodes; node++)
		for (int i = 0; i < fanout; i++)
			tree_set_value(rig, node * FANOUT + scattered(i, FANOUT), 1,
						   MIN_VARLEN);
}

TEST(out_of_memory_in_a_shrink_does_not_stop_the_delete)
{
	const int nnodes = 8;
	const int fanout = 110;

	for (int type = 0; type < NUM_TREE_TYPES; type++)
	{
		bool ran_out = true;

		for (int successes = 0; ran_out; successes++)
		{
			TreeRig *rig = tree_open(tree_types[type]);

			NOTE("allocation %d of a %s tree", successes, rig->type->name);
			fill_nodes(rig, nnodes, fanout);
			fake_limit_memory(successes);
			for (int i = 0; i < fanout; i++)
			{
				for (int node = 0; node < nnodes; node++)
					CHECK(tree_delete(rig, node * FANOUT + scattered(i, FANOUT)));
				if (i % 8 == 0)
					CHECK(rig->type->verify(rig->tree, NULL));
				tree_find(rig, scattered(fanout - 1, FANOUT));
			}
			ran_out = fake_restore_memory();

			/* A shared tree must not even ask: see art_space_try_alloc. */
			CHECK(rig->type->shared ? !ran_out : ran_out || successes > 0);
			tree_close(rig);
		}
	}
}

/* The box of a value whose key could not be added must not outlive the tree. */
TREE_TEST(out_of_memory_just_before_the_tree_is_freed)
{
	bool failed;

	fake_limit_memory(rig->type->value_size == 0);
	failed = RAISES(tree_set_value(rig, 1, 1, 100));
	CHECK(fake_restore_memory() && failed);
}

static void
set_block(StoreRig *rig, const GroupPlan *plan, BlockNumber blkno)
{
	if (!RAISES(store_set_planned(rig, plan, blkno)))
		return;
	recover();
	if (nerrors % 2 == 0)
		store_switch_process(rig);
	store_check(rig);
	store_probe_block(rig, blkno);
	store_set_planned(rig, plan, blkno);
}

/* Load each shape, rewrite each group in another shape, and remove most again. */
static void
write_store(StoreRig *rig)
{
	Dice dice = dice_from_seed(1);

	for (int pass = 0; pass < 3; pass++)
		for (uint32 i = 0; i < SHAPE_EMPTY; i++)
		{
			GroupShape shape =
				pass == 2 ? SHAPE_EMPTY : (i + pass) % SHAPE_EMPTY;
			GroupPlan plan = plan_group(&dice, shape, 30 + i * 20 + pass * 99);

			for (int block = pass; block < GROUP; block += pass == 2 ? 1 : 5)
				set_block(rig, &plan, i * i * 7 * GROUP + block);
			store_switch_process(rig);
		}
}

/* Many small groups, so that the tree and the table of the store's blocks grow. */
static void
widen_store(StoreRig *rig)
{
	for (uint32 group = 0; group < 120; group++)
	{
		GroupPlan plan = {.shape = group % 2 ? SHAPE_FEW : SHAPE_DENSE,
						  .width = MaxOffsetNumber / 2,
						  .nblocks = 1,
						  .spacing = 5};

		set_block(rig, &plan, group * 5 * GROUP);
		if (group % 8 == 0)
			store_switch_process(rig);
	}
}

static void
replay_store_story(void (*story)(StoreRig *))
{
	for (int shared = 0; shared <= 1; shared++)
	{
		bool ran_out = true;

		nerrors = store_errors = 0;
		for (int successes = 0; ran_out; successes++)
		{
			StoreRig *rig = store_open(shared);

			NOTE("allocation %d of a %s store", successes,
				 shared ? "shared" : "local");
			fake_limit_memory(successes);
			story(rig);
			ran_out = fake_restore_memory();
			store_close(rig);
		}
		CHECK_THAT(nerrors + store_errors, >, 5);
	}
}

TEST(out_of_memory_in_a_container_rewrite)
{
	replay_store_story(write_store);
}

TEST(out_of_memory_as_the_store_grows)
{
	replay_store_story(widen_store);
}

static void
change_tids(StoreRig *rig)
{
	for (int i = 0; i < 120; i++)
	{
		BlockNumber blkno = i % 3 * GROUP + i % 40;
		OffsetNumber offset = (OffsetNumber) (1 + i % 60 * 30);

		if (!RAISES(i < 90 ? store_add(rig, blkno, offset) :
							 store_remove(rig, blkno, offset)))
			continue;
		recover();
		store_check(rig);
	}
}

TEST(out_of_memory_in_a_change_of_one_tid)
{
	replay_store_story(change_tids);
}

/* In order, then enough in no order for spills and a merge before the end. */
static void
write_in_any_order(StoreRig *rig)
{
	const uint32 nblocks = 3 * GROUP;
	WriterRig *volatile writer = NULL;

	if (RAISES(writer = writer_begin(rig, 16384)))
	{
		recover();
		writer = writer_begin(rig, 16384);
	}
	fake_busy_tries = 2;
	for (uint32 i = 0; i < nblocks + 4 * nblocks; i += i < nblocks ? 16 : 4)
	{
		OffsetNumber offsets[32];

		for (int j = 0; j < (int) lengthof(offsets); j++)
			offsets[j] = (OffsetNumber) (1 + j * (8 + i / 1000) + i % 7);
		writer_block(writer, i < nblocks ? i : scattered(i / 4, nblocks),
					 offsets, lengthof(offsets));
	}
	writer_end(writer);
	fake_busy_tries = 0;
}

TEST(out_of_memory_in_a_writer)
{
	replay_store_story(write_in_any_order);
}

static void
set_shapes(StoreRig *rig, int seed)
{
	Dice dice = dice_from_seed(seed);

	for (uint32 i = 0; i < SHAPE_EMPTY; i++)
	{
		GroupPlan plan = plan_group(&dice, (i + seed) % SHAPE_EMPTY, 20 + i * 9);

		for (int block = 0; block < GROUP; block += 6)
			store_set_planned(rig, &plan, (i + seed) * GROUP + block);
	}
}

TEST(out_of_memory_in_a_set_operation)
{
	for (int shared = 0; shared <= 1; shared++)
		for (SetOperation operation = 0; operation <= NUM_SET_OPERATIONS;
			 operation++)
		{
			bool ran_out = true;

			store_errors = 0;
			for (int successes = 0; ran_out; successes++)
			{
				StoreRig *rig = store_open(shared);
				StoreRig *other = store_open_beside(!shared);

				NOTE("allocation %d of operation %d, shared %d", successes,
					 operation, shared);
				set_shapes(rig, 1);
				set_shapes(other, 3);
				store_switch_process(rig);
				store_switch_process(other);
				fake_limit_memory(successes);
				if (operation == NUM_SET_OPERATIONS)
					store_remove_blocks(rig, GROUP + 100, 9 * GROUP + 100);
				else
					store_combine(rig, operation, other);
				ran_out = fake_restore_memory();
				store_close_beside(other);
				store_close(rig);
			}
			CHECK_THAT(store_errors, >=, 2);
		}
}

/* Enough groups, far enough apart, for a filter and its first rebuild. */
static void
spread_store(StoreRig *rig)
{
	GroupPlan plan = {.shape = SHAPE_FEW, .width = 9, .nblocks = GROUP};

	for (uint32 i = 0; i < 520; i++)
		set_block(rig, &plan, i * 40 * GROUP);
}

TEST(out_of_memory_for_the_filter)
{
	replay_store_story(spread_store);
}

/* A process may need memory to catch up with what another has written. */
STORE_TEST(out_of_memory_in_a_reader)
{
	bool ran_out = true;

	widen_store(rig);
	for (volatile int successes = 0; ran_out; successes++)
	{
		Size bytes;

		store_reattach(rig);
		rig->ts = rig->stores[rig->shared];
		bytes = fake_shared_bytes;
		fake_limit_memory(successes);
		if (RAISES(store_probe_block(rig, 0)) ||
			RAISES(ArtTidStoreEndIterate(store_begin_iterate(rig))))
			recover();
		CurrentMemoryContext = rig->context;
		ran_out = fake_restore_memory();
		CHECK_THAT(fake_shared_bytes, ==, bytes);
		store_probe_block(rig, 0);
		store_check(rig);
	}
}

static void
create_and_attach(void)
{
	ArtTidStore *ts = ArtTidStoreCreateShared(0, 1);

	ArtTidStoreDetach(ArtTidStoreAttach(dsa_get_handle(ArtTidStoreGetDSA(ts)),
										ArtTidStoreGetHandle(ts)));
	ArtTidStoreDestroy(ts);
	ArtTidStoreDestroy(ArtTidStoreCreateLocal(0, false));
}

/* What a failed start has taken must go with the caller's context and areas. */
TEST(out_of_memory_while_creating_or_attaching)
{
	nerrors = 0;
	for (volatile int successes = 0; nerrors == successes; successes++)
	{
		CurrentMemoryContext =
			AllocSetContextCreate(NULL, "caller", ALLOCSET_DEFAULT_SIZES);
		fake_limit_memory(successes);
		if (RAISES(create_and_attach()))
			recover();
		fake_restore_memory();
		MemoryContextDelete(CurrentMemoryContext);
		fake_detach_all();
		CHECK_THAT(fake_local_bytes, ==, 0);
	}
	CHECK_THAT(nerrors, >, 5);
}
