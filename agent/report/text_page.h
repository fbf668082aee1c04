/* What the parts of the text report share. */
#ifndef JLOCKPROF_REPORT_TEXT_PAGE_H
#define JLOCKPROF_REPORT_TEXT_PAGE_H

#include "profile/locks.h"
#include "report/report.h"

enum { TEXT_COLUMNS = 100, TEXT_FRAME_INDENT = 10 };

struct text_page {
    const struct profile *profile;
    const struct report_settings *settings;
    struct buffer *out;
    struct arena arena;
};

/* The section for one row of the table. */
void text_lock(struct text_page *page, size_t rank, const struct lock *lock);
/* The "Held by" part of it. */
void text_holders(struct text_page *page, const struct site *sum);
void text_deadlocks(struct text_page *page);
void text_unfinished(struct text_page *page);

/* A whole percentage, filling the indent before a frame. */
void text_share(struct buffer *out, uint64_t part, uint64_t whole);

#endif
