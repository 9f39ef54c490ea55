lambent_layer(compile USES scene kernel PRIVATE TBB::tbb)
