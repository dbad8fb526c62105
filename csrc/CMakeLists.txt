cmake_minimum_required(VERSION 3.20)
project(libbasketry VERSION 0.1.0 LANGUAGES C)

option(BASKETRY_WERROR "Treat compiler warnings as errors" OFF)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

set(layers base kernels data results engine classic rules sequences)
list(TRANSFORM layers APPEND "/*.c")
file(GLOB sources CONFIGURE_DEPENDS ${layers})

add_library(basketry SHARED ${sources})
set_target_properties(basketry PROPERTIES C_STANDARD 11 C_VISIBILITY_PRESET hidden)
target_include_directories(basketry PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE .)
target_compile_definitions(basketry PRIVATE _GNU_SOURCE)
target_compile_options(basketry PRIVATE -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
  $<$<BOOL:${BASKETRY_WERROR}>:-Werror>)
find_package(Threads REQUIRED)
target_link_libraries(basketry PRIVATE Threads::Threads m)

# Only these files may hold wider instructions; the CPU is asked before any of them runs.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(avx2 -mavx2 -mbmi -mbmi2 -mpopcnt)
  set_source_files_properties(kernels/avx2.c PROPERTIES COMPILE_OPTIONS "${avx2}")
  set_source_files_properties(kernels/avx512.c PROPERTIES COMPILE_OPTIONS
    "${avx2};-mavx512f;-mavx512bw;-mavx512vl;-mavx512vpopcntdq")
endif()

if(SKBUILD OR BASKETRY_PYTHON)
  install(TARGETS basketry LIBRARY DESTINATION basketry/lib)
endif()
