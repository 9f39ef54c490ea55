# Blender as a Python module. `./run` installs it into .deps/blender when a .blend file first needs it.
name: lambent-blender
channels:
  - conda-forge
dependencies:
  - python=3.13 # Each bpy runs on one version alone.
  - pip
  - pip:
      - bpy>=5.1,<6
      # For the tests.
      - pytest
      - OpenEXR>=3.3
