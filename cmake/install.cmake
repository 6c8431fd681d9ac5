# The programs find each other side by side. In a wheel they lie beside the module that starts them.
include(GNUInstallDirs)
set(programs ${CMAKE_INSTALL_BINDIR})
if(SKBUILD)
  set(programs _mirrorlab/bin)
  install(TARGETS python-module LIBRARY DESTINATION mirrorlab)
endif()
install(TARGETS mirrorlab mirrorlab-engine mirrorlab-subscription RUNTIME DESTINATION ${programs})
