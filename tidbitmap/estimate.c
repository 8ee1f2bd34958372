/*-------------------------------------------------------------------------
 *
 * tidbitmap/estimate.c
 *	  For a planner: how much of a bitmap will be lossy?
 *
 * It takes the TIDs to be scattered evenly, which needs the most memory.
 *
 *-------------------------------------------------------------------------
 */

/* The directory's bytes for a group, and a container's header and rounding. */
#define BYTES_A_GROUP 10.0
#define BYTES_A_CONTAINER 8.0

/* From measurements. */
#define ROOM_BY_OVERFLOW 0.75

/* What a group with so many TIDs takes, in the smallest kind of container that suits it. */
static double
group_bytes(double ntids, double width)
{
	double npositions = GROUP_BLOCKS * width;
	double as_shorts = ntids * 2.1;
	double as_bytes = ntids + npositions / 128;
	double as_bits = npositions / 8;

	if (ntids <= 3)
		return BYTES_A_GROUP;
	return BYTES_A_GROUP + BYTES_A_CONTAINER +
		   Min(Min(as_shorts, as_bytes), as_bits);
}

/* The bytes that TIDs and marks have between them, the room for flushes included. */
static double
usable_bytes(Size maxbytes, uint32 width)
{
	return (double) maxbytes - reserved_bytes(maxbytes, maxbytes, width) -
		   EMPTY_STORE_BYTES - EMPTY_MARKS_BYTES;
}

double
art_tbm_estimate_lossy_share(Size maxbytes, double ntids, double table_pages,
							 double table_rows)
{
	double width;
	double ngroups;
	double exact;
	double lossy;
	double usable;

	maxbytes = Min(Max(maxbytes, MIN_MAXBYTES), MAX_MAXBYTES);
	if (!(ntids > max_array_entries(maxbytes) && table_pages >= 1))
		return 0;
	width = Min(Max(ceil(Max(table_rows, ntids) / table_pages), 1),
				ART_TBM_MAX_TUPLES_PER_PAGE);
	ngroups = ceil(table_pages / GROUP_BLOCKS);
	ngroups *= -expm1(-ntids / ngroups);

	exact = ngroups * group_bytes(ntids / ngroups, width);
	lossy = table_pages / 64 * -expm1(-ntids / (table_pages / 64)) *
			FULL_NODE_BYTES / NODE_WORDS;
	usable = Max(usable_bytes(maxbytes, (uint32) width), 1);
	if (exact <= usable * (1 - LEAST_ROOM))
		return 0;

	/* The further it overflows, the more rounds there are, and the more room they leave. */
	usable *= 1 - Min(LEAST_ROOM + SHED_BEYOND +
						  (exact / usable - (1 - LEAST_ROOM)) * ROOM_BY_OVERFLOW,
					  MOST_ROOM + SHED_BEYOND);
	if (lossy >= usable)
		return lossy < Max(exact, maxbytes) ? 1 : 0;
	return (exact - usable) / (exact - lossy);
}

int
art_tbm_calculate_entries(Size maxbytes)
{
	double npages;

	/* A page takes the most as a bitmap of the widest that there can be. */
	maxbytes = Min(Max(maxbytes, MIN_MAXBYTES), MAX_MAXBYTES);
	npages = usable_bytes(maxbytes, ART_TBM_MAX_TUPLES_PER_PAGE) *
			 (1 - LEAST_ROOM - SHED_BEYOND) /
			 (ART_TBM_MAX_TUPLES_PER_PAGE / 8.0);
	return (int) Min(Max(npages, 16), PG_INT32_MAX - 1);
}
