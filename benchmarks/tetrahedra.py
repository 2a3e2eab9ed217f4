"""A unit cube of irregular tetrahedra in scrambled order, with cavity3D's patches."""
import itertools
import random

from harness import Case

Face = tuple[int, ...]


def write_mesh(case: Case, n: int) -> None:
    """Cuts each of n^3 cubes into six along its diagonal, and moves the inner points a little."""
    chance = random.Random(0)
    grid = [(i, j, k) for k in range(n + 1) for j in range(n + 1) for i in range(n + 1)]
    points = [[(index + chance.uniform(-0.1, 0.1) * (0 < index < n)) / n for index in node] for node in grid]
    strides = (1, n + 1, (n + 1) ** 2)

    cells: list[Face] = []
    for corner, node in enumerate(grid):
        for axes in itertools.permutations(range(3)) if max(node) < n else ():
            a, b, c, d = itertools.accumulate((strides[axis] for axis in axes), initial=corner)
            right_handed = (axes[1] - axes[0]) % 3 == 1
            cells.append((a, b, c, d) if right_handed else (a, c, b, d))
    chance.shuffle(cells)

    unpaired: dict[frozenset[int], tuple[int, Face]] = {}
    internal: list[tuple[int, int, Face]] = []
    for cell, (a, b, c, d) in enumerate(cells):
        for face in ((a, c, b), (a, b, d), (b, c, d), (a, d, c)):
            if first := unpaired.pop(frozenset(face), None):
                internal.append((first[0], cell, first[1]))
            else:
                unpaired[frozenset(face)] = (cell, face)
    internal.sort()
    boundary = sorted(unpaired.values(), key=lambda side: any(grid[point][1] < n for point in side[1]))
    sides = [(owner, face) for owner, _, face in internal] + boundary

    def write(name: str, kind: str, items: list[str]) -> None:
        case.write(f"constant/polyMesh/{name}", "\n".join([str(len(items)), "(", *items, ")"]), kind)

    n_lid = 2 * n * n
    write("points", "vectorField", [f"({x!r} {y!r} {z!r})" for x, y, z in points])
    write("faces", "faceList", ["3({} {} {})".format(*face) for _, face in sides])
    write("owner", "labelList", [str(owner) for owner, _ in sides])
    write("neighbour", "labelList", [str(neighbour) for _, neighbour, _ in internal])
    write("boundary", "polyBoundaryMesh",
          [f"lid {{ type wall; nFaces {n_lid}; startFace {len(internal)}; }}",
           f"walls {{ type wall; nFaces {5 * n_lid}; startFace {len(internal) + n_lid}; }}"])
