#pragma once

#include <string>
#include <vector>

#include "experiment/reader/reading.hpp"

// Making and finding a cluster's topics.
namespace mirrorlab::reader {

// Throws unless Kafka would accept the name.
void check_topic_name(const std::string& name, const Location& where);

// Adds a topic with the partitions that it already has, and returns its index.
int add_topic(Reading& reading, int cluster, Topic topic, TopicNotes notes);

// Gives a topic more partitions, until it has this many, on the brokers whose turn it is.
void grow_topic(Reading& reading, int cluster, int topic, int partitions, int replicas);

struct TopicSet {
  int cluster = 0;
  std::vector<int> topics;  // Never empty.
};

// The topic of this name, of those that users and mirrors made.
int lookup_topic(const Reading& reading, int cluster, const std::string& name, const Node& node);

// What "cluster/topic" names. A glob matches only the topics that the scenario declares.
TopicSet lookup_topics(const Reading& reading, const Node& node);

// The same for one name or a list. `verb` is what the pipeline does with them, as in "writes to".
TopicSet lookup_topic_list(const Reading& reading, const Section& pipeline, const Node& node, std::string_view verb);

}  // namespace mirrorlab::reader
