lambent_layer(compile USES scene kernel lpe PRIVATE TBB::tbb)
