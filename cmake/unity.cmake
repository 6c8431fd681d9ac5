# With CMAKE_UNITY_BUILD, the sources of one directory are compiled as one unit, so that their headers are read and
# their templates instantiated once. docs/architecture.md says what to do if two of them clash.

# The further arguments are the target's sources.
function(mirrorlab_unite target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS ARGN)
    cmake_path(GET source PARENT_PATH directory)
    cmake_path(RELATIVE_PATH directory BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(REPLACE "/" "_" group ${directory})
    set_property(SOURCE ${source} PROPERTY UNITY_GROUP ${group})
  endforeach()
endfunction()

# The linker takes a unit whole, or not at all. These are wanted without their neighbours, or the other way round.
set_property(
  SOURCE replicator/core/worker.cpp  # A test puts a broken core in its place.
         models/kafka/arrivals.cpp   # The lab uses it, and must not load SimGrid.
         testbed/lab/comparison.cpp  # Reports use it, and the Python module has no use for the rest of the lab.
  PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)

if(CMAKE_UNITY_BUILD)
  # GCC takes every included file for a header, where a private type would be a fault.
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  if(CCACHE)
    # The units lie in the build folder, whose name must not keep the wheel and the checkout from sharing the cache.
    set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_BINARY_DIR} ${CCACHE})
  endif()
endif()
