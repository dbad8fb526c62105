/* Prefix projection (Pei et al. 2001), with rows copied at each node so that infrequent items drop out. */
#include "data/lists.h"
#include "data/sort.h"
#include "sequences/search.h"

/* Sweeping the counters costs about this many times less per item than scanning the rows does per entry. */
enum { SWEEP_ADVANTAGE = 4 };

/* The entries at which the step's element is matched are those with its item and this flag. */
static inline uint32_t flag_of(uint32_t step) { return bk_step_opens(step) ? BK_LATER : BK_BESIDE; }

static inline bool matches_step(uint32_t entry, uint32_t step) {
    return bk_entry_item(entry) == bk_step_item(step) && (entry & flag_of(step));
}

static inline const uint32_t *count_single_items(const uint32_t *at, uint32_t *restrict later_counts) {
    for (uint32_t entry; !bk_is_end(entry = *at); at++) later_counts[bk_entry_item(entry)] += entry & BK_LAST;
    return at;
}

static inline const uint32_t *count_baskets(const uint32_t *at, uint32_t step, bk_workspace *workspace) {
    uint32_t *restrict later_counts = workspace->later_counts, *restrict beside_counts = workspace->beside_counts;
    uint64_t *restrict beside_rows = workspace->beside_rows, row = ++workspace->n_rows_counted;
    for (uint32_t later = 0, entry;; later = BK_LAST) {
        for (; !bk_leaves_basket(entry = *at); at++) {
            uint32_t item = bk_entry_item(entry);
            later_counts[item] += entry & later;
            beside_counts[item] += beside_rows[item] != row;
            beside_rows[item] = row;
        }
        do {
            if (bk_is_end(entry = *at)) return at;
            later_counts[bk_entry_item(entry)] += entry & BK_LAST;
            at++;
        } while (!matches_step(entry, step));
    }
}

/* Lists the items whose count is frequent, ascending, and zeroes the other counts. */
static uint32_t sweep_counts(uint32_t *counts, uint32_t n_items, uint32_t min_count, uint32_t *found) {
    uint32_t n_found = 0;
    for (uint32_t item = 0; item < n_items; item++) {
        bool frequent = counts[item] >= min_count;
        found[n_found] = item;
        n_found += frequent;
        counts[item] = frequent ? counts[item] : 0;
    }
    return n_found;
}

/* The same for few entries among many items. */
static uint32_t revisit_counts(uint32_t *counts, const bk_sequence_node *parent, uint32_t index, uint32_t min_count,
                               uint32_t *found) {
    const uint32_t LISTED = BK_END_MARK;
    uint32_t n_found = 0;
    for (uint32_t row = 0; row < parent->children[index].count; row++) {
        for (const uint32_t *at = parent->rows.entries + parent->matches[index][row] + 1; !bk_is_end(*at); at++) {
            uint32_t item = bk_entry_item(*at);
            if (counts[item] < min_count) {
                counts[item] = 0;
            } else if (!(counts[item] & LISTED)) {
                counts[item] |= LISTED;
                found[n_found++] = item;
            }
        }
    }
    bk_sort_codes(found, n_found);
    for (uint32_t i = 0; i < n_found; i++) counts[found[i]] &= ~LISTED;
    return n_found;
}

static uint32_t list_frequent(uint32_t *counts, const bk_sequence_node *parent, uint32_t index, uint32_t n_scanned,
                              uint32_t min_count, uint32_t *found) {
    if (parent->rows.n_items / SWEEP_ADVANTAGE <= n_scanned)
        return sweep_counts(counts, parent->rows.n_items, min_count, found);
    return revisit_counts(counts, parent, index, min_count, found);
}

bool bk_projection_find_children(bk_workspace *workspace, const bk_sequence_node *parent, uint32_t index,
                                 bk_sequence_node *node) {
    const bk_child child = parent->children[index];
    const uint32_t *entries = parent->rows.entries, *matches = parent->matches[index];
    const bool single_items = parent->rows.single_items;
    uint32_t n_scanned = 0, n_beside = 0, *found = workspace->found;
    for (uint32_t row = 0; row < child.count; row++) {
        const uint32_t *start = entries + matches[row] + 1;
        const uint32_t *end = single_items ? count_single_items(start, workspace->later_counts)
                                           : count_baskets(start, child.step, workspace);
        workspace->origins[row] = *end & ~BK_END_MARK;
        n_scanned += (uint32_t)(end - start);
        if (!bk_pace(&workspace->pacer, (uint64_t)(end - start) + 8)) return false;
    }
    if (!single_items)
        n_beside = list_frequent(workspace->beside_counts, parent, index, n_scanned, workspace->min_count, found);
    uint32_t n_later =
        list_frequent(workspace->later_counts, parent, index, n_scanned, workspace->min_count, found + n_beside);

    node->n_scanned = n_scanned;
    node->items = parent->items;
    node->n_children = n_beside + n_later;
    if (!(node->children = BK_TAKE(&workspace->arena, bk_child, node->n_children))) return false;
    for (uint32_t i = 0; i < node->n_children; i++) {
        uint32_t *count = &(i < n_beside ? workspace->beside_counts : workspace->later_counts)[found[i]];
        node->children[i] = (bk_child){bk_step(found[i], i >= n_beside), *count};
        *count = 0;
    }
    return true;
}

/* Numbers the children's items from zero. `new_entries` gives, by old item, the new one with its useful flags. */
static bool renumber(bk_workspace *workspace, bk_sequence_node *node, uint32_t *new_entries, uint32_t *old_items) {
    uint32_t n_items = 0;
    for (uint32_t i = 0; i < node->n_children; i++) {
        uint32_t step = node->children[i].step, item = bk_step_item(step);
        if (!new_entries[item]) old_items[n_items++] = item;
        new_entries[item] |= flag_of(step);
    }
    if (!bk_step_opens(node->children[0].step)) bk_sort_codes(old_items, n_items);
    uint32_t *items = BK_TAKE(&workspace->arena, uint32_t, n_items);
    if (!items) return false;
    for (uint32_t item = 0; item < n_items; item++) {
        items[item] = node->items[old_items[item]];
        new_entries[old_items[item]] |= item << BK_FLAG_BITS;
    }
    for (bk_child *child = node->children; child < node->children + node->n_children; child++)
        child->step = bk_step(bk_entry_item(new_entries[bk_step_item(child->step)]), bk_step_opens(child->step));
    node->items = items;
    node->rows.n_items = n_items;
    return true;
}

/* Both copying functions stop with the row's end mark written but not passed. */
static inline uint32_t *copy_single_items(const uint32_t *at, const uint32_t *new_entries, uint32_t *out) {
    for (uint32_t entry; !bk_is_end(entry = *at); at++) {
        uint32_t renamed = new_entries[bk_entry_item(entry)];
        *out = renamed | (entry & (BK_LAST | BK_OPENS));
        out += renamed != 0;
    }
    *out = *at;
    return out;
}

static inline uint32_t *copy_baskets(const uint32_t *at, uint32_t step, const uint32_t *new_entries, uint32_t *out) {
    uint32_t ruled_out = BK_LATER, opens = 0;
    for (uint32_t entry; !bk_is_end(entry = *at); at++) {
        opens |= entry & BK_OPENS;
        ruled_out = entry & BK_OPENS ? BK_BESIDE : ruled_out;
        uint32_t renamed = new_entries[bk_entry_item(entry)] & ~ruled_out;
        uint32_t kept = (renamed & (BK_LATER | BK_BESIDE)) != 0;
        *out = renamed | opens | (entry & BK_LAST);
        out += kept;
        opens &= kept - 1;
        ruled_out = matches_step(entry, step) ? 0 : ruled_out;
    }
    *out = *at;
    return out;
}

bool bk_projection_copy_rows(bk_workspace *workspace, const bk_sequence_node *parent, uint32_t index,
                             bk_sequence_node *node) {
    const bk_child child = parent->children[index];
    uint32_t *new_entries = workspace->later_counts, *old_items = workspace->found;
    bk_rows *rows = &node->rows;
    if (!renumber(workspace, node, new_entries, old_items)) return false;
    if (!(rows->entries = BK_TAKE(&workspace->arena, uint32_t, node->n_scanned + child.count + 1))) return false;
    rows->single_items = parent->rows.single_items;
    rows->n_rows = 0;
    uint32_t *out = rows->entries;
    *out++ = BK_END_MARK;
    for (uint32_t row = 0, per_row = node->n_scanned / child.count + 8; row < child.count; row++) {
        const uint32_t *start = parent->rows.entries + parent->matches[index][row] + 1;
        uint32_t *end = rows->single_items ? copy_single_items(start, new_entries, out)
                                           : copy_baskets(start, child.step, new_entries, out);
        rows->n_rows += end != out;
        out = end + (end != out);
        if (!bk_pace(&workspace->pacer, per_row)) return false;
    }
    rows->n_entries = (uint32_t)(out - rows->entries);
    for (uint32_t item = 0; item < rows->n_items; item++) new_entries[old_items[item]] = 0;
    return true;
}

/* A child's list of matches while it is filled. The slot before `next` holds an earlier position. */
static inline void deliver(uint32_t **next, uint32_t position, uint32_t row_start) {
    uint32_t *slot = *next;
    *slot = position;
    *next = slot + (slot[-1] < row_start);
}

bool bk_projection_find_matches(bk_workspace *workspace, bk_sequence_node *node) {
    const bk_rows rows = node->rows;
    uint64_t n_slots = 0;
    for (uint32_t i = 0; i < node->n_children; i++) n_slots += node->children[i].count + 2;
    uint32_t *slots = BK_TAKE(&workspace->arena, uint32_t, n_slots);
    uint32_t **next_by_step = BK_TAKE(&workspace->arena, uint32_t *, 2 * (size_t)rows.n_items);
    if (!(node->matches = BK_TAKE(&workspace->arena, uint32_t *, node->n_children)) || !slots || !next_by_step)
        return false;
    /* Delivering has no branch, so it needs a slot before each list and a spare one after it. */
    for (uint32_t i = 0; i < node->n_children; i++) {
        *slots = 0;
        next_by_step[node->children[i].step] = node->matches[i] = slots + 1;
        slots += node->children[i].count + 2;
    }
    for (uint32_t position = 1, row_start = 1; position < rows.n_entries; row_start = ++position) {
        for (uint32_t entry; !bk_is_end(entry = rows.entries[position]); position++) {
            if (entry & BK_LATER) deliver(&next_by_step[bk_step(bk_entry_item(entry), true)], position, row_start);
            if (entry & BK_BESIDE) deliver(&next_by_step[bk_step(bk_entry_item(entry), false)], position, row_start);
        }
        if (!bk_pace(&workspace->pacer, 2 * (uint64_t)(position - row_start) + 8)) return false;
    }
    return true;
}

bool bk_projection_skips_an_item(const bk_sequence_node *parent, uint32_t index) {
    const bk_child child = parent->children[index];
    const uint32_t *entries = parent->rows.entries, *matches = parent->matches[index];
    uint32_t skipped = entries[matches[0] - 1], in_earlier_basket = entries[matches[0]] & BK_OPENS;
    if (bk_is_end(skipped) || (in_earlier_basket && !bk_step_opens(child.step))) return false;
    uint32_t needed = !in_earlier_basket ? flag_of(child.step) : skipped & BK_LATER ? BK_LATER : BK_BESIDE;
    for (uint32_t row = 0; row < child.count; row++) {
        uint32_t match = entries[matches[row]], before = entries[matches[row] - 1];
        if (bk_entry_item(before) != bk_entry_item(skipped) || !(before & needed)) return false;
        if ((match & BK_OPENS) != in_earlier_basket) return false;
        /* A longer element might be matched in a later basket, which need not hold the skipped item. */
        if (!in_earlier_basket && !(match & BK_LAST)) return false;
    }
    return true;
}
