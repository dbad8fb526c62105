/* Part of basketry.h: the passes over a decision matrix that entropy weights and TOPSIS need.
 * Results are the same for every thread count. */

/* Row r holds values[r * stride], and `worst` and `best` are the extremes of those. A value v has the merit
 * (v - worst) / (best - worst) if `by_range`. Otherwise no value may be negative, and it is v / best, or best / v where
 * less is better. If `best` equals `worst`, every merit is 1. */
typedef struct bk_criterion {
    const double *values;
    int64_t stride;
    double worst, best;
    bool by_range;
} bk_criterion;

/* A NaN among the values makes `highest` infinite. */
typedef struct bk_range {
    double lowest, highest;
} bk_range;

typedef struct bk_merit_sums {
    double merit, squared, merit_log_merit;
    bk_range range; /* of the values, so a caller that can guess the scales needs no pass for it */
} bk_merit_sums;

/* Each fills one `out` per criterion. The ranges are those of the values, so `worst` and `best` may still be unset. */
BK_API bk_status bk_criteria_ranges(bk_context *context, const bk_criterion *criteria, uint32_t n_criteria,
                                    uint64_t n_rows, bk_range *out);
BK_API bk_status bk_criteria_sums(bk_context *context, const bk_criterion *criteria, uint32_t n_criteria,
                                  uint64_t n_rows, bk_merit_sums *out);

/* Per row, D- / (D+ + D-), or 0.5 for 0 / 0. With merits scaled by `weights`, D+ is the distance to the best of every
 * criterion and D- that to the worst. The caller frees `out` with bk_release. */
BK_API bk_status bk_closeness(bk_context *context, const bk_criterion *criteria, uint32_t n_criteria, uint64_t n_rows,
                              const double *weights, double **out);
