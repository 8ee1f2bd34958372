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
	DAMAGE_TREE(ctl->leaves.count, ctl->leaves.count + 1);
	DAMAGE_TREE(ctl->nodes[0].count, ctl->nodes[0].count + 1);
	DAMAGE_TREE(ctl->free_leaves.first, ctl->root);
	DAMAGE_TREE(ctl->root, 0);
}

static void
damage_indexed(Tree *tree, ArtIndexedNode *indexed)
{
	DAMAGE_TREE(indexed->slots[0], 1);
	DAMAGE_TREE(indexed->index[1], indexed->index[0]);
	DAMAGE_TREE(indexed->index[1], 255);
	DAMAGE_TREE(indexed->node.u.first_free, indexed->index[0]);
}

/* "link" leads to a node above the last level, with leaves at chunks 0 and 1. */
static void
damage_node(Tree *tree, ArtSlot *link)
{
	ArtKind kind = art_ref_kind(*link);
	ArtNode *node = art_node_at(&tree->base, *link, false);
	ArtSlot *slot = art_node_find(node, kind, 1);

	DAMAGE_TREE(*link, *link ^ ART_SKIPS);
	DAMAGE_TREE(*link, *link - kind + (kind == ART_FULL ? ART_TINY : ART_FULL));
	DAMAGE_TREE(node->size_class, ART_NUM_CLASSES);
	DAMAGE_TREE(node->count, 0);
	DAMAGE_TREE(node->count, node->count - 1);
	DAMAGE_TREE(node->path, node->path + 1);
	DAMAGE_TREE(node->path, node->path ^ UINT64CONST(1) << 60);
	DAMAGE_TREE(*slot, 0);
	DAMAGE_TREE(*slot, *art_node_find(node, kind, 0));
	DAMAGE_TREE(art_leaf_at(&tree->base, *slot, false)->key, 0);

	if (kind == ART_FULL)
		DAMAGE_TREE(((ArtFullNode *) node)->slots[255], *slot);
	else if (kind == ART_INDEXED)
		damage_indexed(tree, (ArtIndexedNode *) node);
	else
		DAMAGE_TREE(art_list_chunks(node)[1], art_list_chunks(node)[0]);
}

TEST(tree_verifier_notices_damage)
{
	MemoryContext context =
		AllocSetContextCreate(NULL, "test", ALLOCSET_DEFAULT_SIZES);
	Tree *tree = damaged_create(context);
	uint64 value = 1;

	damaged_set(tree, PG_UINT64_MAX, &value);
	damaged_set(tree, 0, &value);
	for (uint64 chunk = 1; chunk < 200; chunk++)
	{
		ArtRef root;

		NOTE("damage to a node with %d children", (int) chunk + 1);
		damaged_set(tree, chunk << 16, &value);
		root = tree->ctl->root;
		damage_totals(tree);
		damage_node(tree, art_node_find(art_node_at(&tree->base, root, false),
										art_ref_kind(root), 0));
	}
	MemoryContextDelete(context);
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
	for (uint32 group = 0; group < lengthof(groups); group++)
		groups[group] = art_lookup(rig->ts->directory.tree, group,
								   sizeof(Container), rig->shared);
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
