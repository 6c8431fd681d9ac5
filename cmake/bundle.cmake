# Embeds every file of scenarios/ in ml_experiment. The build runs this same file as a script to write the source.
if(NOT CMAKE_SCRIPT_MODE_FILE)
  set(folder ${PROJECT_SOURCE_DIR}/scenarios)
  set(output ${PROJECT_BINARY_DIR}/generated/bundle.cpp)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${folder}/*)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} "-Dfolder=${folder}" "-Dfiles=${files}" "-Doutput=${output}" -P ${CMAKE_CURRENT_LIST_FILE}
    DEPENDS ${files} ${CMAKE_CURRENT_LIST_FILE}
    COMMENT "Bundling scenarios"
    VERBATIM)
  target_sources(ml_experiment PRIVATE ${output})
  return()
endif()

set(entries "")
foreach(file IN LISTS files)
  file(RELATIVE_PATH path ${folder} ${file})
  file(READ ${file} hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  string(APPEND entries "      {\"${path}\", \"${escaped}\"sv},\n")
endforeach()

file(WRITE ${output} "#include \"experiment/bundle.hpp\"

std::vector<mirrorlab::BundledFile> mirrorlab::bundled_files() {
  using namespace std::string_view_literals;
  return {
${entries}  };
}
")
