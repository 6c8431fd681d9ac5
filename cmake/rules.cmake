# Lists the rules of `check` by their files' names, so that a new rule is one new file.
file(GLOB_RECURSE rule_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/testbed/check/rules/*.cpp)
set(rule_declarations "")
set(rule_entries "")
foreach(file IN LISTS rule_files)
  cmake_path(GET file STEM rule)
  string(APPEND rule_declarations "extern const Rule ${rule};\n")
  string(APPEND rule_entries "        {${rule}, \"${rule}\"},\n")
endforeach()
configure_file(testbed/check/rules.cpp.in generated/rules.cpp @ONLY)
target_sources(ml_testbed_check PRIVATE ${PROJECT_BINARY_DIR}/generated/rules.cpp)
# Each runs once, for microseconds: optimising them would cost more than it could ever save.
set_source_files_properties(${rule_files} PROPERTIES COMPILE_OPTIONS -O0)
