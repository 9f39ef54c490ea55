// The least that a program linked to OpenImageIO costs to start. The call keeps the library linked.
#include <OpenImageIO/imageio.h>

int main() { return OIIO::openimageio_version() > 0 ? 0 : 1; }
