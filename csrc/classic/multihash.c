/* Multihash (Fang et al. 1998): the first pass fills several tables, which share the room of PCY's one. */
#include "classic/buckets.h"

bool bk_multihash(bk_run *run) {
    bk_buckets tables[BK_MAX_HASH_TABLES];
    uint32_t n_tables = run->method->n_tables;
    double n_buckets = bk_buckets_for_pairs(run) / n_tables;
    for (uint32_t index = 0; index < n_tables; index++)
        if (!bk_buckets_open(run, index, n_buckets, &tables[index])) return false;
    return bk_hash_pairs(run, tables, 0, n_tables) && bk_apriori_after_hashing(run, tables, n_tables);
}
