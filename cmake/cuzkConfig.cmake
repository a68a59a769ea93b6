include(${CMAKE_CURRENT_LIST_DIR}/cuzkTargets.cmake)

# A self-contained installation needs its own C++ runtime, which may be newer than the system's. A process has only
# one, so the program must load that one.
get_filename_component(cuzk_runtime ${CMAKE_CURRENT_LIST_DIR}/../../cuzk/libstdc++.so.6 ABSOLUTE)
if(EXISTS ${cuzk_runtime})
  set_property(TARGET cuzk::cuzk PROPERTY INTERFACE_LINK_LIBRARIES ${cuzk_runtime})
endif()
unset(cuzk_runtime)
