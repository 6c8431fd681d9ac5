# Optimising takes most of a build's time, so it is left out where it buys nothing.
function(mirrorlab_choose_optimisation target folder)
  # These put words together for a few milliseconds a command.
  set(wording "^(testbed/(explain|budget|report|check)|cli)$")
  # A simulation spends its time here. Under the sanitizers, compiling is so slow that nothing else is worth it.
  set(simulating "^(base|replicator/core|sim|models/.*|testbed/(audit|figures|engine))$")
  if(folder MATCHES "${wording}" OR (CMAKE_BUILD_TYPE STREQUAL Sanitize AND NOT folder MATCHES "${simulating}"))
    target_compile_options(${target} PRIVATE -O0)
  endif()
endfunction()
