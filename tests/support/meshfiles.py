"""Reads meshes and field files, ASCII or binary, without any of our own code."""
import gzip
import re
from array import array
from pathlib import Path

from support.fields import COMPONENTS

WIDTHS = {**COMPONENTS, b"label": 1, b"bool": 1}


class Text:
    def __init__(self, path):
        self.data = path.read_bytes() if path.exists() else gzip.decompress(Path(f"{path}.gz").read_bytes())
        self.at = re.search(rb"FoamFile\s*{(?:[^{}]|{[^{}]*})*}", self.data).end()
        self.header = self.data[:self.at]
        self.binary = re.search(rb"format\s+binary", self.header) is not None

    def take(self, pattern):
        match = re.compile(rb"(?:\s|//[^\n]*(?:\n|\Z))*" + pattern).match(self.data, self.at)
        self.at = match.end() if match else self.at
        return match

    def list(self, kind):
        """The components of the next list, flat."""
        size, bracket = self.take(rb"(\d+)\s*([({]?)").groups()
        size = int(size) * WIDTHS[kind]
        whole = kind in (b"label", b"bool")
        if self.binary and bracket == b"(":
            wide = b"label=64" in self.header if whole else b"scalar=32" not in self.header
            values = array("b" if kind == b"bool" else "iq"[wide] if whole else "fd"[wide])
            values.frombytes(self.data[self.at:self.at + size * values.itemsize])
            self.at += size * values.itemsize + 1
            return values.tolist()
        text = self.take(rb"((?:[^(){}]+|\([^()]*\))*)[)}]")[1] if bracket else b""
        values = list(map(int if whole else float, re.findall(rb"[^\s()]+", text)))
        return values * (size // len(values)) if bracket == b"{" else values

    def entries(self):
        """Up to the closing bracket: a dict of dicts, and of flat lists of words and numbers."""
        entries = {}
        while key := self.take(rb'("[^"]*"|[^\s{}();/]+)'):
            entries[key[1].decode()] = self.entries() if self.take(rb"\{") else self.value()
        self.take(rb"[})]")
        return entries

    def value(self):
        items = []
        while not self.take(b";"):
            if kind := self.take(rb"List<(scalar|vector|\w*[tT]ensor|label|bool)>"):
                items += self.list(kind[1])
            elif not self.take(rb"(?:\d*\s*\(|[)\[\]]|List<word>)"):
                word = self.take(rb'("[^"]*"|[^\s()\[\];]+)')[1].decode()
                items.append(float(word) if re.match(r"-?\d", word) else word)
        return items


def read_labels(path):
    return Text(path).list(b"label")


def read_dictionary(path):
    return Text(path).entries()


def read_named(path):
    """A boundary or zones file, in order; empty if it is missing."""
    if not path.exists() and not Path(f"{path}.gz").exists():
        return {}
    text = Text(path)
    return text.entries() if text.take(rb"\d*\s*\(") else {}


def read_faces(path):
    text = Text(path)
    if b"faceCompactList" in text.header:
        offsets, points = text.list(b"label"), text.list(b"label")
        return [points[start:end] for start, end in zip(offsets, offsets[1:])]
    return [list(map(int, face.split())) for face in re.findall(rb"\d\s*\(([\d\s]+)\)", text.data[text.at:])]


class Mesh:
    def __init__(self, case):
        self.folder = folder = case / "constant/polyMesh"
        flat = Text(folder / "points").list(b"vector")
        self.points = list(zip(flat[0::3], flat[1::3], flat[2::3]))
        self.faces = read_faces(folder / "faces")
        self.owner = read_labels(folder / "owner")
        self.neighbour = read_labels(folder / "neighbour")
        self.patches = read_named(folder / "boundary")
        self.zones = {kind: read_named(folder / f"{kind}Zones") for kind in ("cell", "face", "point")}

    def addressing(self, kind):
        return read_labels(self.folder / f"{kind}ProcAddressing")

    def patch_faces(self, name):
        start, size = (int(self.patches[name][key][0]) for key in ("startFace", "nFaces"))
        return range(start, start + size)

    def centre(self, face):
        points = [self.points[point] for point in self.faces[face]]
        return tuple(sum(coordinates) / len(points) for coordinates in zip(*points))

    def topology(self):
        """All that must equal OpenFOAM's exactly."""
        keys = "type", "inGroups", "neighbourPatch", "neighbProcNo", "referPatch"
        patches = [(name, self.patch_faces(name), [entry.get(key) or None for key in keys])
                   for name, entry in self.patches.items()]
        return {"patches": patches, "owner": self.owner, "neighbour": self.neighbour, "faces": self.faces,
                "zones": self.zones}

    def distance(self, other):
        """The largest gap between matching points, relative to the mesh's size."""
        size = max(max(axis) - min(axis) for axis in zip(*other.points))
        return max(abs(a - b) for ours, theirs in zip(self.points, other.points) for a, b in zip(ours, theirs)) / size


def first_difference(ours, theirs, where=""):
    """Says where two nests of dicts and lists differ, which unittest takes minutes to find in long lists."""
    if ours == theirs:
        return None
    if isinstance(ours, dict) and isinstance(theirs, dict) and ours.keys() == theirs.keys():
        return next(filter(None, (first_difference(ours[key], theirs[key], f"{where}/{key}") for key in ours)))
    if isinstance(ours, list) and isinstance(theirs, list) and len(ours) == len(theirs):
        return next(f"{where}[{i}]: {a} != {b}" for i, (a, b) in enumerate(zip(ours, theirs)) if a != b)
    return f"{where}: {str(ours)[:300]} != {str(theirs)[:300]}"
