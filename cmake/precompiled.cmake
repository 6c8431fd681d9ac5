# GCC takes the first form of the header in pch/ that suits a file's flags, and else the header itself. CMake's own
# precompiled headers put the build folder into every command, so that the wheel and the checkout could not share a
# compiler cache.

# Makes the target precompiled-<form>. The further arguments are that form's own flags.
function(mirrorlab_precompile form)
  add_custom_target(precompiled-${form})
  if(NOT CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    return()
  endif()
  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
  separate_arguments(flags UNIX_COMMAND "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${type}}")
  set(header ${PROJECT_SOURCE_DIR}/cmake/precompiled.hpp)
  set(folder ${PROJECT_BINARY_DIR}/pch/cmake/precompiled.hpp.gch)
  file(MAKE_DIRECTORY ${folder})
  add_custom_command(
    OUTPUT ${folder}/${form}
    COMMAND ${CMAKE_CXX_COMPILER} ${flags} ${mirrorlab_code_flags} ${ARGN} -std=c++20 -DFMT_SHARED
            "-I$<JOIN:$<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>,;-I>"
            -MD -MF pch/${form}.d -x c++-header ${header} -o ${folder}/${form}
    DEPENDS ${header}
    DEPFILE pch/${form}.d
    COMMENT "Precompiling headers for ${form}"
    COMMAND_EXPAND_LISTS VERBATIM)
  target_sources(precompiled-${form} PRIVATE ${folder}/${form})
endfunction()

mirrorlab_precompile(libraries -fPIC)
mirrorlab_precompile(unoptimised -fPIC -O0)
add_dependencies(precompiled-libraries precompiled-unoptimised)
mirrorlab_precompile(tests -fPIE -O0 -DGTEST_HAS_PTHREAD=1 -DMIRRORLAB_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

function(mirrorlab_use_precompiled target form)
  target_compile_options(${target} PRIVATE -iquotepch "SHELL:-include cmake/precompiled.hpp")
  add_dependencies(${target} precompiled-${form})
endfunction()
