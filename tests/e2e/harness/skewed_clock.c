// Preloaded into a replica, moves its wall clock by SKEW_SECONDS.
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

int clock_gettime(clockid_t clock, struct timespec *time) {
    int status = syscall(SYS_clock_gettime, clock, time);
    const char *skew = getenv("SKEW_SECONDS");
    if (status == 0 && clock == CLOCK_REALTIME && skew) {
        time->tv_sec += atol(skew);
    }
    return status;
}
