/* A published method visits every subset of a frequent itemset. Finding one long itemset first lets a hopeless job
 * be refused at once, where it would otherwise fill the memory or never end. */
#include <float.h>

#include "classic/query.h"
#include "data/sort.h"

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

/* The size of some frequent itemset: narrows the long rows to those with their commonest item while enough are
 * left, and counts the items that they all share. */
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
    uint32_t n_touched = 0, *tally = worker->tally;
    for (uint32_t row = 0; row < rows->n_rows; row++) {
        uint32_t n_ranks = bk_row_size(rows, row);
        if (n_ranks < possible - possible / 4) continue;
        live[n_live++] = row;
        for (uint32_t i = 0; i < n_ranks; i++) n_touched = bk_add_to_tally(worker, n_touched, bk_row(rows, row)[i], 1);
        if (!bk_pace(&worker->pacer, n_ranks)) return 0;
    }
    for (;;) {
        uint32_t best = 0, most = 0, n_left = 0;
        size = 0;
        for (uint32_t i = 0; i < n_touched; i++) {
            uint32_t rank = worker->touched[i];
            size += tally[rank] == n_live;
            if (tally[rank] < n_live && tally[rank] > most) most = tally[best = rank];
        }
        if (most < run->min_count) break;
        for (uint32_t i = 0; i < n_live; i++) {
            const uint32_t *ranks = bk_row(rows, live[i]);
            uint32_t n_ranks = bk_row_size(rows, live[i]), at = bk_lower_bound(ranks, n_ranks, best);
            if (at < n_ranks && ranks[at] == best)
                live[n_left++] = live[i];
            else
                while (n_ranks) tally[ranks[--n_ranks]]--;
        }
        if (!bk_pace(&worker->pacer, 4 * (uint64_t)n_live + n_touched)) return 0;
        n_live = n_left;
    }
    for (uint32_t i = 0; i < n_touched; i++) tally[worker->touched[i]] = 0;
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
        return bk_fail(run->context, BK_TOO_LARGE,
                       "an itemset of %u items is frequent, which has too many subsets to visit",
                       n_items + run->fixed.n_items);
    return bk_running(run->context) && bk_would_fit(run->context, stored * BYTES_PER_ITEMSET);
}
