#include <Pstream/Pstream.hpp>
#include <fields/reductions.hpp>
#include <finiteVolume/incompressible.hpp>
#include <monitors/FunctionObject.hpp>

#include <Eigen/Geometry>

#include <set>

namespace halocline
{
namespace
{

/// What the fluid does to a set of patches.
class PatchLoads
{
public:
    struct Load
    {
        vector pressure;
        vector viscous;

        vector total() const { return pressure + viscous; }
    };

    PatchLoads(const FvMesh& mesh, const Dictionary& settings)
        : density(settings.get<scalar>("rhoInf")),
          origin(originOf(settings)),
          mesh_(mesh),
          p_(mesh.lookupField<volScalarField>(settings.getOr<std::string>("p", "p"))),
          U_(mesh.lookupField<volVectorField>(settings.getOr<std::string>("U", "U"))),
          nu_(readDiffusivity(mesh, "nu").value),
          pRef_(settings.getOr<scalar>("pRef", 0))
    {
        if (settings.getOr("directForceDensity", false))
        {
            throw settings.error("directForceDensity", "directForceDensity is not supported");
        }
        for (const std::string& pattern : settings.get<std::vector<std::string>>("patches"))
        {
            select(pattern, settings);
        }
    }

    /// Collective. The force and the moment.
    std::pair<Load, Load> measure() const
    {
        const auto gradU = fvc::grad(U_);
        const auto* nut = mesh_.findField<volScalarField>("nut");
        std::array<std::vector<vector>, 4> parts;
        for (const Patch* patch : patches_)
        {
            for (localIndex face = patch->start; face < patch->end(); ++face)
            {
                const localIndex slot = mesh_.slot(face);
                const tensor strain =
                    gradU[slot] + gradU[slot].transpose() - 2 * gradU[slot].trace() / 3 * tensor::Identity();
                const vector arm = mesh_.C()[slot] - origin;
                parts[0].emplace_back((density * p_[slot] - pRef_) * mesh_.Sf()[face]);
                parts[1].emplace_back(-density * (nu_ + (nut ? (*nut)[slot] : 0)) *
                                      (strain * mesh_.Sf()[face]));
                parts[2].push_back(arm.cross(parts[0].back()));
                parts[3].push_back(arm.cross(parts[1].back()));
            }
        }
        const auto sum = [&](int part) { return gSum<vector>(parts[part], mesh_.comm()); };
        return {{sum(0), sum(1)}, {sum(2), sum(3)}};
    }

    scalar density;
    vector origin;

private:
    static vector originOf(const Dictionary& settings)
    {
        for (const std::string key : {"coordinateSystem", "rotation", "e1"})
        {
            if (settings.found(key))
            {
                throw settings.error(key, "forces in a coordinate system of their own are not supported");
            }
        }
        return settings.get<vector>(settings.found("origin") ? "origin" : "CofR");
    }

    void select(const std::string& pattern, const Dictionary& settings)
    {
        const auto fits = [&](const std::string& name) { return matchesPattern(pattern, name); };
        bool found = false;
        for (const Patch& patch : mesh_.patches())
        {
            const auto& groups =
                std::ranges::find(mesh_.files().patches, patch.name, &PolyPatch::name)->groups;
            if (fits(patch.name) || std::ranges::any_of(groups, fits))
            {
                patches_.insert(&patch);
                found = true;
            }
        }
        if (!found)
        {
            throw settings.error("patches", fmt::format("no patch fits '{}'", pattern));
        }
    }

    const FvMesh& mesh_;
    const volScalarField& p_;
    const volVectorField& U_;
    scalar nu_;
    scalar pRef_;
    std::set<const Patch*> patches_;
};

std::string headerLine(const std::string& name, const vector& value)
{
    return fmt::format("# {:<12}: ({:e} {:e} {:e})\n", name, value[0], value[1], value[2]);
}

class Forces : public FunctionObject
{
public:
    Forces(const FvMesh& mesh, const std::string& name, const Dictionary& settings)
        : loads_(mesh, settings),
          name_(name),
          logs_(settings.getOr("log", true)),
          forces_(mesh, name, "force.dat", header("Force")),
          moments_(mesh, name, "moment.dat", header("Moment"))
    {
    }

    void write() override
    {
        const auto [force, moment] = loads_.measure();
        forces_.addRow(columns(force.total()) + columns(force.pressure) + columns(force.viscous));
        moments_.addRow(columns(moment.total()) + columns(moment.pressure) + columns(moment.viscous));
        if (logs_)
        {
            Info << fmt::format("forces {}: force ({} ) moment ({} )\n", name_, columns(force.total()),
                                columns(moment.total()));
        }
    }

private:
    std::string header(const std::string& title) const
    {
        return fmt::format(
            "# {}\n{}#\n# Time        \ttotal_x total_y total_z\tpressure_x pressure_y pressure_z\t"
            "viscous_x viscous_y viscous_z\n",
            title, headerLine("CofR", loads_.origin));
    }

    std::string columns(const vector& value) const
    {
        return fmt::format(" {} {} {}", forces_.number(value[0]), forces_.number(value[1]),
                           forces_.number(value[2]));
    }

    PatchLoads loads_;
    std::string name_;
    bool logs_;
    ResultFile forces_;
    ResultFile moments_;
};

class ForceCoeffs : public FunctionObject
{
public:
    ForceCoeffs(const FvMesh& mesh, const std::string& name, const Dictionary& settings)
        : loads_(mesh, settings),
          name_(name),
          logs_(settings.getOr("log", true)),
          speed_(positive(settings, "magUInf")),
          length_(positive(settings, "lRef")),
          area_(positive(settings, "Aref")),
          lift_(settings.get<vector>("liftDir").normalized()),
          side_(lift_.cross(settings.get<vector>("dragDir")).normalized()),
          drag_(side_.cross(lift_)),
          names_(chosen(settings)),
          file_(mesh, name, "coefficient.dat", header())
    {
        if (side_.isZero())
        {
            throw settings.error("dragDir", "dragDir and liftDir must point in different directions");
        }
    }

    void write() override
    {
        const auto [force, moment] = loads_.measure();
        const scalar reference = loads_.density * speed_ * speed_ * area_ / 2;
        std::map<std::string, scalar> values;
        const auto add = [&](const std::string& name, const std::string& momentName, const vector& direction,
                             const vector& axis)
        {
            const scalar whole = values[name] = force.total().dot(direction) / reference;
            const scalar turning = values[momentName] = moment.total().dot(axis) / (reference * length_);
            values[name + "(f)"] = whole / 2 + turning;
            values[name + "(r)"] = whole / 2 - turning;
        };
        add("Cd", "CmRoll", drag_, drag_);
        add("Cl", "CmPitch", lift_, side_);
        add("Cs", "CmYaw", side_, lift_);
        std::string row;
        for (const std::string& name : names_)
        {
            row += '\t' + file_.number(values[name]);
        }
        file_.addRow(row);
        if (logs_)
        {
            Info << fmt::format("forceCoeffs {}: Cd {:g} Cl {:g} CmPitch {:g}\n", name_, values["Cd"],
                                values["Cl"], values["CmPitch"]);
        }
    }

private:
    static scalar positive(const Dictionary& settings, const std::string& key)
    {
        const auto value = settings.get<scalar>(key);
        if (value <= 0)
        {
            throw settings.error(key, key + " must be positive");
        }
        return value;
    }

    static std::set<std::string> chosen(const Dictionary& settings)
    {
        const std::vector<std::string> all{"Cd",      "Cd(f)",  "Cd(r)", "Cl", "Cl(f)", "Cl(r)",
                                           "CmPitch", "CmRoll", "CmYaw", "Cs", "Cs(f)", "Cs(r)"};
        if (!settings.found("coefficients"))
        {
            return {all.begin(), all.end()};
        }
        std::set<std::string> names;
        settings.stream("coefficients")
            .readList([&](TokenStream& item) { names.insert(item.choose("coefficient", all)); });
        return names;
    }

    std::string header() const
    {
        std::string text = "# Force and moment coefficients\n" + headerLine("dragDir", drag_) +
                           headerLine("sideDir", side_) + headerLine("liftDir", lift_) +
                           headerLine("rollAxis", drag_) + headerLine("pitchAxis", side_) +
                           headerLine("yawAxis", lift_) +
                           fmt::format("# magUInf     : {:e}\n# lRef        : {:e}\n# Aref        : {:e}\n",
                                       speed_, length_, area_) +
                           headerLine("CofR", loads_.origin) + "#\n# Time        ";
        for (const std::string& name : names_)
        {
            text += fmt::format("\t{:<14}", name);
        }
        return text + '\n';
    }

    PatchLoads loads_;
    std::string name_;
    bool logs_;
    scalar speed_, length_, area_;
    vector lift_, side_, drag_;
    std::set<std::string> names_;
    ResultFile file_;
};

const bool forcesAdded =
    FunctionObject::Table::add<Forces>("forces") && FunctionObject::Table::add<ForceCoeffs>("forceCoeffs");

} // namespace
} // namespace halocline
