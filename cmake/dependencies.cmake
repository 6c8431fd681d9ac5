find_package(Boost REQUIRED COMPONENTS program_options)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)
pkg_check_modules(rdkafka REQUIRED IMPORTED_TARGET rdkafka>=2.0)
pkg_check_modules(crypto REQUIRED IMPORTED_TARGET libcrypto)
find_package(Threads REQUIRED)

# SimGrid's pkg-config file carries its own build's compiler flags, so only the library is taken.
find_library(SIMGRID_LIBRARY simgrid REQUIRED)
add_library(SimGrid INTERFACE)
target_link_libraries(SimGrid INTERFACE ${SIMGRID_LIBRARY})

if(BUILD_TESTING)
  find_package(GTest REQUIRED)
  include(GoogleTest)
endif()
