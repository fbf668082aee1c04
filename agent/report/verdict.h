/* The plain sentences at the top and the bottom of a report, drawn from its figures. Each ends in a newline. */
#ifndef JLOCKPROF_REPORT_VERDICT_H
#define JLOCKPROF_REPORT_VERDICT_H

#include "base/buffer.h"
#include "profile/profile.h"

typedef void sentence_writer(const struct profile *profile, struct buffer *out);

/* What to look at. */
sentence_writer verdict_write;
/* What was folded, lost or not measured. */
sentence_writer notes_write;

#endif
