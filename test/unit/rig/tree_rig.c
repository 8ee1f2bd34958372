/*-------------------------------------------------------------------------
 *
 * test/unit/rig/tree_rig.c
 *	  A tree beside a model of it.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "tree_rig.h"

/* The byte with the bit that marks an embedded value. */
#ifdef WORDS_BIGENDIAN
#define MARKED_BYTE (sizeof(void *) - 1)
#else
#define MARKED_BYTE 0
#endif

const TreeType *const tree_types[NUM_TREE_TYPES] = {
	&local_small,		 &local_word,		&local_large,
	&local_varlen,		 &local_embeddable, &shared_small,
	&shared_word,		 &shared_large,		&shared_varlen,
	&shared_embeddable,	 &concurrent_small, &concurrent_word,
	&concurrent_large,	 &local_word_16,	&shared_embeddable_64,
	&concurrent_word_20,
};

/* The entry's value, until the next call.  Reading past its end is caught. */
static uint8 *
make_value(const TreeRig *rig, TreeEntry entry)
{
	static uint64 words[MAX_VARLEN / 8 + 2];
	uint8 *value = (uint8 *) words;
	Size nwords = entry.size / 8 + 2;

	ASAN_UNPOISON_MEMORY_REGION(words, nwords * 8);
	for (Size i = 0; i < nwords; i++)
		words[i] = scramble(entry.stamp * (i + 1));
	if (rig->type->value_size == 0)
	{
		value[MARKED_BYTE] &= ~1;
		((Varlen *) value)->size_low = (uint8) entry.size;
		((Varlen *) value)->size_high = (uint8) (entry.size >> 8);
	}
	ASAN_POISON_MEMORY_REGION(value + entry.size, nwords * 8 - entry.size);
	return value;
}

/* "entry" is NULL for a key that should be absent. */
static void
check_value(const TreeRig *rig, uint64 key, const TreeEntry *entry,
			const uint8 *found)
{
	uint8 *expected;

	if ((entry == NULL) != (found == NULL))
		fake_panic("key %016llx is wrongly %s", (unsigned long long) key,
				   found ? "found" : "missing");
	if (entry == NULL)
		return;
	CHECK((uintptr_t) found % MAXIMUM_ALIGNOF == 0);
	expected = make_value(rig, *entry);
	if (rig->type->embeddable && entry->size <= sizeof(void *) &&
		entry->size > MARKED_BYTE)
		expected[MARKED_BYTE] |= found[MARKED_BYTE] & 1;
	if (memcmp(found, expected, entry->size) != 0)
		fake_panic("key %016llx has the wrong value", (unsigned long long) key);
}

/* The index of the first entry whose key is not below this one. */
static int
model_position(const TreeRig *rig, uint64 key)
{
	int low = 0;
	int high = rig->count;

	while (low < high)
	{
		int middle = (low + high) / 2;

		if (rig->entries[middle].key < key)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static TreeEntry *
model_find(const TreeRig *rig, uint64 key)
{
	int at = model_position(rig, key);

	return at < rig->count && rig->entries[at].key == key ? &rig->entries[at] :
															NULL;
}

/* Tells whether the key was there. */
static bool
model_set(TreeRig *rig, TreeEntry entry)
{
	int at = model_position(rig, entry.key);
	bool found = at < rig->count && rig->entries[at].key == entry.key;

	if (!found)
	{
		if (rig->count == rig->capacity)
		{
			rig->capacity = rig->capacity * 2 + 16;
			rig->entries =
				fake_realloc(rig->entries, rig->capacity * sizeof(TreeEntry));
		}
		memmove(&rig->entries[at + 1], &rig->entries[at],
				(rig->count++ - at) * sizeof(TreeEntry));
	}
	rig->entries[at] = entry;
	return found;
}

static void
attach(TreeRig *rig)
{
	rig->areas[1] = dsa_attach(dsa_get_handle(rig->areas[0]));
	rig->trees[1] =
		rig->type->attach(rig->areas[1], rig->type->get_handle(rig->trees[0]));
}

static void
detach(TreeRig *rig)
{
	rig->type->detach(rig->trees[1]);
	dsa_detach(rig->areas[1]);
}

/* The context can neither free a chunk nor make one of a useful size. */
TreeRig *
tree_open(const TreeType *type)
{
	TreeRig *rig = fake_zalloc(sizeof(TreeRig));

	rig->type = type;
	rig->context = CurrentMemoryContext = SlabContextCreate(NULL, "rig", 0, 1);
	if (type->shared)
		rig->areas[0] = dsa_create(1);
	rig->tree = rig->trees[0] = type->create(rig->areas[0]);
	if (type->shared)
		attach(rig);
	return rig;
}

void
tree_close(TreeRig *rig)
{
	tree_check(rig);
	if (rig->type->shared)
		detach(rig);
	rig->type->destroy(rig->trees[0]);
	CHECK_THAT(fake_shared_bytes, ==, 0);
	CHECK_THAT(fake_local_bytes, ==,
			   MemoryContextMemAllocated(rig->context, false));
	if (rig->type->shared)
		dsa_detach(rig->areas[0]);
	MemoryContextDelete(rig->context);
	free(rig->entries);
	free(rig);
}

void
tree_switch_process(TreeRig *rig)
{
	rig->process ^= rig->type->shared;
	rig->tree = rig->trees[rig->process];
}

void
tree_reattach(TreeRig *rig)
{
	if (!rig->type->shared)
		return;
	detach(rig);
	attach(rig);
	rig->tree = rig->trees[rig->process];
}

/* As the tests that limit memory expect, this raises an error if there is none. */
static bool
write_entry(TreeRig *rig, uint64 key, const void *value)
{
	static Written written;

	if (RAISES(written = rig->type->write(rig->tree, key, value)))
	{
		fake_release_locks();
		fake_throw();
	}
	CHECK(written != WRITE_FULL && fake_exclusive_locks == 0);
	return written == WRITE_REPLACED;
}

static void
set_entry(TreeRig *rig, TreeEntry entry, void *value)
{
	bool was_there = rig->uses_lanes ?
						 write_entry(rig, entry.key, value) :
						 rig->type->set(rig->tree, entry.key, value);

	CHECK_THAT(was_there, ==, model_set(rig, entry));
}

void
tree_set_value(TreeRig *rig, uint64 key, uint16 stamp, Size size)
{
	Size fixed = rig->type->value_size;
	TreeEntry entry = {key, stamp, (uint16) (fixed != 0 ? fixed : size)};

	set_entry(rig, entry, make_value(rig, entry));
}

void
tree_set(TreeRig *rig, uint64 key)
{
	uint64 bits = scramble(key + rig->count);

	tree_set_value(rig, key, (bits >> 16) % 8 != 0 ? (uint16) bits : 0,
				   MIN_VARLEN + (bits >> 32) % 12);
}

void
tree_copy_value(TreeRig *rig, uint64 key, uint64 from)
{
	TreeEntry entry = *model_find(rig, from);

	entry.key = key;
	entry.address = NULL;
	set_entry(rig, entry, rig->type->find(rig->tree, from));
}

bool
tree_delete(TreeRig *rig, uint64 key)
{
	bool was_there =
		(rig->uses_lanes ? rig->type->erase : rig->type->remove)(rig->tree, key);
	TreeEntry *entry = model_find(rig, key);

	CHECK_THAT(was_there, ==, entry != NULL);
	if (entry != NULL)
		memmove(entry, entry + 1,
				(--rig->count - (entry - rig->entries)) * sizeof(TreeEntry));
	return was_there;
}

bool
tree_find(TreeRig *rig, uint64 key)
{
	TreeEntry *entry = model_find(rig, key);
	const void *found = rig->type->find(rig->tree, key);
	uint64 copy[3];

	check_value(rig, key, entry, found);
	if (rig->type->concurrent)
		check_value(rig, key, entry,
					rig->type->read(rig->tree, key, copy) ? (uint8 *) copy :
															NULL);
	if (entry != NULL && entry->size > sizeof(uint64) && rig->process == 0)
	{
		if (entry->address != NULL && entry->address != found)
			fake_panic("the value of key %016llx has moved",
					   (unsigned long long) key);
		entry->address = found;
	}
	return entry != NULL;
}

bool
tree_find_or_insert(TreeRig *rig, uint64 key)
{
	bool found;
	void *value = rig->type->find_or_insert(rig->tree, key, &found);
	TreeEntry *entry;

	CHECK_THAT(found, ==, model_find(rig, key) != NULL);
	if (!found)
		model_set(rig, (TreeEntry){key, 0, (uint16) rig->type->value_size});
	entry = model_find(rig, key);
	check_value(rig, key, entry, value);
	if (!rig->type->concurrent)
	{
		entry->stamp++;
		memcpy(value, make_value(rig, *entry), entry->size);
	}
	CHECK(tree_find(rig, key));
	return found;
}

void
tree_find_nearest(TreeRig *rig, uint64 key)
{
	const uint64 untouched = 0x5EE5;

	for (int upward = 0; upward <= 1; upward++)
	{
		int at = model_position(rig, key) - (!upward && !model_find(rig, key));
		TreeEntry *entry = at >= 0 && at < rig->count ? &rig->entries[at] : NULL;
		uint64 found_key = untouched;

		check_value(rig, key, entry,
					rig->type->find_nearest(rig->tree, key, upward, &found_key));
		CHECK_THAT(found_key, ==, entry != NULL ? entry->key : untouched);
	}
}

int
tree_delete_range(TreeRig *rig, uint64 first, uint64 last)
{
	int start = model_position(rig, first);
	int end = start;

	while (end < rig->count && rig->entries[end].key <= last)
		end++;
	CHECK_THAT(rig->type->remove_range(rig->tree, first, last), ==, end - start);
	if (end > start)
		memmove(&rig->entries[start], &rig->entries[end],
				(rig->count - end) * sizeof(TreeEntry));
	rig->count -= end - start;
	return end - start;
}

void
tree_find_batch(TreeRig *rig, const uint64 *keys, int n)
{
	void **values = fake_realloc(NULL, n * sizeof(void *));

	memset(values, FAKE_GARBAGE, n * sizeof(void *));
	rig->type->find_batch(rig->tree, keys, n, values);
	for (int i = 0; i < n; i++)
		check_value(rig, keys[i], model_find(rig, keys[i]), values[i]);
	free(values);
}

int
tree_scan(TreeRig *rig, uint64 first, uint64 last)
{
	void *iter = rig->type->begin_iterate(rig->tree, first, last);
	int start = model_position(rig, first);
	int at = start;
	uint64 key = 0;

	for (; at < rig->count && rig->entries[at].key <= last; at++)
	{
		const void *value = rig->type->iterate_next(iter, &key);

		check_value(rig, rig->entries[at].key, &rig->entries[at], value);
		CHECK_THAT(key, ==, rig->entries[at].key);
	}
	for (int i = 0; i < 2; i++)
		CHECK(rig->type->iterate_next(iter, &key) == NULL);
	rig->type->end_iterate(iter);
	return at - start;
}

int
tree_walk(TreeRig *rig, uint64 first, uint64 last,
		  void (*visit)(TreeRig *rig, uint64 key, void *arg), void *arg)
{
	void *iter = rig->type->begin_iterate(rig->tree, first, last);
	int at = model_position(rig, first);
	int nvisited = 0;
	uint64 key = 0;

	for (; at < rig->count && rig->entries[at].key <= last; nvisited++)
	{
		const void *value = rig->type->iterate_next(iter, &key);

		check_value(rig, rig->entries[at].key, &rig->entries[at], value);
		CHECK_THAT(key, ==, rig->entries[at].key);
		visit(rig, key, arg);
		at = key == PG_UINT64_MAX ? rig->count : model_position(rig, key + 1);
	}
	CHECK(rig->type->iterate_next(iter, &key) == NULL);
	rig->type->end_iterate(iter);
	return nvisited;
}

uint64
tree_memory(TreeRig *rig)
{
	return rig->type->memory_usage(rig->tree);
}

TreeShape
tree_shape(TreeRig *rig)
{
	return rig->type->shape(rig->tree);
}

void
tree_check(TreeRig *rig)
{
	const char *reason;

	if (!rig->type->verify(rig->tree, &reason))
		fake_panic("the tree does not verify: %s", reason);
	CHECK_THAT(rig->type->num_keys(rig->tree), ==, rig->count);
	CHECK_THAT(tree_memory(rig), ==,
			   rig->type->shared ? fake_shared_bytes :
								   fake_local_bytes - MemoryContextMemAllocated(
														  rig->context, false));
	tree_scan(rig, 0, PG_UINT64_MAX);
	for (int i = 0; i < rig->count; i++)
		tree_find(rig, rig->entries[i].key);
}
