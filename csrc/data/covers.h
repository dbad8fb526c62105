/* The baskets that hold an item or itemset, and the counter's store of them. */
#ifndef BK_DATA_COVERS_H
#define BK_DATA_COVERS_H

#include "data/counter.h"
#include "kernels/kernels.h"

/* A bitmap if the baskets are many, else their ascending numbers, so memory is linear in the input. */
typedef struct bk_cover {
    union {
        uint64_t *bits;
        uint32_t *baskets;
    };
    uint32_t count;
    bool is_bitmap;
} bk_cover;

/* The functions of counter.h, as compiled for one instruction set. */
typedef struct bk_counting {
    uint32_t (*count)(const bk_counter *, const uint32_t *, uint32_t, uint32_t);
    void (*count_without)(const bk_counter *, const uint32_t *, uint32_t, const uint32_t *, uint32_t, uint32_t,
                          uint32_t *);
    bool (*is_generator)(const bk_counter *, const uint32_t *, uint32_t, uint32_t);
} bk_counting;

BK_DECLARE_TIERED(const bk_counting *, bk_counting_table, (void));

struct bk_counter {
    const bk_counting *counting;
    const bk_kernels *kernels;
    uint32_t n_baskets;
    uint32_t bitmap_from; /* the least count that gets a bitmap */
    size_t n_words;
    bk_cover *covers; /* by item */
    uint64_t *storage;
};

/* Copies those of the ascending `baskets` that are in `cover` to `out`, which may be `baskets`. Returns how many. */
uint32_t bk_cover_select(const bk_cover *cover, const uint32_t *baskets, uint32_t n_baskets, uint32_t *out);

#endif
