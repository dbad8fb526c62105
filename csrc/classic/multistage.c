/* Multistage (Fang et al. 1998): PCY with further passes, each hashing only the pairs that are still possible. */
#include "classic/buckets.h"

bool bk_multistage(bk_run *run) {
    bk_buckets tables[BK_MAX_HASH_TABLES];
    uint32_t n_stages = run->method->n_tables;
    double n_buckets = bk_buckets_for_pairs(run);
    for (uint32_t stage = 0; stage < n_stages; stage++)
        if (!bk_buckets_open(run, stage, n_buckets, &tables[stage]) || !bk_hash_pairs(run, tables, stage, 1))
            return false;
    return bk_apriori_after_hashing(run, tables, n_stages);
}
