"""The published methods. Itemsets come back as offsets, codes and counts."""

from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memset

from basketry._native.buffers cimport take_itemsets, take_tally, view_array
from basketry._native.core cimport Baskets, Context, Query, pass_batch
from basketry.libbasketry cimport *

import numpy as np

from basketry._native.core import KINDS


# In the order of the C enumerations.
ALGORITHMS = ("apriori", "apriori-trim", "apriori-regression", "fpgrowth", "ctpro", "rehash", "dhp", "pcy",
              "multistage", "multihash", "from-closed")
HASHES = ("mixed", "product", "sum", "digits")
MAX_HASH_TABLES = BK_MAX_HASH_TABLES


cdef bytes copy_bytes(const void *start, size_t size):
    return (<const char *>start)[:size] if size else b""


cdef bk_bool pass_row(void *user, const bk_trace_row *row) noexcept with gil:
    cdef Job job = <Job>user
    try:
        job.receive_row(
            row.table.decode(),
            row.step,
            [row.items[i] for i in range(row.n_items)],
            np.frombuffer(copy_bytes(row.numbers, row.n_numbers * sizeof(uint32_t)), np.uint32),
            np.frombuffer(copy_bytes(row.reals, row.n_reals * sizeof(double))),
        )
    except BaseException as error:
        job.context.interruption = error
        return False
    return True


cdef const uint32_t *view_numbers(object array, size_t length) except? NULL:
    if array is not None and len(array) != length:
        raise ValueError(f"expected {length} numbers, not {len(array)}")
    return <const uint32_t *>view_array(array, np.uint32)


cdef class Job:
    """One method on some baskets. The keywords are the fields of bk_method."""

    cdef bk_method method
    cdef Context context
    cdef Baskets baskets
    cdef object receive_row, arrays

    def __cinit__(self, Context context not None, Baskets baskets not None, algorithm, *, columns=None, infer=False,
                  tables=(), max_table_size=0, z=0.0, join_order=None, audit=False, closed_counts=None,
                  n_baskets=0, receive_row=None, trace=False):
        self.context, self.baskets, self.receive_row = context, baskets, receive_row
        self.arrays = (columns, join_order, closed_counts)
        cdef uint32_t n_items = bk_transactions_n_items(baskets.handle)
        memset(&self.method, 0, sizeof(self.method))
        self.method.algorithm = <bk_algorithm><int>ALGORITHMS.index(algorithm)
        self.method.columns = view_numbers(columns, n_items)
        self.method.infer = infer
        for index, (n_buckets, hash_name) in enumerate(tables[:MAX_HASH_TABLES]):
            self.method.tables[index] = bk_hash_table(n_buckets, <bk_hash><int>HASHES.index(hash_name))
        self.method.n_tables = len(tables)
        self.method.max_table_size = max_table_size
        self.method.z = z
        self.method.join_order = view_numbers(join_order, n_items)
        self.method.audit = audit
        self.method.closed_counts = view_numbers(closed_counts, len(baskets))
        self.method.n_baskets = n_baskets
        self.method.trace = trace
        if receive_row is not None:
            self.method.receive_row = pass_row
            self.method.trace_user = <void *>self

    def mine(self, Query query not None):
        cdef bk_itemsets itemsets
        cdef bk_status status
        with nogil:
            status = bk_classic_mine(self.context.handle, self.baskets.handle, &query.value, &self.method, &itemsets)
        self.context.check(status)
        return take_itemsets(&itemsets)

    def count(self, Query query not None):
        cdef bk_tally tally
        cdef bk_status status
        with nogil:
            status = bk_classic_count(self.context.handle, self.baskets.handle, &query.value, &self.method, &tally)
        self.context.check(status)
        return take_tally(&tally)

    def stream(self, Query query not None, receive):
        cdef bk_status status
        cdef tuple receiver = (self.context, receive)
        with nogil:
            status = bk_classic_stream(self.context.handle, self.baskets.handle, &query.value, &self.method,
                                       pass_batch, <void *>receiver)
        self.context.check(status)


def checkpoint(Context context not None, str phase, uint64_t work_done, uint64_t work_total):
    """Report progress if it is due, and raise if the call was cancelled."""
    cdef bytes name = phase.encode()
    context.check(bk_classic_checkpoint(context.handle, name, work_done, work_total))


def arguments_of(Query query not None):
    """The arguments that make an equal query."""
    containing, excluding, focus = query.item_arrays
    value = &query.value
    return dict(min_count=value.min_count, kind=KINDS[<int>value.kind], min_size=value.min_size,
                max_size=value.max_size or None, containing=containing, excluding=excluding, focus=focus)
