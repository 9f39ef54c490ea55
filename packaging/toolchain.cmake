# For a build by pip, which brings no C++ libraries. The compiler and the libraries are those of environment.yml:
# in the environment that the variable LAMBENT_PREFIX names, or else in one that is installed now.
cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH lambent_source)
set(LAMBENT_PREFIX "$ENV{LAMBENT_PREFIX}")
if(NOT LAMBENT_PREFIX)
  set(LAMBENT_PREFIX ${lambent_source}/.deps/build)
  execute_process(COMMAND bash ${lambent_source}/run deps COMMAND_ERROR_IS_FATAL ANY)
endif()

set(CMAKE_CXX_COMPILER ${LAMBENT_PREFIX}/bin/g++)
list(PREPEND CMAKE_PREFIX_PATH ${LAMBENT_PREFIX})
# Paths are cached from the source folder on, so that one temporary clone serves the next.
set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${lambent_source} ${LAMBENT_PREFIX}/bin/ccache)
# The environment may be temporary, so the program must not remember a path into it.
set(FFMPEG ffmpeg CACHE STRING "")
