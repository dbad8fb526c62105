/* A published method visits every subset of a frequent itemset. Finding one long itemset first lets a hopeless job
 * be refused at once, where it would otherwise fill the memory or never end. */
#include <float.h>

#include "classic/layer.h"

/* No shorter itemset has enough subsets to matter. */
enum { SHORTEST_THREAT = 24, BYTES_PER_ITEMSET = 16 };

/* Days of work on a fast machine. */
static const double MOST_VISITS = 1e14;

/* The size that `min_count` rows reach. */
static uint32_t longest_possible(bk_run *run, uint32_t *n_of_size) {
    for (uint64_t row = 0; row < run->rows.n_rows; row++) n_of_size[bk_row_size(&run->rows, row)]++;
    uint32_t size = run->longest;
    for (uint64_t n_rows = 0; size && (n_rows += n_of_size[size]) < run->min_count;) size--;
    return size;
}

/* The size of some frequent itemset: among the long rows, follows the commonest next item while enough agree. */
static uint32_t find_long_itemset(bk_run *run) {
    bk_worker *worker = run->workers;
    const bk_lists *rows = &run->rows;
    uint32_t *n_of_size = BK_NEW_ZEROED(run->context, uint32_t, run->longest + 1);
    if (!n_of_size) return 0;
    uint32_t possible = longest_possible(run, n_of_size), n_live = 0, size = 0;
    bk_free(run->context, n_of_size);
    if (possible < SHORTEST_THREAT) return 0;
    if (run->min_count == 1) return possible;

    uint32_t *live = BK_NEW(run->context, uint32_t, rows->n_rows);
    if (!live) return 0;
    for (uint32_t row = 0; row < rows->n_rows; row++)
        if (bk_row_size(rows, row) >= possible - possible / 4) live[n_live++] = row;
    for (; n_live >= run->min_count && bk_tick(worker, n_live); size++) {
        uint32_t n_touched = 0, best = 0, most = 0, n_left = 0;
        for (uint32_t i = 0; i < n_live; i++)
            if (bk_row_size(rows, live[i]) > size) n_touched = bk_add_to_tally(worker, n_touched, bk_row(rows, live[i])[size], 1);
        for (uint32_t i = 0; i < n_touched; worker->tally[worker->touched[i++]] = 0)
            if (worker->tally[worker->touched[i]] > most) most = worker->tally[best = worker->touched[i]];
        if (most < run->min_count) break;
        for (uint32_t i = 0; i < n_live; i++)
            if (bk_row_size(rows, live[i]) > size && bk_row(rows, live[i])[size] == best) live[n_left++] = live[i];
        n_live = n_left;
    }
    bk_free(run->context, live);
    return size;
}

bool bk_check_feasible(bk_run *run, bk_sink_mode mode, uint32_t min_size) {
    if (run->longest < SHORTEST_THREAT) return true;
    uint32_t n_items = find_long_itemset(run);
    double ways = 1, passed_over = 0, delivered = 0;
    for (uint32_t size = 1; size <= BK_MIN(n_items, run->max_size); size++) {
        ways = ways * (n_items - size + 1) / size;
        *(size + run->fixed.n_items < min_size ? &passed_over : &delivered) += ways;
    }
    bk_algorithm algorithm = run->method->algorithm;
    bool reports_families = algorithm == BK_FPGROWTH || algorithm == BK_FROM_CLOSED;
    bool keeps_levels = !reports_families && algorithm != BK_CTPRO;
    double stored = (keeps_levels ? passed_over + delivered : 0) + (mode == BK_SINK_COLLECT ? delivered : 0);
    double awaited = passed_over + (mode == BK_SINK_STREAM ? 0 : delivered);
    if (awaited > (reports_families ? DBL_MAX : MOST_VISITS))
        return bk_fail(run->context, BK_TOO_LARGE, "an itemset of %u items is frequent, which has too many subsets to visit",
                       n_items + run->fixed.n_items);
    return bk_running(run->context) && bk_would_fit(run->context, stored * BYTES_PER_ITEMSET);
}
