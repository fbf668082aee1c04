/* The sections of the text report that follow its table. */
#ifndef JLOCKPROF_REPORT_TEXT_DETAIL_H
#define JLOCKPROF_REPORT_TEXT_DETAIL_H

#include "report/report.h"

enum { TEXT_COLUMNS = 100 };

struct text_page {
    const struct profile *profile;
    const struct report_settings *settings;
    struct buffer *out;
    struct arena arena;
};

void text_detail_site(struct text_page *page, size_t rank, const struct site *site);
void text_detail_unfinished(struct text_page *page);

#endif
