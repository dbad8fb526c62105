/* PCY (Park, Chen and Yu 1995): the first pass also hashes every pair into one table. */
#include "classic/buckets.h"

bool bk_pcy(bk_run *run) {
    bk_buckets table;
    return bk_buckets_open(run, 0, bk_buckets_for_pairs(run), &table) && bk_hash_pairs(run, &table, 0, 1) &&
           bk_apriori_after_hashing(run, &table, 1);
}
