/* The loops behind bk_measure_ratios, compiled for each instruction set. */
#ifndef BK_RULES_MEASURES_H
#define BK_RULES_MEASURES_H

#include "kernels/tiers.h"

/* Fills the rows from `start` up to `stop` of each column of `out`. */
BK_DECLARE_TIERED(void, bk_fill_ratios, (bk_rule_counts rules, uint64_t start, uint64_t stop, double *out));

#endif
