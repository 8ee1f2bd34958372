/*-------------------------------------------------------------------------
 *
 * args.c
 *	  Checked arguments of SQL functions, and names as people type them.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>

#include "lib/stringinfo.h"
#include "miscadmin.h"
#include "parser/scansup.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/float.h"
#include "utils/guc.h"

#include "common/args.h"

Datum
arg_required(FunctionCallInfo fcinfo, int argno, const char *name)
{
	if (PG_ARGISNULL(argno))
		ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
				errmsg("argument \"%s\" must not be null", name));
	return PG_GETARG_DATUM(argno);
}

bool
arg_bool(FunctionCallInfo fcinfo, int argno, const char *name)
{
	return DatumGetBool(arg_required(fcinfo, argno, name));
}

static int64
check_range(const char *name, int64 value, int64 min, int64 max)
{
	if (value < min || value > max)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("%s is out of range: %lld", name, (long long) value),
				errhint("Valid values are between %lld and %lld.",
						(long long) min, (long long) max));
	return value;
}

int32
arg_int4(FunctionCallInfo fcinfo, int argno, const char *name, int32 min,
		 int32 max)
{
	return check_range(name, DatumGetInt32(arg_required(fcinfo, argno, name)),
					   min, max);
}

int64
arg_int8(FunctionCallInfo fcinfo, int argno, const char *name, int64 min,
		 int64 max)
{
	return check_range(name, DatumGetInt64(arg_required(fcinfo, argno, name)),
					   min, max);
}

static double
check_float_range(const char *name, double value, double min, double max)
{
	if (isnan(value) || value < min || value > max)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("%s is out of range: %s", name, float8out_internal(value)),
				errhint("Valid values are between %g and %g.", min, max));
	return value;
}

double
arg_float8(FunctionCallInfo fcinfo, int argno, const char *name, double min,
		   double max)
{
	return check_float_range(
		name, DatumGetFloat8(arg_required(fcinfo, argno, name)), min, max);
}

char *
arg_text(FunctionCallInfo fcinfo, int argno, const char *name)
{
	return TextDatumGetCString(arg_required(fcinfo, argno, name));
}

/* One with no null in it. */
ArrayType *
arg_array(FunctionCallInfo fcinfo, int argno, const char *name)
{
	ArrayType *array = DatumGetArrayTypeP(arg_required(fcinfo, argno, name));

	if (array_contains_nulls(array))
		ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
				errmsg("argument \"%s\" must not contain nulls", name));
	return array;
}

/* The elements of a text[], as C strings. */
List *
arg_text_array(FunctionCallInfo fcinfo, int argno, const char *name)
{
	ArrayIterator iterator =
		array_create_iterator(arg_array(fcinfo, argno, name), 0, NULL);
	List *strings = NIL;
	Datum value;
	bool isnull;

	while (array_iterate(iterator, &value, &isnull))
	{
		CHECK_FOR_INTERRUPTS();
		strings = lappend(strings, TextDatumGetCString(value));
	}
	array_free_iterator(iterator);
	return strings;
}

/* The elements of an int8[].  The result may point into the argument. */
const int64 *
arg_int8_array(FunctionCallInfo fcinfo, int argno, const char *name, int *count)
{
	ArrayType *array = arg_array(fcinfo, argno, name);

	*count = ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array));
	return (const int64 *) ARR_DATA_PTR(array);
}

/* The elements of a float8[].  The result may point into the argument. */
const double *
arg_float8_array(FunctionCallInfo fcinfo, int argno, const char *name,
				 double min, double max, int *count)
{
	ArrayType *array = arg_array(fcinfo, argno, name);
	const double *values = (const double *) ARR_DATA_PTR(array);

	*count = ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array));
	for (int i = 0; i < *count; i++)
		check_float_range(name, values[i], min, max);
	return values;
}

/*
 * The elements of a tid[], each with an offset that a page can have.  The
 * result may point into the argument: copy it before sorting it.
 */
ItemPointerData *
arg_tid_array(FunctionCallInfo fcinfo, int argno, const char *name, int *ntids)
{
	ArrayType *array = arg_array(fcinfo, argno, name);
	ItemPointerData *tids = (ItemPointerData *) ARR_DATA_PTR(array);

	*ntids = ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array));
	for (int i = 0; i < *ntids; i++)
	{
		OffsetNumber offset = ItemPointerGetOffsetNumberNoCheck(&tids[i]);

		CHECK_FOR_INTERRUPTS();
		if (!OffsetNumberIsValid(offset))
			ereport(
				ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("offset of TID (%u,%u) in \"%s\" is out of range",
					   ItemPointerGetBlockNumberNoCheck(&tids[i]), offset, name),
				errhint("Valid offsets are between 1 and %d.", MaxOffsetNumber));
	}
	return tids;
}

/* The server's parser of settings wants units in one letter case: kB, MB. */
static char *
normalize_memory_unit(const char *typed)
{
	char *copy = pstrdup(typed);

	for (char *c = copy; *c != '\0'; c++)
		*c = (*c == 'k' || *c == 'K') ? 'k' : pg_ascii_toupper(*c);
	return copy;
}

/* The argument "work_mem" in bytes, a whole number of kB; 0 if it is NULL. */
size_t
arg_work_mem(FunctionCallInfo fcinfo, int argno)
{
	const char *typed;
	int kilobytes;

	if (PG_ARGISNULL(argno))
		return 0;

	/* A leading zero would make the number octal. */
	typed = arg_text(fcinfo, argno, "work_mem");
	while (scanner_isspace(typed[0]) ||
		   (typed[0] == '0' && isdigit((unsigned char) typed[1])))
		typed++;

	if (!parse_int(normalize_memory_unit(typed), &kilobytes, GUC_UNIT_KB, NULL) ||
		kilobytes < MIN_WORK_MEM_KB || kilobytes > MAX_KILOBYTES)
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("invalid value for work_mem: \"%s\"", typed),
			errhint(
				"Give a size between %dkB and %dkB, such as \"64MB\", \"1.5GB\" or a number of kB.",
				MIN_WORK_MEM_KB, MAX_KILOBYTES));
	return (size_t) kilobytes * 1024;
}

/* Are they equal, but for letter case and spaces around "typed"? */
bool
name_matches(const char *typed, const char *name)
{
	while (scanner_isspace(*typed))
		typed++;
	for (; *name != '\0'; typed++, name++)
	{
		if (pg_ascii_tolower(*typed) != pg_ascii_tolower(*name))
			return false;
	}
	while (scanner_isspace(*typed))
		typed++;
	return *typed == '\0';
}

/*
 * Find "typed" among "count" names that lie "stride" bytes apart, or raise an
 * error that lists them.
 */
int
name_lookup(const char *kind, const char *typed, const char *const *first_name,
			int count, size_t stride)
{
	StringInfoData known;

	initStringInfo(&known);
	for (int i = 0; i < count; i++)
	{
		const char *name =
			*(const char *const *) ((const char *) first_name + i * stride);

		if (name_matches(typed, name))
		{
			pfree(known.data);
			return i;
		}
		appendStringInfo(&known, "%s%s", i > 0 ? ", " : "", name);
	}
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("unknown %s \"%s\"", kind, typed),
			errhint("Known names are: %s.", known.data));
}
