/*-------------------------------------------------------------------------
 *
 * test/unit/rig/tree_type.c
 *	  One instance of the template, and its TreeType.
 *
 * The Makefile compiles this once for each, with -DPLACE_local, -DPLACE_shared or
 * -DPLACE_concurrent, one of the -DVALUE_ flags below, and its name as TYPE_NAME.
 *
 * With -DKEY_SIZE, the tests' numbers become strings of that many bytes, in the same order.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "dice.h"
#include "fake.h"
#include "tree_types.h"

#if defined(VALUE_small)
typedef uint16 Value;
#elif defined(VALUE_word)
typedef uint64 Value;
#elif defined(VALUE_large)
typedef struct Value
{
	uint32 words[5];
} Value;
#else
typedef Varlen Value;
#define RT_VARLEN_VALUE_SIZE(value) varlen_size(value)
#define VALUE_SIZE 0
#endif

#ifndef VALUE_SIZE
#define FIXED_SIZE
#define VALUE_SIZE sizeof(Value)
#endif
#ifdef VALUE_embeddable
#define RT_RUNTIME_EMBEDDABLE_VALUE
#endif
#ifdef PLACE_concurrent
#define PLACE_shared
#define RT_CONCURRENT
#endif
#ifdef PLACE_shared
#define RT_SHMEM
#endif
#ifdef KEY_SIZE
#define RT_KEY_SIZE KEY_SIZE
#endif
#define RT_PREFIX rt
#define RT_SCOPE static
#define RT_DECLARE
#define RT_DEFINE
#define RT_VALUE_TYPE Value
#define RT_USE_DELETE
#define RT_USE_EXTENDED
#define RT_DEBUG
#include "radixtree.h"

#define TRANCHE_ID 77
#define QUOTE(name) #name
#define EXPAND_AND_QUOTE(name) QUOTE(name)

#ifdef KEY_SIZE
typedef struct Key
{
	uint8 bytes[KEY_SIZE];
} Key;

/* Where the number's byte goes, counted from the highest.  The first and last are at the ends. */
#define POSITION(byte) ((byte) * (KEY_SIZE - 1) / 7)

/* The bytes in between follow from those before them. */
static Key
make_key(uint64 number)
{
	Key key;

	for (int byte = 0; byte < 8; byte++)
	{
		uint64 so_far = number >> 8 * (7 - byte);

		key.bytes[POSITION(byte)] = (uint8) so_far;
		for (int i = POSITION(byte) + 1; byte < 7 && i < POSITION(byte + 1); i++)
			key.bytes[i] = (uint8) (scramble(so_far) >> i % 56);
	}
	return key;
}

static uint64
number_of(Key key)
{
	uint64 number = 0;

	for (int byte = 0; byte < 8; byte++)
		number = number << 8 | key.bytes[POSITION(byte)];
	Assert(memcmp(key.bytes, make_key(number).bytes, KEY_SIZE) == 0);
	return number;
}

#define KEY(number) ((Key[]){make_key(number)})
#else
typedef uint64 Key;
#define make_key(number) (number)
#define number_of(key) (key)
#define KEY(number) (number)
#endif

static void *
any_create(dsa_area *area)
{
#ifdef PLACE_shared
	return rt_create(area, TRANCHE_ID);
#else
	return rt_create(CurrentMemoryContext);
#endif
}

static void
any_destroy(void *tree)
{
	rt_free(tree);
}

static bool
any_set(void *tree, uint64 key, void *value)
{
	return rt_set(tree, KEY(key), value);
}

static bool
any_remove(void *tree, uint64 key)
{
	return rt_delete(tree, KEY(key));
}

static void *
any_find(void *tree, uint64 key)
{
	return rt_find(tree, KEY(key));
}

static void
any_find_batch(void *tree, const uint64 *keys, int n, void **values)
{
	Key *made = fake_realloc(NULL, n * sizeof(Key));

	for (int i = 0; i < n; i++)
		made[i] = make_key(keys[i]);
	rt_find_batch(tree, made, n, (Value **) values);
	free(made);
}

#ifdef FIXED_SIZE
static void *
any_find_or_insert(void *tree, uint64 key, bool *found)
{
	return rt_find_or_insert(tree, KEY(key), found);
}
#endif

static void *
any_find_nearest(void *tree, uint64 key, bool upward, uint64 *found_key)
{
	Key found = make_key(*found_key);
	void *value = upward ? rt_find_ge(tree, KEY(key), &found) :
						   rt_find_le(tree, KEY(key), &found);

	*found_key = number_of(found);
	return value;
}

static uint64
any_remove_range(void *tree, uint64 first, uint64 last)
{
	return rt_delete_range(tree, KEY(first), KEY(last));
}

#ifdef PLACE_concurrent
static bool
any_read(void *tree, uint64 key, void *value)
{
	return rt_read(tree, KEY(key), value);
}

static Written
any_write(void *tree, uint64 key, const void *value)
{
	ArtWriteResult result = rt_write(tree, KEY(key), value);

	return result == ART_ADDED ? WRITE_ADDED :
		   result == ART_FULL  ? WRITE_FULL :
								 WRITE_REPLACED;
}

static bool
any_erase(void *tree, uint64 key)
{
	return rt_erase(tree, KEY(key));
}
#endif

static void *
any_begin_iterate(void *tree, uint64 first, uint64 last)
{
	if (first == 0 && last == PG_UINT64_MAX)
		return IN_CONTEXT(TopMemoryContext, rt_begin_iterate(tree));
	return IN_CONTEXT(TopMemoryContext,
					  rt_begin_iterate_range(tree, KEY(first), KEY(last)));
}

static void *
any_iterate_next(void *iter, uint64 *key)
{
	Key found = make_key(*key);
	void *value = rt_iterate_next(iter, &found);

	*key = number_of(found);
	return value;
}

static void
any_end_iterate(void *iter)
{
	rt_end_iterate(iter);
}

static uint64
any_num_keys(void *tree)
{
	return rt_num_keys(tree);
}

static uint64
any_memory_usage(void *tree)
{
	return rt_memory_usage(tree);
}

static TreeShape
any_shape(void *tree)
{
	RadixTreeStats stats;
	TreeShape shape;

	rt_get_stats(tree, &stats);
	shape = (TreeShape){.height = stats.height,
						.leaves = stats.num_leaves,
						.largest_bottom = -1};
	for (int i = 0; i < stats.num_classes; i++)
	{
		bool is_branch = art_is_branch(art_reported_classes[i].kind);

		*(is_branch ? &shape.branches : &shape.bottoms) +=
			stats.classes[i].count;
		if (!is_branch && stats.classes[i].count > 0)
			shape.largest_bottom = i;
	}
	return shape;
}

static bool
any_verify(void *tree, const char **reason)
{
	return rt_verify(tree, reason);
}

#ifdef PLACE_shared
static dsa_pointer
any_get_handle(void *tree)
{
	return rt_get_handle(tree);
}

static void *
any_attach(dsa_area *area, dsa_pointer handle)
{
	return rt_attach(area, handle);
}

static void
any_detach(void *tree)
{
	rt_detach(tree);
}

static void
any_lock(void *tree, bool exclusive)
{
	if (exclusive)
		rt_lock_exclusive(tree);
	else
		rt_lock_share(tree);
}

static bool
any_try_lock(void *tree)
{
	return LWLockConditionalAcquire(&((rt_radix_tree *) tree)->ctl->lock,
									LW_EXCLUSIVE);
}

static void
any_unlock(void *tree)
{
	rt_unlock(tree);
}
#endif

const TreeType TYPE_NAME = {
	.name = EXPAND_AND_QUOTE(TYPE_NAME),
	.value_size = VALUE_SIZE,
#ifdef KEY_SIZE
	.key_size = KEY_SIZE,
#endif
#ifdef VALUE_embeddable
	.embeddable = true,
#endif
	.create = any_create,
	.destroy = any_destroy,
	.set = any_set,
	.remove = any_remove,
	.find = any_find,
	.find_batch = any_find_batch,
#ifdef FIXED_SIZE
	.find_or_insert = any_find_or_insert,
#endif
	.find_nearest = any_find_nearest,
	.remove_range = any_remove_range,
#ifdef PLACE_concurrent
	.concurrent = true,
	.read = any_read,
	.write = any_write,
	.erase = any_erase,
#endif
	.begin_iterate = any_begin_iterate,
	.iterate_next = any_iterate_next,
	.end_iterate = any_end_iterate,
	.num_keys = any_num_keys,
	.memory_usage = any_memory_usage,
	.shape = any_shape,
	.verify = any_verify,
#ifdef PLACE_shared
	.shared = true,
	.get_handle = any_get_handle,
	.attach = any_attach,
	.detach = any_detach,
	.lock = any_lock,
	.try_lock = any_try_lock,
	.unlock = any_unlock,
#endif
};
