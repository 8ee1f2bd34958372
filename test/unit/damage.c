/*-------------------------------------------------------------------------
 *
 * test/unit/damage.c
 *	  The verifiers, on which the other tests lean, do notice damage.
 *
 * Unlike the others, this file knows the layout of the tree and the store.  To see the
 * latter, it compiles the store's source, for all the tests.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "tidstore.c"

#include "store_rig.h"

#define RT_PREFIX damaged
#define RT_SCOPE static
#define RT_DECLARE
#define RT_DEFINE
#define RT_VALUE_TYPE uint64
#define RT_DEBUG
#include "radixtree.h"

typedef damaged_radix_tree Tree;

const char *
store_kind_of_group(StoreRig *rig, uint32 group)
{
#define KIND(NAME, name, tag, has_data) [tag] = #name,
	static const char *const names[] = {CONTAINER_KINDS(KIND)};
#undef KIND

	return names[container_kind(store_get(rig->ts, group))];
}

static bool
tree_verifies(void *tree, const char **reason)
{
	return damaged_verify(tree, reason);
}

static bool
store_verifies(void *ts, const char **reason)
{
	return ArtTidStoreVerify(ts, reason);
}

/* With "field" set to "value" the verifier must object, and only then. */
#define DAMAGE(verifies, object, field, value) \
	do \
	{ \
		__typeof__(field) *place = &(field); \
		__typeof__(field) saved = *place; \
		const char *reason = NULL; \
		*place = (value); \
		CHECK(!verifies(object, &reason) && reason != NULL); \
		*place = saved; \
		CHECK(verifies(object, &reason)); \
	} while (0)

#define DAMAGE_TREE(field, value) DAMAGE(tree_verifies, tree, field, value)
#define DAMAGE_STORE(field, value) DAMAGE(store_verifies, rig->ts, field, value)

static void
damage_totals(Tree *tree)
{
	ArtControl *ctl = tree->ctl;

	DAMAGE_TREE(ctl->num_keys, ctl->num_keys + 1);
	DAMAGE_TREE(ctl->highest, 0);
	DAMAGE_TREE(ctl->supply.bytes, ctl->supply.bytes + 1);
	DAMAGE_TREE(ctl->holes.node_bytes, ctl->holes.node_bytes + 1);
	DAMAGE_TREE(ctl->holes.first[0], art_untag(ctl->root));
	DAMAGE_TREE(ctl->root, 0);
}

static void
damage_indexed(Tree *tree, ArtIndexedNode *indexed)
{
	DAMAGE_TREE(indexed->index[1], indexed->index[0]);
	DAMAGE_TREE(indexed->index[1], 255);
	DAMAGE_TREE(indexed->index[1], indexed->node.count + 1);
	DAMAGE_TREE(indexed->node.u.first_free, indexed->index[0]);
}

/* "link" leads to a node that has chunks 0 and 1, and not 255. */
static void
damage_node(Tree *tree, ArtSlot *link)
{
	ArtKind kind = art_ref_kind(*link);
	ArtNode *node = art_node_at(&tree->base, *link, tree->base.layout);
	ArtBlock *block = art_block_at(&tree->base.space,
								   tree->ctl->pools[node->size_class].block);
	ArtList list = art_list(node);

	damage_totals(tree);
	DAMAGE_TREE(block->used, block->used + art_class_sizes[node->size_class]);
	DAMAGE_TREE(*link, *link ^ ART_SKIPS);
	DAMAGE_TREE(*link,
				*link - kind + (kind == ART_TABLE ? ART_RUNS : ART_TABLE));
	DAMAGE_TREE(node->size_class, ART_NUM_CLASSES);
	DAMAGE_TREE(node->count, 0);
	DAMAGE_TREE(node->count, node->count - 1);
	DAMAGE_TREE(node->shift, 64);
	DAMAGE_TREE(node->path, node->path + 1);
	DAMAGE_TREE(node->path, node->path ^ UINT64CONST(1) << 60);

	if (kind == ART_FULL_NODE || kind == ART_TABLE)
		DAMAGE_TREE(((ArtFullNode *) node)->slots[255], 1);
	else if (kind == ART_INDEXED)
		damage_indexed(tree, (ArtIndexedNode *) node);
	else
		DAMAGE_TREE(list.tags[1], list.tags[0]);
}

/* The top node is a table, and its first child is the one that is damaged. */
TEST(tree_verifier_notices_damage)
{
	for (int shift = 0; shift <= ART_SPAN; shift += ART_SPAN)
	{
		MemoryContext context =
			AllocSetContextCreate(NULL, "test", ALLOCSET_DEFAULT_SIZES);
		Tree *tree = damaged_create(context);
		uint64 value = 1;

		for (uint64 i = 0; i < ART_FANOUT; i++)
			damaged_set(tree, PG_UINT64_MAX - i, &value);
		for (uint64 chunk = 0; chunk < (shift == 0 ? 120 : 40); chunk++)
		{
			ArtFullNode *top;

			NOTE("damage to a node with %d chunks", (int) chunk + 1);
			for (uint64 i = 0; i < (shift == 0 ? 1 : 50); i++)
				damaged_set(tree, (chunk << shift) + i, &value);
			top = (ArtFullNode *) art_node_at(&tree->base, tree->ctl->root,
											  tree->base.layout);
			if (chunk > 0)
				damage_node(tree, &top->slots[0]);
		}
		MemoryContextDelete(context);
	}
}

STORE_TEST(store_verifier_notices_damage)
{
	StoreControl *ctl = rig->ts->ctl;
	Dice dice = dice_from_seed(1);
	Container *groups[3];
	uint8 *data;
	Slab *slab;

	for (uint32 group = 0; group < lengthof(groups); group++)
	{
		GroupPlan plan = plan_group(&dice, SHAPE_DENSE, 60);

		plan.nblocks = GROUP;
		store_set_group(rig, &plan, group);
	}
	for (uint64 group = 0; group < lengthof(groups); group++)
		groups[group] =
			art_lookup(rig->ts->directory.tree, &group, layout_of(rig->shared));
	CHECK(container_kind(*groups[0]) == CONTAINER_BITS);
	data = arena_address(&rig->ts->arena, container_place(*groups[0]));
	slab = arena_slab(&rig->ts->arena, container_place(*groups[0]));

	DAMAGE_STORE(ctl->num_tids, ctl->num_tids + 1);
	DAMAGE_STORE(ctl->draft_group, 0);
	DAMAGE_STORE(ctl->draft_size, ctl->draft_size + 8);
	DAMAGE_STORE(ctl->bounds.highest, 1);
	DAMAGE_STORE(ctl->arena.live, ctl->arena.live + 8);
	DAMAGE_STORE(slab->holes, slab->holes + 8);
	DAMAGE_STORE(slab->number, slab->number + 1);
	DAMAGE_STORE(data[100], data[100] ^ 1);
	DAMAGE_STORE(*groups[0], 0);
	DAMAGE_STORE(*groups[0], *groups[0] | (MAX_KINDS - 1));
	DAMAGE_STORE(*groups[0], container_at(*groups[0], PG_UINT64_MAX));
	DAMAGE_STORE(*groups[0],
				 container_at(*groups[0], container_place(*groups[0]) + 100000));
	DAMAGE_STORE(*groups[0], container_at(container_make(MaxOffsetNumber, 0) |
											  CONTAINER_BITS,
										  container_place(*groups[0])));
	DAMAGE_STORE(*groups[0], *groups[2]);
	DAMAGE_STORE(*groups[2], *groups[0]);
	DAMAGE_STORE(rig->ts->directory.tree->ctl->num_keys, 9);
}
