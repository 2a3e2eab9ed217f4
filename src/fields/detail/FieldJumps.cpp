#include <fields/detail/FieldJumps.hpp>

#include <fields/VolField.hpp>
#include <mesh/MeshFiles.hpp>

#include <algorithm>

namespace halocline::detail
{
namespace
{

/// A list of each piece's entry, end to end. Where OpenFOAM has cut the patch, only the patch's own entry has
/// it, and only for the faces that are left there. The cut faces then start from 0, if the type works them
/// out.
Array<scalar> readPieces(std::span<const PolyPatch* const> pieces, const Dictionary& boundaryField,
                         const std::string& key)
{
    const Dictionary whole = patchEntry(boundaryField, *pieces.front());
    Array<scalar> values;
    for (const PolyPatch* piece : pieces)
    {
        const Dictionary own = patchEntry(boundaryField, *piece);
        const Dictionary& entry = own.found(key) ? own : whole;
        const bool lost = piece->isProcessor() && !own.found(key) && whole.found(key) &&
                          whole.stream(key).peek().is("nonuniform");
        if (lost && whole.get<std::string>("type") == "fixedJump")
        {
            throw whole.error(key, fmt::format("OpenFOAM has cut this patch between parts, and kept no jump "
                                               "for the faces of {}. Decompose the whole case again, with "
                                               "our decomposePar or with the patch in preservePatches",
                                               piece->name));
        }
        const Array<scalar> part = entry.found(key) && !lost ? entry.getField<scalar>(key, piece->size)
                                                             : Array<scalar>(piece->size, 0);
        values.insert(values.end(), part.begin(), part.end());
    }
    return values;
}

std::size_t placeAmongCoupled(const FvMesh& mesh, localIndex face)
{
    return std::ranges::lower_bound(mesh.coupledFaces(), face, {}, &CoupledFace::face) -
           mesh.coupledFaces().begin();
}

} // namespace

std::shared_ptr<FieldJumps> FieldJumps::read(const CellField<scalar>& field, const FieldFile& file)
{
    const Dictionary& boundaryField = file.content.subDict("boundaryField");
    const std::vector<PolyPatch>& patches = field.mesh().files().patches;
    std::shared_ptr<FieldJumps> jumps;
    for (const PolyPatch& patch : patches)
    {
        const Dictionary entry = patch.isCyclic() ? patchEntry(boundaryField, patch) : Dictionary();
        const auto type = entry.getOr("type", patch.type);
        if (type == patch.type)
        {
            continue;
        }
        const auto other =
            std::ranges::find(patches, patch.settings.get<std::string>("neighbourPatch"), &PolyPatch::name);
        if (patchEntry(boundaryField, *other).get<std::string>("type") != type)
        {
            throw entry.error("type", fmt::format("patch '{}' must have '{}' too", other->name, type));
        }
        jumps = jumps ? jumps : std::make_shared<FieldJumps>(field);
        jumps->addHalf(patch, &patch < &*other, boundaryField);
    }
    if (jumps)
    {
        jumps->shareRises();
    }
    return jumps;
}

const FieldJumps* FieldJumps::of(const CellField<scalar>& field)
{
    const auto* registered = field.mesh().findField<volScalarField>(field.name());
    return registered != nullptr && registered->data() == field.data() ? registered->jumps_.get() : nullptr;
}

void FieldJumps::addHalf(const PolyPatch& patch, bool first, const Dictionary& boundaryField)
{
    const FileNumbering& files = field_.mesh().files();
    Half& half = halves_.emplace_back();
    half.settings = patchEntry(boundaryField, patch);
    for (const PolyPatch& piece : files.patches)
    {
        if (&piece == &patch ||
            (piece.isProcessorCyclic() && piece.settings.get<std::string>("referPatch") == patch.name))
        {
            half.pieces.push_back(&piece);
            for (label face = piece.start; face < piece.start + piece.size; ++face)
            {
                half.faces.push_back(localIndex{files.faces[face].index});
            }
        }
    }
    if (!first)
    {
        return;
    }
    const Dictionary& settings = half.settings;
    settings.audit();
    settings.ignore({"value", "patchType", "rho", "libs", "useImplicit", "jump0"});
    half.model = CyclicJump::Table::create(settings.choose("type", CyclicJump::Table::names()),
                                           {field_, half.faces}, settings);
    // It limits what is worked out, and not what is given.
    constexpr scalar none = std::numeric_limits<scalar>::lowest();
    half.least = settings.get<std::string>("type") == "fixedJump" ? none : settings.getOr("minJump", none);
    half.rises = readPieces(half.pieces, boundaryField, "jump");
    if (const scalar factor = settings.getOr<scalar>("relax", -1); factor >= 0)
    {
        half.relaxation = factor;
        half.earlier = readPieces(half.pieces, boundaryField, "jump0");
    }
}

void FieldJumps::update()
{
    const std::int64_t step = field_.mesh().time().index();
    for (Half& half : halves_)
    {
        if (!half.model)
        {
            continue;
        }
        half.model->update(half.rises);
        for (std::size_t i = 0; i < half.rises.size(); ++i)
        {
            const scalar rise = std::max(half.rises[i], half.least);
            half.rises[i] =
                half.relaxation
                    ? std::max(*half.relaxation * rise + (1 - *half.relaxation) * half.earlier[i], half.least)
                    : rise;
        }
        if (half.relaxation && std::exchange(half.stepOfEarlier, step) != step)
        {
            half.earlier = half.rises;
        }
    }
    shareRises();
}

void FieldJumps::shareRises()
{
    const FvMesh& mesh = field_.mesh();
    Array<scalar> onFaces(mesh.nInternalFaces());
    for (const CoupledFace& coupled : mesh.coupledFaces())
    {
        onFaces[coupled.face] = 0;
    }
    for (const Half& half : halves_)
    {
        for (std::size_t i = 0; i < half.rises.size(); ++i)
        {
            onFaces[half.faces[i]] = half.rises[i];
        }
    }
    offsets_ = sharedFaces_.otherSide(onFaces);
    for (std::size_t i = 0; i < offsets_.size(); ++i)
    {
        offsets_[i] -= onFaces[mesh.coupledFaces()[i].face];
    }
}

void FieldJumps::addToGhosts(CellField<scalar>& field) const
{
    for (std::size_t i = 0; i < offsets_.size(); ++i)
    {
        if (offsets_[i] != 0)
        {
            field[field.mesh().coupledFaces()[i].ghost] += offsets_[i];
        }
    }
}

void FieldJumps::write(Dictionary& boundaryField) const
{
    const FvMesh& mesh = field_.mesh();
    for (const Half& half : halves_)
    {
        Array<scalar> values(half.faces.size());
        Array<scalar> rises = half.rises;
        rises.resize(half.faces.size());
        for (std::size_t i = 0; i < values.size(); ++i)
        {
            const localIndex face = half.faces[i];
            const scalar share = mesh.weights()[face];
            values[i] = share * field_[mesh.owner()[face]] + (1 - share) * field_[mesh.neighbour()[face]];
            rises[i] = half.model ? rises[i] : offsets_[placeAmongCoupled(mesh, face)];
        }
        std::size_t start = 0;
        for (const PolyPatch* piece : half.pieces)
        {
            Dictionary entry = half.settings;
            const auto set = [&](const char* key, std::span<const scalar> all)
            { entry.setField<scalar>(key, all.subspan(start, piece->size)); };
            entry.set("patchType", half.pieces.front()->type);
            set("jump", rises);
            set("value", values);
            half.relaxation ? set("jump0", half.earlier) : void(entry.remove("jump0"));
            if (piece->isProcessor())
            {
                entry.set("type", piece->type);
                entry.remove("patchType");
            }
            boundaryField.setDict(piece->name, std::move(entry));
            start += piece->size;
        }
    }
}

} // namespace halocline::detail
