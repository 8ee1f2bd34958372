/*-------------------------------------------------------------------------
 *
 * triggers.c
 *	  Naming what a purge would set off and we cannot follow: triggers and rules.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/genam.h"
#include "catalog/pg_trigger.h"
#include "commands/trigger.h"
#include "rewrite/prs2lock.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "advice/purge/state.h"

/* Every row of the plan repeats them. */
#define MAX_NAMED 10

/* Rules have the same letters. */
bool
trigger_is_enabled(char enabled)
{
	return enabled == TRIGGER_FIRES_ALWAYS ||
		   enabled ==
			   (SessionReplicationRole == SESSION_REPLICATION_ROLE_REPLICA ?
					TRIGGER_FIRES_ON_REPLICA :
					TRIGGER_FIRES_ON_ORIGIN);
}

const char *
purge_name_of(Oid relid)
{
	return DatumGetCString(
		DirectFunctionCall1(regclassout, ObjectIdGetDatum(relid)));
}

void
purge_cannot_follow(Purge *purge, const char *what)
{
	MemoryContext old_context;
	ListCell *cell;

	if (list_length(purge->not_followed) > MAX_NAMED)
		return;
	foreach(cell, purge->not_followed)
	{
		if (strcmp(lfirst(cell), what) == 0)
			return;
	}
	if (list_length(purge->not_followed) == MAX_NAMED)
		what = "more of the kind";
	old_context = MemoryContextSwitchTo(purge->context);
	purge->not_followed = lappend(purge->not_followed, pstrdup(what));
	MemoryContextSwitchTo(old_context);
}

static bool
has_any_column(Relation table, const int16 *attnums, int count, List *columns)
{
	ListCell *cell;

	foreach(cell, columns)
	{
		AttrNumber attnum = get_attnum(RelationGetRelid(table), lfirst(cell));

		for (int i = 0; i < count; i++)
		{
			if (attnums[i] == attnum)
				return true;
		}
	}
	return false;
}

static bool
fires(const Trigger *trigger, Relation table, CmdType event, List *columns)
{
	if (!trigger_is_enabled(trigger->tgenabled))
		return false;
	if (event == CMD_DELETE)
		return TRIGGER_FOR_DELETE(trigger->tgtype) != 0;
	return TRIGGER_FOR_UPDATE(trigger->tgtype) &&
		   (trigger->tgnattr == 0 ||
			has_any_column(table, trigger->tgattr, trigger->tgnattr, columns));
}

/* Does a foreign key pass a change of those columns on to another table? */
static bool
passes_update_on(const Trigger *trigger, Relation table, List *columns)
{
	const int16 *key;
	int nkeys;
	Relation index;
	bool has_column;

	if (trigger->tgfoid != F_RI_FKEY_CASCADE_UPD &&
		trigger->tgfoid != F_RI_FKEY_SETNULL_UPD &&
		trigger->tgfoid != F_RI_FKEY_SETDEFAULT_UPD)
		return false;
	index = index_open(trigger->tgconstrindid, AccessShareLock);
	key = index->rd_index->indkey.values;
	nkeys = IndexRelationGetNumberOfKeyAttributes(index);
	has_column = has_any_column(table, key, nkeys, columns);
	index_close(index, AccessShareLock);
	return has_column;
}

static void
name_triggers(Purge *purge, Relation table, bool for_row, CmdType event,
			  List *columns)
{
	/* A catalog lookup can rebuild the table's own. */
	const TriggerDesc *triggers = CopyTriggerDesc(table->trigdesc);

	Assert(event == CMD_DELETE || event == CMD_UPDATE);
	for (int i = 0; triggers != NULL && i < triggers->numtriggers; i++)
	{
		const Trigger *trigger = &triggers->triggers[i];

		if ((TRIGGER_FOR_ROW(trigger->tgtype) != 0) != for_row ||
			!fires(trigger, table, event, columns))
			continue;
		if (passes_update_on(trigger, table, columns))
			purge_cannot_follow(
				purge, psprintf("the ON UPDATE action of a foreign key of %s",
								purge_name_of(trigger->tgconstrrelid)));
		else if (RI_FKey_trigger_type(trigger->tgfoid) == RI_TRIGGER_NONE &&
				 trigger->tgfoid != F_UNIQUE_KEY_RECHECK)
			purge_cannot_follow(
				purge,
				psprintf("trigger %s on %s", quote_identifier(trigger->tgname),
						 purge_name_of(trigger->tgisclone ?
										   purge->named :
										   RelationGetRelid(table))));
	}
}

/* These are those of the partition or child that has the rows. */
void
purge_name_row_triggers(Purge *purge, Relation table, CmdType event,
						List *columns)
{
	name_triggers(purge, table, true, event, columns);
}

/* These, and the rules, are those of the table that the statement names. */
void
purge_name_statement_triggers(Purge *purge, Relation table, CmdType event,
							  List *columns)
{
	bool has_rule = false;

	name_triggers(purge, table, false, event, columns);
	for (int i = 0; table->rd_rules != NULL && i < table->rd_rules->numLocks;
		 i++)
	{
		const RewriteRule *rule = table->rd_rules->rules[i];

		has_rule |= rule->event == event && trigger_is_enabled(rule->enabled);
	}
	if (has_rule)
		purge_cannot_follow(
			purge,
			psprintf("a rule on %s", purge_name_of(RelationGetRelid(table))));
}
