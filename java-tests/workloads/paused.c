/* An agent that keeps the JVM early in its start-up until a byte arrives on stdin. Meanwhile SIGQUIT would end it. */
#include <jvmti.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
    (void)vm, (void)options, (void)reserved;
    struct sigaction before;
    sigaction(SIGQUIT, &(struct sigaction){.sa_handler = _exit}, &before);
    fputs("paused\n", stderr);
    char byte;
    return read(STDIN_FILENO, &byte, 1) == 1 && sigaction(SIGQUIT, &before, NULL) == 0 ? JNI_OK : JNI_ERR;
}
