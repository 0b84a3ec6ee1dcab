#pragma once

#include "ocltune/cli/json_output.hpp"
#include "ocltune/kernels/clblast/deployment.hpp"

namespace ocltune::cli {

JsonOutput deployment_json(const ClblastDeployment& deployment);
void print_deployment(const ClblastDeployment& deployment);

}  // namespace ocltune::cli
