cmake_minimum_required(VERSION 3.20)
project(libbasketry VERSION 0.1.0 LANGUAGES C)

option(BASKETRY_WERROR "Treat compiler warnings as errors" OFF)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

set(layers base kernels input data results engine classic rules sequences)
list(TRANSFORM layers APPEND "/*.c")
file(GLOB sources CONFIGURE_DEPENDS ${layers})

set(tiered_sources ${sources})
list(FILTER tiered_sources INCLUDE REGEX "[.]tiered[.]c$")
list(REMOVE_ITEM sources ${tiered_sources})

function(basketry_compile target)
  set_target_properties(${target} PROPERTIES C_STANDARD 11 C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
  target_include_directories(${target} PRIVATE . include)
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
  # Fused multiply-adds would make results differ between instruction sets.
  target_compile_options(${target} PRIVATE -ffp-contract=off -fno-math-errno -fno-trapping-math -Wall -Wextra -Wshadow
    -Wstrict-prototypes -Wmissing-prototypes -Wvla $<$<BOOL:${BASKETRY_WERROR}>:-Werror> ${ARGN})
endfunction()

add_library(basketry SHARED ${sources})
add_library(basketry::basketry ALIAS basketry)
basketry_compile(basketry)
target_include_directories(basketry INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
find_package(Threads REQUIRED)
target_link_libraries(basketry PRIVATE Threads::Threads m)

# Only tiered files hold wider instructions, and the CPU is asked before any of them runs.
function(basketry_tier tier)
  add_library(basketry_${tier} OBJECT ${tiered_sources})
  basketry_compile(basketry_${tier} -DBK_TIER=${tier} ${ARGN})
  target_sources(basketry PRIVATE $<TARGET_OBJECTS:basketry_${tier}>)
endfunction()

basketry_tier(portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(avx2 -mavx2 -mbmi -mbmi2 -mpopcnt)
  basketry_tier(avx2 ${avx2})
  basketry_tier(avx512 ${avx2} -mavx512f -mavx512bw -mavx512vl -mavx512vpopcntdq)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  basketry_tier(neon)
endif()

if(SKBUILD OR BASKETRY_PYTHON)
  # A wheel cannot hold the links that a versioned library needs.
  set(CMAKE_INSTALL_LIBDIR basketry/lib)
  set(CMAKE_INSTALL_INCLUDEDIR basketry/include)
else()
  include(GNUInstallDirs)
  set_target_properties(basketry PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
endif()

include(CMakePackageConfigHelpers)
write_basic_package_version_file(basketry-config-version.cmake COMPATIBILITY SameMinorVersion)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/basketry)
install(TARGETS basketry EXPORT basketry
  LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT basketry NAMESPACE basketry:: FILE basketry-config.cmake DESTINATION ${package_folder})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/basketry-config-version.cmake DESTINATION ${package_folder})
