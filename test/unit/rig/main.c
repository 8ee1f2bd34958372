/*-------------------------------------------------------------------------
 *
 * test/unit/rig/main.c
 *	  Runs the tests, and prints TAP.
 *
 * Arguments, if any, choose the tests whose names contain them.  SEED and ROUNDS in
 * the environment vary and lengthen the random ones.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <sys/time.h>

#include "check.h"

/* Ends a test that loops forever.  It is CPU time, so that a busy machine fails no test. */
#define SECONDS_PER_ROUND 600

static struct
{
	const char *name;
	void (*function)(void);
} tests[200];
static int ntests;

uint64 test_seed = 1;
int test_rounds = 1;

void
test_register(const char *name, void (*function)(void))
{
	CHECK(ntests < (int) lengthof(tests));
	tests[ntests].name = name;
	tests[ntests++].function = function;
}

static bool
is_chosen(const char *name, int argc, char **argv)
{
	for (int i = 1; i < argc; i++)
		if (strstr(name, argv[i]) != NULL)
			return true;
	return argc == 1;
}

int
main(int argc, char **argv)
{
	const char *seed = getenv("SEED");
	const char *rounds = getenv("ROUNDS");
	int nrun = 0;

	if (seed != NULL)
		test_seed = strtoull(seed, NULL, 0);
	if (rounds != NULL)
		test_rounds = Max(atoi(rounds), 1);
	setvbuf(stdout, NULL, _IOLBF, 0);

	for (int i = 0; i < ntests; i++)
	{
		struct itimerval limit = {.it_value.tv_sec =
									  SECONDS_PER_ROUND * test_rounds};

		if (!is_chosen(tests[i].name, argc, argv))
			continue;
		printf("# %s\n", tests[i].name);
		NOTE("%s", tests[i].name);
		setitimer(ITIMER_PROF, &limit, NULL);
		fake_real_segment_sizes = false;
		tests[i].function();
		CHECK(fake_local_bytes == 0 && fake_attachments == 0);
		CHECK(fake_free_segment_slots == FAKE_SEGMENT_SLOTS);
		CHECK(fake_shared_locks == 0 && fake_exclusive_locks == 0);
		printf("ok %d - %s\n", ++nrun, tests[i].name);
	}
	if (nrun == 0)
		fprintf(stderr, "no test has such a name\n");
	printf("1..%d\n", nrun);
	return nrun == 0;
}
