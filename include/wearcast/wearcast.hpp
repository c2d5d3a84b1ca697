#pragma once

// All that a program needs to train, tune, apply and save models. docs/library.md is the manual.

#include "wearcast/api/evaluate.hpp"
#include "wearcast/api/explore.hpp"
#include "wearcast/api/extract.hpp"
#include "wearcast/api/predict.hpp"
#include "wearcast/api/row_predictor.hpp"
#include "wearcast/api/train.hpp"
#include "wearcast/api/tune.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/parallel/launch.hpp"
#include "wearcast/parallel/threads.hpp"
#include "wearcast/pipeline/json.hpp"
#include "wearcast/pipeline/model_file.hpp"
