# Installation, in the components Runtime, Development, Python and, for a wheel, Bundle.
include(CMakePackageConfigHelpers)

get_property(folders DIRECTORY ${PROJECT_SOURCE_DIR} PROPERTY SUBDIRECTORIES)
foreach(folder IN LISTS folders)
  file(RELATIVE_PATH relative ${PROJECT_SOURCE_DIR} ${folder})
  if(relative MATCHES "^src/" AND NOT relative MATCHES "^src/(cli|viewer)$")
    get_property(targets DIRECTORY ${folder} PROPERTY BUILDSYSTEM_TARGETS)
    foreach(target IN LISTS targets)
      get_target_property(type ${target} TYPE)
      list(APPEND ${type}_targets ${target})
    endforeach()
  endif()
endforeach()
list(REMOVE_ITEM STATIC_LIBRARY_targets lambent_cuda_host)  # It is for the tests.

# A path that CMake means to replace is padded with empty entries, and those have the loader search the current
# folder, which may be a stranger's. So the build has the installed paths too.
set(same_paths INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
set_target_properties(lambent PROPERTIES INSTALL_RPATH $ORIGIN/../lib ${same_paths})
set_target_properties(${SHARED_LIBRARY_targets} ${MODULE_LIBRARY_targets}
                      PROPERTIES INSTALL_RPATH $ORIGIN ${same_paths})
set_target_properties(lambent_api PROPERTIES EXPORT_NAME lambent INTERFACE_COMPILE_FEATURES cxx_std_20)

install(TARGETS lambent ${MODULE_LIBRARY_targets} RUNTIME DESTINATION bin COMPONENT Runtime
        LIBRARY DESTINATION lib COMPONENT Runtime)
install(FILES ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/lambent_kernels.fatbin DESTINATION lib COMPONENT Runtime OPTIONAL)
install(TARGETS ${SHARED_LIBRARY_targets} ${STATIC_LIBRARY_targets} ${INTERFACE_LIBRARY_targets} EXPORT lambent
        LIBRARY DESTINATION lib COMPONENT Runtime ARCHIVE DESTINATION lib COMPONENT Development
        INCLUDES DESTINATION include/lambent)

install(DIRECTORY ${PROJECT_SOURCE_DIR}/src/ DESTINATION include/lambent COMPONENT Development
        FILES_MATCHING PATTERN *.h PATTERN cli EXCLUDE PATTERN viewer EXCLUDE)
install(EXPORT lambent NAMESPACE lambent:: FILE lambentTargets.cmake DESTINATION lib/cmake/lambent COMPONENT Development)
# The layers are static libraries, so a program links what they found.
get_property(packages GLOBAL PROPERTY PACKAGES_FOUND)
list(FILTER packages EXCLUDE REGEX "^(CLI11|Python|nanobind)$")
configure_file(lambentConfig.cmake.in lambentConfig.cmake @ONLY)
write_basic_package_version_file(lambentConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/lambentConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/lambentConfigVersion.cmake
        DESTINATION lib/cmake/lambent COMPONENT Development)

if(NOT LAMBENT_PYTHON)
  return()
endif()
get_directory_property(python DIRECTORY ${PROJECT_SOURCE_DIR}/python DEFINITION Python_EXECUTABLE)
if(SKBUILD)
  # The wheel's prefix is the package itself, whose Python files scikit-build-core copies.
  install(TARGETS lambent_python LIBRARY DESTINATION . COMPONENT Python)
  install(FILES ${PROJECT_SOURCE_DIR}/python/_lambent_command.py DESTINATION ${SKBUILD_PLATLIB_DIR} COMPONENT Python)
  install(CODE "execute_process(COMMAND [[${python}]] [[${CMAKE_CURRENT_SOURCE_DIR}/bundle.py]] \"\${CMAKE_INSTALL_PREFIX}\"
                                        [[${LAMBENT_PREFIX}]] COMMAND_ERROR_IS_FATAL ANY)" COMPONENT Bundle)
else()
  get_directory_property(minor DIRECTORY ${PROJECT_SOURCE_DIR}/python DEFINITION Python_VERSION_MINOR)
  set(package lib/python3.${minor}/site-packages/lambent)
  set_target_properties(lambent_python PROPERTIES INSTALL_RPATH "$ORIGIN/../../lib;$ORIGIN/../../.." ${same_paths})
  install(TARGETS lambent_python LIBRARY DESTINATION ${package} COMPONENT Python)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/python/lambent/ DESTINATION ${package} COMPONENT Python PATTERN __pycache__ EXCLUDE)
  file(CREATE_LINK ../../../../../bin/lambent ${CMAKE_CURRENT_BINARY_DIR}/lambent SYMBOLIC)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/lambent DESTINATION ${package}/bin COMPONENT Python)
endif()
