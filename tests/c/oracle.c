#include "oracle.h"

uint32_t count_of(const sample *data, set items) {
    uint32_t count = 0;
    for (uint32_t row = 0; row < data->n_baskets; row++) count += (data->baskets[row] & items) == items;
    return count;
}

static set lowest(set items) { return items & -items; }

static int compare_sets(const void *left, const void *right) {
    set a = *(const set *)left, b = *(const set *)right;
    if (size_of(a) != size_of(b)) return size_of(a) < size_of(b) ? -1 : 1;
    return a == b ? 0 : a & lowest(a ^ b) ? -1 : 1;
}

static int compare_rows(const void *left, const void *right) {
    const counted *a = left, *b = right;
    return a->count != b->count ? (a->count > b->count ? -1 : 1) : compare_sets(&a->items, &b->items);
}

static void visit(const sample *data, set items, uint32_t count, answer *found) {
    uint32_t extended[MAX_ITEMS] = {0}, most = 0;
    for (uint32_t row = 0; row < data->n_baskets; row++)
        if ((data->baskets[row] & items) == items)
            for (set rest = data->baskets[row] & ~items; rest; rest &= rest - 1) extended[size_of(lowest(rest) - 1)]++;
    for (uint32_t item = 0; item < data->n_items; item++) {
        if (extended[item] > most) most = extended[item];
        if (ITEM(item) > items && extended[item] >= data->min_count)
            visit(data, items | ITEM(item), extended[item], found);
    }
    if (!items) return;
    bool is_generator = true;
    for (set rest = items; rest; rest &= rest - 1) is_generator &= count_of(data, items ^ lowest(rest)) > count;
    if (found->n_rows % 1024 == 0) found->rows = realloc(found->rows, (found->n_rows + 1024) * sizeof(counted));
    found->rows[found->n_rows++] = (counted){items, count, {true, most < count, most < data->min_count, is_generator}};
}

answer frequent_itemsets(const sample *data) {
    answer found = {0};
    visit(data, 0, data->n_baskets, &found);
    if (found.n_rows) qsort(found.rows, found.n_rows, sizeof(counted), compare_rows);
    return found;
}

static set as_set(const sample *data, bk_items items) {
    return row_set(data, &(bk_lists){1, (int64_t[]){0, items.n_items}, (void *)items.items, sizeof(uint32_t)}, 0);
}

answer select_itemsets(const sample *data, answer all, const bk_query *query) {
    answer selected = {calloc(all.n_rows + 1, sizeof(counted)), 0};
    set containing = as_set(data, query->containing), excluding = as_set(data, query->excluding);
    for (size_t row = 0; row < all.n_rows; row++) {
        set items = all.rows[row].items;
        if (all.rows[row].is_kind[query->kind] && size_of(items) >= query->min_size && !(items & excluding) &&
            (!query->max_size || size_of(items) <= query->max_size) && (items & containing) == containing)
            selected.rows[selected.n_rows++] = all.rows[row];
    }
    return selected;
}

static uint64_t known_count(answer by_items, set items) {
    return ((counted *)bsearch(&items, by_items.rows, by_items.n_rows, sizeof(counted), compare_sets))->count;
}

uint64_t expected_rules(const sample *data, answer all, answer selected, const bk_rule_query *query, uint64_t k) {
    answer by_items = select_itemsets(data, all, &(bk_query){0});
    qsort(by_items.rows, by_items.n_rows, sizeof(counted), compare_sets);
    uint64_t sum = 0;
    for (size_t row = 0; row < selected.n_rows; row++) {
        set items = selected.rows[row].items, *parts = calloc((size_t)1 << size_of(items), sizeof(set));
        size_t n_parts = 0;
        for (set part = (items - 1) & items; part; part = (part - 1) & items)
            if (!query->max_consequent || size_of(part) <= query->max_consequent) parts[n_parts++] = part;
        qsort(parts, n_parts, sizeof(set), compare_sets);
        for (size_t i = 0; i < n_parts && k; i++) {
            uint64_t xy = selected.rows[row].count, x = known_count(by_items, items ^ parts[i]);
            uint64_t y = known_count(by_items, parts[i]);
            if ((double)xy / (double)x < query->min_confidence) continue;
            if ((double)(xy * data->n_baskets) / (double)(x * y) < query->min_lift) continue;
            sum += rule_fingerprint(items ^ parts[i], parts[i], xy, x, y);
            k--;
        }
        free(parts);
    }
    free(by_items.rows);
    return sum;
}
