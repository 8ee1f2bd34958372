/*
 * The barriers of radixtree/guard.h and read.h, on a CPU that orders memory as weakly
 * as aarch64.
 *
 * The writer's stores reach memory in any order, up to a write barrier.  The reader's
 * loads can return whatever a place has held since its last read barrier.  One node is
 * changed, unlinked, used again and linked again.  Its two words must agree.
 */

#define ROOT_VERSION 0
#define ROOT 1			/* whether the node is linked */
#define NODE_VERSION 2
#define CHUNK 3
#define VALUE 4
#define PLACES 5

#define RUBBISH 9

byte memory[PLACES];
byte written[PLACES];	/* as the writer sees them */
byte seen[PLACES];		/* as the reader does */

#define DRAINED(p) (memory[p] == written[p])

inline write_barrier()
{
	DRAINED(0) && DRAINED(1) && DRAINED(2) && DRAINED(3) && DRAINED(4)
}

/* Stores to one place keep their order. */
inline store(place, value)
{
	atomic { DRAINED(place); written[place] = value }
}

inline read_barrier()
{
	d_step {
		seen[0] = memory[0]; seen[1] = memory[1]; seen[2] = memory[2];
		seen[3] = memory[3]; seen[4] = memory[4]
	}
}

proctype cache(byte place)
{
end:
	do
	:: atomic { memory[place] != written[place]; memory[place] = written[place] }
	:: atomic { seen[place] != memory[place]; seen[place] = memory[place] }
	od
}

inline guard_begin(version)
{
	store(version, written[version] + 1);
#ifndef BROKEN_NO_BARRIER_AFTER_BEGIN
	write_barrier()
#endif
}

inline guard_end(version)
{
#ifndef BROKEN_NO_BARRIER_BEFORE_END
	write_barrier();
#endif
	store(version, written[version] + 1)
}

inline relink(linked)
{
	guard_begin(ROOT_VERSION);
	store(ROOT, linked);
	guard_end(ROOT_VERSION)
}

inline fill(word)
{
	store(CHUNK, word);
	store(VALUE, word)
}

proctype writer()
{
	fill(1);
	relink(true);

	guard_begin(NODE_VERSION);
	fill(2);
	guard_end(NODE_VERSION);

	relink(false);
	store(NODE_VERSION, written[NODE_VERSION] + 2);
#ifndef BROKEN_NO_BARRIER_AFTER_RETIRE
	write_barrier();
#endif
	fill(RUBBISH);
	fill(3);
	relink(true)
}

inline check(version, noted)
{
#ifndef BROKEN_NO_BARRIER_BEFORE_CHECK
	read_barrier();
#endif
	if
	:: seen[version] != noted -> goto again
	:: else
	fi
}

proctype reader()
{
	byte root_version, node_version, linked, chunk, value;

again:
	atomic { node_version = 0; linked = 0; chunk = 0; value = 0 }
	root_version = seen[ROOT_VERSION] & 254;
#ifndef BROKEN_NO_BARRIER_AFTER_ROOT_VERSION
	read_barrier();
#endif
	linked = seen[ROOT];
	check(ROOT_VERSION, root_version);
	if
	:: linked ->
		node_version = seen[NODE_VERSION] & 254;
		check(ROOT_VERSION, root_version);
		chunk = seen[CHUNK];
		value = seen[VALUE];
		check(NODE_VERSION, node_version);
		assert(chunk == value && chunk != 0 && chunk != RUBBISH)
	:: else
	fi
}

init
{
	atomic {
		run cache(0); run cache(1); run cache(2); run cache(3); run cache(4);
		run writer();
		run reader()
	}
}
