// surfaceFieldValue and volFieldValue: one number for each field, from a region's polygons or cells.

#include <Pstream/ExactSum.hpp>
#include <monitors/detail/BuiltInFunction.hpp>
#include <monitors/detail/Statistic.hpp>
#include <monitors/detail/sampling/PointSampler.hpp>
#include <monitors/detail/sampling/Samples.hpp>
#include <monitors/detail/sampling/SurfaceSource.hpp>

#include <fmt/ranges.h>

namespace halocline::detail
{
namespace
{

class FieldValue : public BuiltInFunction
{
public:
    void write() override
    {
        update();
        if (!std::exchange(started_, true))
        {
            fields_ = workspace_.match(name_, fields_);
            header_ =
                describe() +
                (weightFields_.empty() ? ""
                                       : fmt::format("# Weight field: {}\n", fmt::join(weightFields_, " "))) +
                "# Time        " + (writesMeasure_ ? areas_ ? "\tArea" : "\tVolume" : "");
            for (const std::string& field : statistic_.name() == "none" ? std::span<std::string>() : fields_)
            {
                header_ += fmt::format("\t{}({})", statistic_.name(), field);
            }
            header_ += '\n';
        }
        const Array<scalar> weights = readWeights();
        std::string row = writesMeasure_ ? '\t' + number(totalMeasure()) : "";
        for (const std::string& name : fields_)
        {
            const FieldView field = workspace_.view(name);
            Array<scalar> held;
            std::span<const scalar> values = valuesOf(field, held);
            keep(field, held);
            if (scale_ != 1)
            {
                Array<scalar> scaled(values.size());
                std::ranges::transform(values, scaled.begin(), [&](scalar value) { return scale_ * value; });
                values = held = std::move(scaled);
            }
            const std::vector<scalar> result =
                finished(statistic_.of({field.width(), values, measures_,
                                        areas_ ? std::span(*areas_) : std::span<vector>(), weights},
                                       mesh_.comm()));
            if (!result.empty())
            {
                std::string title =
                    fmt::format("{}({}{})", statistic_.name(), region_.empty() ? "" : region_ + ',', name);
                title = postOperation_ == "none" ? title : fmt::format("{}({})", postOperation_, title);
                row += '\t' + number(result);
                publish(title, result);
                log(fmt::format("{} = {}", title, brief(result)));
            }
        }
        addRow(areas_ ? "surfaceFieldValue.dat" : "volFieldValue.dat", header_, row);
    }

protected:
    FieldValue(const FvMesh& mesh, const std::string& name, const Dictionary& settings, bool onSurface)
        : BuiltInFunction(mesh, name, settings),
          scale_(settings.getOr<scalar>("scaleFactor", 1)),
          statistic_(settings, onSurface),
          fields_(readFieldPatterns(settings)),
          postOperation_(settings.chooseOr("postOperation", {"mag", "none", "sqrt"}, "none")),
          writesMeasure_(settings.getOr(onSurface ? "writeArea" : "writeVolume", false))
    {
        // openfoam.org names its region by these keys, and weights any operation.
        if (statistic_.weighted() ||
            std::ranges::any_of(std::array{"select", "patch", "faceZone", "cellZone"},
                                [&](const char* key) { return settings.found(key); }))
        {
            weightFields_ = readNames(settings, {"weightFields", "weightField"});
            std::erase(weightFields_, "none");
        }
        settings.ignore({"writeTotalArea", "writeLocation"});
    }

    /// Brings the measures up to date.
    virtual void update() {}
    virtual std::string describe() const = 0;

    /// The components on each cell or polygon; `held` keeps them unless they are the field's own.
    virtual std::span<const scalar> valuesOf(const FieldView& field, Array<scalar>& held) const = 0;
    virtual void keep(const FieldView& /*field*/, const Array<scalar>& /*values*/) {}

    scalar totalMeasure() const
    {
        return static_cast<scalar>(exactSum(measures_, UPstream::msgType(), mesh_.comm()));
    }
    globalLabel totalCount() const
    {
        return returnReduce(globalLabel{std::ssize(measures_)}, sumOp<globalLabel>(), mesh_.comm());
    }

    /// In the names of results; empty for the whole mesh.
    std::string region_;
    std::vector<scalar> measures_;

    /// Nothing for cells.
    std::optional<std::vector<vector>> areas_;
    scalar scale_;

private:
    Array<scalar> readWeights() const
    {
        Array<scalar> weights(weightFields_.empty() ? 0 : measures_.size(), 1);
        for (const std::string& name : weightFields_)
        {
            const FieldView field = workspace_.view(name);
            if (field.width() != 1 && (field.width() != 3 || !areas_))
            {
                throw Error("{} is of no type that can weight", name);
            }
            if (field.width() != 1 && statistic_.name().ends_with("Uniformity"))
            {
                throw Error("{} takes only a scalar as its weight", statistic_.name());
            }
            Array<scalar> held;
            const std::span<const scalar> values = valuesOf(field, held);
            for (std::size_t item = 0; item < weights.size(); ++item)
            {
                const scalar weight = areas_ && field.width() == 3
                                          ? vector(&values[3 * item]).dot((*areas_)[item].normalized())
                                          : values[item];
                weights[item] *= statistic_.absolute() ? std::abs(weight) : weight;
            }
        }
        return weights;
    }

    std::vector<scalar> finished(std::vector<scalar> result) const
    {
        if (postOperation_ == "mag" && !result.empty())
        {
            return {std::sqrt(squaredMagnitude(result))};
        }
        for (scalar& component : result)
        {
            component = postOperation_ == "sqrt" ? std::sqrt(std::abs(component)) : component;
        }
        return result;
    }

    Statistic statistic_;
    std::vector<std::string> fields_;
    std::vector<std::string> weightFields_;
    std::string postOperation_;
    bool writesMeasure_;
    bool started_ = false;
    std::string header_;
};

/// regionType, or openfoam.org's `select`, or else the one of `types` that is there as a key.
std::string readRegionType(const Dictionary& settings, const std::vector<std::string>& types,
                           const std::string& fallback)
{
    for (const char* key : {"regionType", "select", "selectionMode", "source"})
    {
        if (settings.found(key))
        {
            return chooseSupported(settings, key, types);
        }
    }
    const auto given =
        std::ranges::find_if(types, [&](const std::string& type) { return settings.found(type); });
    return given != types.end() ? *given : chooseSupported(settings, "regionType", types, fallback);
}

class SurfaceFieldValue : public FieldValue
{
public:
    SurfaceFieldValue(const FvMesh& mesh, const std::string& name, const Dictionary& settings)
        : FieldValue(mesh, name, settings, true),
          type_(readRegionType(settings, {"faceZone", "patch", "patches", "sampledSurface"}, ""))
    {
        const std::vector<std::string> names = readNames(settings, {"names", type_, "name", "sourceName"});
        region_ = readNames(settings, {"name"}).empty() || settings.found(type_)
                      ? names.empty() ? name : names[0]
                      : settings.get<std::string>("name");
        if (type_ == "sampledSurface")
        {
            const Dictionary& entry = settings.subDict("sampledSurfaceDict");
            source_ = std::make_unique<SurfaceSource>(mesh, entry);
            atCorners_ = entry.getOr("interpolate", false);
        }
        else if (names.empty())
        {
            throw settings.error(fmt::format("the entry 'name', with the name of a {}, is missing", type_));
        }
        else if (const std::string unmatched =
                     (type_ == "faceZone" ? addZoneFaces : addPatchFaces)(mesh, names, faces_);
                 !unmatched.empty())
        {
            throw settings.error("name", fmt::format("no {} with values fits '{}'", type_, unmatched));
        }
        if (settings.getOr("writeFields", settings.getOr("valueOutput", false)) &&
            settings.found("surfaceFormat"))
        {
            format_.emplace(settings, "surfaceFormat");
            faces_.addFaceCorners(mesh);
        }
        settings.ignore({"surfaceFormat", "formatOptions"});
    }

    void write() override
    {
        FieldValue::write();
        if (format_ && gatherer_)
        {
            format_->writeSurface(mesh_, resultFolder(mesh_, name_) / "surface" / mesh_.time().name(),
                                  fmt::format("{}_{}", type_, region_), gatherer_->samples, precision());
        }
    }

private:
    void update() override
    {
        if (!areas_ || (source_ && source_->moves()))
        {
            surface_ = source_ ? &source_->surface() : &faces_;
            std::vector<vector>& areas = areas_.emplace();
            measures_.clear();
            for (const Surface::Polygon& polygon : surface_->polygons)
            {
                measures_.push_back(areas.emplace_back(polygon.area).norm());
            }
        }
        if (format_ && !format_->none())
        {
            gatherer_ = std::make_unique<SurfaceGatherer>(mesh_, *surface_, true);
        }
    }

    std::string describe() const override
    {
        const globalLabel count = totalCount();
        return fmt::format(
            "# Region type : {} {}\n# Faces       : {}\n# Area        : {}\n# Scale factor: {}\n", type_,
            region_, count, number(totalMeasure()), number(scale_));
    }

    std::span<const scalar> valuesOf(const FieldView& field, Array<scalar>& held) const override
    {
        if (field.place == Place::faces && source_ && !source_->followsFaces())
        {
            throw Error("{} has values on faces only, and none on a cut through cells", field.name);
        }
        if (!atCorners_ || field.place == Place::faces)
        {
            return held = surface_->valuesOnPolygons(mesh_, field, false);
        }
        const std::size_t width = field.width();
        const Array<scalar> atCorners = surface_->valuesAtCorners(mesh_, field, true);
        const Array<label>& starts = surface_->corners.offsets;
        held.assign(measures_.size() * width, 0);
        for (std::size_t polygon = 0; polygon < measures_.size(); ++polygon)
        {
            for (std::size_t i = starts[polygon] * width; i < starts[polygon + 1] * width; ++i)
            {
                held[polygon * width + i % width] +=
                    atCorners[i] / static_cast<scalar>(starts[polygon + 1] - starts[polygon]);
            }
        }
        return held;
    }

    void keep(const FieldView& field, const Array<scalar>& values) override
    {
        if (gatherer_)
        {
            gatherer_->add(field, values);
        }
    }

    std::string type_;
    Surface faces_;
    std::unique_ptr<SurfaceSource> source_;
    const Surface* surface_ = nullptr;
    bool atCorners_ = false;
    std::optional<SampleFormat> format_;
    std::unique_ptr<SurfaceGatherer> gatherer_;
};

class VolFieldValue : public FieldValue
{
public:
    VolFieldValue(const FvMesh& mesh, const std::string& name, const Dictionary& settings)
        : FieldValue(mesh, name, settings, false)
    {
        if (settings.getOr("writeFields", false))
        {
            settings.warn("writeFields", "the cells' values are not written apart: see the time folders");
        }
        const std::string type = readRegionType(settings, {"all", "cellZone"}, "all");
        const std::vector<std::string> zones =
            readNames(settings, {"cellZone", "names", "name", "sourceName"});
        if (type == "all" || zones == std::vector<std::string>{"all"})
        {
            measures_.assign(mesh.V().begin(), mesh.V().end());
            return;
        }
        std::set<localIndex> cells;
        for (const Zone& zone : mesh.cellZones())
        {
            if (std::ranges::any_of(zones, [&](const std::string& pattern)
                                    { return matchesPattern(pattern, zone.name); }))
            {
                region_ = zones[0];
                cells.insert(zone.members.begin(), zone.members.end());
            }
        }
        if (region_.empty())
        {
            throw settings.error("name", fmt::format("no cellZone fits '{}'", fmt::join(zones, " ")));
        }
        cells_.assign(cells.begin(), cells.end());
        std::ranges::transform(cells_, std::back_inserter(measures_),
                               [&](localIndex cell) { return mesh.V()[cell]; });
    }

private:
    std::string describe() const override
    {
        const globalLabel count = totalCount();
        return fmt::format("# Region      : {}\n# Cells       : {}\n# Volume      : {}\n",
                           !region_.empty() ? "cellZone " + region_
                                            : "all " + (mesh_.region().empty() ? "region0" : mesh_.region()),
                           count, number(totalMeasure()));
    }

    std::span<const scalar> valuesOf(const FieldView& field, Array<scalar>& held) const override
    {
        if (field.place != Place::cells)
        {
            throw Error("{} has no values in cells", field.name);
        }
        const std::size_t width = field.width();
        for (const localIndex cell : cells_)
        {
            std::copy_n(&field.components[cell * width], width, std::back_inserter(held));
        }
        return region_.empty() ? field.components.first(measures_.size() * width) : held;
    }

    std::vector<localIndex> cells_;
};

const bool fieldValuesAdded = addBuiltIn<SurfaceFieldValue>({"surfaceFieldValue", "faceSource"}) &&
                              addBuiltIn<VolFieldValue>({"volFieldValue", "cellSource"});

} // namespace
} // namespace halocline::detail
