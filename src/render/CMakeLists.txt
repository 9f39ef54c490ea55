find_package(nlohmann_json REQUIRED)
find_package(OpenImageDenoise 2.3 REQUIRED CONFIG)

lambent_layer(render USES compile effects cpu cuda gather PRIVATE nlohmann_json::nlohmann_json OpenImageDenoise TBB::tbb)

# Its loops over rows are vectorised only so.
set_source_files_properties(smooth.cpp PROPERTIES COMPILE_OPTIONS "-O3;-fno-trapping-math" SKIP_PRECOMPILE_HEADERS ON)
