<Scene>
  <BackgroundColor>10 20 30</BackgroundColor>
  <ShadowRayEpsilon>0.001</ShadowRayEpsilon>
  <MaxRecursionDepth>3</MaxRecursionDepth>
  <Cameras>
    <Camera id="1">
      <Position>0 1 4</Position>
      <Gaze>0 0 -1</Gaze>
      <Up>0 1 0</Up>
      <NearPlane>-0.4 0.4 -0.4 0.4</NearPlane>
      <NearDistance>1</NearDistance>
      <ImageResolution>8 8</ImageResolution>
      <NumSamples>1</NumSamples>
      <ImageName>out.png</ImageName>
    </Camera>
  </Cameras>
  <Lights>
    <AmbientLight>25 25 25</AmbientLight>
    <PointLight id="1"><Position>1 3 2</Position><Intensity>900 900 900</Intensity></PointLight>
    <AreaLight id="1"><Position>0 3 0</Position><Normal>0 -1 0</Normal><Size>1</Size><Radiance>500 500 500</Radiance></AreaLight>
  </Lights>
  <BRDFs><TorranceSparrow id="1"><Exponent>20</Exponent></TorranceSparrow></BRDFs>
  <Materials>
    <Material id="1" BRDF="1">
      <AmbientReflectance>1 1 1</AmbientReflectance>
      <DiffuseReflectance>0.8 0.5 0.2</DiffuseReflectance>
      <SpecularReflectance>0.5 0.5 0.5</SpecularReflectance>
    </Material>
    <Material id="2" type="dielectric">
      <RefractionIndex>1.5</RefractionIndex>
      <AbsorptionCoefficient>0.1 0 0</AbsorptionCoefficient>
      <Roughness>0.1</Roughness>
    </Material>
  </Materials>
  <Textures>
    <Images><Image id="1">maps/tiles.ppm</Image></Images>
    <TextureMap id="1" type="image"><ImageId>1</ImageId><DecalMode>blend_kd</DecalMode><Normalizer>255</Normalizer></TextureMap>
    <TextureMap id="2" type="perlin"><DecalMode>bump_normal</DecalMode><NoiseScale>3</NoiseScale><BumpFactor>0.2</BumpFactor></TextureMap>
  </Textures>
  <Transformations>
    <Translation id="1">-1 0.2 0</Translation>
    <Scaling id="1">1 2 1</Scaling>
    <Rotation id="1">20 0 1 0</Rotation>
  </Transformations>
  <VertexData>
    -4 0 4
    4 0 4
    0 0 -4
    0.7 0.6 1
  </VertexData>
  <TexCoordData>0 0 1 0 0 1 0 0</TexCoordData>
  <Objects>
    <Mesh id="1"><Material>1</Material><Textures>1 2</Textures><Faces>1 2 3</Faces></Mesh>
    <Mesh id="2" shadingMode="smooth"><Material>1</Material><Faces plyFile="mesh.ply"/></Mesh>
    <MeshInstance id="3" baseMeshId="2"><Material>1</Material><Transformations>s1 r1 t1</Transformations></MeshInstance>
    <Sphere id="1"><Material>2</Material><Center>4</Center><Radius>0.6</Radius><MotionBlur>0 0.1 0</MotionBlur></Sphere>
  </Objects>
</Scene>
