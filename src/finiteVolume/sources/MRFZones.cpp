#include <finiteVolume/MRFZones.hpp>

#include <Pstream/output.hpp>
#include <fields/TimeFunction.hpp>
#include <finiteVolume/CellSelection.hpp>
#include <finiteVolume/detail/frameSources.hpp>
#include <finiteVolume/detail/shapes.hpp>

#include <Eigen/Geometry>

#include <numbers>

namespace halocline
{

struct MRFZones::Frame
{
    Frame(const FvMesh& fvMesh, const Dictionary& settings)
        : mesh(&fvMesh),
          origin(settings.get<vector>("origin")),
          inRpm(settings.found("rpm") && !settings.found("omega")),
          axis(detail::readDirection(settings, "axis")),
          omega(settings, inRpm ? "rpm" : "omega")
    {
        const CellSelection selection(fvMesh, settings);
        cells.assign(selection.cells().begin(), selection.cells().end());
        CellField<scalar> inside(fvMesh, "inside", 0);
        std::ranges::for_each(cells, [&](localIndex cell) { inside[cell] = 1; });
        updateGhosts(inside);

        const auto sort = [&](IndexRange faces, bool turning)
        {
            for (localIndex face = faces.begin; face < faces.end; ++face)
            {
                if (inside[mesh->owner()[face]] != 0 || inside[mesh->neighbour()[face]] != 0)
                {
                    (turning ? turningFaces : crossedFaces).push_back(face);
                }
            }
        };
        sort({0, mesh->nInternalFaces()}, false);
        // Since openfoam.org's solvers became modules, a wall turns only by its condition, MRFnoSlip.
        const bool wallsTurn = mesh->time().controlDict().peekEntry("solver") == nullptr;
        const auto still = settings.getOr<std::vector<std::string>>("nonRotatingPatches", {});
        for (const Patch& patch : mesh->patches())
        {
            const auto names = [&](const std::string& name)
            { return matchesPattern(name, patch.name) || patch.inGroup(name); };
            sort({patch.start, patch.end()}, wallsTurn && std::ranges::none_of(still, names));
        }
        for (const std::string& name : still)
        {
            const auto named = [&](const PolyPatch& patch)
            {
                return matchesPattern(name, patch.name) || patch.type == name ||
                       std::ranges::count(patch.groups, name) > 0;
            };
            if (std::ranges::none_of(mesh->files().patches, named))
            {
                settings.warn("nonRotatingPatches", fmt::format("no patch is called '{}'", name));
            }
        }
        sweeps.reserve(crossedFaces.size());
        std::ranges::transform(crossedFaces, std::back_inserter(sweeps),
                               [&](localIndex face) { return sweep(face); });
    }

    scalar speed() const
    {
        return omega(mesh->time().value()) * (inRpm ? std::numbers::pi_v<scalar> / 30 : 1);
    }

    vector velocity(localIndex face) const { return speed() * axis.cross(mesh->Cf(face) - origin); }

    /// The frame's flux at a speed of 1.
    scalar sweep(localIndex face) const { return axis.cross(mesh->Cf(face) - origin).dot(mesh->Sf()[face]); }

    void addFlux(FaceField<scalar>& flux, scalar sign) const
    {
        const scalar factor = sign * speed();
        for (std::size_t i = 0; i < crossedFaces.size(); ++i)
        {
            flux[crossedFaces[i]] += factor * sweeps[i];
        }
        for (const localIndex face : turningFaces)
        {
            flux[face] = sign < 0 ? 0 : flux[face] + factor * sweep(face);
        }
    }

    const FvMesh* mesh;
    vector origin;
    bool inRpm;
    vector axis;
    TimeFunction<scalar> omega;
    std::vector<localIndex> cells;

    /// The boundary faces that move with the frame, and all its others; both in rising order.
    std::vector<localIndex> turningFaces, crossedFaces;
    std::vector<scalar> sweeps;
};

namespace
{

/// The frames of a file of sources, in the form of MRFProperties.
Dictionary framesAmong(const Dictionary& sources)
{
    Dictionary frames(sources.location());
    for (const Entry& entry : sources.entries())
    {
        if (detail::isFrameSource(entry))
        {
            entry.markRead();
            Dictionary settings = entry.dictionary;
            settings.merge(entry.dictionary.subDictOrEmpty("MRFSourceCoeffs"));
            if (!settings.getOr("active", true))
            {
                settings.ignoreAll();
            }
            frames.setDict(entry.key, std::move(settings));
        }
    }
    return frames;
}

} // namespace

MRFZones::MRFZones(const FvMesh& mesh) : mesh_(mesh)
{
    const std::string name = "constant/MRFProperties";
    const std::string sources =
        mesh.hasDictionary("constant/fvOptions") ? "constant/fvOptions" : "system/fvOptions";
    const Dictionary older =
        mesh.hasDictionary(sources) ? framesAmong(mesh.readDictionary(sources)) : Dictionary();
    if (!older.empty() && mesh.hasDictionary(name))
    {
        throw older.error(older.keys().front(),
                          "frames are given both here and in MRFProperties: keep one of the two");
    }
    if (!older.empty())
    {
        read(older);
        watch_ =
            mesh.watchDictionary(sources, [this](const Dictionary& entries) { read(framesAmong(entries)); });
    }
    else if (mesh.hasDictionary(name))
    {
        const Dictionary file = mesh.readDictionary(name);
        file.audit();
        read(file);
        watch_ = mesh.watchDictionary(name, [this](const Dictionary& entries) { read(entries); });
    }
}

MRFZones::~MRFZones() = default;

void MRFZones::read(const Dictionary& entries)
{
    std::vector<Frame> frames;
    for (const std::string& name : entries.keys())
    {
        const Dictionary* settings = entries.findDict(name);
        if (settings != nullptr && settings->getOr("active", true))
        {
            Info << fmt::format("Selecting rotating frame '{}'\n", name);
            frames.emplace_back(mesh_, *settings);
        }
        else
        {
            entries.ignore({name});
        }
    }
    frames_ = std::move(frames);
}

bool MRFZones::empty() const
{
    return frames_.empty();
}

Terms<vector> MRFZones::DDt(volVectorField& U, const CellField<scalar>* density) const
{
    const auto add =
        [this, density = density != nullptr ? density->share() : nullptr](fvVectorMatrix& matrix, scalar sign)
    {
        for (const Frame& frame : frames_)
        {
            const vector spin = -sign * frame.speed() * frame.axis;
            for (const localIndex cell : frame.cells)
            {
                matrix.addToSource(cell, mesh_.V()[cell] * (density ? (*density)[cell] : 1) *
                                             spin.cross(matrix.psi()[cell]));
            }
        }
    };
    return {U, {"coriolis(" + U.name() + ')'}, add};
}

void MRFZones::correctBoundaryVelocity(volVectorField& U) const
{
    for (const Frame& frame : frames_)
    {
        for (const localIndex face : frame.turningFaces)
        {
            U[mesh_.slot(face)] = frame.velocity(face);
        }
    }
}

void MRFZones::makeRelative(FaceField<scalar>& flux) const
{
    std::ranges::for_each(frames_, [&](const Frame& frame) { frame.addFlux(flux, -1); });
}

void MRFZones::makeAbsolute(FaceField<scalar>& flux) const
{
    std::ranges::for_each(frames_, [&](const Frame& frame) { frame.addFlux(flux, 1); });
}

FaceField<scalar> MRFZones::zeroFilter(FaceField<scalar> flux) const
{
    for (const Frame& frame : frames_)
    {
        for (const auto* faces : {&frame.crossedFaces, &frame.turningFaces})
        {
            std::ranges::for_each(*faces, [&](localIndex face) { flux[face] = 0; });
        }
    }
    return flux;
}

vector MRFZones::frameVelocity(localIndex face) const
{
    for (const Frame& frame : frames_)
    {
        if (std::ranges::binary_search(frame.cells, mesh_.owner()[face]))
        {
            return frame.velocity(face);
        }
    }
    return vector::Zero();
}

namespace
{

/// openfoam.org's wall that turns with its cells' frame.
class MRFNoSlip : public FixedCondition<vector>
{
public:
    MRFNoSlip(CellField<vector>& field, const Patch& patch, const Dictionary& settings)
        : FixedCondition(field, patch, settings)
    {
        settings.ignore({"MRFZoneName"});
        if (!settings.found("value"))
        {
            std::ranges::fill(values(), vector::Zero());
        }
    }

    void update() override
    {
        const MRFZones& zones = MRFZonesOf(mesh());
        if (zones.empty())
        {
            throw settings().error("type", "MRFnoSlip needs a frame in constant/MRFProperties");
        }
        for (localIndex i = 0; i < patch().size; ++i)
        {
            values()[i] = zones.frameVelocity(patch().start + i);
        }
    }
};

const bool mrfNoSlipAdded = MRFNoSlip::Table::add<MRFNoSlip>("MRFnoSlip");

} // namespace
} // namespace halocline
