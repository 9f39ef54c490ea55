import json
import subprocess
import sys
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest


def fetch(address, path=None, body=None, **headers):
    """The status and the text of the answer. A relative path follows the token."""
    parts = urlsplit(address)
    connection = HTTPConnection(parts.hostname, parts.port, timeout=60)
    whole = path if path and path.startswith("/") else parts.path + (path or "")
    connection.request("GET" if body is None else "POST", whole, body, headers)
    with connection.getresponse() as response:
        return response.status, response.read().decode(errors="replace")


def test_it_listens_on_loopback_alone_with_a_token_of_its_own(view, scene_file):
    first, second = urlsplit(view(scene_file)), urlsplit(view(scene_file))
    assert first.path != second.path and len(first.path) == 34
    rows = [
        line.split() for table in Path("/proc/net").glob("tcp*") for line in table.read_text().splitlines()
    ]
    listening = [row[1] for row in rows if row[1].endswith(f":{first.port:04X}") and row[3] == "0A"]
    assert listening == [f"0100007F:{first.port:04X}"]
    taken = subprocess.run(
        [sys.executable, "-m", "lambent", "view", scene_file, "--port", str(first.port)],
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert taken.returncode == 1 and "choose another port" in taken.stderr


def test_requests_need_the_token_the_host_and_the_origin(view, scene_file):
    address = view(scene_file)
    own, port = urlsplit(address).netloc, urlsplit(address).port
    change = json.dumps({"settings": {"color.exposure": 3}})
    assert fetch(address)[0] == fetch(address, Origin=f"http://{own}")[0] == 200
    assert fetch(address, Host=f"localhost:{port}")[0] == 200
    for path in ("/", "/state?after=0", "/picture", f"/{'0' * 32}/", urlsplit(address).path[:-2]):
        assert fetch(address, path)[0] == 403
    assert fetch(address, "/change", change)[0] == 403
    for origin in ("http://example.test", "null", "http://127.0.0.1:1", f"http://{own}.example.test"):
        assert fetch(address, Origin=origin)[0] == fetch(address, "change", change, Origin=origin)[0] == 403
    for host in (f"example.test:{port}", "localhost.example.test", f"{own}.example.test", ""):
        assert fetch(address, Host=host)[0] == 403
    assert "exposure" not in fetch(address, "overlay.toml")[1]
    assert fetch(address, "change", change)[0] == 200
    assert "exposure = 3" in fetch(address, "overlay.toml")[1]


def test_no_request_reaches_a_file_or_harms_the_viewer(view, scene_file):
    address = view(scene_file)
    before = fetch(address, "overlay.toml")
    for path in ("stage.toml", "../stage.toml", f"../..{scene_file}", "%2e%2e%2fstage.toml", "change"):
        assert fetch(address, path)[0] == 404
    for change in (
        {"settings": {"environment.backplate": str(scene_file)}},
        {"settings": {"gi.cache": str(scene_file)}},
        {"settings": {"render.seed": 1, "render.spp": -1}},
        {"map": str(scene_file)},
        {"map": 0},
        {"gains": {"light_key": [-1, 0, 0]}},
        {"camera": {"axes": [[1]]}},
        {"expression": {"text": "C(("}},
        {"unknown": 1},
    ):
        assert fetch(address, "change", json.dumps(change))[0] == 400, change
    assert fetch(address, "change", "{")[0] == fetch(address, "pixel?x=a")[0] == 400
    assert fetch(address, "overlay.toml") == before


@pytest.mark.parametrize(
    ("words", "offered"),
    [
        ("vi", "view"),
        ("ibl ex", "extract"),
        ("render a --sp", "--spp"),
        ("view --set render.sp", "render.spp="),
    ],
)
def test_bash_completes(words, offered):
    script = subprocess.check_output([sys.executable, "-m", "lambent", "completion", "bash"], text=True)
    script += (
        f'COMP_WORDS=(lambent {words}); COMP_CWORD={len(words.split())}; _lambent; echo "${{COMPREPLY[@]}}"'
    )
    assert subprocess.check_output(["bash", "-c", script], text=True).split() == [offered]
