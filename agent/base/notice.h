/* One line on stderr. It can wait a second for a full pipe, so no event callback calls this. */
#ifndef JLOCKPROF_BASE_NOTICE_H
#define JLOCKPROF_BASE_NOTICE_H

#include "base/buffer.h"

/* Prints "jlockprof: " and the message, with control characters spelled out. */
void notice(const char *format, ...) PRINTF_LIKE(1);

#endif
