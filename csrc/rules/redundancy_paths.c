#include "base/memory.h"
#include "base/tasks.h"
#include "data/item_ranks.h"
#include "data/sort.h"
#include "rules/redundancy_tree.h"

enum { SAMPLED_CODES = 1 << 16, RULES_PER_TASK = 1024, NANOSECONDS_PER_RULE = 30 };

typedef struct spelling {
    const bk_rules *rules;
    const uint32_t *ranks; /* by item */
    uint32_t *scratch;
    size_t scratch_per_worker;
    bk_lists paths;
} spelling;

/* Any order of symbols is sound, so a sample of the antecedents will do. */
static const uint32_t *rank_by_use(bk_context *context, const bk_lists *antecedents, uint32_t n_items) {
    uint32_t *uses = BK_NEW_ZEROED(context, uint32_t, n_items);
    if (!uses) return NULL;
    int64_t first = antecedents->offsets[0], end = antecedents->offsets[antecedents->n_rows];
    for (int64_t at = first; at < end; at += ((end - first) / SAMPLED_CODES) | 1)
        uses[bk_code_at(antecedents->codes, antecedents->code_width, (uint64_t)at)]++;
    bk_ranking ranking;
    return bk_rank_items(context, uses, n_items, 0, &ranking) ? ranking.rank_of_item : NULL;
}

/* Every path has an arrow and an end beside its items. */
static uint64_t path_start(const bk_rules *rules, uint64_t rule) {
    const int64_t *left = rules->antecedents.offsets, *right = rules->consequents.offsets;
    return (uint64_t)(left[rule] - left[0] + right[rule] - right[0]) + 2 * rule;
}

static void spell_rules(void *state, uint64_t task, uint32_t worker) {
    const spelling *job = state;
    const bk_lists paths = job->paths;
    uint32_t *items = job->scratch + worker * job->scratch_per_worker, width = paths.code_width;
    uint64_t rule = task * RULES_PER_TASK, at = path_start(job->rules, rule);
    for (uint64_t end = BK_MIN(rule + RULES_PER_TASK, paths.n_rows); rule < end; rule++) {
        for (uint32_t i = 0, size = bk_read_row(&job->rules->consequents, rule, items); i < size; i++)
            bk_set_code(paths.codes, width, at++, job->ranks[items[i]] + BK_FIRST_ITEM);
        bk_set_code(paths.codes, width, at++, BK_ARROW);
        uint64_t common = 0;
        uint32_t n_rare = 0;
        for (uint32_t i = 0, size = bk_read_row(&job->rules->antecedents, rule, items); i < size; i++) {
            uint32_t symbol = items[n_rare] = job->ranks[items[i]] + BK_FIRST_ITEM;
            common |= (uint64_t)(symbol < BK_COMMON_SYMBOLS) << (63 - symbol % BK_COMMON_SYMBOLS);
            n_rare += symbol >= BK_COMMON_SYMBOLS;
        }
        if (n_rare > 1) bk_sort_codes(items, n_rare);
        while (n_rare) bk_set_code(paths.codes, width, at++, items[--n_rare]);
        for (; common; common &= common - 1)
            bk_set_code(paths.codes, width, at++, 63 - (uint32_t)__builtin_ctzll(common));
        bk_set_code(paths.codes, width, at++, BK_PATH_END);
        paths.offsets[rule + 1] = (int64_t)at;
    }
}

bool bk_spell_paths(bk_context *context, const bk_rules *rules, uint32_t n_items, uint32_t longest, bk_lists *out) {
    uint64_t n_rules = rules->antecedents.n_rows;
    uint32_t n_workers = bk_workers_for(context, (double)n_rules * NANOSECONDS_PER_RULE);
    if (!bk_lists_alloc(context, n_rules, path_start(rules, n_rules), bk_code_width(n_items + BK_FIRST_ITEM), out))
        return false;
    /* The padding keeps workers off each other's cache lines. */
    spelling job = {rules, rank_by_use(context, &rules->antecedents, n_items), NULL, (size_t)longest + 32, *out};
    job.scratch = BK_NEW(context, uint32_t, n_workers * job.scratch_per_worker);
    return bk_running(context) &&
           bk_run_tasks(context, n_workers, (n_rules + RULES_PER_TASK - 1) / RULES_PER_TASK, spell_rules, &job);
}
