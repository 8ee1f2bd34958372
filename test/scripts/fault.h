/* A fault that is chosen for each connection, so that one build serves for many. */
#ifndef TEST_FAULT_H
#define TEST_FAULT_H

#include "utils/guc.h"

static inline bool
has_fault(const char *name)
{
	static const char *chosen = NULL;

	if (chosen == NULL)
		chosen = GetConfigOption("test.fault", true, false);
	if (chosen == NULL)
		chosen = "";
	return chosen[0] == name[0] && strcmp(chosen, name) == 0;
}

#endif /* TEST_FAULT_H */
