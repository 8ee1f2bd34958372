/*-------------------------------------------------------------------------
 *
 * test/stress/stress_lanes.c
 *	  Backends that write and erase in one RT_CONCURRENT tree at once.
 *
 * The tree outlives any session, so that t/writers.sh can cancel and end each.  Writers
 * own alternate items, so they meet in every node, and each notes its last write of an item
 * in shared memory.  A few further items are everybody's.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/backend_status.h"
#include "utils/builtins.h"

#include "stress.h"

typedef struct Key
{
	uint32 parts[3];
} Key;

typedef struct Pair
{
	uint64 stamp;
	uint64 check;
} Pair;

#define RT_PREFIX pairs
#define RT_SCOPE static inline
#define RT_DECLARE
#define RT_DEFINE
#define RT_SHMEM
#define RT_CONCURRENT
#define RT_USE_DELETE
#define RT_DEBUG
#define RT_KEY_SIZE sizeof(Key)
#define RT_VALUE_TYPE Pair
#include "radixtree.h"

PG_FUNCTION_INFO_V1(lanes_create);
PG_FUNCTION_INFO_V1(lanes_write);
PG_FUNCTION_INFO_V1(lanes_write_item);
PG_FUNCTION_INFO_V1(lanes_writes_so_far);
PG_FUNCTION_INFO_V1(lanes_check);
PG_FUNCTION_INFO_V1(lanes_limit);
PG_FUNCTION_INFO_V1(lanes_stall);

#define TRANCHE LWTRANCHE_PARALLEL_QUERY_DSA

#define WRITERS 3
#define ITEMS 90000
#define COMMON_ITEMS 30 /* the first ones */

/* A writer mostly adds for so many writes, and then mostly erases. */
#define TIDE 60000

#define ABSENT 0

typedef struct Board
{
	dsa_pointer tree;
	pg_atomic_uint32 common_keys; /* added, less erased */
	pg_atomic_uint64 writes[WRITERS];
	uint32 stamps[ITEMS];
} Board;

typedef struct Attached
{
	dsa_area *area;
	Board *board;
	pairs_radix_tree *tree;
} Attached;

/* A third are dense, a third in small clusters, and a third far apart. */
static Key
key_of(uint32 item)
{
	if (item < ITEMS / 3)
		return (Key){{0, 0, pg_hton32(item)}};
	if (item < ITEMS / 3 * 2)
		return (Key){{1, pg_hton32(item / 7), pg_hton32(item % 7 * 100)}};
	return (Key){{(uint32) scramble(item) | 2, item, 0}};
}

static Pair
pair_of(uint32 item, uint64 stamp)
{
	return (Pair){stamp, scramble(stamp << 32 | item)};
}

/* The first two arguments are what lanes_create returned. */
static Attached
attach(FunctionCallInfo fcinfo)
{
	Attached at = {dsa_attach(PG_GETARG_INT64(0))};

	at.board = dsa_get_address(at.area, PG_GETARG_INT64(1));
	at.tree = pairs_attach(at.area, at.board->tree);
	return at;
}

Datum
lanes_create(PG_FUNCTION_ARGS)
{
	dsa_area *area = dsa_create(TRANCHE);
	dsa_pointer pointer = dsa_allocate0(area, sizeof(Board));
	Board *board = dsa_get_address(area, pointer);
	dsa_handle handle = dsa_get_handle(area);

	dsa_pin(area);
	board->tree = pairs_get_handle(pairs_create(area, TRANCHE));
	pg_atomic_init_u32(&board->common_keys, 0);
	for (int i = 0; i < WRITERS; i++)
		pg_atomic_init_u64(&board->writes[i], 0);
	dsa_detach(area);
	PG_RETURN_TEXT_P(cstring_to_text(
		psprintf("%u, " UINT64_FORMAT, handle, (uint64) pointer)));
}

/*
 * A call is cancelled only before it has changed anything, so the note that follows it is
 * always right.  False if there is no room.
 */
static bool
change_item(const Attached *at, uint32 item, uint32 stamp)
{
	Key key = key_of(item);
	Pair pair = pair_of(item, stamp);
	uint32 *noted = &at->board->stamps[item];
	bool was_there;

	if (stamp == ABSENT)
		was_there = pairs_erase(at->tree, &key);
	else
	{
		ArtWriteResult result = pairs_write(at->tree, &key, &pair);

		if (result == ART_FULL)
			return false;
		was_there = result == ART_REPLACED;
	}

	if (item < COMMON_ITEMS)
		pg_atomic_fetch_add_u32(&at->board->common_keys,
								(stamp != ABSENT) - was_there);
	else
	{
		EXPECT(was_there == (*noted != ABSENT));
		*noted = stamp;
	}
	return true;
}

/* Its stamp, or ABSENT. */
static uint32
read_item(const Attached *at, uint32 item)
{
	Key key = key_of(item);
	Pair pair;

	if (!pairs_read(at->tree, &key, &pair))
		return ABSENT;
	EXPECT(pair.check == pair_of(item, pair.stamp).check);
	return pair.stamp;
}

/* (writer, writes): returns how many of them found no room. */
Datum
lanes_write(PG_FUNCTION_ARGS)
{
	Attached at = attach(fcinfo);
	int writer = PG_GETARG_INT32(2);
	int64 refused = 0;

	EXPECT(writer >= 0 && writer < WRITERS);
	for (int64 i = 0; i < PG_GETARG_INT64(3); i++)
	{
		uint64 number = pg_atomic_fetch_add_u64(&at.board->writes[writer], 1);
		uint64 dice = scramble(number * WRITERS + writer);
		uint32 item = dice % (ITEMS / WRITERS) * WRITERS + writer;
		bool adds = (number / TIDE % 2 == 0) != (dice >> 60 == 0);

		CHECK_FOR_INTERRUPTS();
		if (number % 16 == 0)
			item = (dice >> 32) % COMMON_ITEMS;
		refused += !change_item(&at, item, adds ? (uint32) number | 1 : ABSENT);
		EXPECT(read_item(&at, item) == at.board->stamps[item] ||
			   item < COMMON_ITEMS);
	}
	dsa_detach(at.area);
	PG_RETURN_INT64(refused);
}

Datum
lanes_write_item(PG_FUNCTION_ARGS)
{
	Attached at = attach(fcinfo);
	bool written = change_item(&at, PG_GETARG_UINT32(2) % ITEMS, 1);

	dsa_detach(at.area);
	PG_RETURN_BOOL(written);
}

Datum
lanes_writes_so_far(PG_FUNCTION_ARGS)
{
	Attached at = attach(fcinfo);
	uint64 writes =
		pg_atomic_read_u64(&at.board->writes[PG_GETARG_UINT32(2) % WRITERS]);

	dsa_detach(at.area);
	PG_RETURN_INT64(writes);
}

/*
 * (writers_are_done): verify the tree under its lock, and return its keys.  If the writers
 * are done, also check that each key has its last write.
 */
Datum
lanes_check(PG_FUNCTION_ARGS)
{
	Attached at = attach(fcinfo);
	uint32 common_keys = 0;
	uint64 own_keys = 0;
	uint64 nkeys;

	pairs_lock_share(at.tree);
	EXPECT(pairs_verify(at.tree, NULL));
	nkeys = pairs_num_keys(at.tree);
	for (uint32 item = 0; item < ITEMS; item++)
	{
		uint32 stamp = read_item(&at, item);

		common_keys += stamp != ABSENT && item < COMMON_ITEMS;
		own_keys += stamp != ABSENT && item >= COMMON_ITEMS;
		EXPECT(stamp == at.board->stamps[item] || item < COMMON_ITEMS ||
			   !PG_GETARG_BOOL(2));
	}
	pairs_unlock(at.tree);

	EXPECT(nkeys == common_keys + own_keys);
	EXPECT(common_keys == pg_atomic_read_u32(&at.board->common_keys) ||
		   !PG_GETARG_BOOL(2));
	dsa_detach(at.area);
	PG_RETURN_INT64(nkeys);
}

Datum
lanes_limit(PG_FUNCTION_ARGS)
{
	Attached at = attach(fcinfo);

	dsa_set_size_limit(at.area, PG_GETARG_INT64(2));
	dsa_detach(at.area);
	PG_RETURN_VOID();
}

/* (item): until a cancel, keep a lane and its node, as a writer that has lost its CPU. */
Datum
lanes_stall(PG_FUNCTION_ARGS)
{
	Attached at = attach(fcinfo);
	ArtTree *tree = &at.tree->base;
	Key key = key_of(PG_GETARG_UINT32(2) % ITEMS);
	uint64 words[ART_MAX_KEY_WORDS];
	ArtLane *lane = art_enter_lane(tree);
	ArtChange change;

	pairs_art_import(words, &key);
	art_change_init(&change, tree, &lane->holes, ART_NO_ERROR, words);
	EXPECT(art_locate(&change, 0, tree->layout) &&
		   art_reached_bottom(&change.place) &&
		   art_lock_stop(&change, &change.place.child, tree->layout));
	pgstat_report_appname("stalled");
	while (!QueryCancelPending && !ProcDiePending)
		pg_usleep(1000);
	art_unlock_all(&change, tree->layout);
	LWLockRelease(&lane->lock);
	dsa_detach(at.area);
	PG_RETURN_VOID();
}
