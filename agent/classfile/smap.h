/* Source maps (JSR 45), from a class's SourceDebugExtension. Kotlin gives inlined code line numbers past the end of the
 * file, and only the map says what they stand for. Any text is safe to pass. */
#ifndef JLOCKPROF_CLASSFILE_SMAP_H
#define JLOCKPROF_CLASSFILE_SMAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct smap_place {
    const char *file; /* points into the map, and is not terminated. NULL if there is no such place */
    size_t file_length;
    int32_t line;
};

struct smap_line {
    struct smap_place source; /* none for code that the compiler made up */
    struct smap_place call;   /* for inlined code, the call in the class's own source; if the map has it */
};

/* False if the class's own line stands: this is no source map, or one of generated Java, such as a JSP's, whose lines
 * exist and are what stack traces show. */
bool smap_find(const char *smap, int32_t line, struct smap_line *found);

#endif
