"""The index that matches baskets against rules."""

from basketry._native.buffers cimport take_array, take_lists, view_array, view_lists
from basketry._native.core cimport Context
from basketry.libbasketry cimport *

import numpy as np


cdef class Recommender:
    """Sides and baskets are pairs of offsets and codes. `rows` lists the rules to use, best first."""

    cdef bk_recommender *handle

    def __cinit__(self, Context context not None, antecedents, consequents, rows, uint32_t n_items, groups=None):
        cdef bk_lists left = view_lists(antecedents[0], antecedents[1])
        cdef bk_lists right = view_lists(consequents[0], consequents[1])
        cdef const int64_t *order = <const int64_t *>view_array(rows, np.int64)
        cdef const uint32_t *group_of_item = <const uint32_t *>view_array(groups, np.uint32)
        cdef uint64_t n_rules = len(rows)
        cdef bk_status status
        if groups is not None and len(groups) != n_items:
            raise ValueError("every item needs a group")
        with nogil:
            status = bk_recommender_create(context.handle, &left, &right, order, n_rules, n_items, group_of_item,
                                           &self.handle)
        context.check(status)

    def __dealloc__(self):
        bk_recommender_destroy(self.handle)

    def recommend(self, Context context not None, baskets, uint32_t k, settled=None):
        """Offsets by basket, the items, and the row of the rule behind each."""
        cdef bk_lists present = view_lists(baskets[0], baskets[1]), others
        cdef const bk_lists *ruling_out = NULL
        cdef bk_recommendations found
        cdef bk_status status
        if settled is not None:
            others = view_lists(settled[0], settled[1])
            ruling_out = &others
        with nogil:
            status = bk_recommend(context.handle, self.handle, &present, ruling_out, k, &found)
        context.check(status)
        return *take_lists(&found.items), take_array(found.rows, found.items.offsets[found.items.n_rows], np.int64)
