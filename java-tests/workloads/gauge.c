/* An agent that writes the bytes that its process has from malloc to the file named in its options. Unlike the resident
 * size, that figure does not move with the Java heap, and it includes memory that was never touched. */
#include <jvmti.h>
#include <malloc.h>
#include <stdio.h>

static long long malloc_bytes(void) {
#if defined __GLIBC__ && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 33)
    struct mallinfo2 info = mallinfo2();
    return (long long)(info.uordblks + info.hblkhd);
#else
    return -1;
#endif
}

JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *java, char *path, void *reserved) {
    (void)java;
    (void)reserved;
    FILE *file = fopen(path, "w");
    if (file == NULL)
        return JNI_ERR;
    fprintf(file, "%lld", malloc_bytes());
    return fclose(file) == 0 ? JNI_OK : JNI_ERR;
}
