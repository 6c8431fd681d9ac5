# Makes the library ml_<folder> from a folder's sources, the PROGRAM from its main.cpp, and test_<folder> from
# tests/<folder>.
function(mirrorlab_folder folder)
  cmake_parse_arguments(ARG "" "PROGRAM" "USES" ${ARGN})
  string(REPLACE "/" "_" name ${folder})

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  if(sources)
    add_library(ml_${name} STATIC ${sources})
    set(scope PUBLIC)
  else()
    add_library(ml_${name} INTERFACE)
    set(scope INTERFACE)
  endif()
  target_include_directories(ml_${name} ${scope} ${PROJECT_SOURCE_DIR})
  target_link_libraries(ml_${name} ${scope} ${ARG_USES})

  if(ARG_PROGRAM AND EXISTS ${PROJECT_SOURCE_DIR}/${folder}/main.cpp)
    add_executable(${ARG_PROGRAM} ${folder}/main.cpp)
    target_link_libraries(${ARG_PROGRAM} PRIVATE ml_${name})
    set_target_properties(${ARG_PROGRAM} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  endif()

  file(GLOB tests CONFIGURE_DEPENDS tests/${folder}/*.cpp)
  if(BUILD_TESTING AND tests)
    add_executable(test_${name} ${tests})
    target_link_libraries(test_${name} PRIVATE ml_${name} GTest::gmock GTest::gtest_main)
    target_compile_definitions(test_${name} PRIVATE MIRRORLAB_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
    target_compile_options(test_${name} PRIVATE -O0)  # Test bodies take long to optimise and no time to run.
    set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
    gtest_discover_tests(test_${name} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES TIMEOUT 600)
  endif()
endfunction()
