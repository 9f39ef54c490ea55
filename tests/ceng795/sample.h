#pragma once

#include <string>

namespace lambent::testing {

// Two cameras, 5x5 and 4x2, face a triangle at distance 2. Its centre pixel is 10.6 + 0.5 x 800 / 4 = 110.6.
inline const std::string kCourseScene = R"(<!-- A comment before the root. -->
<Scene>
  <BackgroundColor>0 0 64</BackgroundColor>
  <Cameras>
    <Camera id="1">
      <Position>0 0 2</Position> <Gaze>0 0 -1</Gaze> <Up>0 1 0</Up>
      <NearPlane>-1 1 -1 1</NearPlane> <NearDistance>1</NearDistance>
      <ImageResolution>5 5</ImageResolution> <ImageName>front.ppm </ImageName>
    </Camera>
    <Camera id = "2" type="simple">
      <Position>0 0 2</Position> <GazePoint>0 0 0</GazePoint> <Up>0 1 0</Up> <FovY>45</FovY>
      <ImageResolution>4 2</ImageResolution> <NumSamples>4</NumSamples> <ImageName>wide.exr</ImageName>
      <Tonemap> <TMO>Photographic</TMO> <TMOOptions>0.18 1</TMOOptions> <Gamma>2.2</Gamma> </Tonemap>
    </Camera>
  </Cameras>
  <Lights>
    <AmbientLight>10.6 10.6 10.6</AmbientLight>
    <PointLight id="1"> <Position>0 0 2</Position> <Intensity>800 800 800</Intensity> </PointLight>
  </Lights>
  <Materials>
    <Material id="1">
      <AmbientReflectance>1 1 1</AmbientReflectance> -->
      <DiffuseReflectance>0.5 0.5 0.5</DiffuseReflectance>
      <MirrorReflectance>0.25 0.25 0.25</MirrorReflectance>
    </Material>
  </Materials>
  <Transformations>
    <Translation id="1">1 0 0</Translation> <Scaling id="1">2 2 2</Scaling>
  </Transformations>
  <VertexData>
    -1 -1 0
    1 -1 0
    0 1 0
  </VertexData>
  <Objects>
    <Mesh id="1"> <Material>1</Material> <Faces>1 2 3</Faces> </Mesh>
  </Objects>
</Scene>
)";

// Throws if there is no `from`.
inline std::string replaced(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

}  // namespace lambent::testing
