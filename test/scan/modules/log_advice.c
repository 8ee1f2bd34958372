/*-------------------------------------------------------------------------
 *
 * log_advice.c
 *	  For LD_PRELOAD: logs each request to the kernel to read ahead.
 *
 * No view of the server counts these.
 *
 *-------------------------------------------------------------------------
 */
#include <fcntl.h>
#include <stdio.h>

/* It is only advice, so it need not be passed on. */
__attribute__((visibility("default"))) int
posix_fadvise(int fd, off_t offset, off_t length, int advice)
{
	if (advice == POSIX_FADV_WILLNEED)
		fputs("read ahead\n", stderr);
	return 0;
}
