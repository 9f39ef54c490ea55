"""Uses an installed package as a user would: check_package.py SCENE. packaging/check.sh runs it."""

import subprocess
import sys
from pathlib import Path

import numpy as np  # First, as it loads the system's older libstdc++.

import lambent


def main(scene: str) -> None:
    package = Path(lambent.__file__).parent
    assert package.is_relative_to(sys.prefix), f"{package} is not the installed package"
    command = Path(sys.prefix, "bin/lambent")
    assert subprocess.check_output([command, "--version"], text=True).split() == [
        "lambent",
        lambent.__version__,
    ]

    options = ["--resolution", "48x48", "--spp", "4", "--denoise", "--set", "film.half=false"]
    subprocess.run([command, "render", scene, *options, "-o", "a.exr", "-o", "a.png"], check=True)
    result = lambent.load(scene).render(resolution=(48, 48), spp=4, denoise=True)
    assert result.rgb.mean() > 0.01 and not np.array_equal(result.rgb, result["noisy"])
    assert np.allclose(result.image, lambent.read_image("a.exr"), atol=1e-4)
    assert lambent.tonemap(result.image, view="aces").any()

    # Its reader is a module that is loaded when it is needed.
    Path("sail.off").write_text("OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n")
    assert lambent.load("sail.off").cast([0.2, 0.2, 1], [0, 0, -1]).hit

    loaded = {Path(line.split()[-1]) for line in Path("/proc/self/maps").read_text().splitlines()}
    strays = [file for file in loaded if "lambent" in file.name and not file.is_relative_to(package)]
    assert not strays, f"{strays[0]} is not the package's own"
    assert "libstdcxx" in (package / "licenses/README.md").read_text()
    print(f"{package} works")


if __name__ == "__main__":
    main(sys.argv[1])
