/* Usage: embedder LIBJVM none|before|after [JVM_OPTION]
 * A server that ends on SIGQUIT, with HotSpot loaded. It creates no JVM, or installs its handler before or after
 * creating one. It answers each line on stdin with "done". */
#define _GNU_SOURCE

#include <dlfcn.h>
#include <jni.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

typedef jint create_java_vm(JavaVM **vm, void **jni, void *arguments);

int main(int count, char **words) {
    void *library = count >= 3 ? dlopen(words[1], RTLD_NOW | RTLD_GLOBAL) : NULL;
    if (library == NULL)
        return 1;
    /* The JVM that runs the tests passes the signal on blocked. */
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGQUIT, _exit);
    if (strcmp(words[2], "none") != 0) {
        JavaVM *vm;
        void *jni;
        JavaVMOption option = {.optionString = words[3]};
        JavaVMInitArgs arguments = {.version = JNI_VERSION_1_8, .nOptions = count > 3, .options = &option};
        if (((create_java_vm *)dlsym(library, "JNI_CreateJavaVM"))(&vm, &jni, &arguments) != JNI_OK)
            return 1;
    }
    if (strcmp(words[2], "after") == 0)
        signal(SIGQUIT, _exit);
    for (char line[64]; fgets(line, sizeof line, stdin) != NULL; fflush(stdout))
        puts("done");
    _exit(0);
}
