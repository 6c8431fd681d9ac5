#pragma once

#include <string>
#include <vector>

#include "settings/remarks.hpp"
#include "testbed/check/effective.hpp"
#include "testbed/check/setup/kafka/program.hpp"

namespace mirrorlab::check {

struct Producer : Program {
  enum class Use { application, cdc, connect };

  Use use = Use::application;
  bool restarts = false;  // Something starts its task or subscription again after a failure.

  // The waits between all its retries of one batch, in milliseconds, whatever the delivery timeout.
  [[nodiscard]] double retry_waits() const;
};

// A size of the deployment, and the line that gives it, if one does.
struct Amount : Place {
  double value = unknown;
};

// One flow of MirrorMaker 2.
struct Mirror {
  std::string name;  // As in "east->west".
  bool is_dedicated = true;
  bool is_srm = false;
  bool has_worker_file = true;
  bool has_internal_rest = false;  // Between the nodes of a dedicated one.
  Program source;                  // The clusters' addresses and security settings.
  Program target;
  Program consumer;
  Producer producer;
  Program worker;
  Program connector;

  Amount workers;
  Amount cores;  // Of one worker, as are the next two.
  Amount memory;
  Amount heap;
  Amount partitions;

  std::string looping_topic;  // One that comes back to this flow for ever,
  std::string loop;           // by these flows.

  // That run: no more than there are partitions.
  [[nodiscard]] double tasks() const;
  // On the busiest worker. One worker is assumed unless their number is known.
  [[nodiscard]] double tasks_a_worker() const;
};

// A setting as it stands in its file, whether or not anything reads it.
struct Line : Place {
  std::string value;  // May be a secret.
  Syntax syntax = Syntax::properties;
};

// What a reader in settings/ remarked on.
struct Fault : Place {
  settings::Flaw flaw = settings::Flaw::not_modelled;
  Severity severity = Severity::warning;  // An error if the real system refuses it.
  bool has_guess = false;                 // At the key that was meant.
  std::string message;
  std::string fix;
};

struct KafkaSetup {
  std::vector<Line> lines;
  std::vector<Fault> faults;
  std::vector<Program> brokers;
  std::vector<Producer> producers;  // These four include the mirrors'.
  std::vector<Program> consumers;
  std::vector<Program> workers;
  std::vector<Program> connectors;
  std::vector<Program> clusters;  // As a mirror addresses them.
  std::vector<Mirror> mirrors;
  std::vector<Place> other_connectors;  // The classes of those that are no part of a mirror.
  bool is_version_stated = false;
  std::vector<Effective> effective;

  // Reports each fault of that kind as it is.
  void relay(settings::Flaw flaw, Findings& findings) const;
  [[nodiscard]] bool has_fault_at(const Place& place) const;

  // The brokers that a client talks to. A file of unstated side counts for the `usual` one.
  [[nodiscard]] std::vector<const Program*> brokers_of(const Program& client, Side usual) const;
};

KafkaSetup read_kafka(FileSetup& files, const Options& options);

}  // namespace mirrorlab::check
