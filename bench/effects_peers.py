"""The peers of `./run bench effects`, each in a process of its own. They print the seconds of each repeat.

effects_peers.py draw SPRITES IMAGE REPEATS FORMAT
effects_peers.py step COUNT REPEATS
"""

import os
import sys
import time
from pathlib import Path

import numpy as np

WIDTH, HEIGHT = 1280, 720
FOCAL = WIDTH / 2  # In pixels: the view is 90 degrees across.

VERTEX = f"""#version 330
in vec4 ball;
in vec4 look;
flat out vec4 own_look;
flat out vec2 extent;
void main() {{
  gl_Position = vec4(ball.xy * {FOCAL} / vec2({WIDTH / 2}, {HEIGHT / 2}), 0, -ball.z);
  gl_PointSize = 2 * ball.w * {FOCAL} / -ball.z;
  own_look = look;
  extent = vec2(-ball.z - ball.w, 0.5 / ball.w);
}}"""
FRAGMENT = """#version 330
uniform sampler2D depth;
flat in vec4 own_look;
flat in vec2 extent;
out vec4 color;
void main() {
  vec2 p = 2 * gl_PointCoord - 1;
  float body = max(1 - dot(p, p), 0);
  float share = smoothstep(0, 1, (texelFetch(depth, ivec2(gl_FragCoord.xy), 0).r - extent.x) * extent.y);
  color = vec4(own_look.yzw, 1) * (1 - exp(-own_look.x * body * body * share));
}"""


def draw(sprites_file: str, image_file: str, repeats: str, pixel_format: str) -> None:
    """Soft point sprites on llvmpipe. Sorting and uploading them is not timed."""
    os.environ.update(LIBGL_ALWAYS_SOFTWARE="1", GALLIUM_DRIVER="llvmpipe", EGL_PLATFORM="surfaceless")
    import moderngl

    try:
        gl = moderngl.create_standalone_context(backend="egl", libgl="libGL.so.1", libegl="libEGL.so.1")
    except Exception as error:
        sys.exit(f"OpenGL does not start ({error}); on Debian, install libgl1, libegl1 and libgl1-mesa-dri")
    if "llvmpipe" not in gl.info["GL_RENDERER"]:
        sys.exit(f"OpenGL runs on {gl.info['GL_RENDERER']}, not on llvmpipe")
    print("peer", gl.info["GL_RENDERER"], "of", gl.info["GL_VERSION"].partition(") ")[2])
    sprites = np.fromfile(sprites_file, np.float32).reshape(-1, 8)
    rows = gl.buffer(sprites[np.argsort(sprites[:, 2], kind="stable")].tobytes())
    points = gl.vertex_array(gl.program(VERTEX, FRAGMENT), [(rows, "4f 4f", "ball", "look")])
    floor = np.repeat(20 + 60 * (np.arange(HEIGHT) + 0.5) / HEIGHT, WIDTH).astype(np.float32)
    depth = gl.texture((WIDTH, HEIGHT), 1, floor.tobytes(), dtype="f4")
    depth.use()
    film = gl.framebuffer([gl.texture((WIDTH, HEIGHT), 4, dtype=pixel_format)])
    film.use()
    gl.enable(moderngl.BLEND | moderngl.PROGRAM_POINT_SIZE)
    gl.blend_func = moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA
    for _ in range(int(repeats)):
        film.clear(0, 0, 0, 1)
        gl.finish()
        start = time.perf_counter()
        points.render(moderngl.POINTS)
        gl.finish()
        print("seconds", time.perf_counter() - start)
    pixels = np.frombuffer(film.read(components=4, dtype="f4"), np.float32).reshape(HEIGHT, WIDTH, 4)
    Path(image_file).write_bytes(pixels[::-1].tobytes())


def step(count: str, repeats: str) -> None:
    """Blender's particles under gravity and drag, by Euler's rule, which is its cheapest."""
    import bpy

    print("peer Blender", bpy.app.version_string)
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.mesh.primitive_plane_add()
    emitter = bpy.context.object
    settings = emitter.modifiers.new("particles", "PARTICLE_SYSTEM").particle_system.settings
    settings.count, settings.frame_start, settings.frame_end, settings.lifetime = int(count), 1, 1, 1000
    settings.integrator, settings.damping, settings.factor_random = "EULER", 0.02, 1
    settings.render_type, settings.display_method = "HALO", "DOT"
    # It would otherwise copy every frame into its cache.
    emitter.particle_systems[0].point_cache.frame_step = 20

    def height() -> float:
        graph = bpy.context.evaluated_depsgraph_get()
        return float(emitter.evaluated_get(graph).particle_systems[0].particles[int(count) - 1].location.z)

    for frame in (1, 2, 3):
        bpy.context.scene.frame_set(frame)
    for frame in range(4, 4 + int(repeats)):
        before, start = height(), time.perf_counter()
        bpy.context.scene.frame_set(frame)
        print("seconds", time.perf_counter() - start)
        if height() == before:
            sys.exit("Blender's particles did not move")


if __name__ == "__main__":
    if sys.argv[1] == "draw":
        draw(*sys.argv[2:])
    else:
        step(*sys.argv[2:])
