# Makes test_<folder> from tests/<folder>. Tests include shared helpers as "tests/support/NAME.hpp".
function(mirrorlab_tests folder)
  cmake_parse_arguments(ARG "" "" "USES" ${ARGN})
  string(REPLACE "/" "_" name test_${folder})

  file(GLOB sources CONFIGURE_DEPENDS tests/${folder}/*.cpp)
  if(NOT BUILD_TESTING OR NOT sources)
    return()
  endif()
  add_executable(${name} ${sources})
  mirrorlab_unite(${name} ${sources})
  target_link_libraries(${name} PRIVATE ${ARG_USES} GTest::gmock GTest::gtest_main)
  # Tests from the engine's layer on can use Runner.
  if(folder MATCHES "^(testbed/|scenarios$|cli$)" AND NOT folder MATCHES "^testbed/(audit|explain)$")
    target_link_libraries(${name} PRIVATE ml_testbed_run)
    add_dependencies(${name} mirrorlab-engine)
  endif()
  target_compile_definitions(${name} PRIVATE MIRRORLAB_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_compile_options(${name} PRIVATE -O0)  # Test bodies take long to optimise and no time to run.
  mirrorlab_use_precompiled(${name} tests)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES PROPERTIES TIMEOUT 1200)
endfunction()

# Makes the library ml_<folder> from a folder's sources, the PROGRAM from its main.cpp, and test_<folder> from
# tests/<folder>.
function(mirrorlab_folder folder)
  cmake_parse_arguments(ARG "" "PROGRAM" "USES" ${ARGN})
  string(REPLACE "/" "_" name ${folder})

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  if(sources)
    add_library(ml_${name} STATIC ${sources})
    mirrorlab_unite(ml_${name} ${sources})
    mirrorlab_use_precompiled(ml_${name} libraries)
    mirrorlab_choose_optimisation(ml_${name} ${folder})
    set(scope PUBLIC)
  else()
    add_library(ml_${name} INTERFACE)
    set(scope INTERFACE)
  endif()
  target_include_directories(ml_${name} ${scope} ${PROJECT_SOURCE_DIR})
  target_link_libraries(ml_${name} ${scope} ${ARG_USES})

  if(ARG_PROGRAM)
    add_executable(${ARG_PROGRAM} ${folder}/main.cpp)
    set_target_properties(${ARG_PROGRAM} PROPERTIES UNITY_BUILD OFF)
    target_link_libraries(${ARG_PROGRAM} PRIVATE ml_${name})
    set_target_properties(${ARG_PROGRAM} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  endif()

  mirrorlab_tests(${folder} USES ml_${name})
endfunction()
