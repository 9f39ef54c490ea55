"""A product shot lit by a captured studio: the example's meshes, as Mitsuba XML that both renderers read."""

import re
import subprocess
from pathlib import Path
from xml.sax.saxutils import quoteattr

from scenes import MAPS, PRODUCT, ROOT, WORK

Point = tuple[float, float, float]


def _rough(kind: str, alpha: float, colors: str) -> str:
    microfacets = f'<string name="distribution" value="ggx"/><float name="alpha" value="{alpha}"/>'
    return f'<bsdf type="{kind}">{microfacets}{colors}</bsdf>'


def _plastic(color: str, alpha: float) -> str:
    return _rough("roughplastic", alpha, f'<rgb name="diffuse_reflectance" value="{color}"/>')


BRASS = _rough(
    "roughconductor",
    0.08,
    '<rgb name="eta" value="0.44, 0.53, 1.09"/><rgb name="k" value="3.7, 2.77, 1.83"/>',
)
GLASS = '<bsdf type="dielectric"/>'
PEEL = _plastic("0.85, 0.2, 0.01", 0.11)
PARTS: list[tuple[str, Point, str]] = [
    ("vase", (0.2, 0.0002, -0.12), _plastic("0.78, 0.72, 0.58", 0.02)),
    ("carafe", (-0.2, 0.0002, -0.1), GLASS),
    ("tumbler", (-0.27, 0.0002, 0.07), GLASS),
    ("bowl", (0, 0.002, 0), BRASS),
    ("orange", (-0.056, 0.096, 0.022), PEEL),
    ("orange", (0.012, 0.096, 0.058), PEEL),
    ("orange", (0.06, 0.096, -0.004), PEEL),
    ("orange", (-0.014, 0.096, -0.057), PEEL),
    ("orange", (0.24, 0.036, 0.1), PEEL),
]


def _triangulated(mesh: str, program: Path) -> Path:
    """Mitsuba reads no quads."""
    source = ROOT / "examples" / "assets" / f"{mesh}.ply"
    subprocess.run([program, "convert", source, "-o", WORK / f"{mesh}.toml"], check=True, capture_output=True)
    file = WORK / f"{mesh}_files" / f"{mesh}.ply"
    header, mark, body = file.read_bytes().partition(b"end_header\n")
    vertices = int(header.split(b"element vertex ")[1].split()[0])
    start = at = 4 * header.count(b"property float") * vertices
    triangles: list[bytes] = []
    while at < len(body):
        count, corners = body[at], at + 1
        first = body[corners : corners + 4]
        triangles += (
            b"\3" + first + body[corners + 4 * i : corners + 4 * i + 8] for i in range(1, count - 1)
        )
        at = corners + 4 * count
    header = re.sub(rb"element face \d+", b"element face %d" % len(triangles), header)
    file.write_bytes(header + mark + body[:start] + b"".join(triangles))
    return file


def _shape(file: Path, position: Point, material: str) -> str:
    x, y, z = position
    return f"""<shape type="ply">
    <string name="filename" value={quoteattr(str(file))}/>
    <transform name="to_world"><translate x="{x}" y="{y}" z="{z}"/></transform>
    {material}
  </shape>"""


def write(program: Path) -> None:
    WORK.mkdir(parents=True, exist_ok=True)
    files = {mesh: _triangulated(mesh, program) for mesh in {part[0] for part in PARTS}}
    shapes = "\n  ".join(_shape(files[mesh], position, material) for mesh, position, material in PARTS)
    PRODUCT.file.write_text(f"""<scene version="3.0.0">
  <integrator type="path"><integer name="max_depth" value="65"/></integrator>
  <sensor type="perspective">
    <float name="fov" value="30"/>
    <transform name="to_world"><lookat origin="0.1, 0.5, 1.35" target="0, 0.09, 0" up="0, 1, 0"/></transform>
  </sensor>
  <emitter type="envmap"><string name="filename" value={quoteattr(str(MAPS / "studio.exr"))}/></emitter>
  <shape type="disk">
    <transform name="to_world"><scale value="3"/><rotate x="1" angle="-90"/></transform>
    <bsdf type="diffuse"><rgb name="reflectance" value="0.5"/></bsdf>
  </shape>
  {shapes}
</scene>
""")
