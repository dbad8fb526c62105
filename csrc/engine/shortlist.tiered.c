/* With many sparse bitmaps, most intersections are wasted on pairs that are not frequent. A row-major copy of the
 * same bits finds a child's frequent columns by adding up its few rows, hundreds of columns per instruction. */
#include "engine/walker.h"

void bk_transpose_columns(const bk_frame *frame, size_t n_words, uint64_t *rows, size_t row_words) {
    for (uint32_t first = 0; first < frame->n_columns; first += 64) {
        uint32_t n_columns = BK_MIN(64, frame->n_columns - first);
        const uint64_t *words = frame->bitmaps.words + first * frame->bitmaps.n_words;
        for (size_t at = 0; at < n_words; at += BK_VECTOR_WORDS) {
            union {
                bk_vector vectors[64];
                uint64_t words[64][BK_VECTOR_WORDS];
            } square;
            for (uint32_t i = 0; i < 64; i++)
                square.vectors[i] = i < n_columns ? bk_load(words + i * frame->bitmaps.n_words + at) : (bk_vector){0};
            bk_transpose(64, square.vectors);
            for (size_t lane = 0; lane < BK_MIN(BK_VECTOR_WORDS, n_words - at); lane++) {
                uint64_t *row = rows + (at + lane) * 64 * row_words + first / 64;
#pragma GCC unroll 8
                for (uint32_t i = 0; i < 64; i++) row[i * row_words] = square.words[i][lane];
            }
        }
    }
}

bool bk_add_row_major_copy(bk_walker *walker, bk_frame *frame) {
    size_t n_words = frame->bitmaps.n_words, row_words = (frame->n_columns + 63) / 64;
    uint64_t *rows = BK_TAKE(&walker->arena, uint64_t, (64 * n_words + 1) * row_words + BK_VECTOR_WORDS);
    if (!rows) return false;
    bk_transpose_columns(frame, n_words, rows, row_words);
    memset(rows + 64 * n_words * row_words, 0, (row_words + BK_VECTOR_WORDS) * sizeof *rows);
    frame->bitmaps.by_row = rows;
    walker->work += 2 * n_words * frame->n_columns;
    return true;
}

/* Four positions are written for every word, so that only crowded words branch. */
static size_t list_rows(const uint64_t *bitmap, size_t n_words, uint32_t *restrict rows) {
    const uint64_t stop = (uint64_t)1 << 63;
    size_t n_rows = 0;
    for (size_t at = 0; at < n_words; at++) {
        uint64_t bits = bitmap[at];
        uint32_t *row = rows + n_rows;
        n_rows += bk_popcount(bits);
        do {
#pragma GCC unroll 4
            for (int i = 0; i < 4; i++, bits &= bits - 1) *row++ = (uint32_t)(64 * at) + bk_lowest_bit(bits | stop);
        } while (bits);
    }
    return n_rows;
}

/* Adds three bits in each position, leaving the sum in `plane`, and returns the carries. */
BK_INLINE bk_vector add_carrying(bk_vector *plane, bk_vector a, bk_vector b) {
    bk_vector partial = *plane ^ a, carries = (*plane & a) | (partial & b);
    *plane = partial ^ b;
    return carries;
}

/* Each column has a binary counter, one plane per digit, which starts so that it overflows at the threshold. */
static bk_vector find_frequent(const uint64_t *matrix, size_t row_words, const uint32_t *rows, size_t n_rows,
                               uint32_t min_count) {
    uint32_t n_high = BK_MAX(bk_bit_length(min_count - 1), 3) - 3, start = -min_count;
    bk_vector high[32], overflowed = {0};
    bk_vector ones = (bk_vector){0} - (start & 1), twos = (bk_vector){0} - (start >> 1 & 1);
    bk_vector fours = (bk_vector){0} - (start >> 2 & 1);
    for (uint32_t digit = 0; digit < n_high; digit++) high[digit] = (bk_vector){0} - (start >> (digit + 3) & 1);
    for (const uint32_t *row = rows; row < rows + n_rows; row += 8) {
        bk_vector pairs[4];
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++)
            pairs[i] = add_carrying(&ones, bk_load(matrix + row[2 * i] * row_words),
                                    bk_load(matrix + row[2 * i + 1] * row_words));
        bk_vector early = add_carrying(&twos, pairs[0], pairs[1]), late = add_carrying(&twos, pairs[2], pairs[3]);
        bk_vector carries = add_carrying(&fours, early, late);
        for (uint32_t digit = 0; digit < n_high; digit++) carries = add_carrying(&high[digit], carries, (bk_vector){0});
        overflowed |= carries;
    }
    return overflowed;
}

bool bk_shortlist(bk_walker *walker, const bk_frame *parent, uint32_t pivot, bk_frame *shortlisted,
                  uint32_t *new_pivot) {
    size_t n_words = parent->bitmaps.n_words, row_words = (parent->n_columns + 63) / 64;
    uint32_t n_columns = walker->guarded ? parent->n_columns : pivot;
    uint32_t *rows = BK_TAKE(&walker->arena, uint32_t, bk_count_of(parent->columns[pivot]) + 8);
    bk_column *columns = BK_TAKE(&walker->arena, bk_column, n_columns + 1);
    if (!rows || !columns) return false;
    size_t n_rows = list_rows(bk_bitmap_of(parent, pivot), n_words, rows);
    for (int i = 0; i < 8; i++) rows[n_rows + i] = (uint32_t)(64 * n_words);

    uint32_t n = 0, n_before = 0;
    for (uint32_t first = 0; first < n_columns; first += 8 * BK_VECTOR_BYTES) {
        uint64_t frequent[BK_VECTOR_WORDS];
        bk_store(frequent,
                 find_frequent(parent->bitmaps.by_row + first / 64, row_words, rows, n_rows, walker->min_count));
        for (uint32_t at = first, lane = 0; lane < BK_VECTOR_WORDS && at < n_columns; lane++, at += 64) {
            for (uint64_t bits = frequent[lane] & bk_low_bits(n_columns - at); bits; bits &= bits - 1) {
                uint32_t column = at + bk_lowest_bit(bits);
                columns[n] = parent->columns[column];
                n += column != pivot;
                n_before += column < pivot;
            }
        }
    }
    memmove(columns + n_before + 1, columns + n_before, (n - n_before) * sizeof *columns);
    columns[n_before] = parent->columns[pivot];
    shortlisted->columns = columns;
    shortlisted->n_columns = n + 1;
    shortlisted->bitmaps = parent->bitmaps;
    *new_pivot = n_before;
    walker->work += n_rows * (4 + row_words);
    return true;
}
