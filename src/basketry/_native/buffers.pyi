"""Everything here is for other Cython modules; `buffers.pxd` declares it."""
