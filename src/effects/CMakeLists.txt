file(GLOB sources CONFIGURE_DEPENDS *.cpp)
lambent_layer(effects USES compile PRIVATE embree TBB::tbb SOURCES ${sources})

# Without fused multiplies, particles take the same paths on every instruction set.
set_source_files_properties(module/advance.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
lambent_isa_modules(effects lambent_routines LM_ROUTINES SOURCES module/advance.cpp module/draw.cpp)
