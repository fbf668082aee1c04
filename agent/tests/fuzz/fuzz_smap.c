/* Source maps: any bytes give no place, or one whose file is in the map. */
#include "classfile/smap.h"
#include "tests/fuzz/properties.h"

#include <stdlib.h>
#include <string.h>

static void check_place(const char *smap, struct smap_place place) {
    require(place.file == NULL || (place.line > 0 && place.file_length > 0 && place.file >= smap &&
                                   place.file + place.file_length <= smap + strlen(smap)));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const int32_t lines[] = {0, 1, 28, 29, 65535};
    char *smap = fuzz_string(data, size);
    struct smap_line found;
    for (size_t i = 0; i < sizeof lines / sizeof *lines && smap_find(smap, lines[i], &found); i++) {
        check_place(smap, found.source);
        check_place(smap, found.call);
    }
    free(smap);
    return 0;
}
