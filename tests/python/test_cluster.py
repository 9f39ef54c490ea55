"""Real schedulers and worker processes, on loopback."""

import base64
import hashlib
import json
import os
import shutil
import signal
import struct
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import psutil
import pytest
from distributed import Client, LocalCluster

import lambent
import lambent.cluster
from lambent.cluster import _tasks

PROGRAM = Path(lambent.__file__).parent / "bin/lambent"
ON_LOOPBACK: dict[str, Any] = {
    "host": "127.0.0.1",
    "dashboard_address": "127.0.0.1:0",
    "threads_per_worker": 1,
}
SCENE = """
film.resolution = [32, 32]
render.spp = 4
camera = { position = [0, 0, 4], look_at = [0, 0, 0] }
lights.sky.type = "environment"
textures.skin.file = "../maps/skin.png"
materials.clay = { type = "diffuse", color = "skin" }
[objects.ball]
shape = "sphere"
material = "clay"
keyframes = [{ time = 0, position = [-1, 0, 0] }, { time = 0.125, position = [1, 0, 0] }]
"""


@pytest.fixture(scope="module")
def client() -> Iterator[Client]:
    with LocalCluster(n_workers=2, **ON_LOOPBACK) as cluster, Client(cluster) as connected:
        yield connected


@pytest.fixture
def scene_file(tmp_path: Path) -> Path:
    for folder in ("maps", "scenes"):
        (tmp_path / folder).mkdir()
    lambent.write_image(tmp_path / "maps/skin.png", np.random.default_rng(1).random((8, 8, 3)))
    (tmp_path / "scenes/ball.toml").write_text(SCENE)
    return tmp_path / "scenes/ball.toml"


def wait_until(condition: Callable[[], Any]) -> Any:
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return found


def run(*arguments: object, cwd: Path, env: dict[str, str] | None = None) -> subprocess.CompletedProcess[str]:
    command = [PROGRAM, "render", *map(str, arguments)]
    return subprocess.run(
        command, cwd=cwd, env=os.environ | (env or {}), capture_output=True, text=True, timeout=240
    )


def test_workers_need_none_of_the_files_and_load_the_scene_once(client: Client, scene_file: Path) -> None:
    scene = lambent.load(scene_file)
    options: dict[str, Any] = {"passes": ["cryptomatte", "depth"], "frame": 1.5}
    here = scene.render(**options)
    before = len(client.get_events("lambent"))
    # By the first report the files are with the scheduler, and most parts are yet to start.
    there = lambent.cluster.render(
        scene,
        client,
        parts=9,
        progress=lambda _: shutil.rmtree(scene_file.parent.parent / "maps", ignore_errors=True),
        **options,
    )
    np.testing.assert_allclose(there.image, here.image, atol=1e-5)
    assert list(there) == list(here)
    for name in here:
        np.testing.assert_allclose(there[name], here[name], atol=1e-5)
    assert 1 <= wait_until(lambda: len(client.get_events("lambent")) - before) <= 2
    assert not any(client.get_metadata("lambent").values())


def test_a_worker_that_is_killed_in_a_task_changes_no_pixel(client: Client, furnace: lambent.Scene) -> None:
    options: dict[str, Any] = {
        "resolution": (128, 128),
        "spp": 256,
        "parts": 4,
        "threads": 1,
        "passes": ["samples"],
    }
    undisturbed = lambent.cluster.render(furnace, client, **options)
    assert np.ptp(undisturbed["samples"]) > 0  # It learned.

    def die_in_a_part() -> None:
        def watch() -> None:
            wait = threading.Event().wait
            while not _tasks._loaded.lock.locked():
                wait(0.001)
            os.kill(os.getpid(), signal.SIGKILL)

        threading.Thread(target=watch, daemon=True).start()

    victim = min(client.nthreads())
    client.run(die_in_a_part, workers=[victim])
    disturbed = lambent.cluster.render(furnace, client, **options)
    assert victim not in client.nthreads()
    assert any(event.get("processing-tasks") for _, event in client.get_events(victim))
    np.testing.assert_array_equal(disturbed.image, undisturbed.image)
    np.testing.assert_array_equal(disturbed["samples"], undisturbed["samples"])


def test_a_rig_bends_on_the_workers(client: Client, tmp_path: Path) -> None:
    data = struct.pack("<22f", 0, 0, 0, 1, 0, 0, 0, 1, 0, *[0] * 6, 1, 0, 0, 0, 1, 0, 1)
    accessors = [(0, 3, "VEC3"), (36, 3, "VEC3"), (72, 2, "SCALAR"), (80, 2, "SCALAR")]
    document = {
        "asset": {"version": "2.0"},
        "buffers": [
            {
                "byteLength": 88,
                "uri": f"data:application/gltf-buffer;base64,{base64.b64encode(data).decode()}",
            }
        ],
        "bufferViews": [{"buffer": 0, "byteLength": 88}],
        "accessors": [
            {"bufferView": 0, "byteOffset": offset, "componentType": 5126, "count": count, "type": kind}
            for offset, count, kind in accessors
        ],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "targets": [{"POSITION": 1}]}]}],
        "nodes": [{"mesh": 0}],
        "scenes": [{"nodes": [0]}],
        "animations": [
            {
                "channels": [{"sampler": 0, "target": {"node": 0, "path": "weights"}}],
                "samplers": [{"input": 2, "output": 3}],
            }
        ],
    }
    (tmp_path / "morph.gltf").write_text(json.dumps(document))
    scene = lambent.load(tmp_path / "morph.gltf")
    options: dict[str, Any] = {"resolution": (24, 24), "spp": 2, "transparent": True, "half": False}
    lambent.cluster.render_frames(scene, client, tmp_path / "##.exr", frames=[0, 18], **options)
    first, last = (lambent.read_render(tmp_path / name).image for name in ("00.exr", "18.exr"))
    assert np.abs(first - last).max() > 0.5
    np.testing.assert_allclose(last, scene.render(frame=18, **options).image, atol=1e-4)


def test_the_program_skips_finished_frames_and_makes_movies(client: Client, scene_file: Path) -> None:
    folder, cluster = scene_file.parent, ["--cluster", client.scheduler.address]
    images = [
        scene_file,
        "-o",
        "f##.exr",
        "--checkpoint",
        "list",
        "--pass",
        "depth",
        "--set",
        "film.separate_passes=true",
    ]
    assert run(*images, "--frames", "1", cwd=folder).returncode == 0
    (folder / "list").unlink()
    here = lambent.read_render(folder / "f01.exr").image
    assert run(*images, "--frames", "0:1", *cluster, cwd=folder).returncode == 0
    np.testing.assert_allclose(lambent.read_render(folder / "f01.exr").image, here, atol=1e-3)
    more = run(*images, "--frames", "0:2", *cluster, cwd=folder)
    assert (more.returncode, more.stderr.count("Skipped"), more.stderr.count("Wrote")) == (0, 2, 1)
    assert (folder / "f02.depth.exr").exists()
    assert "Wrote ball.mp4, of 4 frames" in run(scene_file, "-o", "ball.mp4", *cluster, cwd=folder).stderr


@pytest.mark.parametrize(("caustics", "parts"), [("off", 4), ("on", 2)])
def test_photons_are_not_traced_more_often_than_there_are_workers(
    client: Client, furnace: lambent.Scene, caustics: str, parts: int
) -> None:
    furnace.apply(
        {
            "lights": {"bulb": {"type": "point", "position": (0, 4, 0)}},
            "objects": {
                "lens": {"shape": "sphere", "position": (0, 2.2, 0), "material": {"type": "dielectric"}}
            },
        }
    )
    reports: list[float] = []
    lambent.cluster.render(
        furnace, client, resolution=(512, 256), spp=32, caustics=caustics, progress=reports.append
    )
    assert len(reports) == parts + 1


def test_a_workers_error_is_the_users(client: Client, scene_file: Path) -> None:
    scene = lambent.load(scene_file)
    (scene_file.parent.parent / "maps/skin.png").write_bytes(b"no picture")
    with pytest.raises(lambent.Error, match=r"skin\.png"):
        lambent.cluster.render(scene, client)


def test_a_local_cluster_keeps_to_loopback_and_ends_with_the_program(scene_file: Path) -> None:
    command = [
        PROGRAM,
        "render",
        scene_file,
        "--cluster",
        "local",
        "--spp",
        "16000000",
        "--set",
        "cluster.workers=1",
    ]
    with subprocess.Popen(command, cwd=scene_file.parent, stderr=subprocess.PIPE, text=True) as program:
        try:
            assert program.stderr is not None
            assert "Rendering with" in program.stderr.readline()
            family = psutil.Process(program.pid).children(recursive=True)
            sockets = [socket for process in family for socket in process.net_connections()]
            listening = [socket.laddr.ip for socket in sockets if socket.status == psutil.CONN_LISTEN]
            assert len(listening) >= 3
            assert set(listening) == {"127.0.0.1"}
        finally:
            program.terminate()
        assert "Interrupted" in program.stderr.read()
    assert program.returncode == 1
    wait_until(lambda: not any(p.is_running() and p.status() != psutil.STATUS_ZOMBIE for p in family))


def test_dasks_tls_settings_hold(scene_file: Path) -> None:
    openssl = shutil.which("openssl")
    if openssl is None:
        pytest.skip("needs openssl to make a certificate")
    folder = scene_file.parent
    request = (
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -keyout key -out cert"
    )
    subprocess.run([openssl, *request.split()], cwd=folder, check=True, capture_output=True)
    env = {
        "DASK_DISTRIBUTED__COMM__REQUIRE_ENCRYPTION": "True",
        "DASK_DISTRIBUTED__COMM__TLS__CA_FILE": str(folder / "cert"),
    }
    for role in ("CLIENT", "SCHEDULER", "WORKER"):
        for item in ("key", "cert"):
            env[f"DASK_DISTRIBUTED__COMM__TLS__{role}__{item.upper()}"] = str(folder / item)
    done = run(
        scene_file, "--cluster", "local", "--set", "cluster.workers=1", "-o", "a.png", cwd=folder, env=env
    )
    assert done.returncode == 0, done.stderr
    assert "tls://127.0.0.1" in done.stderr


def order_of(files: dict[str, list[str]], scene: str = "a") -> _tasks.Order:
    return {"version": "", "scene": scene, "files": files, "threads": 0, "has_ocio": False}


def test_a_file_is_fetched_once_by_its_contents(tmp_path: Path) -> None:
    digest, fetched = hashlib.sha256(b"bytes").hexdigest(), []

    def fetch(item: str) -> bytes:
        fetched.append(item)
        return b"bytes"

    _tasks.lay_out(order_of({"a": [digest], "b/c": [digest]}), tmp_path, fetch)
    assert _tasks.lay_out(order_of({"d%20e": [digest]}, "d%20e"), tmp_path, fetch).read_bytes() == b"bytes"
    assert fetched == [digest]
    with pytest.raises(lambent.Error, match="damaged"):
        _tasks.lay_out(order_of({"a": ["0" * 64]}), tmp_path, fetch)


@pytest.mark.parametrize(
    "name", ["../../out", "a/../../../out", "%2E%2E/%2E%2E/out", "{folder}/out", "", "a%00"]
)
def test_no_name_leaves_the_cache(tmp_path: Path, name: str) -> None:
    name = name.format(folder=tmp_path)
    for order in (order_of({name: []}), order_of({}, name)):
        with pytest.raises(lambent.Error, match="leads out"):
            _tasks.lay_out(order, tmp_path / "cache", lambda _: b"")
    assert not list(tmp_path.iterdir())
