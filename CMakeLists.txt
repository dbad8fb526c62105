cmake_minimum_required(VERSION 3.20)
project(basketry VERSION 0.1.0 LANGUAGES C)

# `cmake --install` takes its configuration from this folder.
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

add_subdirectory(csrc)

# Without Python packaging in charge, only libbasketry is built.
option(BASKETRY_PYTHON "Build the Python extension modules" OFF)
if(SKBUILD OR BASKETRY_PYTHON)
  add_subdirectory(src/basketry/_native)
endif()

option(BASKETRY_TESTS "Build the C tests, for ctest" OFF)
if(BASKETRY_TESTS)
  enable_testing()
  add_subdirectory(tests/c)
endif()
