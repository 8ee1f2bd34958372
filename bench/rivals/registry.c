/*-------------------------------------------------------------------------
 *
 * registry.c
 *	  The stores that SQL can name.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "miscadmin.h"

#include "bench/rivals/map.h"
#include "bench/rivals/types.h"
#include "common/args.h"

/* clang-format off */
static const StoreType *const registry[] = {
	&tidstore_store,
	&array_store,
	&array_minmax_store,
	&intset_store,
	&core_tidstore_store,
	&radix_tree_map_1.store,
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
	&radix_tree_split_store,
	&radix_tree_offset_store,
	&array_paged_store,
	&array_bloom_store,
	&none_store,
};
/* clang-format on */

/* Those that run unless others are named, if they are available. */
static const StoreType *const default_stores[] = {
	&array_minmax_store, &intset_store,	  &core_tidstore_store,
	&roaring_store,		 &tidstore_store,
};

static UserStore *user_stores = NULL;
bool have_user_code = false;

/* The dynamic loader runs this, so it must not raise an error. */
void
register_user_store(UserStore *entry)
{
	UserStore **link = &user_stores;

	while (*link != NULL)
		link = &(*link)->next;
	*link = entry;
	have_user_code = true;
}

bool
is_user_store(const StoreType *type)
{
	const UserStore *entry = user_stores;

	while (entry != NULL && entry->type != type)
		entry = entry->next;
	return entry != NULL;
}

static bool
is_name_taken(const UserStore *entry)
{
	const char *name = entry->type->name;
	bool taken = strcmp(name, "all") == 0 || strcmp(name, CONTROL_NAME) == 0;

	for (int i = 0; i < lengthof(registry); i++)
		taken |= strcmp(name, registry[i]->name) == 0;
	for (UserStore *other = user_stores; other != entry; other = other->next)
		taken |= strcmp(name, other->type->name) == 0;
	return taken;
}

static void
check_user_store(const UserStore *entry)
{
	const StoreType *type = entry->type;
	const char *name = type->name != NULL ? type->name : "";

	if (name[0] == '\0' || strlen(name) >= NAMEDATALEN ||
		name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_")] != '\0')
		ereport(ERROR, errcode(ERRCODE_INVALID_NAME),
				errmsg("invalid name for a store: \"%s\"", name),
				errhint("Use 1 to %d lower-case letters, digits and underscores.",
						NAMEDATALEN - 1));
	if (is_name_taken(entry))
		ereport(ERROR, errcode(ERRCODE_DUPLICATE_OBJECT),
				errmsg("the store name \"%s\" is taken", name));
	if (type->create == NULL || type->add_block == NULL ||
		type->contains == NULL || type->iterate == NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
				errmsg("store \"%s\" lacks a callback", name),
				errhint("It needs create, add_block, contains and iterate."));
	if (type->unchecked)
		ereport(ERROR, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
				errmsg("store \"%s\" must not be unchecked", name));
}

/* The user's come last, which is how the scripts tell them. */
static List *
list_types(const StoreType *const *array, int count)
{
	List *types = NIL;

	for (int i = 0; i < count; i++)
		types = lappend(types, unconstify(StoreType *, array[i]));
	for (UserStore *entry = user_stores; entry != NULL; entry = entry->next)
	{
		check_user_store(entry);
		types = lappend(types, unconstify(StoreType *, entry->type));
	}
	return types;
}

/* All of them, available or not. */
List *
store_types(void)
{
	return list_types(registry, lengthof(registry));
}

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
			NIL,
			shared_only ? store_types() :
						  list_types(default_stores, lengthof(default_stores)),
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
