"""Reads the plug-ins of a Mitsuba scene, of any version, as plain data."""

import re
import xml.etree.ElementTree as ET
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from modelling import Floats, unit


@dataclass(eq=False)
class Plugin:
    tag: str
    kind: str
    values: dict[str, Any] = field(default_factory=dict)
    """By their names in snake_case. A named plug-in is among them."""
    children: list["Plugin"] = field(default_factory=list)

    def all(self, tag: str) -> list["Plugin"]:
        return [child for child in self.children if child.tag == tag]

    def to_world(self) -> Floats:
        return np.asarray(self.values.get("to_world", np.eye(4)))


def _numbers(text: str) -> list[float]:
    numbers = [float(word) for word in text.replace(",", " ").split()]
    return numbers * 3 if len(numbers) == 1 else numbers


def _vector(element: ET.Element) -> list[float]:
    rest = "1" if element.tag == "scale" else "0"
    return _numbers(element.get("value", " ".join(element.get(axis, rest) for axis in "xyz")))


def _step(step: ET.Element) -> Floats:
    matrix, vector = np.eye(4), _vector(step)
    if step.tag == "matrix":
        return np.reshape(vector, (4, 4))
    if step.tag == "translate":
        matrix[:3, 3] = vector
    elif step.tag == "scale":
        matrix[:3, :3] = np.diag(vector)
    elif step.tag == "rotate":
        angle, cross = np.radians(float(step.attrib["angle"])), np.cross(np.eye(3), unit(vector))
        matrix[:3, :3] += np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross
    else:
        origin, target, up = (np.array(_numbers(step.attrib[key])) for key in ("origin", "target", "up"))
        ahead = unit(target - origin)
        left = unit(np.cross(up, ahead))
        matrix[:3] = np.stack([left, np.cross(ahead, left), ahead, origin], axis=-1)
    return matrix


def _value(element: ET.Element) -> object:
    if element.tag == "transform":
        return np.linalg.multi_dot([np.eye(4), *map(_step, reversed(element))])
    if element.tag in ("rgb", "point", "vector"):
        return _vector(element)
    text = element.attrib["value"]
    return text if element.tag == "string" else text == "true" if element.tag == "boolean" else float(text)


def _plugin(element: ET.Element, known: dict[str, Plugin]) -> Plugin:
    plugin = known[element.get("id", "")] = Plugin(element.tag, element.get("type", ""))
    for child in element:
        name = re.sub("(?<=[a-z])(?=[A-Z])", "_", child.get("name", "")).lower()
        if child.tag == "ref" or "type" in child.attrib:
            plugin.children.append(known[child.attrib["id"]] if child.tag == "ref" else _plugin(child, known))
            plugin.values[name] = plugin.children[-1]
        elif child.tag != "default":
            plugin.values[name] = _value(child)
    return plugin


def read(file: Path) -> Plugin:
    text = file.read_text()
    defaults = dict(re.findall(r'<default name="(\w+)" value="([^"]*)"', text))
    return _plugin(ET.fromstring(re.sub(r"\$(\w+)", lambda name: defaults[name[1]], text)), {})
