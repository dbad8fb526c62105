/* A job's extra threads. They start with its first parallel step and end with it, so there is no pool to break in a
 * forked child. Between steps they spin briefly, because waking an idle CPU takes longer than many steps do. */
#ifndef BK_BASE_CREW_H
#define BK_BASE_CREW_H

#include "base/context.h"

enum { BK_MAX_WORKERS = 256 };

void bk_crew_dismiss(bk_context *context);

#endif
