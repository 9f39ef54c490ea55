<?xml version="1.0" encoding="utf-8"?>
<scene version="3.0.0">
  <default name="side" value="8"/>
  <integrator type="volpath"><integer name="max_depth" value="5"/></integrator>
  <sensor type="thinlens">
    <float name="fov" value="40"/>
    <float name="aperture_radius" value="0.01"/>
    <float name="focus_distance" value="4"/>
    <transform name="to_world"><lookat origin="0, 1.5, 4" target="0, 0.5, 0" up="0, 1, 0"/></transform>
    <sampler type="independent"><integer name="sample_count" value="1"/></sampler>
    <film type="hdrfilm"><integer name="width" value="$side"/><integer name="height" value="8"/></film>
  </sensor>
  <emitter type="envmap"><string name="filename" value="maps/tiles.ppm"/><float name="scale" value="0.5"/></emitter>
  <emitter type="point">
    <point name="position" x="1" y="3" z="1"/>
    <spectrum name="intensity" value="400:4, 700:8"/>
  </emitter>
  <bsdf type="roughplastic" id="paint">
    <texture type="bitmap" name="diffuse_reflectance">
      <string name="filename" value="maps/tiles.ppm"/>
      <transform name="to_uv"><scale x="2" y="2"/></transform>
    </texture>
    <float name="alpha" value="0.1"/>
    <float name="int_ior" value="1.5"/>
  </bsdf>
  <bsdf type="blendbsdf" id="blend">
    <float name="weight" value="0.5"/>
    <ref id="paint"/>
    <bsdf type="principled"><rgb name="base_color" value="0.8, 0.3, 0.1"/><float name="clearcoat" value="1"/></bsdf>
  </bsdf>
  <shape type="rectangle">
    <transform name="to_world"><scale value="4"/><rotate x="1" angle="-90"/></transform>
    <bsdf type="twosided"><ref id="blend"/></bsdf>
  </shape>
  <shape type="sphere">
    <point name="center" value="0.7, 0.6, 1"/>
    <float name="radius" value="0.6"/>
    <bsdf type="dielectric"><float name="int_ior" value="1.33"/></bsdf>
    <medium type="homogeneous" name="interior"><float name="sigma_t" value="2"/><rgb name="albedo" value="0.8"/></medium>
  </shape>
  <shape type="disk">
    <transform name="to_world"><rotate x="1" angle="90"/><translate y="3"/></transform>
    <emitter type="area"><rgb name="radiance" value="2"/></emitter>
  </shape>
  <shape type="bsplinecurve"><string name="filename" value="curves.txt"/></shape>
  <shape type="linearcurve"><string name="filename" value="curves.txt"/></shape>
  <shape type="shapegroup" id="part">
    <shape type="ply">
      <string name="filename" value="mesh.ply"/>
      <bsdf type="roughconductor"><string name="material" value="Au"/><float name="alpha" value="0.2"/></bsdf>
    </shape>
  </shape>
  <shape type="instance">
    <ref id="part"/>
    <transform name="to_world"><matrix value="1 0 0 -1 0 1 0 0.2 0 0 1 0 0 0 0 1"/></transform>
  </shape>
</scene>
