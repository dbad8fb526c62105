#include "results/tally.h"

#include <string.h>

#include "base/memory.h"

static bool widen(bk_context *context, bk_big *number, size_t n_digits) {
    if (n_digits <= number->n_digits) return true;
    uint32_t *digits = bk_grow(context, number->digits, n_digits, sizeof *digits);
    if (!digits) return false;
    memset(digits + number->n_digits, 0, (n_digits - number->n_digits) * sizeof *digits);
    *number = (bk_big){digits, n_digits};
    return true;
}

static bool add_at(bk_context *context, bk_big *sum, size_t at, uint64_t value) {
    for (; value; at++, value >>= 32) {
        if (!widen(context, sum, at + 1)) return false;
        value += sum->digits[at];
        sum->digits[at] = (uint32_t)value;
    }
    return true;
}

bool bk_big_add(bk_context *context, bk_big *sum, const uint32_t *digits, size_t n_digits) {
    if (!widen(context, sum, n_digits)) return false;
    uint64_t carry = 0;
    for (size_t at = 0; at < n_digits; at++, carry >>= 32) {
        carry += (uint64_t)sum->digits[at] + digits[at];
        sum->digits[at] = (uint32_t)carry;
    }
    return add_at(context, sum, n_digits, carry);
}

/* The division is exact. */
static bool scale(bk_context *context, bk_big *number, uint32_t factor, uint32_t divisor) {
    uint64_t carry = 0;
    for (size_t at = 0; at < number->n_digits; at++, carry >>= 32) {
        carry += (uint64_t)number->digits[at] * factor;
        number->digits[at] = (uint32_t)carry;
    }
    if (!add_at(context, number, number->n_digits, carry)) return false;
    uint64_t rest = 0;
    for (size_t at = number->n_digits; at--; rest %= divisor) {
        rest = rest << 32 | number->digits[at];
        number->digits[at] = (uint32_t)(rest / divisor);
    }
    while (number->n_digits && !number->digits[number->n_digits - 1]) number->n_digits--;
    return true;
}

/* Choosing k of n is leaving out n - k, so binomials are built up from the nearer end. */
static bool mirror_if_nearer(uint32_t n, uint32_t *fewest, uint32_t *most) {
    if (n - *fewest >= *most) return false;
    uint32_t most_left_out = n - *fewest;
    *fewest = n - *most;
    *most = most_left_out;
    return true;
}

bool bk_big_add_subsets(bk_context *context, bk_big *sum, uint32_t n, uint32_t fewest, uint32_t most, uint32_t times) {
    if (fewest <= 1 && most == n) {
        if (!add_at(context, sum, n / 32, (uint64_t)times << n % 32)) return false;
        for (uint64_t at = 0, debt = (uint64_t)fewest * times; debt; at++) {
            uint32_t digit = sum->digits[at];
            sum->digits[at] = digit - (uint32_t)debt;
            debt = debt > digit;
        }
        return true;
    }
    mirror_if_nearer(n, &fewest, &most);
    bk_big ways = {0};
    bool going = add_at(context, &ways, 0, times);
    for (uint32_t size = 0; going && size <= most; size++)
        going = (size < fewest || bk_big_add(context, sum, ways.digits, ways.n_digits)) &&
                scale(context, &ways, n - size, size + 1) && (size % 64 < 63 || bk_poll(context));
    bk_free(context, ways.digits);
    return going;
}

bool bk_count_few_subsets(uint32_t n, uint32_t fewest, uint32_t most, uint64_t *n_subsets, uint64_t *n_members) {
    bool mirrored = mirror_if_nearer(n, &fewest, &most);
    *n_subsets = *n_members = 0;
    for (uint64_t size = 0, ways = 1; size <= most; ways = ways * (n - size) / (size + 1), size++) {
        if (ways >> 40) return false;
        if (size < fewest) continue;
        *n_subsets += ways;
        *n_members += ways * (mirrored ? n - size : size);
        if ((*n_subsets | *n_members) >> 40) return false;
    }
    return true;
}
