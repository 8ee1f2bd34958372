/*-------------------------------------------------------------------------
 *
 * fixed_tree.c
 *	  A tree from uuids to numbers, in shared memory of a fixed size.
 *
 * The library goes in shared_preload_libraries.  The tree's memory is set aside when the
 * server starts, and never grows: when it is used up, a write says so.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "fmgr.h"
#include "miscadmin.h"
#include "storage/ipc.h"
#include "storage/shmem.h"
#include "utils/uuid.h"

#define RT_PREFIX numbers
#define RT_SCOPE static
#define RT_DECLARE
#define RT_DEFINE
#define RT_SHMEM
#define RT_CONCURRENT
#define RT_USE_DELETE
#define RT_KEY_SIZE UUID_LEN
#define RT_VALUE_TYPE int64
#include "radixtree.h"

PG_MODULE_MAGIC;

PG_FUNCTION_INFO_V1(fixed_write);
PG_FUNCTION_INFO_V1(fixed_read);
PG_FUNCTION_INFO_V1(fixed_erase);

extern PGDLLEXPORT void _PG_init(void);

#define AREA_BYTES (8 * 1024 * 1024)

typedef struct FixedShared
{
	numbers_handle handle;
	uint64 area[AREA_BYTES / sizeof(uint64)];
} FixedShared;

static FixedShared *shared = NULL;
static numbers_radix_tree *tree = NULL;

static shmem_startup_hook_type previous_startup_hook = NULL;

#if PG_VERSION_NUM >= 150000
static shmem_request_hook_type previous_request_hook = NULL;

static void
request_memory(void)
{
	if (previous_request_hook != NULL)
		previous_request_hook();
	RequestAddinShmemSpace(sizeof(FixedShared));
}
#endif

static void
create_tree(void)
{
#if PG_VERSION_NUM >= 190000
	int tranche_id = LWLockNewTrancheId("fixed_tree");
#else
	int tranche_id = LWLockNewTrancheId();
#endif
	dsa_area *area =
		dsa_create_in_place(shared->area, AREA_BYTES, tranche_id, NULL);
	numbers_radix_tree *created;

	/* The area lasts with nobody attached, and takes no segments beyond this one. */
	dsa_pin(area);
	dsa_set_size_limit(area, AREA_BYTES);

	created = numbers_create(area, tranche_id);
	shared->handle = numbers_get_handle(created);
	numbers_detach(created);
	dsa_detach(area);
}

/* The postmaster calls this at its start, and again after a crash. */
static void
start_memory(void)
{
	bool found;

	if (previous_startup_hook != NULL)
		previous_startup_hook();
	LWLockAcquire(AddinShmemInitLock, LW_EXCLUSIVE);
	shared = ShmemInitStruct("fixed_tree", sizeof(FixedShared), &found);
	if (!found)
		create_tree();
	LWLockRelease(AddinShmemInitLock);
}

void
_PG_init(void)
{
	if (!process_shared_preload_libraries_in_progress)
		return;
#if PG_VERSION_NUM >= 150000
	previous_request_hook = shmem_request_hook;
	shmem_request_hook = request_memory;
#else
	RequestAddinShmemSpace(sizeof(FixedShared));
#endif
	previous_startup_hook = shmem_startup_hook;
	shmem_startup_hook = start_memory;
}

/* A backend attaches once, for as long as it lives. */
static numbers_radix_tree *
attached_tree(void)
{
	MemoryContext old_context;
	dsa_area *area;

	if (tree != NULL)
		return tree;
	if (shared == NULL)
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("fixed_tree must be loaded via shared_preload_libraries"));

	old_context = MemoryContextSwitchTo(TopMemoryContext);
	area = dsa_attach_in_place(shared->area, NULL);
	on_shmem_exit(dsa_on_shmem_exit_release_in_place,
				  PointerGetDatum(shared->area));
	dsa_pin_mapping(area);
	tree = numbers_attach(area, shared->handle);
	MemoryContextSwitchTo(old_context);
	return tree;
}

/* fixed_write(key uuid, value int8) RETURNS bool: false if there is no room. */
Datum
fixed_write(PG_FUNCTION_ARGS)
{
	int64 value = PG_GETARG_INT64(1);

	PG_RETURN_BOOL(numbers_write(attached_tree(), PG_GETARG_UUID_P(0),
								 &value) != ART_FULL);
}

/* fixed_read(key uuid) RETURNS int8: NULL if the key is absent. */
Datum
fixed_read(PG_FUNCTION_ARGS)
{
	int64 value;

	if (!numbers_read(attached_tree(), PG_GETARG_UUID_P(0), &value))
		PG_RETURN_NULL();
	PG_RETURN_INT64(value);
}

/* fixed_erase(key uuid) RETURNS bool: whether the key was there. */
Datum
fixed_erase(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(numbers_erase(attached_tree(), PG_GETARG_UUID_P(0)));
}
