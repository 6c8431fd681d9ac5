# The compiled module, and the target `python`: the whole package in python/ of the build folder, as links to its source.
execute_process(COMMAND ${Python_EXECUTABLE} -m pybind11 --cmakedir OUTPUT_VARIABLE pybind11_folder
                OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(pybind11 2.12 QUIET CONFIG HINTS ${pybind11_folder})
if(NOT pybind11_FOUND)
  message(FATAL_ERROR "The Python package needs pybind11. Run:\n  ${Python_EXECUTABLE} -m pip install pybind11\n")
endif()

set(staged ${PROJECT_BINARY_DIR}/python)
pybind11_add_module(python-module NO_EXTRAS python/binding/module.cpp)
set_target_properties(python-module PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${staged}/mirrorlab
                                               UNITY_BUILD OFF)
target_link_libraries(python-module PRIVATE ml_testbed_plan)
target_compile_definitions(python-module PRIVATE MIRRORLAB_VERSION="${PROJECT_VERSION}")
target_link_options(python-module PRIVATE LINKER:--exclude-libs,ALL)
target_compile_options(python-module PRIVATE -O1)  # It only passes things on.

file(GLOB links ${staged}/*/*.py)
file(REMOVE ${links} ${staged}/_mirrorlab/bin)
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/python python/*/*.py)
file(MAKE_DIRECTORY ${staged}/mirrorlab ${staged}/_mirrorlab)
foreach(module IN LISTS modules)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/python/${module} ${staged}/${module} SYMBOLIC)
endforeach()
file(CREATE_LINK ${PROJECT_BINARY_DIR}/bin ${staged}/_mirrorlab/bin SYMBOLIC)

add_custom_target(python)
add_dependencies(python python-module mirrorlab)
