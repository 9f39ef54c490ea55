find_package(FastFloat REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(ZLIB REQUIRED)

lambent_layer(formats USES scene
              PRIVATE FastFloat::fast_float nlohmann_json::nlohmann_json pugixml::pugixml
                      TBB::tbb tomlplusplus::tomlplusplus ZLIB::ZLIB)
