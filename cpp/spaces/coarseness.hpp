#pragma once

#include "distance/dissimilarities.hpp"

namespace fasthclust {

// Whether a sample of about 4 n dissimilarities repeats its values so often that some of the n merge heights will
// almost surely be equal too, as with counts or rounded data. This is a forecast, so it may only choose a path.
bool foresees_ties(const Dissimilarities& source);

}  // namespace fasthclust
