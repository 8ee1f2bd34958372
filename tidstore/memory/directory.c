/*-------------------------------------------------------------------------
 *
 * tidstore/memory/directory.c
 *	  The two trees of the directory, behind one set of functions.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "directory.h"

#define RT_PREFIX art_local_groups
#define RT_SCOPE
#define RT_DEFINE
#define RT_VALUE_TYPE Container
#define RT_USE_DELETE
#define RT_DEBUG
#include "../../radixtree.h"

#define RT_PREFIX art_shared_groups
#define RT_SCOPE
#define RT_DEFINE
#define RT_VALUE_TYPE Container
#define RT_USE_DELETE
#define RT_DEBUG
#define RT_SHMEM
#include "../../radixtree.h"

/* Call a function on whichever tree is set. */
#define ON_TREE(directory, function, ...) \
	((directory)->local ? \
		 art_local_groups_##function((directory)->local, ##__VA_ARGS__) : \
		 art_shared_groups_##function((directory)->shared, ##__VA_ARGS__))

Directory
art_directory_create(dsa_area *area, int tranche_id)
{
	Directory directory = {0};

	if (area == NULL)
		directory.local = art_local_groups_create(CurrentMemoryContext);
	else
		directory.shared = art_shared_groups_create(area, tranche_id);
	directory.tree = ON_TREE(&directory, art_base);
	art_favor_full_nodes(directory.tree);
	return directory;
}

Directory
art_directory_attach(dsa_area *area, dsa_pointer handle)
{
	Directory directory = {.shared = art_shared_groups_attach(area, handle)};

	directory.tree = art_shared_groups_art_base(directory.shared);
	return directory;
}

dsa_pointer
art_directory_handle(const Directory *directory)
{
	Assert(directory_is_shared(directory));
	return art_shared_groups_get_handle(directory->shared);
}

void
art_directory_detach(const Directory *directory)
{
	Assert(directory_is_shared(directory));
	art_shared_groups_detach(directory->shared);
}

void
art_directory_destroy(const Directory *directory)
{
	ON_TREE(directory, free);
}

void
art_directory_lock(const Directory *directory, LWLockMode mode)
{
	if (!directory_is_shared(directory))
		return;
	if (mode == LW_EXCLUSIVE)
		art_shared_groups_lock_exclusive(directory->shared);
	else
		art_shared_groups_lock_share(directory->shared);
}

bool
art_directory_try_lock(const Directory *directory)
{
	return !directory_is_shared(directory) ||
		   art_try_lock_exclusive(directory->tree);
}

void
art_directory_unlock(const Directory *directory)
{
	if (directory_is_shared(directory))
		art_shared_groups_unlock(directory->shared);
}

Container
art_directory_get(const Directory *directory, uint32 group)
{
	const Container *container = ON_TREE(directory, find, group);

	return container != NULL ? *container : 0;
}

void
art_directory_put(const Directory *directory, uint32 group, Container container)
{
	Assert(group <= LAST_GROUP);
	if (container != 0)
		ON_TREE(directory, set, group, &container);
	else
		ON_TREE(directory, delete, group);
}

bool
art_directory_verify(const Directory *directory, const char **reason)
{
	return ON_TREE(directory, verify, reason);
}

void
art_directory_scan(const Directory *directory, uint32 first, uint32 last,
				   DirectoryScan *scan)
{
	art_cursor_init(&scan->cursor, directory->tree, first, last);
	scan->shared = directory_is_shared(directory);
}
