#include <fields/VolField.hpp>
#include <finiteVolume/FvSolution.hpp>
#include <monitors/FunctionObject.hpp>

namespace halocline
{
namespace
{

/// How the first linear solve of each field fared in each step.
class SolverInfoTable : public FunctionObject
{
public:
    SolverInfoTable(const FvMesh& mesh, const std::string& name, const Dictionary& settings)
        : mesh_(mesh),
          fields_(componentsOf(selectFields(mesh, name, settings))),
          file_(mesh, name, "solverInfo.dat", header())
    {
    }

    void write() override
    {
        const auto& solves = mesh_.shared<FvSolution>().solves();
        std::string row;
        for (const auto& [field, components] : fields_)
        {
            const auto found = solves.find(field);
            if (found == solves.end())
            {
                for (std::size_t column = 0; column < 3 * components.size() + 2; ++column)
                {
                    row += "\tN/A";
                }
                continue;
            }
            const FvSolution::Solve& solve = found->second.front();
            row += '\t' + solve.front().performance.method;
            bool converged = true;
            for (const auto& [name, result] : solve)
            {
                row += fmt::format("\t{}\t{}\t{}", file_.number(result.initialResidual),
                                   file_.number(result.finalResidual), result.nIterations);
                converged = converged && result.converged;
            }
            row += fmt::format("\t{}", converged);
        }
        file_.addRow(row);
    }

private:
    using Components = std::map<std::string, std::vector<std::string>>;

    Components componentsOf(const std::vector<std::string>& fields) const
    {
        Components result;
        for (const std::string& field : fields)
        {
            if (mesh_.findField<volScalarField>(field))
            {
                result[field] = {field};
            }
            for (int i = 0; i < 3; ++i)
            {
                if (mesh_.findField<volVectorField>(field) && mesh_.solvedDirections()[i])
                {
                    result[field].push_back(field + "xyz"[i]);
                }
            }
        }
        return result;
    }

    std::string header() const
    {
        std::string text = "# Solver information\n# Time        ";
        for (const auto& [field, components] : fields_)
        {
            text += fmt::format("\t{}_solver", field);
            for (const std::string& component : components)
            {
                text += fmt::format("\t{0}_initial\t{0}_final\t{0}_iters", component);
            }
            text += fmt::format("\t{}_converged", field);
        }
        return text + '\n';
    }

    const FvMesh& mesh_;
    Components fields_;
    ResultFile file_;
};

const bool solverInfoAdded = FunctionObject::Table::add<SolverInfoTable>("solverInfo");

} // namespace
} // namespace halocline
