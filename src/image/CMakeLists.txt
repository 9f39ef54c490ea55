find_package(OpenColorIO 2.5 REQUIRED CONFIG)
find_package(OpenEXR 3.3 REQUIRED CONFIG)
find_package(OpenImageIO 3.1 REQUIRED CONFIG)

lambent_layer(image USES base math
              PRIVATE OpenColorIO::OpenColorIO OpenEXR::OpenEXRCore OpenImageIO::OpenImageIO TBB::tbb)

find_program(FFMPEG ffmpeg REQUIRED)
set_source_files_properties(movie.cpp PROPERTIES COMPILE_DEFINITIONS LAMBENT_FFMPEG="${FFMPEG}")
