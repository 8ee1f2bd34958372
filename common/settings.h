/*-------------------------------------------------------------------------
 *
 * settings.h
 *	  The bench_radix_tree.* settings, and progress messages.
 *
 *-------------------------------------------------------------------------
 */
#ifndef COMMON_SETTINGS_H
#define COMMON_SETTINGS_H

#define BENCH_MAX_REPEATS 100

/* bench_radix_tree.c defines these. */
extern int bench_repeats;
extern int bench_max_lookups; /* 0 means all */
extern int bench_seed;
extern int bench_memory_limit_kb;
extern bool bench_progress;
extern bool bench_control;
extern bool bench_log_timed;
extern bool bench_software_counters;

/* How many of "wanted" lookups one timed run makes. */
static inline uint64
bench_lookups(uint64 wanted)
{
	if (bench_max_lookups == 0)
		return wanted;
	return Min(wanted, (uint64) bench_max_lookups);
}

/* Announce a phase of a long call.  Keep it outside timed code. */
#define report_progress(...) \
	do \
	{ \
		if (bench_progress) \
			ereport(NOTICE, errmsg(__VA_ARGS__)); \
	} while (0)

#endif /* COMMON_SETTINGS_H */
