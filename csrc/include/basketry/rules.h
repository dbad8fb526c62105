/* Part of basketry.h: association rules. */

enum { BK_ANTECEDENT = 1, BK_CONSEQUENT = 2 };

/* A threshold holds when the correctly rounded quotient of counts reaches it. */
typedef struct bk_rule_query {
    double min_confidence;
    double min_lift;
    uint32_t max_consequent; /* 0: no limit */
    const uint8_t *sides;    /* per item, the sides it may take as BK_ANTECEDENT | BK_CONSEQUENT; NULL: any */
} bk_rule_query;

typedef struct bk_rules {
    bk_lists antecedents, consequents;
    int64_t *counts;
    uint32_t *antecedent_counts, *consequent_counts;
} bk_rules;
