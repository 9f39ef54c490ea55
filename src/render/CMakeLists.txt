lambent_layer(render USES compile cpu PRIVATE TBB::tbb)
