#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/units.hpp"

// Writes a first scenario from what a user already has.
namespace mirrorlab::init {

struct Request {
  std::vector<std::string> files;     // A broker's may start with source= or target=.
  std::string out = "scenario.yaml";  // With "-", nothing is written and paths start from the current folder.
  bool force = false;                 // Whether files may be replaced.

  // What the files do not say. Each is guessed if it is not given.
  std::optional<std::string> flow;
  std::optional<std::string> client;
  std::optional<std::string> kafka;
  std::optional<std::string> dialect;

  std::optional<std::string> bootstrap;       // Of a live source cluster.
  std::optional<std::string> command_config;  // Its clients' security settings.
  std::optional<std::string> topics;          // A pattern of the topics to take from it.
  Duration sample = 10s;
  Duration timeout = 15s;  // Of each request to it.
};

struct Guess {
  std::string path;  // As --set takes it.
  std::string value;
  int line = 0;
  std::string reason;
};

struct Draft {
  std::string text;
  std::vector<std::string> written;  // The scenario, and then its topic table if it needs one.
  std::vector<Guess> guesses;
  std::vector<std::string> warnings;
};

// `share` runs from 0 to 1. It may throw, to give up.
using Progress = std::function<void(double share)>;

// Writes nothing unless the scenario can be read. Throws InputError, or RunError if a cluster or a disk fails it.
Draft write_scenario(const Request& request, const Progress& progress = {});

std::string to_json(const Draft& draft);

}  // namespace mirrorlab::init
