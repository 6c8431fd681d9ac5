cmake_minimum_required(VERSION 3.22)
project(mirrorlab VERSION 0.1.0 LANGUAGES CXX)

include(CTest)
include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)
include(cmake/folder.cmake)

# Each folder may use only those above it.
mirrorlab_folder(base USES fmt::fmt)
mirrorlab_folder(replicator/core USES ml_base PkgConfig::re2)
mirrorlab_folder(settings USES ml_replicator_core)
mirrorlab_folder(experiment USES ml_settings yaml-cpp nlohmann_json::nlohmann_json)
mirrorlab_folder(sim USES ml_base SimGrid)
mirrorlab_folder(models/kafka USES ml_sim ml_experiment)
mirrorlab_folder(models/clients USES ml_models_kafka)
mirrorlab_folder(models/pipeline USES ml_models_clients)
mirrorlab_folder(models/mirror USES ml_models_pipeline)
mirrorlab_folder(models/cdc USES ml_models_pipeline)
mirrorlab_folder(testbed/audit USES ml_experiment)
mirrorlab_folder(testbed/explain USES ml_testbed_audit)
mirrorlab_folder(testbed/engine USES ml_testbed_explain ml_models_mirror ml_models_cdc PROGRAM mirrorlab-engine)
mirrorlab_folder(testbed/run USES ml_experiment)
mirrorlab_folder(testbed/report USES ml_experiment)
mirrorlab_folder(cli USES ml_testbed_run ml_testbed_report Boost::program_options PROGRAM mirrorlab)

target_compile_definitions(mirrorlab PRIVATE MIRRORLAB_VERSION="${PROJECT_VERSION}")
add_dependencies(mirrorlab mirrorlab-engine)  # Started, never linked: only the engine loads SimGrid.
mirrorlab_tests(scenarios)
