import pytest

import lambent


@pytest.fixture
def furnace() -> lambent.Scene:
    """A ball of albedo 0.5 and radius 1, seen from 4 away in a sky of radiance 1."""
    return lambent.Scene(
        {
            "film": {"resolution": (16, 16)},
            "render": {"spp": 16},
            "camera": {"position": (0, 0, 4), "look_at": (0, 0, 0)},
            "lights": {"sky": {"type": "environment"}},
            "materials": {"clay": {"type": "diffuse", "color": 0.5}},
            "objects": {"ball": {"shape": "sphere", "material": "clay"}},
        }
    )
