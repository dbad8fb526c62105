/* Apriori (Agrawal and Srikant 1994): the driver with no filter, counting with bitsets. */
#include "classic/bitsets.h"

bool bk_apriori(bk_run *run) {
    bk_hooks hooks = {.begin = bk_bitsets_begin, .count = bk_bitsets_count, .find_pairs = bk_bitsets_find_pairs};
    return bk_run_levels(&(bk_levels){.run = run, .hooks = hooks, .infers = run->method->infer});
}
