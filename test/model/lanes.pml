/*
 * The lanes of radixtree/lane.h: two writers, and two processes that take the tree's lock.
 *
 * No writer may be at work while somebody holds that lock, and the holder must see the
 * count of keys that all the writers have left.  Nobody may wait for ever.  An error can
 * end a process while it drains the lanes, and then only frees its locks.
 */

#define LANES 2
#define WRITES 2

byte sharers;
bool is_exclusive;
bool lane_is_locked[LANES];
byte nlanes = 1;
bool are_open;
bool are_drained = true;

byte added_keys[LANES];
byte num_keys;

byte at_work, writes_done;

inline lock_exclusive() { atomic { sharers == 0 && !is_exclusive; is_exclusive = true } }
inline lock_lane(n) { atomic { !lane_is_locked[n]; lane_is_locked[n] = true } }

active [2] proctype writer()
{
	byte lane, count;

	for (count : 1 .. WRITES)
	{
		if
		:: atomic { !lane_is_locked[lane] -> lane_is_locked[lane] = true }
			if
#ifdef BROKEN_CLOSED_LANE_IS_USED
			:: goto work
#else
			:: are_open -> goto work
			:: else -> lane_is_locked[lane] = false
#endif
			fi
		:: else
		fi;

#ifndef BROKEN_OPENED_WITHOUT_THE_LOCK
		lock_exclusive();
#endif
		if
		:: !are_open -> are_drained = false; are_open = true
		:: else
		fi;
		if
		:: nlanes < LANES -> lane = nlanes; nlanes++
		:: lane = 0
		fi;
		lock_lane(lane);
#ifndef BROKEN_OPENED_WITHOUT_THE_LOCK
		is_exclusive = false;
#endif
work:
		at_work++;
		atomic { at_work--; added_keys[lane]++; writes_done++ }
		lane_is_locked[lane] = false
	}
}

active [2] proctype holder()
{
	bool shares;
	byte lane, sum;

	if
	:: lock_exclusive()
	:: atomic { !is_exclusive; sharers++; shares = true }
	fi;

#ifdef BROKEN_CLOSED_IS_TAKEN_FOR_DRAINED
	if
	:: !are_open -> goto hold
#else
	if
	:: are_drained -> goto hold
#endif
	:: else
	fi;
	are_open = false;
	if
	:: goto unlock
	:: lock_lane(0)
	fi;
#ifdef BROKEN_TWO_ADD_UP_AT_ONCE
	lane_is_locked[0] = false;
#endif
	do
	:: !are_drained && lane < nlanes ->
#ifndef BROKEN_NO_WAIT_FOR_A_LANE
		if
		:: lane > 0 -> lock_lane(lane)
		:: else
		fi;
#endif
		sum = num_keys + added_keys[lane];
		num_keys = sum;
		added_keys[lane] = 0;
#ifndef BROKEN_NO_WAIT_FOR_A_LANE
		if
		:: lane > 0 -> lane_is_locked[lane] = false
		:: else
		fi;
#endif
		lane++
	:: else -> break
	od;
	are_drained = true;
#ifndef BROKEN_TWO_ADD_UP_AT_ONCE
	lane_is_locked[0] = false;
#endif

hold:
	assert(at_work == 0 && num_keys == writes_done);
unlock:
	atomic {
		if
		:: shares -> sharers--
		:: else -> is_exclusive = false
		fi;
		shares = false; lane = 0; sum = 0
	}
}
