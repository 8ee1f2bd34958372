/*-------------------------------------------------------------------------
 *
 * radix_scan.c
 *	  The module radix_scan: its setting, and its hook in the planner.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "fmgr.h"
#include "optimizer/paths.h"
#include "utils/guc.h"

#include "common/compat.h"
#include "scan/radix_scan.h"

PG_MODULE_MAGIC;

PGDLLEXPORT void _PG_init(void);

static const struct config_enum_entry modes[] = {
	{"off", RADIX_SCAN_OFF, false},
	{"auto", RADIX_SCAN_AUTO, false},
	{"always", RADIX_SCAN_ALWAYS, false},
	{NULL, 0, false}};

static int mode = RADIX_SCAN_AUTO;

static set_rel_pathlist_hook_type previous_hook = NULL;

/*
 * We go first, whatever the order of loading.  So an extension that removes paths, as for
 * a hint, removes ours too, and we never bring back what it has ruled out.
 */
static void
add_paths(PlannerInfo *root, RelOptInfo *rel, Index rti, RangeTblEntry *rte)
{
	radix_scan_add_paths(root, rel, rte, (RadixScanMode) mode);
	if (previous_hook != NULL)
		previous_hook(root, rel, rti, rte);
}

void
_PG_init(void)
{
	DefineCustomEnumVariable(
		"radix_scan.mode",
		"Selects when the planner uses RadixBitmapScan in place of a bitmap heap scan.",
		"With auto it does so for large scans, and with always for all that it can.",
		&mode, RADIX_SCAN_AUTO, modes, PGC_USERSET, GUC_EXPLAIN, NULL, NULL,
		NULL);
	MarkGUCPrefixReserved("radix_scan");

	radix_scan_register();
	previous_hook = set_rel_pathlist_hook;
	set_rel_pathlist_hook = add_paths;
}
