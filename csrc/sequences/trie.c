#include "sequences/trie.h"

#include <string.h>

#include "base/memory.h"

/* Trying a child costs about this many times less than searching the children for a symbol. */
enum { SEARCH_COST = 4 };

static uint32_t child_with(const bk_trie *trie, uint32_t node, uint32_t value) {
    uint32_t low = trie->nodes[node].first_child, end = low + trie->nodes[node].n_children, high = end;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (trie->nodes[middle].value < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low < end && trie->nodes[low].value == value ? low : 0;
}

uint32_t bk_trie_find(const bk_trie *trie, const uint32_t *values, uint32_t length, uint32_t skipped) {
    uint32_t node = 0;
    for (uint32_t i = 0; i < length; i++)
        if (i != skipped && !(node = child_with(trie, node, values[i]))) return 0;
    return node;
}

uint32_t bk_trie_spell(const bk_trie *trie, uint32_t node, uint32_t *values) {
    uint32_t length = 0;
    for (uint32_t at = node; at; at = trie->nodes[at].parent) length++;
    for (uint32_t i = length; i-- > 0; node = trie->nodes[node].parent) values[i] = trie->nodes[node].value;
    return length;
}

uint32_t bk_trie_walk(bk_trie *trie, uint32_t span, uint32_t reach) {
    const bk_symbol *symbols = trie->corpus->symbols;
    const uint32_t start = trie->corpus->spans[span].start, end = trie->corpus->spans[span].end;
    if (!span) memset(trie->latest, 0, trie->n_values * sizeof *trie->latest);
    for (uint32_t at = start; at < end; at++) {
        trie->previous[at] = trie->latest[symbols[at].value];
        trie->latest[symbols[at].value] = at;
    }
    uint32_t n_visits = 0;
    trie->visits[n_visits++] = (bk_trie_visit){0, start};
    for (uint32_t i = 0; i < n_visits; i++) {
        const uint32_t parent = trie->visits[i].node, from = trie->visits[i].from;
        const uint32_t first = trie->nodes[parent].first_child, n_children = trie->nodes[parent].n_children;
        if (!bk_pace(&trie->pacer, 4 * (uint64_t)BK_MIN(n_children, end - from) + 4)) return 0;
        if (n_children / SEARCH_COST <= end - from) {
            for (uint32_t child = first; child < first + n_children; child++) {
                uint32_t at = trie->latest[trie->nodes[child].value];
                if (at < from || trie->nodes[child].reach < reach) continue;
                for (; trie->previous[at] >= from; trie->pacer.work++) at = trie->previous[at];
                trie->visits[n_visits++] = (bk_trie_visit){child, symbols[at].resume};
            }
            continue;
        }
        for (uint32_t at = from; at < end; at++) {
            uint32_t child = trie->previous[at] < from ? child_with(trie, parent, symbols[at].value) : 0;
            if (child && trie->nodes[child].reach >= reach)
                trie->visits[n_visits++] = (bk_trie_visit){child, symbols[at].resume};
        }
    }
    return n_visits;
}

static bool add_child(bk_trie *trie, uint32_t parent, uint32_t value, uint32_t length) {
    bk_context *context = trie->pacer.context;
    uint64_t size = (uint64_t)trie->nodes[parent].size + (trie->sizes ? trie->sizes[value] : 1);
    if (size > trie->max_size) return true;
    if (trie->n_nodes == UINT32_MAX) return bk_fail(context, BK_TOO_LARGE, "there are more than 2**32 candidates");
    if (!(trie->nodes = bk_grow(context, trie->nodes, (uint64_t)trie->n_nodes + 1, sizeof *trie->nodes))) return false;
    if (!trie->nodes[parent].n_children++) trie->nodes[parent].first_child = trie->n_nodes;
    trie->nodes[trie->n_nodes++] =
        (bk_trie_node){.value = value, .parent = parent, .size = (uint32_t)size, .reach = length};
    for (uint32_t at = parent; trie->nodes[at].reach < length; at = trie->nodes[at].parent)
        trie->nodes[at].reach = length;
    return true;
}

/* Joins the node with its siblings, and keeps a candidate if deleting any one symbol leaves a frequent list. */
static bool add_candidates(bk_trie *trie, uint32_t node, uint32_t *shortened) {
    uint32_t length = bk_trie_spell(trie, node, trie->path), n_shortened = 0;
    for (uint32_t i = 0; i + 1 < length; i++)
        if (trie->path[i] != trie->path[i + 1]) shortened[n_shortened++] = bk_trie_find(trie, trie->path, length, i);
    const bk_trie_node parent = trie->nodes[trie->nodes[node].parent];
    if (!bk_pace(&trie->pacer, 4 * ((uint64_t)length + parent.n_children) * (n_shortened + 1))) return false;
    uint32_t end = trie->nodes[node].size < trie->max_size ? parent.first_child + parent.n_children : 0;
    for (uint32_t sibling = trie->sizes ? parent.first_child : node + 1; sibling < end; sibling++) {
        uint32_t value = trie->nodes[sibling].value, n_passed = 0;
        while (n_passed < n_shortened && child_with(trie, shortened[n_passed], value)) n_passed++;
        if (n_passed == n_shortened && !add_child(trie, node, value, length + 1)) return false;
    }
    return true;
}

/* Counts the nodes from `first` on, which are lists of `length` symbols, and drops the infrequent ones. */
static bool count_level(bk_trie *trie, uint32_t first, uint32_t length) {
    bk_context *context = trie->pacer.context;
    bk_free(context, trie->visits);
    if (!(trie->visits = BK_NEW(context, bk_trie_visit, trie->n_nodes))) return false;
    for (uint32_t span = 0; span < trie->corpus->n_spans; span++) {
        uint32_t customer = trie->corpus->spans[span].customer, n_visits = bk_trie_walk(trie, span, length);
        if (!n_visits) return false;
        for (uint32_t i = n_visits - 1; trie->visits[i].node >= first; i--) {
            bk_trie_node *node = &trie->nodes[trie->visits[i].node];
            node->count += node->last_customer != customer;
            node->last_customer = customer;
        }
    }
    uint32_t n_kept = first;
    for (uint32_t node = first, previous_parent = UINT32_MAX; node < trie->n_nodes; node++) {
        bk_trie_node *parent = &trie->nodes[trie->nodes[node].parent];
        if (trie->nodes[node].parent != previous_parent) parent->first_child = n_kept;
        previous_parent = trie->nodes[node].parent;
        if (trie->nodes[node].count >= trie->min_count)
            trie->nodes[n_kept++] = trie->nodes[node];
        else
            parent->n_children--;
        if (!bk_pace(&trie->pacer, 4)) return false;
    }
    bk_record(context, trie->sizes ? "candidates" : "itemset_candidates", BK_STAT_SERIES, trie->n_nodes - first);
    trie->n_nodes = n_kept;
    return true;
}

bool bk_trie_mine(bk_trie *trie) {
    bk_context *context = trie->pacer.context;
    trie->nodes = BK_NEW_ZEROED(context, bk_trie_node, 1);
    trie->n_nodes = 1;
    trie->previous = BK_NEW(context, uint32_t, trie->corpus->n_symbols);
    trie->latest = BK_NEW(context, uint32_t, trie->n_values);
    if (!bk_running(context)) return false;
    for (uint32_t value = 0; value < trie->n_values; value++)
        if (!add_child(trie, 0, value, 1)) return false;
    for (uint32_t first = 1, length = 1; first < trie->n_nodes; length++) {
        if (!count_level(trie, first, length)) return false;
        if (!(trie->path = bk_grow(context, trie->path, 2 * (uint64_t)length, sizeof *trie->path))) return false;
        for (uint32_t end = trie->n_nodes; first < end; first++)
            if (!add_candidates(trie, first, trie->path + length)) return false;
    }
    return true;
}
