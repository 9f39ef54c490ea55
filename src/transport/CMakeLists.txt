lambent_layer(transport USES base kernel PRIVATE TBB::tbb)
