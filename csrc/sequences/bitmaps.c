/* Vertical bitmaps in the manner of SPAM (Ayres et al. 2002), with one bit per basket and rows packed end to end.
 * Subtracting 1 from every row at once finds each row's earliest match. Only an item's last basket in a row decides
 * whether it can follow that match, so counting a new element is a plain AND and population count.
 *
 * Opening a node counts its grandchildren. That gives co-occurrence pruning at every level: P+x+a+b is counted only
 * if P+x+b and P+a+b are both frequent. */
#include "sequences/search.h"

typedef uint64_t item_set;

typedef struct table {
    size_t n_words;
    uint32_t n_items;
    bool single_items;
    uint64_t *row_starts, *row_ends;
    uint64_t *baskets;      /* by item */
    uint64_t *last_baskets; /* by item: its last basket in each row */
    uint32_t *origins;      /* by basket */
    uint64_t *scratch;      /* three bitmaps */
} table;

/* The frequent extensions of a pattern, by whether they open an element. */
typedef struct outlook {
    item_set items[2];
    bk_child *children;
    uint32_t n_children;
} outlook;

typedef struct bk_bitmap_node {
    const table *table;
    uint64_t *places[2]; /* the baskets in which an item would join the last element, and open a new one */
    outlook *outlooks;   /* of the children, by step */
} bk_bitmap_node;

static inline void set_bit(uint64_t *bitmap, size_t bit) { bitmap[bit / 64] |= (uint64_t)1 << bit % 64; }

static inline const uint64_t *baskets_of(const table *bits, uint32_t item) {
    return bits->baskets + item * bits->n_words;
}

/* The bits of each row that come after its earliest bit in `matches`. Call it for one word after another. */
static inline uint64_t after_earliest(uint64_t matches, uint64_t row_starts, uint64_t row_ends, uint64_t *borrow) {
    uint64_t stops = matches | row_ends, ones = row_starts | *borrow;
    *borrow = stops < ones;
    return ~(stops ^ (stops - ones));
}

static void mark_later(const table *bits, const uint64_t *places, uint32_t item, uint64_t *restrict out) {
    const uint64_t *baskets = baskets_of(bits, item), *starts = bits->row_starts, *ends = bits->row_ends;
    uint64_t borrow = 0;
    for (size_t i = 0, n_words = bits->n_words; i < n_words; i++)
        out[i] = after_earliest(places[i] & baskets[i], starts[i], ends[i], &borrow);
}

static void mark_earliest(const table *bits, const uint64_t *places, uint32_t item, uint64_t *restrict out) {
    const uint64_t *baskets = baskets_of(bits, item), *starts = bits->row_starts, *ends = bits->row_ends;
    uint64_t borrow = 0;
    for (size_t i = 0, n_words = bits->n_words; i < n_words; i++) {
        uint64_t matches = places[i] & baskets[i];
        out[i] = matches & ~after_earliest(matches, starts[i], ends[i], &borrow);
    }
}

static void mark_matches(const table *bits, const uint64_t *places, uint32_t item, uint64_t *restrict out) {
    const uint64_t *baskets = baskets_of(bits, item);
    for (size_t i = 0, n_words = bits->n_words; i < n_words; i++) out[i] = places[i] & baskets[i];
}

/* The rows that have the item in one of `places`, or any number below min_count if they are too few. */
static uint32_t count_rows(const bk_workspace *workspace, const table *bits, const uint64_t *places, uint32_t step) {
    size_t n_words = bits->n_words;
    uint32_t item = bk_step_item(step);
    if (bk_step_opens(step))
        return (uint32_t)workspace->kernels->count_both(places, bits->last_baskets + item * n_words, n_words);
    if (workspace->kernels->count_both(places, baskets_of(bits, item), n_words) < workspace->min_count) return 0;
    uint64_t *earliest = bits->scratch + 2 * n_words;
    mark_earliest(bits, places, item, earliest);
    return (uint32_t)workspace->kernels->count_both(earliest, earliest, n_words);
}

/* Narrows the items of `view`, which belongs to the child of `node` by `step`, to those that are frequent. */
static bool count_candidates(bk_workspace *workspace, const bk_bitmap_node *node, uint32_t step, outlook *view) {
    const table *bits = node->table;
    bk_child frequent[2 * BK_MAX_BITMAP_ITEMS];
    uint32_t n_frequent = 0;
    for (int opens = 0; opens < 2; opens++) {
        if (!view->items[opens]) continue;
        uint64_t *places = bits->scratch + opens * bits->n_words;
        (opens ? mark_later : mark_matches)(bits, node->places[bk_step_opens(step)], bk_step_item(step), places);
        item_set kept = 0;
        for (item_set left = view->items[opens]; left; left &= left - 1) {
            uint32_t candidate = bk_step((uint32_t)__builtin_ctzll(left), opens);
            uint32_t count = count_rows(workspace, bits, places, candidate);
            frequent[n_frequent] = (bk_child){candidate, count};
            n_frequent += count >= workspace->min_count;
            kept |= (item_set)(count >= workspace->min_count) << bk_step_item(candidate);
            if (!bk_pace(&workspace->pacer, bits->n_words + 8)) return false;
        }
        view->items[opens] = kept;
    }
    if (!(view->n_children = n_frequent)) return true;
    if (!(view->children = BK_TAKE(&workspace->arena, bk_child, n_frequent))) return false;
    memcpy(view->children, frequent, n_frequent * sizeof *frequent);
    return true;
}

/* Counts the children's children. `uncles` are the outlooks of the node and its siblings, if there are any. */
static bool look_ahead(bk_workspace *workspace, bk_sequence_node *node, const outlook *uncles, bool node_opens) {
    bk_bitmap_node *self = node->bitmaps;
    item_set siblings[2] = {0, 0};
    for (uint32_t i = 0; i < node->n_children; i++)
        siblings[bk_step_opens(node->children[i].step)] |= (item_set)1 << bk_step_item(node->children[i].step);
    if (!(self->outlooks = BK_TAKE(&workspace->arena, outlook, 2 * self->table->n_items))) return false;
    for (uint32_t i = 0; i < node->n_children; i++) {
        uint32_t step = node->children[i].step, item = bk_step_item(step);
        item_set larger = self->table->single_items ? 0 : ~(item_set)1 << item;
        outlook *view = &self->outlooks[step];
        *view = (outlook){.items = {siblings[bk_step_opens(step)] & larger, siblings[true]}};
        if (uncles) {
            /* Without the node's own item, an item that joined its element opens that element instead. */
            const outlook *uncle = &uncles[step | node_opens];
            view->items[false] &= uncle->items[false];
            view->items[true] &= uncle->items[true];
        }
        if (!count_candidates(workspace, self, step, view)) return false;
    }
    return true;
}

static size_t count_baskets(const bk_rows *rows) {
    if (rows->single_items) return rows->n_entries - rows->n_rows - 1;
    size_t n_baskets = 0;
    for (const uint32_t *at = rows->entries + 1; at < rows->entries + rows->n_entries; at++)
        n_baskets += !bk_is_end(*at) && (bk_is_end(at[-1]) || bk_leaves_basket(*at));
    return n_baskets;
}

static bool fill_table(bk_workspace *workspace, const bk_rows *rows, table *bits, uint64_t *const places[2]) {
    const size_t n_words = bits->n_words;
    size_t basket = 0;
    memset(places[true], 0xff, n_words * sizeof(uint64_t));
    for (const uint32_t *at = rows->entries + 1; at < rows->entries + rows->n_entries; at++, basket++) {
        size_t first_basket = basket;
        const uint32_t *start = at;
        set_bit(bits->row_starts, basket);
        if (*at & BK_OPENS)
            basket--;
        else
            places[true][basket / 64] ^= (uint64_t)1 << basket % 64;
        for (uint32_t entry; !bk_is_end(entry = *at); at++) {
            basket += (entry & BK_OPENS) != 0;
            size_t word = bk_entry_item(entry) * n_words + basket / 64;
            bits->baskets[word] |= (uint64_t)1 << basket % 64;
            bits->last_baskets[word] |= (uint64_t)(entry & BK_LAST) << basket % 64;
            if (entry & BK_BESIDE) set_bit(places[false], basket);
        }
        set_bit(bits->row_ends, basket);
        for (size_t i = first_basket; bits->origins && i <= basket; i++) bits->origins[i] = *at & ~BK_END_MARK;
        if (!bk_pace(&workspace->pacer, 2 * (uint64_t)(at - start) + 8)) return false;
    }
    return true;
}

static bk_bitmap_node *new_node(bk_workspace *workspace, const table *bits) {
    bk_bitmap_node *node = BK_TAKE(&workspace->arena, bk_bitmap_node, 1);
    uint64_t *places = BK_TAKE(&workspace->arena, uint64_t, 2 * bits->n_words);
    if (!node || !places) return NULL;
    *node = (bk_bitmap_node){.table = bits, .places = {places, places + bits->n_words}};
    return node;
}

bool bk_bitmaps_open_rows(bk_workspace *workspace, bk_sequence_node *node) {
    const bk_rows *rows = &node->rows;
    size_t n_baskets = count_baskets(rows), n_words = bk_words_for(n_baskets), n_zeroed = 2 + 2 * rows->n_items;
    table *bits = BK_TAKE(&workspace->arena, table, 1);
    uint64_t *words = BK_TAKE(&workspace->arena, uint64_t, (n_zeroed + 3) * n_words);
    if (!bits || !words) return false;
    memset(words, 0, n_zeroed * n_words * sizeof *words);
    *bits = (table){
        .n_words = n_words,
        .n_items = rows->n_items,
        .single_items = rows->single_items,
        .row_starts = words,
        .row_ends = words + n_words,
        .baskets = words + 2 * n_words,
        .last_baskets = words + (2 + rows->n_items) * n_words,
        .scratch = words + n_zeroed * n_words,
    };
    if (workspace->needs_origins && !(bits->origins = BK_TAKE(&workspace->arena, uint32_t, n_baskets))) return false;
    if (!(node->bitmaps = new_node(workspace, bits))) return false;
    memset(node->bitmaps->places[false], 0, n_words * sizeof *words);
    return fill_table(workspace, rows, bits, node->bitmaps->places) && look_ahead(workspace, node, NULL, false);
}

void bk_bitmaps_find_children(const bk_sequence_node *parent, uint32_t index, bk_sequence_node *node) {
    const outlook *view = &parent->bitmaps->outlooks[parent->children[index].step];
    node->children = view->children;
    node->n_children = view->n_children;
    node->items = parent->items;
}

bool bk_bitmaps_open(bk_workspace *workspace, const bk_sequence_node *parent, uint32_t index, bk_sequence_node *node) {
    const bk_bitmap_node *above = parent->bitmaps;
    uint32_t step = parent->children[index].step;
    const uint64_t *places = above->places[bk_step_opens(step)];
    const item_set *items = above->outlooks[step].items;
    if (!(node->bitmaps = new_node(workspace, above->table))) return false;
    if (items[false]) mark_matches(above->table, places, bk_step_item(step), node->bitmaps->places[false]);
    if (items[true]) mark_later(above->table, places, bk_step_item(step), node->bitmaps->places[true]);
    return look_ahead(workspace, node, above->outlooks, bk_step_opens(step));
}

void bk_bitmaps_find_origins(bk_workspace *workspace, const bk_sequence_node *parent, uint32_t index) {
    const table *bits = parent->bitmaps->table;
    uint32_t step = parent->children[index].step, *origin = workspace->origins;
    mark_earliest(bits, parent->bitmaps->places[bk_step_opens(step)], bk_step_item(step), bits->scratch);
    for (size_t i = 0; i < bits->n_words; i++)
        for (uint64_t left = bits->scratch[i]; left; left &= left - 1)
            *origin++ = bits->origins[64 * i + (size_t)__builtin_ctzll(left)];
}
