/* Lists of Java packages and classes, such as "com.acme org.h2.Driver": one string, with a space between names. A
 * prefix stands for whole names, so com.acme covers com.acme.Shop but not com.acmecorp.Shop. NULL is an empty list. */
#ifndef JLOCKPROF_BASE_PREFIXES_H
#define JLOCKPROF_BASE_PREFIXES_H

#include "base/buffer.h"

#include <stdbool.h>

/* A part of a string. */
struct prefix {
    const char *text;
    size_t length;
};

/* Takes the first name off the list. False if there is none. */
bool prefixes_next(const char **list, struct prefix *prefix);
bool prefix_covers(struct prefix prefix, const char *class_name);
/* The length of the longest that covers the class, or 0. */
size_t prefixes_match(const char *list, const char *class_name);
bool prefixes_have(const char *list, struct prefix prefix);

/* Appends a name to a list, unless it is there. */
void prefixes_add(struct buffer *list, struct prefix prefix);
/* The same for each name in more that is not in except. */
void prefixes_add_all(struct buffer *list, const char *more, const char *except);

/* Appends the name that was typed as com.acme, com.acme., com.acme.* or com/acme. Returns NULL, or what is wrong. */
const char *prefix_parse(struct buffer *name, const char *typed);

#endif
