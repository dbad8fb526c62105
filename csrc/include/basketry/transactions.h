/* Part of basketry.h: ragged lists of item codes, and baskets ready for mining. */

#define BK_MAX_BASKETS 2000000000u
#define BK_MAX_ITEMS 100000000u
#define BK_MAX_BASKET_SIZE 10000000u

/* Row r is codes[offsets[r]] up to codes[offsets[r + 1]], as in Arrow's large lists. */
typedef struct bk_lists {
    uint64_t n_rows;
    int64_t *offsets;    /* n_rows + 1 of them */
    void *codes;         /* unsigned integers */
    uint32_t code_width; /* bytes per code: 1, 2 or 4 */
} bk_lists;

static inline uint32_t bk_lists_code(const bk_lists *lists, int64_t index) {
    if (lists->code_width == 1) return ((const uint8_t *)lists->codes)[index];
    if (lists->code_width == 2) return ((const uint16_t *)lists->codes)[index];
    return ((const uint32_t *)lists->codes)[index];
}

/* Frees lists that the library returned, but not a view. */
BK_API void bk_lists_release(bk_lists *lists);

/* Immutable, so any number of jobs may mine it at once. */
typedef struct bk_transactions bk_transactions;

/* Copies `baskets`, keeping a repeated item once. Their codes are below `n_codes`.
 * With `item_of_code` NULL the codes are the items and `n_items` equals `n_codes`. Otherwise code c stands for
 * item_of_code[c], which is below `n_items`, or BK_NO_ITEM to leave it out. */
#define BK_NO_ITEM UINT32_MAX
BK_API bk_status bk_transactions_create(bk_context *context, const bk_lists *baskets, uint32_t n_codes,
                                        const uint32_t *item_of_code, uint32_t n_items, bk_transactions **out);
BK_API void bk_transactions_destroy(bk_transactions *transactions);

/* Views that last as long as `transactions`. A basket's items keep the order they were given in. */
BK_API bk_lists bk_transactions_baskets(const bk_transactions *transactions);
BK_API uint32_t bk_transactions_n_items(const bk_transactions *transactions);
BK_API const uint32_t *bk_transactions_item_counts(const bk_transactions *transactions);
