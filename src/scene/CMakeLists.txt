lambent_layer(scene USES image ibl PRIVATE TBB::tbb)
