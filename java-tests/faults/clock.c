/* For LD_PRELOAD: moves one process's wall clock by the number of seconds that the symbolic link "clock-offset" in its
 * working folder points to. A link can be replaced atomically, and read with one call. */
#define _GNU_SOURCE

#include <errno.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

int clock_gettime(clockid_t clock, struct timespec *now) {
    int result = (int)syscall(SYS_clock_gettime, clock, now);
    int error = errno;
    char offset[32] = "";
    if (result == 0 && clock == CLOCK_REALTIME && readlink("clock-offset", offset, sizeof offset - 1) > 0)
        now->tv_sec += strtol(offset, NULL, 10);
    errno = error;
    return result;
}
