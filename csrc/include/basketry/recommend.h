/* Part of basketry.h: applying rules to new baskets. */

/* Immutable, so any number of jobs may use it at once. */
typedef struct bk_recommender bk_recommender;

/* Indexes the `n_rules` rows in `rows`, which are ordered from the best rule to the worst. Codes are below `n_items`.
 * Items that exclude each other, such as the values of one column, share a group in `group_of_item`, also below
 * `n_items`. With NULL each item is its own group. */
BK_API bk_status bk_recommender_create(bk_context *context, const bk_lists *antecedents, const bk_lists *consequents,
                                       const int64_t *rows, uint64_t n_rules, uint32_t n_items,
                                       const uint32_t *group_of_item, bk_recommender **out);
BK_API void bk_recommender_destroy(bk_recommender *recommender);

typedef struct bk_recommendations {
    bk_lists items; /* per basket, best first */
    int64_t *rows;  /* for each of those items, the row of the rule behind it */
} bk_recommendations;

BK_API void bk_recommendations_release(bk_recommendations *recommendations);

/* A rule fires when the basket holds its whole antecedent. Each basket gets the `k` consequent items with the best
 * firing rules: at most one of a group, and none of a group that the basket has. `settled` may be NULL, or lists for
 * each basket items that only rule out their groups. On success the caller owns `out`. */
BK_API bk_status bk_recommend(bk_context *context, const bk_recommender *recommender, const bk_lists *baskets,
                              const bk_lists *settled, uint32_t k, bk_recommendations *out);
