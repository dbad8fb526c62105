#ifndef BK_ENGINE_TUNING_H
#define BK_ENGINE_TUNING_H
#include <stdlib.h>
#define TUNE(name, value) (__extension__({ static int known; static double v; if (BK_UNLIKELY(!known)) { const char *e = getenv(#name); v = e ? atof(e) : value; known = 1; } v; }))
enum {
    BK_MAX_TABLE_ITEMS = 15,
    BK_MAX_CLOSED_TABLE_ITEMS = 12,
    BK_WORK_PER_POLL = 1 << 16,
    BK_ROOT_BATCHES_PER_WORKER = 64,
};
#endif
