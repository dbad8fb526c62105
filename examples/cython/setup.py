from Cython.Build import cythonize
from setuptools import Extension, setup

from basketry.embedding import extension_options

extension = Extension("itemset_sizes", ["itemset_sizes.pyx"], **extension_options("itemset_sizes"))
setup(name="itemset-sizes", version="1", ext_modules=cythonize([extension], build_dir="build"))
