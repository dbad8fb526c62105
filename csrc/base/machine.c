/* What this process may use: CPUs, memory and instruction sets. */
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/context.h"

enum { PATH_SIZE = 512 };

/* The first line of a file that `format` matches gives up to two numbers. Returns how many. */
static int scan_file(const char *folder, const char *name, const char *format, double numbers[2]) {
    char path[2 * PATH_SIZE], line[256];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    int found = 0;
    while (file && found <= 0 && fgets(line, sizeof line, file)) found = sscanf(line, format, numbers, numbers + 1);
    if (file) fclose(file);
    return BK_MAX(found, 0);
}

static double read_number(const char *folder, const char *name, const char *format, double otherwise) {
    double numbers[2];
    return scan_file(folder, name, format, numbers) ? numbers[0] : otherwise;
}

/* Limits apply from every ancestor of the process's version 2 cgroup. */
static double least_over_cgroups(double (*limit_of)(const char *folder)) {
    static const char root[] = "/sys/fs/cgroup";
    char folder[PATH_SIZE], line[PATH_SIZE - sizeof root];
    strcpy(folder, root);
    FILE *file = fopen("/proc/self/cgroup", "re");
    while (file && fgets(line, sizeof line, file))
        if (strncmp(line, "0::/", 4) == 0)
            snprintf(folder, sizeof folder, "%s%.*s", root, (int)strcspn(line + 3, "\n"), line + 3);
    if (file) fclose(file);
    double least = INFINITY;
    for (; strlen(folder) >= sizeof root - 1; *strrchr(folder, '/') = '\0') least = fmin(least, limit_of(folder));
    return least;
}

static double cgroup_cpus(const char *folder) {
    double quota[2];
    return scan_file(folder, "cpu.max", "%lf %lf", quota) == 2 ? quota[0] / quota[1] : INFINITY;
}

/* Inactive file pages are charged to the cgroup, but it gives them up on demand. */
static double cgroup_headroom(const char *folder) {
    double limit = read_number(folder, "memory.max", "%lf", INFINITY);
    if (isinf(limit)) return limit;
    return limit - read_number(folder, "memory.current", "%lf", 0) +
           read_number(folder, "memory.stat", "inactive_file %lf", 0);
}

static double version_1_cpus(void) {
    const char *folder = "/sys/fs/cgroup/cpu";
    double quota = read_number(folder, "cpu.cfs_quota_us", "%lf", -1);
    return quota > 0 ? quota / read_number(folder, "cpu.cfs_period_us", "%lf", 1e5) : INFINITY;
}

static double version_1_headroom(void) {
    const char *folder = "/sys/fs/cgroup/memory";
    return read_number(folder, "memory.limit_in_bytes", "%lf", INFINITY) -
           read_number(folder, "memory.usage_in_bytes", "%lf", 0) +
           read_number(folder, "memory.stat", "total_inactive_file %lf", 0);
}

uint32_t bk_default_threads(void) {
    double cpus = 0;
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) cpus = CPU_COUNT(&allowed);
#endif
    if (!cpus) cpus = (double)sysconf(_SC_NPROCESSORS_ONLN);
    return (uint32_t)fmax(1, ceil(fmin(cpus, fmin(least_over_cgroups(cgroup_cpus), version_1_cpus()))));
}

uint64_t bk_default_memory_limit(void) {
    double page = (double)sysconf(_SC_PAGESIZE);
    double installed_kb = (double)sysconf(_SC_PHYS_PAGES) * page / 1024;
    double room = 1024 * read_number("/proc", "meminfo", "MemAvailable: %lf", installed_kb);
    room = fmin(room, fmin(least_over_cgroups(cgroup_headroom), version_1_headroom()));
    struct rlimit address_space;
    if (getrlimit(RLIMIT_AS, &address_space) == 0 && address_space.rlim_cur != RLIM_INFINITY)
        room = fmin(room, (double)address_space.rlim_cur - page * read_number("/proc/self", "statm", "%lf", 0));
    return (uint64_t)fmax(room / 2, 1);
}

/* The compiler's checks include whether the operating system saves the vector registers. */
bool bk_simd_supported(bk_simd simd) {
    switch (simd) {
    case BK_SIMD_BEST:
    case BK_SIMD_PORTABLE: return true;
#if defined(__x86_64__)
    case BK_SIMD_AVX2:
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") &&
               __builtin_cpu_supports("popcnt");
    case BK_SIMD_AVX512:
        return bk_simd_supported(BK_SIMD_AVX2) && __builtin_cpu_supports("avx512bw") &&
               __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512vpopcntdq");
#elif defined(__aarch64__)
    case BK_SIMD_NEON: return true;
#endif
    default: return false;
    }
}

bk_simd bk_simd_best(void) {
    bk_simd simd = BK_SIMD_NEON;
    while (!bk_simd_supported(simd)) simd--;
    return simd;
}

/* AMD processors before Zen 3 take hundreds of cycles for it. */
bool bk_has_fast_pext(void) {
#if defined(__x86_64__)
    return !__builtin_cpu_is("amdfam15h") && !__builtin_cpu_is("amdfam17h");
#else
    return false;
#endif
}
