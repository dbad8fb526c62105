/* Streams the closed itemsets of five baskets, then collects their rules. */
#include <basketry.h>
#include <stdio.h>

enum { BREAD, BUTTER, JAM, MILK, N_ITEMS };
static const char *const LABELS[] = {"bread", "butter", "jam", "milk"};

static void print_row(const bk_lists *lists, uint64_t row) {
    for (int64_t at = lists->offsets[row]; at < lists->offsets[row + 1]; at++)
        printf("%s ", LABELS[bk_lists_code(lists, at)]);
}

static bool print_batch(void *stream, const bk_itemsets *batch) {
    for (uint64_t row = 0; row < batch->items.n_rows; row++) {
        print_row(&batch->items, row);
        printf("(%lld)\n", (long long)batch->counts[row]);
    }
    return !ferror(stream); /* false cancels the job */
}

static bk_status print_patterns(bk_context *context, const bk_transactions *baskets) {
    bk_status status =
        bk_stream_itemsets(context, baskets, &(bk_query){.min_count = 2, .kind = BK_CLOSED}, print_batch, stdout);
    if (status != BK_OK) return status;

    bk_rules rules; /* left empty by a failure */
    status =
        bk_mine_rules(context, baskets, &(bk_query){.min_count = 2}, &(bk_rule_query){.min_confidence = 1}, &rules);
    for (uint64_t row = 0; row < rules.antecedents.n_rows; row++) {
        print_row(&rules.antecedents, row);
        printf("-> ");
        print_row(&rules.consequents, row);
        printf("(%lld of %u)\n", (long long)rules.counts[row], rules.antecedent_counts[row]);
    }
    bk_rules_release(&rules);
    return status;
}

int main(void) {
    uint32_t codes[] = {BREAD, BUTTER, JAM, BREAD, BUTTER, BREAD, JAM, MILK, MILK, BREAD, BUTTER, MILK};
    int64_t offsets[] = {0, 3, 5, 8, 9, 12};
    bk_lists lists = {.n_rows = 5, .offsets = offsets, .codes = codes, .code_width = sizeof *codes};

    bk_context *context;
    if (bk_context_create(&(bk_settings){.threads = 2, .memory_limit = 100 << 20}, &context) != BK_OK) return 1;
    bk_transactions *baskets;
    bk_status status = bk_transactions_create(context, &lists, N_ITEMS, NULL, N_ITEMS, &baskets);
    if (status == BK_OK) status = print_patterns(context, baskets);
    if (status != BK_OK) fprintf(stderr, "%s\n", bk_context_message(context));
    bk_transactions_destroy(baskets);
    bk_context_destroy(context);
    return status != BK_OK;
}
