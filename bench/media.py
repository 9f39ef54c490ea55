"""Three scenes of participating media, as Mitsuba XML that both renderers read."""

import struct
from pathlib import Path

import numpy as np
from stage import Stage

CLOUD_SIDE = 128

FLOOR = """<shape type="disk">
    <transform name="to_world"><scale value="40"/><rotate x="1" angle="-90"/></transform>
    <bsdf type="diffuse"><rgb name="reflectance" value="0.4"/></bsdf>
  </shape>"""
FILLED = '<ref name="interior" id="filling"/>'
SKY = '<emitter type="constant"><rgb name="radiance" value="0.2, 0.3, 0.5"/></emitter>'
SUN = """<emitter type="directional">
    <vector name="direction" value="0.6, -0.7, -0.3"/><rgb name="irradiance" value="3, 2.7, 2.2"/>
  </emitter>"""


def _phase(g: float) -> str:
    return f'<phase type="hg"><float name="g" value="{g}"/></phase>'


def _even_medium(extinction: str, scale: float, albedo: str, g: float) -> str:
    return f"""<medium type="homogeneous" id="filling">
    <rgb name="sigma_t" value="{extinction}"/><float name="scale" value="{scale}"/>
    <rgb name="albedo" value="{albedo}"/>{_phase(g)}
  </medium>"""


def _lamp(radiance: float, size: float) -> str:
    return f"""<shape type="rectangle">
    <transform name="to_world">
      <scale value="{size}"/><rotate x="1" angle="90"/><translate x="-0.8" y="2.9"/>
    </transform>
    <emitter type="area"><rgb name="radiance" value="{radiance}"/></emitter>
  </shape>"""


def _ball(inside: str) -> str:
    return f'<shape type="sphere"><point name="center" value="0, 1.01, 0"/>{inside}</shape>'


def _write_puffs(file: Path) -> None:
    """Seeded balls with soft, rippled edges, in a .vol file."""
    random = np.random.default_rng(1)
    z, y, x = (np.indices((CLOUD_SIDE,) * 3) + 0.5) / CLOUD_SIDE
    depth = np.full((CLOUD_SIDE,) * 3, -1, dtype=np.float32)
    for (a, b, c), radius in zip(
        random.uniform(0.26, 0.74, (24, 3)), random.uniform(0.08, 0.2, 24), strict=True
    ):
        depth = np.maximum(depth, radius - np.sqrt((x - a) ** 2 + (y - b) ** 2 + (z - c) ** 2))
    for a, b, c in random.normal(0, 40, (12, 3)):
        depth += 0.005 * np.sin(a * x + b * y + c * z)
    header = struct.pack("<3sB5i6f", b"VOL", 3, 1, *depth.shape, 1, 0, 0, 0, 1, 1, 1)
    file.write_bytes(header + np.clip(depth / 0.08, 0, 1).astype("<f4").tobytes())


def _write(
    stage: Stage, medium: str, parts: list[str], around_camera: str = "", integrator: str = "volpath"
) -> None:
    body = "\n  ".join(parts)
    (stage.folder / "scene.xml").write_text(f"""<scene version="3.0.0">
  <integrator type="{integrator}"><integer name="max_depth" value="65"/></integrator>
  {medium}
  <sensor type="perspective">
    <float name="fov" value="36"/>
    <transform name="to_world"><lookat origin="0.5, 2, 6" target="0, 1.1, 0" up="0, 1, 0"/></transform>
    {around_camera}
  </sensor>
  {FLOOR}
  {body}
</scene>
""")


def juice(stage: Stage) -> None:
    medium = _even_medium("0.4, 0.6, 1", 4, "0.98, 0.8, 0.4", 0.3)
    # In a dense, coloured medium, `volpath` has such rare fireflies that its error cannot be measured.
    _write(
        stage,
        medium,
        [SKY, _lamp(5, 1), _ball(f'<bsdf type="dielectric"/>{FILLED}')],
        integrator="volpathmis",
    )


def fog(stage: Stage) -> None:
    medium = _even_medium("0.2, 0.25, 0.3", 1, "0.85", 0.6)
    _write(stage, medium, [_lamp(30, 0.4), _ball("")], around_camera='<ref id="filling"/>')


def cloud(stage: Stage) -> None:
    _write_puffs(stage.folder / "cloud.vol")
    place = '<scale x="3.6" y="2.2" z="2.6"/><translate x="-1.8" y="0.2" z="-1.3"/>'
    medium = f"""<medium type="heterogeneous" id="filling">
    <volume type="gridvolume" name="sigma_t">
      <string name="filename" value="cloud.vol"/><transform name="to_world">{place}</transform>
    </volume>
    <float name="scale" value="20"/><float name="albedo" value="0.98"/>{_phase(0.7)}
  </medium>"""
    box = f"""<shape type="cube">
    <transform name="to_world"><translate value="1"/><scale value="0.5"/>{place}</transform>
    <bsdf type="null"/>{FILLED}
  </shape>"""
    _write(stage, medium, [SKY, SUN, box])
