/* Usage: usage PROGRAM ARGS... Runs it, and prints its peak memory and its CPU time. */
#define _GNU_SOURCE

#include <spawn.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int count, char **arguments) {
    pid_t pid;
    int status = 0;
    struct rusage usage;
    if (count < 2 || posix_spawn(&pid, arguments[1], NULL, NULL, arguments + 1, environ) != 0 ||
        wait4(pid, &status, 0, &usage) != pid)
        return 2;
    printf("peak_mib=%ld cpu_ms=%ld\n", usage.ru_maxrss / 1024,
           (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000 +
               (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1000);
    return status != 0;
}
