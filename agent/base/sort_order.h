/* The orders that `sort=` names. Options parse it and reports obey it. */
#ifndef JLOCKPROF_BASE_SORT_ORDER_H
#define JLOCKPROF_BASE_SORT_ORDER_H

enum sort_order { SORT_TOTAL, SORT_MAX, SORT_COUNT, SORT_P99 };

#define SORT_ORDER_NAMES "total|max|count|p99"

#endif
