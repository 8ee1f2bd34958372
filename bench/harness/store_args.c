/*-------------------------------------------------------------------------
 *
 * store_args.c
 *	  Stores, as the arguments of SQL functions name them.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "miscadmin.h"

#include "bench/harness/store_args.h"
#include "bench/rivals/types.h"
#include "common/args.h"

/* Raises an error if the store is unknown or not available. */
const StoreType *
store_type_by_name(const char *typed)
{
	List *types = store_types();
	const char **names = palloc(list_length(types) * sizeof(char *));
	const StoreType *type;
	ListCell *cell;

	foreach(cell, types)
		names[foreach_current_index(cell)] = ((StoreType *) lfirst(cell))->name;
	type = list_nth(types, name_lookup("store", typed, names,
									   list_length(types), sizeof(char *)));
	pfree(names);
	list_free(types);

	if (type->needs != NULL)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("store \"%s\" needs %s", type->name, type->needs),
				errhint("bench_stores() shows which stores are available."));
	return type;
}

static List *
append_available(List *types, List *candidates, bool shared_only)
{
	ListCell *cell;

	foreach(cell, candidates)
	{
		const StoreType *type = lfirst(cell);

		if (type->needs == NULL && (!shared_only || type->shared != NULL))
			types = list_append_unique_ptr(types, lfirst(cell));
	}
	list_free(candidates);
	return types;
}

/* The argument "stores", as a list of StoreType with none twice. */
List *
arg_store_types(FunctionCallInfo fcinfo, int argno, bool shared_only)
{
	List *names;
	List *types = NIL;
	ListCell *cell;

	if (PG_ARGISNULL(argno))
		return append_available(
			NIL, shared_only ? store_types() : default_store_types(),
			shared_only);

	names = arg_text_array(fcinfo, argno, "stores");
	if (names == NIL)
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("argument \"stores\" must not be empty"),
			errhint(
				"Name a store of bench_stores(), or give '{all}', or NULL for the usual ones."));

	foreach(cell, names)
	{
		const StoreType *type;

		CHECK_FOR_INTERRUPTS();
		if (name_matches(lfirst(cell), "all"))
		{
			types = append_available(types, store_types(), shared_only);
			continue;
		}

		type = store_type_by_name(lfirst(cell));
		if (shared_only && type->shared == NULL)
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("store \"%s\" cannot be shared between processes",
						   type->name),
					errhint("The shared stores are %s and %s.",
							tidstore_shared_store.name,
							core_tidstore_shared_store.name));
		types = list_append_unique_ptr(types, unconstify(StoreType *, type));
	}
	return types;
}
