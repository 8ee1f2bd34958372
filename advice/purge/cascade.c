/*-------------------------------------------------------------------------
 *
 * cascade.c
 *	  Following the foreign keys that refer to the rows of a purge.
 *
 * The server runs a query for each deleted row, as the table's owner.  We collect the keys of
 * all deleted rows, and join them to the table that refers, as the user.  The rows found there
 * give the keys for the next round, until a round finds no new row.
 *
 * We do not check whether a foreign key with RESTRICT or NO ACTION would refuse the DELETE.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/pg_collation.h"
#include "catalog/pg_constraint.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_trigger.h"
#include "commands/trigger.h"
#include "miscadmin.h"
#include "parser/parser.h"
#include "tcop/tcopprot.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/ruleutils.h"
#include "utils/syscache.h"
#include "utils/tuplestore.h"

#include "advice/purge/state.h"
#include "common/compat.h"
#include "common/relation/condition.h"
#include "common/relation/gate.h"
#include "common/relation/read_only.h"
#include "common/relation/rights.h"

/* A row of pg_constraint. */
typedef struct ForeignKey
{
	Oid declared; /* the constraint, or that of which it is a partition's copy */
	Oid table;	  /* that refers */
	bool deletes; /* or else it updates */
	int ncolumns;
	AttrNumber columns[INDEX_MAX_KEYS];
	AttrNumber referenced[INDEX_MAX_KEYS];
	Oid operators[INDEX_MAX_KEYS];
	int nset_columns; /* 0 if an update sets all */
	AttrNumber set_columns[INDEX_MAX_KEYS];
} ForeignKey;

/* A foreign key, with the keys of deleted rows that it has yet to be followed for. */
typedef struct Reference
{
	ForeignKey key; /* "referenced" is for the latest partition */
	TupleDesc tupdesc;
	Oid collations[INDEX_MAX_KEYS]; /* of the referenced columns */
	Tuplestorestate *keys;			/* NULL if there are none */
	bool has_failed;
} Reference;

/* One query. */
typedef struct Step
{
	Purge *purge;
	const Reference *reference;
	Tuplestorestate *keys;
} Step;

static bool
changes_rows(Oid function)
{
	return function == F_RI_FKEY_CASCADE_DEL ||
		   function == F_RI_FKEY_SETNULL_DEL ||
		   function == F_RI_FKEY_SETDEFAULT_DEL;
}

/* This takes no lock on them, since the query may not need one. */
bool
any_delete_cascades(List *tables)
{
	Relation catalog = table_open(TriggerRelationId, AccessShareLock);
	bool found = false;

	for (int i = 0; i < list_length(tables) && !found; i++)
	{
		ScanKeyData key;
		SysScanDesc scan;
		HeapTuple tuple;

		ScanKeyInit(&key, Anum_pg_trigger_tgrelid, BTEqualStrategyNumber,
					F_OIDEQ, ObjectIdGetDatum(list_nth_oid(tables, i)));
		scan = systable_beginscan(catalog, TriggerRelidNameIndexId, true, NULL,
								  1, &key);
		while (HeapTupleIsValid(tuple = systable_getnext(scan)))
		{
			Form_pg_trigger trigger = (Form_pg_trigger) GETSTRUCT(tuple);

			found |= changes_rows(trigger->tgfoid) &&
					 trigger_is_enabled(trigger->tgenabled);
		}
		systable_endscan(scan);
	}
	table_close(catalog, AccessShareLock);
	return found;
}

static HeapTuple
find_constraint(Oid constraint)
{
	HeapTuple tuple = SearchSysCache1(CONSTROID, ObjectIdGetDatum(constraint));

	if (!HeapTupleIsValid(tuple))
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
				errmsg("a foreign key was dropped meanwhile"));
	return tuple;
}

static ForeignKey
read_foreign_key(Oid constraint)
{
	HeapTuple tuple = find_constraint(constraint);
	Form_pg_constraint form = (Form_pg_constraint) GETSTRUCT(tuple);
	ForeignKey key = {constraint, form->conrelid,
					  form->confdeltype == FKCONSTR_ACTION_CASCADE};
	Oid parent = form->conparentid;

#if PG_VERSION_NUM >= 150000
	DeconstructFkConstraintRow(tuple, &key.ncolumns, key.columns,
							   key.referenced, key.operators, NULL, NULL,
							   &key.nset_columns, key.set_columns);
#else
	DeconstructFkConstraintRow(tuple, &key.ncolumns, key.columns,
							   key.referenced, key.operators, NULL, NULL);
#endif
	ReleaseSysCache(tuple);
	while (OidIsValid(parent))
	{
		key.declared = parent;
		tuple = find_constraint(parent);
		parent = ((Form_pg_constraint) GETSTRUCT(tuple))->conparentid;
		ReleaseSysCache(tuple);
	}
	return key;
}

/* The keys of all partitions go together, so that one query serves them. */
static Reference *
enter_reference(Purge *purge, const ForeignKey *key, Relation table)
{
	List *names = NIL;
	List *types = NIL;
	List *typmods = NIL;
	List *collations = NIL;
	MemoryContext old_context;
	Reference *reference;
	ListCell *cell;

	foreach(cell, purge->references)
	{
		reference = lfirst(cell);
		if (reference->key.declared == key->declared &&
			reference->key.table == key->table)
		{
			reference->key = *key;
			return reference;
		}
	}

	old_context = MemoryContextSwitchTo(purge->keys_context);
	reference = palloc0(sizeof(Reference));
	reference->key = *key;
	for (int i = 0; i < key->ncolumns; i++)
	{
		Form_pg_attribute column =
			TupleDescAttr(RelationGetDescr(table), key->referenced[i] - 1);

		names = lappend(names, makeString(psprintf("k%d", i)));
		types = lappend_oid(types, column->atttypid);
		typmods = lappend_int(typmods, column->atttypmod);

		/* The default gives way to the collation of the other column. */
		collations = lappend_oid(collations, OidIsValid(column->attcollation) ?
												 DEFAULT_COLLATION_OID :
												 InvalidOid);
		reference->collations[i] = column->attcollation;
	}
	reference->tupdesc = BuildDescFromLists(names, types, typmods, collations);
	purge->references = lappend(purge->references, reference);
	MemoryContextSwitchTo(old_context);
	return reference;
}

static void
give_up(Purge *purge, Oid table, const char *reason)
{
	MemoryContext old_context;
	ListCell *cell;

	purge_cannot_follow(purge, psprintf("a foreign key of %s (%s)",
										purge_name_of(table), reason));
	if (purge_why_unknown(purge, table) != NULL)
		return;
	old_context = MemoryContextSwitchTo(purge->context);
	reason = psprintf(
		"the purge reaches it through a foreign key, which was not followed: %s",
		reason);
	foreach(cell, find_all_inheritors(table, NoLock, NULL))
	{
		UnknownTable *unknown = palloc(sizeof(UnknownTable));

		*unknown = (UnknownTable){lfirst_oid(cell), reason};
		purge->unknown = lappend(purge->unknown, unknown);

		/* A foreign key covers partitions, but no inheritance children. */
		if (get_rel_relkind(table) != RELKIND_PARTITIONED_TABLE)
			break;
	}
	MemoryContextSwitchTo(old_context);
}

static void
add_key(TupleTableSlot *row, void *arg)
{
	const Reference *reference = arg;
	Datum values[INDEX_MAX_KEYS];
	bool nulls[INDEX_MAX_KEYS];

	for (int i = 0; i < reference->key.ncolumns; i++)
		values[i] = slot_getattr(row, reference->key.referenced[i], &nulls[i]);
	tuplestore_putvalues(reference->keys, reference->tupdesc, values, nulls);
}

static void
collect_keys(Purge *purge, const PurgedTable *entry, Relation table,
			 Oid constraint)
{
	ForeignKey key = read_foreign_key(constraint);
	Reference *reference = enter_reference(purge, &key, table);

	if (reference->has_failed)
		return;
	if (purge->sample_pages == 0)
	{
		give_up(purge, key.table, "with sample_pages 0 no key is read");
		return;
	}
	if (entry->sampled_from > 0)
	{
		give_up(purge, key.table, "it was added meanwhile");
		return;
	}
	for (int i = 0; i < key.ncolumns; i++)
	{
		if (!purge_may_read_column(
				entry, get_attname(entry->relid, key.referenced[i], false)))
		{
			give_up(purge, key.table,
					"it refers to a column that you may not read");
			return;
		}
	}

	/* A store's temporary file belongs to the owner that was current at its creation. */
	if (reference->keys == NULL)
	{
		MemoryContext old_context = MemoryContextSwitchTo(purge->keys_context);
		ResourceOwner old_owner = CurrentResourceOwner;

		CurrentResourceOwner = purge->keys_owner;
		reference->keys = tuplestore_begin_heap(false, false, work_mem);
		CurrentResourceOwner = old_owner;
		MemoryContextSwitchTo(old_context);
	}
	purge_visit_rows(table, entry->found, add_key, reference);
}

/* We go by the triggers that carry out the foreign keys, as those can be disabled. */
static void
add_deletes(Purge *purge, PurgedTable *entry, Relation table)
{
	const TriggerDesc *triggers = CopyTriggerDesc(table->trigdesc);

	for (int i = 0; triggers != NULL && i < triggers->numtriggers; i++)
	{
		const Trigger *trigger = &triggers->triggers[i];

		if (changes_rows(trigger->tgfoid) &&
			trigger_is_enabled(trigger->tgenabled))
			collect_keys(purge, entry, table, trigger->tgconstraint);
	}
	if (entry->deleted != NULL)
		ArtTidStoreUnion(entry->deleted, entry->found);
	else
	{
		entry->deleted = entry->found;
		entry->found = NULL;
	}
}

/* Delete the rows that the latest query found, or update those columns of them. */
static void
apply_found(Purge *purge, Relation named, CmdType event, List *columns)
{
	ListCell *cell;

	purge_require_memory(purge);
	purge_name_statement_triggers(purge, named, event, columns);
	foreach(cell, purge->met)
	{
		PurgedTable *entry = lfirst(cell);
		Relation table;

		/* A row is deleted only once, which is what ends a cycle. */
		if (entry->deleted != NULL)
		{
			ArtTidStoreSubtract(entry->found, entry->deleted);
			if (ArtTidStoreNumTids(entry->found) == 0)
				continue;
		}
		table = table_open(entry->relid, NoLock);
		purge_name_row_triggers(purge, table, event, columns);
		if (event == CMD_DELETE)
			add_deletes(purge, entry, table);
		else
			purge_add_updates(purge, entry, table, columns);
		table_close(table, NoLock);
	}
}

/* The rows that refer to any of the keys, by the operators that the foreign key uses. */
static char *
write_query(const Reference *reference, Relation table)
{
	const ForeignKey *key = &reference->key;
	StringInfoData text;

	initStringInfo(&text);
	appendStringInfo(
		&text,
		"SELECT r.tableoid, r.ctid FROM %s%s r WHERE EXISTS (SELECT FROM deleted_keys d WHERE ",
		table->rd_rel->relkind == RELKIND_PARTITIONED_TABLE ? "" : "ONLY ",
		quote_qualified_identifier(
			get_namespace_name(RelationGetNamespace(table)),
			RelationGetRelationName(table)));
	for (int i = 0; i < key->ncolumns; i++)
	{
		Form_pg_attribute column =
			TupleDescAttr(RelationGetDescr(table), key->columns[i] - 1);
		Oid collation = reference->collations[i];

		if (i > 0)
			appendStringInfoString(&text, " AND ");
		generate_operator_clause(
			&text, psprintf("d.k%d", i),
			TupleDescAttr(reference->tupdesc, i)->atttypid, key->operators[i],
			psprintf("r.%s", quote_identifier(NameStr(column->attname))),
			column->atttypid);

		/* Only such a collation changes what is equal. */
		if (OidIsValid(collation) && !get_collation_isdeterministic(collation))
			appendStringInfo(&text, " COLLATE %s",
							 generate_collation_name(collation));
	}
	appendStringInfoChar(&text, ')');
	return text.data;
}

static List *
name_set_columns(const ForeignKey *key)
{
	bool sets_all = key->nset_columns == 0;
	List *names = NIL;

	for (int i = 0; i < (sets_all ? key->ncolumns : key->nset_columns); i++)
		names = lappend(
			names, get_attname(key->table,
							   sets_all ? key->columns[i] : key->set_columns[i],
							   false));
	return names;
}

static void
run_step(void *arg)
{
	const Step *step = arg;
	const ForeignKey key = step->reference->key;
	EphemeralNamedRelationData keys = {
		.md = {.name = "deleted_keys",
			   .tupdesc = step->reference->tupdesc,
			   .enrtype = ENR_NAMED_TUPLESTORE,
			   .enrtuples = tuplestore_tuple_count(step->keys)},
		.reldata = step->keys,
	};
	QueryEnvironment *env;
	Relation table;
	char *text;
	Query *query;

	MemoryContextSwitchTo(CurTransactionContext);
	rights_check_select(key.table, ERROR);
	table = gate_open_root(key.table);
	rights_require_every_row(key.table);

	/* Any change to its columns since we read it has dropped it. */
	ReleaseSysCache(find_constraint(key.declared));

	env = create_queryEnv();
	register_ENR(env, &keys);
	text = write_query(step->reference, table);
	query = linitial_node(
		Query, compat_analyze_and_rewrite(
				   linitial_node(RawStmt, raw_parser(text, RAW_PARSE_DEFAULT)),
				   text, NULL, 0, env));
	condition_require_table(query, table);
	purge_run_query(step->purge, key.table, query_plan(query, text), text, env);
	apply_found(step->purge, table, key.deletes ? CMD_DELETE : CMD_UPDATE,
				key.deletes ? NIL : name_set_columns(&key));
	gate_close_heap(table);
}

/* In a subtransaction of its own, so that a table that we cannot read spoils no other. */
static void
follow_reference(Purge *purge, Reference *reference)
{
	Step step = {purge, reference, reference->keys};
	ErrorData *error;

	reference->keys = NULL;
	error = read_only_try(run_step, &step);
	tuplestore_end(step.keys);
	purge_forget_found(purge);
	if (error == NULL)
		return;
	if (error_ends_the_call(error) || purge->is_over_limit)
		ReThrowError(error);
	reference->has_failed = true;
	give_up(purge, reference->key.table,
			error->sqlerrcode == ERRCODE_LOCK_NOT_AVAILABLE ? LOCKED_OUT_REASON :
															  error->message);
}

void
purge_follow(Purge *purge)
{
	Relation root = table_open(purge->root, NoLock);
	bool has_followed;

	purge->keys_context = CurTransactionContext;
	purge->keys_owner = CurrentResourceOwner;
	MemoryContextSwitchTo(CurTransactionContext);
	apply_found(purge, root, CMD_DELETE, NIL);
	MemoryContextSwitchTo(purge->context);
	purge_forget_found(purge);
	table_close(root, NoLock);

	do
	{
		has_followed = false;
		for (int i = 0; i < list_length(purge->references); i++)
		{
			Reference *reference = list_nth(purge->references, i);

			CHECK_FOR_INTERRUPTS();
			if (reference->keys == NULL)
				continue;
			follow_reference(purge, reference);
			has_followed = true;
		}
	} while (has_followed);
	purge->references = NIL;
}
