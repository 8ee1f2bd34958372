/*
 * The barriers of radixtree/guard.h, on a CPU that orders memory as weakly as aarch64.
 *
 * A writer's stores reach memory in any order, up to a barrier.  The reader's loads can
 * return whatever a place has held since its last read barrier.  Two writers each add one
 * to both words of a node.  The last then unlinks it, advances the epoch, and gives its memory
 * another use.  The words must agree for the reader, and neither addition may be lost.
 */

#define ROOT_VERSION 0
#define ROOT 1			/* whether the node is linked */
#define NODE_VERSION 2
#define TAG 3
#define VALUE 4
#define EPOCH 5
#define PLACES 6

#define NOTHING 255
#define RUBBISH 9

byte memory[PLACES];
byte pending[2 * PLACES] = NOTHING;	/* each writer's stores that are on their way */
byte seen[PLACES];					/* as the reader sees them */
byte writers_done;

#define PENDING(p) pending[me * PLACES + (p)]
#define DRAINED(p) (PENDING(p) == NOTHING)
#define ALL_DRAINED (DRAINED(0) && DRAINED(1) && DRAINED(2) && DRAINED(3) && DRAINED(4) && DRAINED(5))

/* Stores to one place keep their order. */
inline store(place, value)
{
	atomic { DRAINED(place); PENDING(place) = value }
}

inline read_barrier()
{
	d_step {
		seen[0] = memory[0]; seen[1] = memory[1]; seen[2] = memory[2];
		seen[3] = memory[3]; seen[4] = memory[4]; seen[5] = memory[5]
	}
}

proctype cache(byte place)
{
end:
	do
	:: d_step { pending[place] != NOTHING; memory[place] = pending[place]; pending[place] = NOTHING }
	:: d_step {
			pending[PLACES + place] != NOTHING;
			memory[place] = pending[PLACES + place]; pending[PLACES + place] = NOTHING
		}
	:: d_step { seen[place] != memory[place]; seen[place] = memory[place] }
	od
}

/* A compare-and-swap acts on memory itself, and is a full barrier. */
inline lock(place, version)
{
#ifdef BROKEN_LOCK_IS_A_PLAIN_STORE
	atomic { ALL_DRAINED && memory[place] % 2 == 0; version = memory[place]; PENDING(place) = version + 1 }
#else
	atomic { ALL_DRAINED && memory[place] % 2 == 0; version = memory[place]; memory[place]++ }
#endif
}

inline unlock(place, version)
{
#ifndef BROKEN_NO_BARRIER_BEFORE_UNLOCK
	ALL_DRAINED;
#endif
	store(place, version + 2)
}

proctype writer(byte me)
{
	byte version, root_version, word;

	lock(NODE_VERSION, version);
	word = memory[VALUE] + 1;
	store(TAG, word);
	store(VALUE, word);
	unlock(NODE_VERSION, version);

	/* Leaving a lane is a barrier too. */
	atomic { ALL_DRAINED; writers_done++; version = 0; word = 0; if :: writers_done < 2 -> goto done :: else fi }
	assert(memory[TAG] == 3 && memory[VALUE] == 3);

	lock(NODE_VERSION, version);
	lock(ROOT_VERSION, root_version);
	store(ROOT, false);
	unlock(NODE_VERSION, version);
	unlock(ROOT_VERSION, root_version);

	ALL_DRAINED;
	store(EPOCH, 2);
#ifndef BROKEN_NO_BARRIER_AFTER_THE_EPOCH
	ALL_DRAINED;
#endif
	store(VALUE, RUBBISH);
	store(NODE_VERSION, 0);
done:
	skip
}

inline check(place, noted)
{
#ifndef BROKEN_NO_BARRIER_BEFORE_A_CHECK
	read_barrier();
#endif
	if
	:: seen[place] != noted -> goto done
	:: else
	fi
}

inline check_epoch()
{
#ifndef BROKEN_NO_BARRIER_BEFORE_THE_EPOCH
	read_barrier();
#endif
	if
	:: seen[EPOCH] != epoch -> goto done
	:: else
	fi
}

/* One try, which may begin at any time. */
proctype reader()
{
	byte epoch, root_version, node_version, tag, value;

	epoch = seen[EPOCH];
	read_barrier();
	root_version = seen[ROOT_VERSION] & 254;
	read_barrier();
	if
	:: seen[ROOT] ->
		check(ROOT_VERSION, root_version);
		check_epoch();
		node_version = seen[NODE_VERSION] & 254;
		check(ROOT_VERSION, root_version);
		tag = seen[TAG];
		value = seen[VALUE];
		check(NODE_VERSION, node_version);
		check_epoch();
		assert(tag == value)
	:: else
	fi;
done:
	atomic { epoch = 0; root_version = 0; node_version = 0; tag = 0; value = 0 }
}

init
{
	atomic {
		memory[ROOT] = true; memory[TAG] = 1; memory[VALUE] = 1;
		read_barrier();
		run cache(0); run cache(1); run cache(2); run cache(3); run cache(4); run cache(5);
		run writer(0); run writer(1);
		run reader()
	}
}
