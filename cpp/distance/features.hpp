// What must be known or changed about the features of a table before a metric can measure it.
#pragma once

#include <vector>

#include "distance/metrics.hpp"

namespace fasthclust {

// Whether values repeat so often that different pairs will tie, and only the peers' own arithmetic will do.
bool has_few_values(const Observations& table);

// Writes each feature over a power of two, which changes no digit and keeps squares in range. Returns the features
// that do not vary.
std::vector<Index> bring_near_one(const Observations& table, double* out);

// Writes the symmetric part of a square matrix in the units in which its diagonal is 1, and those units.
void free_of_units(const Observations& matrix, double* out, double* units);

// Writes points whose Euclidean distances are the Mahalanobis distances under a matrix that has, free of `units`,
// these eigenvalues and these eigenvectors in columns. Every row is rounded alike, so duplicates stay duplicates.
void whiten(const Observations& table, const double* units, const double* eigenvalues, const double* eigenvectors,
            double* out, Team& team);

}  // namespace fasthclust
