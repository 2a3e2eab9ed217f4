#include <Pstream/Pstream.hpp>
#include <fields/VolField.hpp>
#include <monitors/FunctionObject.hpp>

#include <fmt/ranges.h>

namespace halocline
{
namespace
{

/// The values in the cells that hold given points.
class Probes : public FunctionObject
{
public:
    Probes(const FvMesh& mesh, const std::string& name, const Dictionary& settings) : mesh_(mesh)
    {
        settings.chooseOr("interpolationScheme", {"cell"}, "cell");
        std::string header;
        std::string numbers = "# Time       ";
        for (const vector& point : settings.get<std::vector<vector>>("probeLocations"))
        {
            const auto cell = mesh.findCell(point);
            const std::string where = fmt::format("({:g} {:g} {:g})", point[0], point[1], point[2]);
            if (!cell)
            {
                Info << fmt::format("Warning: {}: the point {} is outside the mesh\n", name, where);
            }
            header += fmt::format("# Probe {} {}{}\n", cells_.size(), where, cell ? "" : "  # Not Found");
            numbers += fmt::format(" {:<13}", cells_.size());
            cells_.push_back(cell.value_or(-1));
        }
        header += numbers + '\n';
        for (const std::string& field : selectFields(mesh, name, settings))
        {
            if (mesh.findField<volScalarField>(field) || mesh.findField<volVectorField>(field))
            {
                files_.try_emplace(field, mesh, name, field, header);
            }
        }
    }

    void write() override
    {
        for (auto& [name, file] : files_)
        {
            const auto* scalars = mesh_.findField<volScalarField>(name);
            file.addRow(scalars ? sample(*scalars) : sample(mesh_.lookupField<volVectorField>(name)));
        }
    }

private:
    template<class T>
    std::string sample(const VolField<T>& field) const
    {
        // What OpenFOAM writes for a point outside; any rank that owns the point gives more.
        constexpr double missing = -1e300;
        std::vector<double> values(cells_.size() * nComponents<T>, missing);
        for (std::size_t probe = 0; probe < cells_.size(); ++probe)
        {
            if (cells_[probe] >= 0)
            {
                std::copy_n(reinterpret_cast<const scalar*>(&field[cells_[probe]]), nComponents<T>,
                            &values[probe * nComponents<T>]);
            }
        }
        reduce(std::span(values), maxOp<double>(), UPstream::msgType(), mesh_.comm());
        std::string row;
        for (std::size_t probe = 0; probe < cells_.size(); ++probe)
        {
            const std::string text = fmt::format(
                "{:.{}g}", fmt::join(std::span(values).subspan(probe * nComponents<T>, nComponents<T>), " "),
                mesh_.time().writeOptions().precision);
            row += fmt::format(" {:<13}", nComponents<T> == 1 ? text : '(' + text + ')');
        }
        return row;
    }

    const FvMesh& mesh_;
    std::vector<localIndex> cells_;
    std::map<std::string, ResultFile> files_;
};

const bool probesAdded = FunctionObject::Table::add<Probes>("probes");

} // namespace
} // namespace halocline
