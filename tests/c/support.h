/* What the C tests share: checks, seeded baskets, fingerprints of results, and every way to set up a context. */
#include <basketry.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))

/* A failed check prints the text last given to `describe`. */
#define CHECK(condition) ((condition) ? (void)0 : fail(__FILE__, __LINE__, #condition))
#define OK(call) CHECK((call) == BK_OK)
_Noreturn void fail(const char *file, int line, const char *condition);
void describe(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The number of seeds to try: BASKETRY_SEEDS, or else `usual`. */
uint32_t n_seeds(uint32_t usual);
uint64_t mix(uint64_t value);
uint32_t below(uint64_t *state, uint32_t limit);

/* A set of items. Item i has the code i * stride, so that results come in every code width. */
typedef unsigned __int128 set;
enum { MAX_ITEMS = 128 };
#define ITEM(index) ((set)1 << (index))
uint32_t size_of(set items);

typedef struct sample {
    uint32_t n_baskets, n_items, stride, min_count;
    set *baskets;
    bk_transactions *transactions;
} sample;

typedef enum shape { TINY, DENSE, SPARSE, CLUSTERED, TALL, N_SHAPES } shape;
sample make_sample(shape kind, uint64_t seed);
void load_sample(sample *data);
void free_sample(sample *data);
set row_set(const sample *data, const bk_lists *lists, uint64_t row);

/* A copy of `lists` with offsets of its own, which the caller frees. `short_offsets` may be NULL. */
bk_lists with_long_offsets(bk_lists lists, const int32_t *short_offsets);
bk_lists side_of(const bk_rules *rules, int side);

/* Fingerprints of rows add up, so a sum stands for a result in any order. */
uint64_t itemset_fingerprint(set items, uint64_t count);
uint64_t rule_fingerprint(set antecedent, set consequent, uint64_t count, uint64_t antecedent_count,
                          uint64_t consequent_count);
uint64_t itemsets_fingerprint(const sample *data, const bk_itemsets *itemsets);
uint64_t rules_fingerprint(const sample *data, const bk_rules *rules);

/* Steps `settings`, which starts as zeros, through every supported tier and strategy, on one thread and split over
 * three. Returns false after the last. */
bool next_setup(bk_settings *settings);
const char *setup_name(const bk_settings *settings);
void print_tiers(void);
bk_context *open_context(const bk_settings *settings);
