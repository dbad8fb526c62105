/* Every job gives the same bytes, in the same order, on every tier and thread count. */
#include "jobs.h"

int main(void) {
    for (uint32_t seed = 0; seed < (n_seeds(3) + 3) / 4; seed++) {
        inputs given = make_inputs(seed % 2 ? SPARSE : CLUSTERED, seed, 300);
        for (task current = {0}; next_task(&current);) {
            uint64_t portable[BK_STRATEGY_TABLES + 1][2];
            for (bk_settings settings = {0}; next_setup(&settings);) {
                if (settings.strategy && !current.job->has_strategies) continue;
                uint64_t *right = &portable[settings.strategy][settings.always_split];
                bk_settings alone = settings;
                alone.threads = 1;
                if (settings.simd == BK_SIMD_PORTABLE) *right = fingerprint_of(current, &alone, &given);
                CHECK(fingerprint_of(current, &settings, &given) == *right);
            }
        }
        free_inputs(&given);
    }
    print_tiers();
}
