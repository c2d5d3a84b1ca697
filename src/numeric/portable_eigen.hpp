// Eigen, set up to round alike on every CPU and under every -march. Include this instead of Eigen's headers.
#pragma once

// Eigen's vector code fuses multiply-adds whatever -ffp-contract says, and orders its sums by the vectors'
// width and alignment. The compiler still vectorises the plain loops, where that changes no value.
#define EIGEN_DONT_VECTORIZE
// In later versions, its plain code can fuse them too.
#define EIGEN_SCALAR_MADD_USE_FMA 0
// This sets the size of a product's tiles. Every 64-bit CPU has this many.
#define EIGEN_ARCH_DEFAULT_NUMBER_OF_REGISTERS 16
// A program that links these libraries may use Eigen with other settings. The linker must not mix the two.
#define Eigen wearcast_eigen  // NOLINT(readability-identifier-naming)

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <Eigen/Eigenvalues>
