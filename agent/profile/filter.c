#include "profile/filter.h"

#include "base/text.h"

bool filter_matches(const char *pattern, const char *text) {
    /* Each piece between stars takes its first occurrence, which leaves the most text for the others. */
    for (size_t matched = 0; pattern[matched] != '\0';) {
        if (pattern[matched] == '*') {
            pattern += matched + 1;
            text += matched;
            matched = 0;
        } else if (text[matched] == '\0') {
            return false;
        } else if (text_lower(text[matched]) == text_lower(pattern[matched])) {
            matched++;
        } else {
            text++;
            matched = 0;
        }
    }
    return true;
}

struct filter {
    const char *pattern;
    struct buffer text;
    ARRAY(struct site_key) kept; /* in order */
};

static bool frame_matches(struct filter *filter, const struct frame *frame) {
    buffer_clear(&filter->text);
    buffer_format(&filter->text, "%s.%s(%s", frame->class_name, frame->method, frame->file != NULL ? frame->file : "");
    if (frame->line != LINE_UNKNOWN)
        buffer_format(&filter->text, ":%d", (int)frame->line);
    buffer_char(&filter->text, ')');
    return filter_matches(filter->pattern, buffer_string(&filter->text));
}

static bool key_matches(struct filter *filter, const struct site_key *key) {
    return filter_matches(filter->pattern, key->monitor_class) || frame_matches(filter, key->frame);
}

static bool site_matches(struct filter *filter, const struct site *site) {
    if (key_matches(filter, &site->key) || (site->field != NULL && filter_matches(filter->pattern, site->field)))
        return true;
    for (size_t i = 0; i < site->stacks.count; i++) {
        const struct stack *stack = site->stacks.items[i].stack;
        for (size_t j = 0; stack != NULL && j < stack->depth; j++)
            if (frame_matches(filter, stack->frames[j]))
                return true;
    }
    return false;
}

static int by_key(const void *a, const void *b) {
    return site_key_compare(a, b);
}

static bool wait_stays(struct filter *filter, const struct thread_wait *wait) {
    return key_matches(filter, &wait->site) ||
           bsearch(&wait->site, filter->kept.items, filter->kept.count, sizeof wait->site, by_key) != NULL;
}

static bool deadlock_stays(struct filter *filter, const struct deadlock *deadlock) {
    for (size_t i = 0; i < deadlock->threads.count; i++)
        if (wait_stays(filter, &deadlock->threads.items[i]))
            return true;
    return false;
}

#define KEEP(array, stays)                                \
    do {                                                  \
        size_t kept = 0;                                  \
        for (size_t i = 0; i < (array).count; i++)        \
            if (stays(&filter, &(array).items[i]))        \
                (array).items[kept++] = (array).items[i]; \
        (array).count = kept;                             \
    } while (0)

void filter_profile(struct profile *profile, const char *pattern) {
    struct filter filter = {.pattern = pattern};
    KEEP(profile->sites, site_matches);
    ARRAY_TAKE(&profile->arena, filter.kept, profile->sites.count);
    if (filter.kept.items != NULL) {
        for (size_t i = 0; i < filter.kept.count; i++)
            filter.kept.items[i] = profile->sites.items[i].key;
        ARRAY_SORT(filter.kept, by_key);
        KEEP(profile->unfinished, wait_stays);
        KEEP(profile->deadlocks, deadlock_stays);
    }
    profile->arena.failed |= buffer_finish(&filter.text) != 0;
}
