#pragma once

#include <core/Array.hpp>
#include <linear/LinearSolver.hpp>

#include <functional>

/// Model matrices for the tests and the benchmark of the linear solvers.
namespace halocline::model
{

struct Face
{
    globalLabel owner;
    globalLabel neighbour;

    /// Area over distance, and the flux of a swirling flow.
    double weight;
    double flux = 0;

    /// Both ends then see the other as a ghost, on one rank too.
    bool cyclic = false;
};

struct Mesh
{
    globalLabel nCells;
    std::function<void(const std::function<void(const Face&)>&)> forFaces;
};

struct Box
{
    int nx;
    int ny;
    int nz;

    /// Cells get thinner towards y = 0, where they are this many times wider than high.
    double aspectRatio = 1;
    bool periodicInX = false;
};

Mesh hexahedra(const Box& box);

/// Six to a cube, with uneven weights.
Mesh tetrahedra(int n);

/// Cells with up to 14 faces of very different sizes.
Mesh polyhedra(int n);

/// A number in [0, 1) that depends on the key alone.
double randomOf(globalLabel key);

enum class Partition
{
    slabs,
    scattered,

    /// The first rank has no cells, unless it is alone.
    firstEmpty
};

/// One rank's share of a mesh. With `scrambleIds`, neighbouring cells have unrelated global ids.
class Part
{
public:
    /// Collective.
    Part(const Mesh& mesh, Partition partition, Communicator comm = UPstream::worldComm,
         bool scrambleIds = false);

    MatrixGraph graph(bool reproducible = false) const;

    Communicator comm;
    localIndex nRows = 0;

    /// For rows and ghosts: the mesh's cell, and its id.
    Array<globalLabel> cells;
    Array<globalLabel> ids;

    Array<localIndex> owner;
    Array<localIndex> neighbour;
    Array<scalar> weights;
    Array<scalar> fluxes;
    ExchangePlan plan;
};

/// mass x + div(flux x) - div(diffusivity grad x), all times `scale`.
struct Physics
{
    double mass = 0;
    double convection = 0;

    /// 1 for upwind, 0 for central differences.
    double upwinding = 1;

    /// Of the two cells of a face.
    std::function<double(globalLabel, globalLabel)> diffusivity = [](globalLabel, globalLabel)
    { return 1.0; };

    double scale = 1;

    /// Doubles the diagonal of cell 0.
    bool referenceCell = false;
};

/// A scalar system, with a plain face loop to check the solvers against.
class System
{
public:
    System(const Part& part, const Physics& physics);

    LinearSystem<scalar> view() const;

    /// For rows and ghosts, a field that has smooth and rough parts.
    Array<scalar> sampleField(int seed = 0) const;

    /// Collective.
    Array<scalar> times(Array<scalar> x) const;

    /// The residual of x, normalised at `initial` as OpenFOAM does. Collective.
    double residual(const Array<scalar>& x, const Array<scalar>& initial) const;

    const Part& part;
    Array<scalar> diag;
    Array<scalar> upper;
    Array<scalar> lower;
    Array<scalar> source;
};

} // namespace halocline::model
