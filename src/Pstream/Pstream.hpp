#pragma once

// All of Pstream but native.hpp. Each part can also be included alone.

#include <Pstream/Activity.hpp>
#include <Pstream/BatchedInfo.hpp>
#include <Pstream/ExactSum.hpp>
#include <Pstream/ExchangePlan.hpp>
#include <Pstream/Migration.hpp>
#include <Pstream/Request.hpp>
#include <Pstream/UPstream.hpp>
#include <Pstream/collectives.hpp>
#include <Pstream/globalIndex.hpp>
#include <Pstream/output.hpp>
#include <Pstream/reduce.hpp>
#include <Pstream/streams.hpp>
#include <Pstream/warning.hpp>
#include <core/Tensor.hpp>
