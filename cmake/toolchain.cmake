set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release)
endif()

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

option(MIRRORLAB_WERROR "Treat compiler warnings as errors" OFF)
# Fused multiply-add would make results depend on the processor.
set(mirrorlab_code_flags -ffp-contract=off -fno-semantic-interposition -pthread)
# Designated initialisers leave members at their defaults on purpose. GCC 12's -Wrestrict misfires on std::string.
add_compile_options(${mirrorlab_code_flags} -Wall -Wextra -Wno-missing-field-initializers
                    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict> $<$<BOOL:${MIRRORLAB_WERROR}>:-Werror>)
# Clang warns of libstdc++ 12's own stable_sort, and does not see a lambda change a loop's variable.
add_compile_options("$<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations;-Wno-for-loop-analysis>")
