/* Stands in for a JVM on musl, of which Debian has none: HotSpot's attach socket in front of musl's own dlopen. Its
 * file must be called libjvm.so. Built with -DAGENT, it is the agent, which refuses each request with the number of
 * requests that this copy of it has had. */
#include <dlfcn.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#ifdef AGENT

void obey(const char *options) {
    static int requests;
    char path[1024];
    const char *folder = strchr(options, '=') + 1;
    snprintf(path, sizeof path, "%.*s/reply", (int)strcspn(folder, ","), folder);
    FILE *reply = fopen(path, "w");
    fprintf(reply, "request %d", ++requests);
    fclose(reply);
}

#else

static void serve(int connection) {
    enum { LIBRARY = 2, OPTIONS = 4, WORDS };
    char words[WORDS][1024];
    for (int i = 0; i < WORDS; i++)
        for (char *next = words[i]; read(connection, next, 1) == 1 && *next != '\0';)
            next++;
    void *library = dlopen(words[LIBRARY], RTLD_LAZY);
    if (library != NULL)
        ((void (*)(const char *))dlsym(library, "obey"))(words[OPTIONS]);
    dprintf(connection, library != NULL ? "0\nreturn code: -1\n" : "-1\n");
    close(connection);
}

int main(void) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "/tmp/.java_pid%d", getpid());
    int listener = socket(AF_UNIX, SOCK_STREAM, 0);
    if (bind(listener, (struct sockaddr *)&address, sizeof address) != 0 || listen(listener, 1) != 0)
        return 1;
    dprintf(STDOUT_FILENO, "listening\n");
    /* Until stdin is closed. */
    struct pollfd waits[] = {{STDIN_FILENO, POLLIN, 0}, {listener, POLLIN, 0}};
    while (poll(waits, 2, -1) > 0 && waits[0].revents == 0)
        serve(accept(listener, NULL, NULL));
    return 0;
}

#endif
