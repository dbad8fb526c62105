/* Part of basketry.h: the passes over a decision matrix that entropy weights and TOPSIS need.
 * Results are the same for every thread count. */

/* Row r holds values[r * stride]. With v that value, the row's merit is (v - worst) / (best - worst), or best / v if
 * `reciprocal`, and must lie in [0, 1]. If `best` equals `worst`, every merit is 1. */
typedef struct bk_criterion {
    const double *values;
    int64_t stride;
    double worst, best;
    bool reciprocal;
} bk_criterion;

/* Both ends are NaN if a value is NaN or infinite. */
typedef struct bk_range {
    double lowest, highest;
} bk_range;

typedef struct bk_merit_sums {
    double merit, squared, merit_log_merit;
} bk_merit_sums;

/* Each fills one `out` per criterion. The ranges are those of the values, so `worst` and `best` may still be unset. */
BK_API bk_status bk_criteria_ranges(bk_context *context, const bk_criterion *criteria, uint32_t n_criteria,
                                    uint64_t n_rows, bk_range *out);
BK_API bk_status bk_criteria_sums(bk_context *context, const bk_criterion *criteria, uint32_t n_criteria,
                                  uint64_t n_rows, bk_merit_sums *out);

/* Per row, D- / (D+ + D-), or 0.5 for 0 / 0. With merits scaled by `weights`, D+ is the distance to a merit of 1 in
 * every criterion and D- that to `lowest_merits`. The caller frees `out` with bk_release. */
BK_API bk_status bk_closeness(bk_context *context, const bk_criterion *criteria, uint32_t n_criteria, uint64_t n_rows,
                              const double *weights, const double *lowest_merits, double **out);
