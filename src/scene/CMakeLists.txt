# Its CPU library alone, which is small enough not to slow the program's start.
find_library(OPENSUBDIV_CPU osdCPU REQUIRED)

lambent_layer(scene USES image ibl PRIVATE TBB::tbb ${OPENSUBDIV_CPU})
