lambent_layer(cpu USES transport rays PRIVATE TBB::tbb SOURCES allocation.cpp geometry.cpp launcher.cpp learning.cpp
              photon_tracer.cpp)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(all_isas scalar baseline avx2 avx512)
else()
  set(all_isas scalar baseline)
endif()
set(LAMBENT_ISAS "${all_isas}" CACHE STRING "Instruction sets to compile the stages for; fewer build sooner")

set(flags_scalar -DLM_ONE_LANE)
set(flags_avx2 -march=x86-64-v3)
set(flags_avx512 -march=x86-64-v4 -mprefer-vector-width=512)

foreach(isa IN LISTS LAMBENT_ISAS)
  set(module lambent_stages_${isa})
  add_library(${module} SHARED module/stages.cpp)
  target_compile_definitions(${module} PRIVATE LM_STAGE_TABLE=${module})
  target_compile_options(${module} PRIVATE ${flags_${isa}} -ffp-contract=fast -fno-trapping-math)
  target_include_directories(${module} PRIVATE $<TARGET_PROPERTY:lambent_cpu,INCLUDE_DIRECTORIES>)
  target_link_libraries(${module} PRIVATE embree xsimd)
  target_link_options(${module} PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/module/exports.map)

  string(TOUPPER ${isa} upper)
  target_compile_definitions(lambent_cpu PRIVATE LM_HAS_${upper})
  target_link_libraries(lambent_cpu PRIVATE ${module})
endforeach()
