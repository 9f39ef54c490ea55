import json
import subprocess
import sys
from pathlib import Path

import numpy as np

EXAMPLE = Path(__file__).parents[2] / "examples/synthetic_data.py"


def test_the_annotations_describe_the_masks(tmp_path):
    subprocess.run([sys.executable, EXAMPLE, tmp_path, "--count", "2", "--size", "48"], check=True)
    coco = json.loads((tmp_path / "annotations.json").read_text())
    assert len(coco["images"]) == 2 and len(coco["annotations"]) >= 4
    for entry in coco["annotations"]:
        arrays = np.load(tmp_path / f"{entry['image_id']:06}.npz")
        counts = entry["segmentation"]["counts"]
        mask = np.repeat(np.arange(len(counts)) % 2 == 1, counts).reshape((48, 48), order="F")
        x, y, width, height = entry["bbox"]
        assert mask[y : y + height, x : x + width].sum() == mask.sum() == entry["area"]
        assert np.array_equal(mask, arrays["instances"] == arrays["instances"][mask][0])
        assert ((arrays["depth"][mask] > 0.8) & (arrays["depth"][mask] < 3)).all()
