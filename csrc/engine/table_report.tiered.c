/* Passes a filled table's itemsets to the sink. */
#include "engine/table.h"

BK_INLINE uint32_t count_at(const bk_table *subsets, uint32_t subset) {
    uint32_t count;
    memcpy(&count, (const char *)subsets->counts + (size_t)subset * subsets->width, sizeof count);
    return subsets->width == 2 ? (uint16_t)count : count;
}

/* Rows with a single candidate may have been dropped, but those counts are known. */
static void restore_singles(bk_table *subsets, bool with_counts) {
    subsets->frequent[0] = (subsets->frequent[0] | 0x100010116u) & bk_low_bits(1u << subsets->n_items) & ~(uint64_t)1;
    for (uint32_t block = 1; block < subsets->n_blocks; block *= 2) subsets->frequent[block] |= 1;
    for (uint32_t i = 0; with_counts && i < subsets->n_items; i++) {
        char *entry = (char *)subsets->counts + ((size_t)subsets->width << i);
        uint32_t count = bk_count_of(subsets->columns[i]);
        if (subsets->width == 2)
            memcpy(entry, &count, 2);
        else
            memcpy(entry, &count, 4);
    }
}

static bool account_within_limits(bk_emitter *emitter, const bk_frame *frame, const bk_table *subsets) {
    uint64_t by_size[BK_MAX_TABLE_ITEMS + 1] = {0};
    for (uint32_t block = 0; block < subsets->n_blocks; block++)
        for (uint64_t bits = subsets->frequent[block]; bits; bits &= bits - 1)
            by_size[bk_popcount(block * 64 + bk_lowest_bit(bits))]++;
    for (uint32_t size = 1; size <= subsets->n_items; size++)
        if (!bk_account_slowly(emitter, frame->n_base + size, frame->n_free, by_size[size])) return false;
    return true;
}

_Static_assert((int)BK_MAX_TABLE_ITEMS <= BK_SUBSET_BITS, "a subset must fit its entry");

/* Gives the total size of the families' bases. */
static bool record_table(bk_emitter *emitter, const bk_frame *frame, const bk_table *subsets, uint64_t n_frequent,
                         uint64_t *base_codes) {
    size_t n_words = subsets->n_items + 2 * n_frequent + 1;
    bk_entry *entry = bk_record_stacks(emitter, frame->n_base, frame->n_free, 2 + n_words / BK_ENTRY_WORDS);
    if (!entry) return false;
    uint32_t *word = (uint32_t *)(entry + 1), n_recorded = 0, n_members = 0;
    for (uint32_t i = 0; i < subsets->n_items; i++) *word++ = frame->item_of_slot[bk_slot_of(subsets->columns[i])];
    const uint32_t room = emitter->max_size - frame->n_base;
    for (uint32_t block = 0; block < subsets->n_blocks; block++) {
        for (uint64_t bits = subsets->frequent[block]; bits; bits &= bits - 1) {
            uint32_t subset = block * 64 + bk_lowest_bit(bits), count = count_at(subsets, subset);
            if (bk_popcount(subset) > room) continue;
            *word++ = BK_MIN(count, BK_LONG_COUNT) << BK_SUBSET_BITS | subset;
            if (BK_UNLIKELY(count >= BK_LONG_COUNT)) *word++ = count;
            n_members += bk_popcount(subset);
            n_recorded++;
        }
    }
    *entry = (bk_entry){subsets->n_items, n_recorded, BK_TABLE_ENTRY | frame->n_base};
    emitter->writer.next = word;
    *base_codes = n_members + (uint64_t)n_recorded * frame->n_base;
    return true;
}

bool bk_report_frequent(bk_walker *walker, const bk_frame *frame, bk_table *subsets) {
    bk_emitter *emitter = walker->emitter;
    restore_singles(subsets, !emitter->counting);
    uint64_t n_frequent = 0, base_codes = 0;
    for (uint32_t block = 0; block < subsets->n_blocks; block++) n_frequent += bk_popcount(subsets->frequent[block]);
    walker->work += 4 * n_frequent + 32 * subsets->n_blocks;

    if (!emitter->counting && !record_table(emitter, frame, subsets, n_frequent, &base_codes)) return false;
    if (!bk_is_plain(emitter, frame->n_base + 1, frame->n_base + subsets->n_items, frame->n_free))
        return account_within_limits(emitter, frame, subsets);
    bk_account(emitter, n_frequent, base_codes, frame->n_free);
    return true;
}

/* A subset is closed if each other column is lacked by one of its rows. */
bool bk_report_closed(bk_walker *walker, const bk_frame *frame, const bk_table *subsets, uint64_t *lacked) {
    bk_emitter *emitter = walker->emitter;
    bk_unite_supersets(lacked, subsets->n_blocks, subsets->frequent);
    uint64_t slots = bk_slot_mask(frame, 0, frame->n_columns);
    uint32_t items[BK_MAX_TABLE_ITEMS], previous = 0;
    for (uint32_t i = 0; i < subsets->n_items; i++) items[i] = frame->item_of_slot[bk_slot_of(subsets->columns[i])];
    for (uint32_t block = 0; block < subsets->n_blocks; block++) {
        uint64_t closed = 0;
        for (uint64_t bits = subsets->frequent[block] & (block ? UINT64_MAX : ~(uint64_t)1); bits; bits &= bits - 1) {
            uint32_t subset = block * 64 + bk_lowest_bit(bits);
            closed |= (uint64_t)(bk_popcount(slots & ~lacked[subset]) == bk_popcount(subset)) << subset % 64;
        }
        for (; closed; closed &= closed - 1) {
            uint32_t subset = block * 64 + bk_lowest_bit(closed), size = frame->n_base + bk_popcount(subset);
            /* The members above the highest difference are on the stack already. */
            uint32_t changed = subset & (uint32_t)bk_low_bits(bk_bit_length(subset ^ previous));
            for (uint32_t at = size; changed; changed &= changed - 1)
                bk_set_base(emitter, --at, items[bk_lowest_bit(changed)]);
            previous = subset;
            if (!bk_emit(emitter, size, 0, count_at(subsets, subset))) return false;
        }
    }
    walker->work += 512 * subsets->n_blocks;
    return true;
}
