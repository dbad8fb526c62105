"""What every binding shares: contexts, baskets and queries."""

from cpython.exc cimport PyErr_CheckSignals
from cpython.pycapsule cimport PyCapsule_GetContext, PyCapsule_New, PyCapsule_SetContext
from cpython.ref cimport Py_DECREF, Py_INCREF
from libc.stdint cimport uint8_t
from libc.stdlib cimport getenv
from libc.string cimport memset
from libc.time cimport time, time_t

from basketry._native.buffers cimport copy_itemsets, view_array, view_lists, wrap_array, wrap_lists

import numpy as np

from basketry.errors import InputError, ResultTooLarge

# In the order of the C enumerations.
KINDS = ("frequent", "closed", "maximal", "generators")
TIERS = ("auto", "portable", "avx2", "avx512", "neon")
STRATEGIES = ("auto", "lists", "bitmaps", "compact", "merged", "tables")

MAX_BASKETS, MAX_ITEMS, MAX_BASKET_SIZE, NO_ITEM = BK_MAX_BASKETS, BK_MAX_ITEMS, BK_MAX_BASKET_SIZE, BK_NO_ITEM

cdef object UINT8 = np.dtype(np.uint8), UINT32 = np.dtype(np.uint32), NO_ITEMS = np.frombuffer(b"", UINT32)


def supported_tiers():
    return [name for index, name in enumerate(TIERS) if index and bk_simd_supported(index)]


def active_tier():
    cdef bk_simd simd = chosen_simd()
    return TIERS[bk_simd_best() if simd == BK_SIMD_BEST else simd]


cdef uint32_t known_threads = 0
cdef time_t known_since = 0


cdef uint32_t recent_default_threads() noexcept:
    """Reading the cgroup's quota takes as long as a small job, so the answer stands for some seconds."""
    global known_threads, known_since
    cdef time_t now = time(NULL)
    if not known_threads or not 0 <= now - known_since < 5:
        known_threads, known_since = bk_default_threads(), now
    return known_threads


def default_threads():
    return recent_default_threads()


def default_memory_limit():
    return bk_default_memory_limit()


cdef str variable(const char *name):
    """os.environ would take a tenth of a tiny call."""
    cdef const char *value = getenv(name)
    return value.decode("utf-8", "replace") if value else ""


cdef bk_simd chosen_simd() except *:
    name = variable(b"BASKETRY_SIMD")
    if not name:
        return BK_SIMD_BEST
    name = name.strip().lower() or "auto"
    if name not in TIERS or not bk_simd_supported(TIERS.index(name)):
        raise ValueError(f"BASKETRY_SIMD is {name!r}, but this CPU offers {', '.join(supported_tiers())}.")
    return TIERS.index(name)


cdef bk_strategy chosen_strategy() except *:
    name = variable(b"BASKETRY_STRATEGY")
    if not name:
        return BK_STRATEGY_AUTO
    if name not in STRATEGIES:
        raise ValueError(f"BASKETRY_STRATEGY is {name!r}; choose from {', '.join(STRATEGIES)}.")
    return STRATEGIES.index(name)


cdef bk_bool report_progress(void *user, const char *phase, double fraction) noexcept with gil:
    cdef Context context = <Context>user
    try:
        PyErr_CheckSignals()
        if context.reporter is not None:
            context.reporter(phase.decode(), fraction)
    except BaseException as error:
        context.interruption = error
        return False
    return True


cdef class Context:
    """Runs the native jobs of one call, one at a time. `reporter`, if set, is called with a phase and a fraction."""

    def __cinit__(self, threads=None, memory_limit=None, reporter=None):
        cdef bk_settings settings
        memset(&settings, 0, sizeof(settings))
        settings.threads = min(threads, 2**16) if threads else recent_default_threads()
        settings.memory_limit = min(memory_limit or 0, 2**62)
        settings.progress = report_progress
        settings.progress_user = <void *>self
        settings.simd = chosen_simd()
        settings.strategy = chosen_strategy()
        settings.always_split = bool(variable(b"BASKETRY_ALWAYS_SPLIT"))
        self.reporter = reporter
        if bk_context_create(&settings, &self.handle) != BK_OK:
            raise MemoryError

    def __dealloc__(self):
        bk_context_destroy(self.handle)

    cdef int check(self, bk_status status) except -1:
        if status == BK_OK:
            return 0
        message = bk_context_message(self.handle).decode()
        message = message[:1].upper() + message[1:]
        if status == BK_CANCELLED:
            error, self.interruption = self.interruption, None
            try:
                raise error or InterruptedError(message)
            finally:
                error = None
        if status == BK_INVALID:
            raise InputError(f"{message}.")
        if status == BK_NO_MEMORY:
            raise MemoryError(f"{message}.")
        raise ResultTooLarge(
            f"{message}. Raise min_support or min_count, set max_size or top_k, ask for kind='closed' or "
            "'maximal', use count_itemsets or iter_itemsets, or raise memory_limit."
        )

    def cancel(self):
        """From any thread, make the running or next job raise InterruptedError."""
        bk_context_cancel(self.handle)

    def stats(self):
        cdef size_t n_stats
        cdef const bk_stat *entries = bk_context_stats(self.handle, &n_stats)
        stats = {"seconds": {}, "peak_memory": bk_context_peak_memory(self.handle)}
        for entry in entries[:n_stats]:
            name, value = entry.name.decode(), <object>entry.value
            if entry.kind == BK_STAT_SECONDS:
                stats["seconds"][name] = value
                continue
            number = int(value) if value.is_integer() else value
            if entry.kind == BK_STAT_TOTAL:
                stats[name] = number
            else:
                stats.setdefault(name, []).append(number)
        return stats


cdef void release_owner(object capsule) noexcept:
    Py_DECREF(<object>PyCapsule_GetContext(capsule))


cdef class Baskets:
    """Baskets of item codes, ready for mining. `item_of_code` renumbers the codes or drops them (NO_ITEM)."""

    def __cinit__(self, Context context not None, offsets, codes, uint32_t n_items, item_of_code=None):
        cdef bk_lists lists = view_lists(offsets, codes)
        cdef const uint32_t *renumbering = <const uint32_t *>view_array(item_of_code, UINT32)
        cdef uint32_t n_codes = n_items if item_of_code is None else len(item_of_code)
        cdef bk_status status
        with nogil:
            status = bk_transactions_create(context.handle, &lists, n_codes, renumbering, n_items, &self.handle)
        context.check(status)

    def __dealloc__(self):
        bk_transactions_destroy(self.handle)

    def __len__(self):
        return bk_transactions_baskets(self.handle).n_rows

    def __reduce__(self):
        return restore_baskets, (*self.lists(), bk_transactions_n_items(self.handle))

    @property
    def nbytes(self):
        cdef bk_lists lists = bk_transactions_baskets(self.handle)
        cdef size_t n_counts = bk_transactions_n_items(self.handle)
        return 8 * (lists.n_rows + 1) + lists.code_width * lists.offsets[lists.n_rows] + 4 * n_counts

    def lists(self):
        """Offsets and codes. Codes are distinct within a basket and keep the order they were given in."""
        cdef bk_lists lists = bk_transactions_baskets(self.handle)
        return wrap_lists(&lists, self)

    def item_counts(self):
        return wrap_array(bk_transactions_item_counts(self.handle), bk_transactions_n_items(self.handle), UINT32, self)

    def capsule(self):
        capsule = PyCapsule_New(self.handle, b"bk_transactions", release_owner)
        PyCapsule_SetContext(capsule, <void *>self)
        Py_INCREF(self)
        return capsule


def restore_baskets(offsets, codes, n_items):
    return Baskets(Context(), offsets, codes, n_items)


cdef object item_array(items):
    return np.array(items, UINT32) if len(items) else NO_ITEMS


cdef bk_items view_items(object items) except *:
    return bk_items(<const uint32_t *>view_array(items, UINT32), len(items))


cdef class Query:
    """A bk_query that owns its arrays of item codes."""

    def __cinit__(self, min_count, kind="frequent", min_size=1, max_size=None, containing=(), excluding=(), focus=()):
        self.item_arrays = (item_array(containing), item_array(excluding), item_array(focus))
        # Anything past the limits on the data selects as the limit plus one does.
        self.value.min_count = min(min_count, MAX_BASKETS + 1)
        self.value.kind = KINDS.index(kind)
        self.value.min_size = min(min_size, MAX_BASKET_SIZE + 1)
        self.value.max_size = min(max_size or 0, MAX_BASKET_SIZE + 1)
        self.value.containing = view_items(self.item_arrays[0])
        self.value.excluding = view_items(self.item_arrays[1])
        self.value.focus = view_items(self.item_arrays[2])


cdef class RuleQuery:
    """A bk_rule_query. `sides` has a byte for every item: 1 allows the antecedent, 2 the consequent."""

    def __cinit__(self, min_confidence, min_lift=None, max_consequent=None, sides=None):
        self.sides = sides
        self.value.min_confidence = min_confidence
        self.value.min_lift = min_lift or 0.0
        self.value.max_consequent = min(max_consequent or 0, MAX_BASKET_SIZE)
        self.value.sides = <const uint8_t *>view_array(sides, UINT8)


cdef bk_bool pass_batch(void *receiver, const bk_itemsets *batch) noexcept with gil:
    cdef Context context = (<tuple>receiver)[0]
    try:
        (<tuple>receiver)[1](copy_itemsets(batch))
    except BaseException as error:
        context.interruption = error
        return False
    return True
