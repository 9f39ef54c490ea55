lambent_layer(rays USES base math PUBLIC embree PRIVATE TBB::tbb)
