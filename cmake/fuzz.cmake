# The program that scripts/fuzz runs. Any other build only lists its sources, for the linter.
option(MIRRORLAB_FUZZ "Build mirrorlab-fuzz, which needs Clang" OFF)
if(NOT MIRRORLAB_FUZZ AND NOT BUILD_TESTING)
  return()
endif()

file(GLOB fuzz_sources CONFIGURE_DEPENDS tests/fuzz/*.cpp)
if(MIRRORLAB_FUZZ)
  # The parsers alone. The folders' libraries would bring the whole simulator, and take four times as long to build.
  file(GLOB_RECURSE parsers CONFIGURE_DEPENDS base/*.cpp settings/*.cpp experiment/*.cpp testbed/check/*.cpp)
  list(FILTER parsers EXCLUDE REGEX "/check/battery[./]")
  set(single_parsers
      replicator/core/pattern replicator/core/topics replicator/live/mirror/offsets_topic testbed/calibrate/table
      testbed/init/description testbed/init/fleet testbed/lab/worker_log testbed/plan/files/draft
      testbed/plan/files/tree_edit testbed/report/page testbed/report/style testbed/run/packed testbed/sweep/points
      testbed/sweep/table)
  list(TRANSFORM single_parsers REPLACE ".+" "${PROJECT_SOURCE_DIR}/\\0.cpp")
  list(APPEND fuzz_sources ${parsers} ${single_parsers})
  add_executable(mirrorlab-fuzz ${fuzz_sources} ${PROJECT_BINARY_DIR}/generated/bundle.cpp
                                ${PROJECT_BINARY_DIR}/generated/rules.cpp)
  set_target_properties(mirrorlab-fuzz PROPERTIES UNITY_BUILD ON RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

  # The address sanitizer finds what these checks of pointers would, and they double the code.
  set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize=alignment,function,null,object-size,pointer-overflow,vptr)
  target_compile_options(mirrorlab-fuzz PRIVATE -O1 -gline-tables-only -gdwarf-4 -w -ffunction-sections -fdata-sections
                                                ${sanitizers} -fno-sanitize-recover=all)
  target_compile_definitions(mirrorlab-fuzz PRIVATE _GLIBCXX_ASSERTIONS MIRRORLAB_VERSION="${PROJECT_VERSION}")
  # What no target reaches is dropped, and with it the need for the rest of the project.
  target_link_options(mirrorlab-fuzz PRIVATE ${sanitizers} LINKER:--gc-sections,-z,start-stop-gc)
  target_link_libraries(mirrorlab-fuzz PRIVATE ${rdkafka_LINK_LIBRARIES})
else()
  add_library(mirrorlab-fuzz OBJECT EXCLUDE_FROM_ALL ${fuzz_sources})
endif()

mirrorlab_unite(mirrorlab-fuzz ${fuzz_sources})
target_include_directories(mirrorlab-fuzz PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(mirrorlab-fuzz PRIVATE MIRRORLAB_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(mirrorlab-fuzz PRIVATE fmt::fmt nlohmann_json::nlohmann_json PkgConfig::re2 yaml-cpp)
