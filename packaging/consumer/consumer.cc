// consumer SCENE IMAGE
#include "api/edit.h"
#include "api/open.h"
#include "render/finish.h"
#include "render/outputs.h"
#include "scene/staging.h"

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  lambent::Warnings warnings;
  lambent::SceneOptions options;
  options.files = {argv[1]};
  lambent::Scene scene = lambent::open_scene(options, warnings);
  lambent::edit(scene, "film.resolution = [32, 32]\nrender.spp = 4", "consumer", warnings);
  lambent::stage(scene);
  lambent::RenderResult result = lambent::Renderer(scene, warnings).render();
  lambent::finish(result, lambent::finishing_of(scene, warnings));
  lambent::ImageWriter(scene).write(argv[2], result);
}
