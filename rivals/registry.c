/*-------------------------------------------------------------------------
 *
 * registry.c
 *	  The stores that SQL can name.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "miscadmin.h"

#include "harness/args.h"
#include "rivals/types.h"

/* clang-format off */
static const StoreType *const registry[] = {
	&tidstore_store,
	&array_store,
	&array_minmax_store,
	&intset_store,
	&core_tidstore_store,
	&radix_tree_store,
	&tidstore_batch_store,
	&tidstore_shared_store,
	&core_tidstore_shared_store,
	&array_inline_store,
	&array_ranges_store,
	&array_indexed_store,
	&hash_store,
	&tbm_store,
	&roaring_store,
	&flat_bitmap_store,
	&none_store,
};
/* clang-format on */

static const StoreType *const default_stores[] = {
	&array_minmax_store, &intset_store,	  &core_tidstore_store,
	&roaring_store,		 &tidstore_store,
};

/* All of them, available or not. */
List *
store_types(void)
{
	List *types = NIL;

	for (int i = 0; i < lengthof(registry); i++)
		types = lappend(types, unconstify(StoreType *, registry[i]));
	return types;
}

/* Raises an error if the store is unknown or not available. */
const StoreType *
store_type_by_name(const char *typed)
{
	const char *names[lengthof(registry)];
	const StoreType *type;

	for (int i = 0; i < lengthof(registry); i++)
		names[i] = registry[i]->name;
	type = registry[name_lookup_in_list("store", typed, names)];

	if (type->needs != NULL)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("store \"%s\" needs %s", type->name, type->needs),
				errhint("bench_stores() shows which stores are available."));
	return type;
}

static List *
append_type(List *types, const StoreType *type)
{
	return list_append_unique_ptr(types, unconstify(StoreType *, type));
}

static List *
append_available(List *types, const StoreType *const *candidates, int count,
				 bool shared_only)
{
	for (int i = 0; i < count; i++)
	{
		if (candidates[i]->needs == NULL &&
			(!shared_only || candidates[i]->shared != NULL))
			types = append_type(types, candidates[i]);
	}
	return types;
}

static List *
named_types(FunctionCallInfo fcinfo, int argno, bool shared_only)
{
	List *names = arg_text_array(fcinfo, argno, "stores");
	List *types = NIL;
	ListCell *cell;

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
			types = append_available(types, registry, lengthof(registry),
									 shared_only);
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
		types = append_type(types, type);
	}
	return types;
}

/* The argument "stores", as a list of StoreType with none twice. */
List *
arg_store_types(FunctionCallInfo fcinfo, int argno)
{
	if (PG_ARGISNULL(argno))
		return append_available(NIL, default_stores, lengthof(default_stores),
								false);
	return named_types(fcinfo, argno, false);
}

/* The same, for a function that takes only stores in shared memory. */
List *
arg_shared_store_types(FunctionCallInfo fcinfo, int argno)
{
	if (PG_ARGISNULL(argno))
		return append_available(NIL, registry, lengthof(registry), true);
	return named_types(fcinfo, argno, true);
}
