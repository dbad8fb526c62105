/* Hash tables that keep a count per bucket and no itemsets. An itemset whose bucket stays below the threshold cannot
 * be frequent. PCY, multistage, multihash and DHP differ in what they hash and when. */
#ifndef BK_CLASSIC_BUCKETS_H
#define BK_CLASSIC_BUCKETS_H

#include "classic/levels.h"

typedef struct bk_buckets {
    uint32_t n_buckets;
    bk_hash hash;
    uint64_t base, salt;
    uint32_t ceiling;         /* counts stop here, which spares threads from fighting over popular buckets */
    _Atomic uint32_t *counts; /* while it is filled */
    uint64_t *frequent;       /* a bit per bucket once it is closed */
} bk_buckets;

/* Opens the method's table number `index`. Unless its size is set, it gets about `wanted` buckets. */
bool bk_buckets_open(bk_run *run, uint32_t index, double wanted, bk_buckets *out);

/* A size at which the pairs of a first pass leave most buckets infrequent. */
double bk_buckets_for_pairs(const bk_run *run);

/* Reduces the counts to a bitmap. `size` is that of the itemsets hashed. */
bool bk_buckets_close(bk_run *run, bk_buckets *table, uint32_t size);

static inline void bk_buckets_add(bk_buckets *table, uint32_t bucket) {
    if (atomic_load_explicit(&table->counts[bucket], memory_order_relaxed) < table->ceiling)
        atomic_fetch_add_explicit(&table->counts[bucket], 1, memory_order_relaxed);
}

static inline bool bk_bucket_is_frequent(const bk_buckets *table, uint32_t bucket) {
    return table->frequent[bucket / 64] >> bucket % 64 & 1;
}

/* One pass over the data, which fills and closes `n_new` open tables that follow `n_closed` closed ones. The first
 * pass hashes every pair. A later one hashes the pairs of frequent items that all closed tables let through. */
bool bk_hash_pairs(bk_run *run, bk_buckets *tables, uint32_t n_closed, uint32_t n_new);

/* Apriori in which a pair is a candidate only if its bucket is frequent in each of the closed tables. */
bool bk_apriori_after_hashing(bk_run *run, const bk_buckets *tables, uint32_t n_tables);

#endif
