lambent_layer(cpu USES transport rays PRIVATE TBB::tbb SOURCES geometry.cpp launcher.cpp learning.cpp
              photon_tracer.cpp tiling.cpp)

lambent_isa_modules(cpu lambent_stages LM_STAGE_TABLE SOURCES module/stages.cpp LIBRARIES embree)
