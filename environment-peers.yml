# Peers that need a Python of their own. Only `./run bench` installs it, into .deps/peers.
name: lambent-peers
channels:
  - conda-forge
dependencies:
  - python=3.11 # Each bpy runs on one version alone.
  - pip
  - pip:
      - bpy>=5.0,<5.1
      - moderngl>=5.12
      - pyluxcore>=2.10
