/*-------------------------------------------------------------------------
 *
 * answer.c
 *	  Telling whether two runs of a query returned the same rows.
 *
 * We compare the rows as text, since every type has that, and many have no equality or hash.
 * Two plans may return rows in different orders, so the rows' hashes are added up.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/nbtree.h"
#include "access/transam.h"
#include "catalog/pg_type.h"
#include "common/hashfn.h"
#include "executor/tuptable.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/typcache.h"

#include "bench/bitmap/answer.h"
#include "common/mix.h"

typedef struct AnswerReceiver
{
	DestReceiver receiver; /* first, so that it leads here */
	Answer *answer;
	MemoryContext row_context;
	FmgrInfo *outputs;
} AnswerReceiver;

static void
start_rows(DestReceiver *receiver, int operation, TupleDesc columns)
{
	AnswerReceiver *self = (AnswerReceiver *) receiver;

	self->outputs = palloc(columns->natts * sizeof(FmgrInfo));
	for (int i = 0; i < columns->natts; i++)
	{
		Oid function;
		bool is_varlena;

		getTypeOutputInfo(TupleDescAttr(columns, i)->atttypid, &function,
						  &is_varlena);
		fmgr_info(function, &self->outputs[i]);
	}
}

static bool
receive_row(TupleTableSlot *row, DestReceiver *receiver)
{
	AnswerReceiver *self = (AnswerReceiver *) receiver;
	MemoryContext old_context;
	uint64 hash = 1;

	slot_getallattrs(row);
	old_context = MemoryContextSwitchTo(self->row_context);
	for (int i = 0; i < row->tts_tupleDescriptor->natts; i++)
	{
		if (!row->tts_isnull[i])
		{
			char *text =
				OutputFunctionCall(&self->outputs[i], row->tts_values[i]);

			hash += hash_bytes_extended((unsigned char *) text, strlen(text), i);
		}
		hash = rng_mix(hash);
	}
	MemoryContextSwitchTo(old_context);
	MemoryContextReset(self->row_context);

	self->answer->rows++;
	self->answer->checksum += hash;
	return true;
}

DestReceiver *
answer_receiver(Answer *answer)
{
	AnswerReceiver *self = palloc(sizeof(AnswerReceiver));

	*answer = (Answer){0};
	self->receiver = *None_Receiver;
	self->receiver.rStartup = start_rows;
	self->receiver.receiveSlot = receive_row;
	self->answer = answer;
	self->row_context = AllocSetContextCreate(CurrentMemoryContext, "row",
											  ALLOCSET_DEFAULT_SIZES);
	return &self->receiver;
}

/* Not so for 1.0 and 1.00, or 0 and -0: a group shows whichever came first. */
static bool
equal_values_look_alike(Oid type, Oid collation)
{
	TypeCacheEntry *entry = lookup_type_cache(type, TYPECACHE_BTREE_OPFAMILY);
	Oid input = entry->btree_opintype;
	Oid function =
		get_opfamily_proc(entry->btree_opf, input, input, BTEQUALIMAGE_PROC);

	/* Both claim it, but ignore trailing spaces, or that a day is 24 hours. */
	if (input == BPCHAROID || input == INTERVALOID || !OidIsValid(function))
		return false;
	if (type_is_collatable(input) && !OidIsValid(collation))
		return false;
	return DatumGetBool(
		OidFunctionCall1Coll(function, collation, ObjectIdGetDatum(input)));
}

static bool
keys_look_alike(List *clauses, List *targets)
{
	ListCell *cell;

	foreach(cell, clauses)
	{
		Node *key = get_sortgroupclause_expr(lfirst(cell), targets);

		if (!equal_values_look_alike(exprType(key), exprCollation(key)))
			return false;
	}
	return true;
}

static bool
columns_look_alike(const SetOperationStmt *operation)
{
	ListCell *type;
	ListCell *collation;

	forboth(type, operation->colTypes, collation, operation->colCollations)
	{
		if (!equal_values_look_alike(lfirst_oid(type), lfirst_oid(collation)))
			return false;
	}
	return true;
}

/* The catalogs do not say, so we know it only of the commonest built-in ones. */
static bool
aggregate_ignores_order(const Aggref *aggregate)
{
	static const char *const always[] = {"count", "bool_and", "bool_or",
										 "every", "bit_and",  "bit_or"};
	const char *name = get_func_name(aggregate->aggfnoid);
	Oid type = aggregate->aggtype;

	if (aggregate->aggfnoid >= FirstGenbkiObjectId)
		return false;
	for (int i = 0; i < lengthof(always); i++)
	{
		if (strcmp(name, always[i]) == 0)
			return true;
	}
	if (strcmp(name, "sum") == 0 || strcmp(name, "avg") == 0)
		return (type == INT8OID || type == NUMERICOID) &&
			   aggregate->aggdistinct == NIL;
	return (strcmp(name, "min") == 0 || strcmp(name, "max") == 0) &&
		   equal_values_look_alike(type, aggregate->inputcollid);
}

static const char *
reason_in_node(Node *node)
{
	const char *const groups = "groups of equal values that can look different";

	if (IsA(node, Query))
	{
		Query *query = (Query *) node;

		if (query->limitCount != NULL || query->limitOffset != NULL)
			return "LIMIT or OFFSET, which may pick other rows unless their order is total";
		if (query->hasDistinctOn)
			return "DISTINCT ON, which may pick other rows unless their order is total";
		if (!keys_look_alike(query->groupClause, query->targetList) ||
			!keys_look_alike(query->distinctClause, query->targetList))
			return groups;
	}
	if (IsA(node, SetOperationStmt) &&
		((SetOperationStmt *) node)->groupClauses != NIL &&
		!columns_look_alike((SetOperationStmt *) node))
		return groups;
	if (IsA(node, Aggref) && !aggregate_ignores_order((Aggref *) node))
		return psprintf("the aggregate %s, which may depend on the rows' order",
						get_func_name(((Aggref *) node)->aggfnoid));
	if (IsA(node, WindowFunc))
		return "a window function, which may depend on the rows' order";
	if (IsA(node, SubLink) && ((SubLink *) node)->subLinkType == ARRAY_SUBLINK)
		return "an ARRAY subquery, which may depend on the rows' order";
	if (IsA(node, TableSampleClause))
		return "TABLESAMPLE";
	return NULL;
}

static bool
find_reason(Node *node, void *reason)
{
	if (node == NULL)
		return false;
	if ((*(const char **) reason = reason_in_node(node)) != NULL)
		return true;
	if (IsA(node, Query))
		return query_tree_walker((Query *) node, find_reason, reason, 0);
	return expression_tree_walker(node, find_reason, reason);
}

const char *
answer_may_vary(Query *query)
{
	const char *reason = NULL;

	if (contain_volatile_functions((Node *) query))
		return "a volatile function";
	if (find_reason((Node *) query, &reason))
		return reason;

	/* It may read work_mem, or hide any of the above. */
	if (contain_mutable_functions((Node *) query))
		return "a stable function, which may depend on the settings or the plan";
	return NULL;
}

void
answers_check(const char *name_a, const Answer *a, const char *name_b,
			  const Answer *b)
{
	if (answers_equal(a, b))
		return;
	ereport(
		ERROR, errcode(ERRCODE_DATA_EXCEPTION),
		a->rows == b->rows ?
			errmsg(
				"\"%s\" and \"%s\" returned the same number of rows, but not the same rows",
				name_a, name_b) :
			errmsg(
				"\"%s\" and \"%s\" returned different numbers of rows: %llu and %llu",
				name_a, name_b, (unsigned long long) a->rows,
				(unsigned long long) b->rows),
		errdetail(
			"An index may be damaged, or a function less stable than it is declared to be."));
}
