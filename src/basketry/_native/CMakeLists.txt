find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)

if(APPLE)
  set(CMAKE_INSTALL_RPATH "@loader_path/../lib")
else()
  set(CMAKE_INSTALL_RPATH "$ORIGIN/../lib")
endif()

file(GLOB modules CONFIGURE_DEPENDS *.pyx)
foreach(pyx IN LISTS modules)
  get_filename_component(name ${pyx} NAME_WE)
  set(generated ${CMAKE_CURRENT_BINARY_DIR}/${name}.c)
  add_custom_command(
    OUTPUT ${generated}
    COMMAND Python::Interpreter -m cython -3 --depfile -X boundscheck=False,wraparound=False,cdivision=True
            -I ${PROJECT_SOURCE_DIR}/src ${pyx} -o ${generated}
    DEPENDS ${pyx}
    DEPFILE ${generated}.dep
    VERBATIM)
  python_add_library(native_${name} MODULE WITH_SOABI ${generated})
  set_target_properties(native_${name} PROPERTIES OUTPUT_NAME ${name})
  target_compile_options(native_${name} PRIVATE $<$<CONFIG:Release>:-O2>)
  target_link_libraries(native_${name} PRIVATE basketry)
  install(TARGETS native_${name} LIBRARY DESTINATION basketry/_native)
endforeach()
