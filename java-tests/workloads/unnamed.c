/* Preloaded, this leaves a JVM's threads without names, as older builds of JDK 8 do. It also ends the process on
 * SIGQUIT, as a native library might, unless HotSpot takes the signal over. */
#define _GNU_SOURCE

#include <pthread.h>
#include <signal.h>
#include <unistd.h>

int pthread_setname_np(pthread_t thread, const char *name) {
    (void)thread, (void)name;
    return 0;
}

__attribute__((constructor)) static void catch_quit(void) {
    signal(SIGQUIT, _exit);
}
