lambent_layer(gather USES compile cpu PRIVATE TBB::tbb)
