#include "replicator/core/topics.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "replicator/core/dealing.hpp"

// The expected names, orders and verdicts on patterns were taken from the classes of Kafka 3.9.1 and 4.1.1, on Java 17.
namespace mirrorlab::core {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TopicRules a_to_b() { return {.source_alias = "A", .target_alias = "B"}; }

TEST(Topics, PatternsMatchTheWholeNameAndExclusionWins) {
  auto rules = a_to_b();
  rules.include = {"orders", "pay.*"};
  rules.exclude = {".*-test"};
  const TopicPolicy policy(rules);
  EXPECT_EQ(policy.select("orders"), Selection::copied);
  EXPECT_EQ(policy.select("payments"), Selection::copied);
  EXPECT_EQ(policy.select("orders-eu"), Selection::not_included);
  EXPECT_EQ(policy.select("pay-test"), Selection::excluded);
  EXPECT_EQ(policy.remote_name("orders"), "A.orders");
}

TEST(Topics, AFlagReachesTheLaterPatternsOfItsList) {
  auto rules = a_to_b();
  rules.include = {"a", "(?i)(?<name>b)", "c"};
  const TopicPolicy policy(rules);
  EXPECT_EQ(policy.select("A"), Selection::not_included);
  EXPECT_EQ(policy.select("B"), Selection::copied);
  EXPECT_EQ(policy.select("C"), Selection::copied);
}

TEST(Topics, HeartbeatsPassAnyFilterUnlessTurnedOff) {
  auto rules = a_to_b();
  rules.include = {};
  rules.exclude = {".*"};
  EXPECT_EQ(TopicPolicy(rules).select("heartbeats"), Selection::copied);
  EXPECT_EQ(TopicPolicy(rules).select("C.heartbeats"), Selection::copied);
  EXPECT_EQ(TopicPolicy(rules).select("B.heartbeats"), Selection::cycle);
  EXPECT_EQ(TopicPolicy(rules).select("myheartbeats"), Selection::not_included);
  rules.replicate_heartbeats = false;
  EXPECT_EQ(TopicPolicy(rules).select("heartbeats"), Selection::not_included);
}

TEST(Topics, InternalNamesNarrowedInKafka4) {
  auto rules = a_to_b();
  const TopicPolicy since_4(rules);
  rules.any_internal_suffix = true;
  const TopicPolicy before_4(rules);
  for (const auto* name : {"__consumer_offsets", ".hidden", "mm2-offsets.A.internal", "C.checkpoints.internal"}) {
    EXPECT_EQ(since_4.select(name), Selection::internal) << name;
    EXPECT_EQ(before_4.select(name), Selection::internal) << name;
  }
  for (const auto* name : {"x.internal", "x-internal"}) {
    EXPECT_EQ(since_4.select(name), Selection::copied) << name;
    EXPECT_EQ(before_4.select(name), Selection::internal) << name;
  }
}

TEST(Topics, ACycleIsTheTargetInAnyPartButTheLast) {
  const TopicPolicy policy(a_to_b());
  for (const auto* name : {"B.orders", "C.B.orders"}) EXPECT_EQ(policy.select(name), Selection::cycle) << name;
  for (const auto* name : {"orders.B", "B.", "B..", "b.x"}) EXPECT_EQ(policy.select(name), Selection::copied) << name;
}

TEST(Topics, TheSeparatorAlsoDecidesCyclesAndInternalNames) {
  auto rules = a_to_b();
  rules.separator = "_";
  const TopicPolicy policy(rules);
  EXPECT_EQ(policy.remote_name("orders"), "A_orders");
  EXPECT_EQ(policy.select("B.orders"), Selection::copied);
  EXPECT_EQ(policy.select("B_orders"), Selection::cycle);
  EXPECT_EQ(policy.select("C_checkpoints_internal"), Selection::internal);
}

TEST(Topics, AnEmptySeparatorKeepsNamesButCutsAtEveryLetter) {
  TopicRules rules{.separator = "", .any_internal_suffix = true};
  EXPECT_EQ(TopicPolicy(rules).remote_name("orders"), "orders");
  EXPECT_EQ(TopicPolicy(rules).select("orders"), Selection::copied);
  EXPECT_EQ(TopicPolicy(rules).select("xinternal"), Selection::internal);
  rules.target_alias = "B";
  EXPECT_EQ(TopicPolicy(rules).select("myBooks"), Selection::cycle);
  EXPECT_EQ(TopicPolicy(rules).select("planB"), Selection::copied);
  rules.include = {};
  EXPECT_EQ(TopicPolicy(rules).select("heartbeats"), Selection::not_included);
}

TEST(Topics, EmptyAliasesAloneLeaveTheSeparator) {
  const TopicPolicy policy(TopicRules{});
  EXPECT_EQ(policy.remote_name("orders"), ".orders");
  EXPECT_EQ(policy.select("a..b"), Selection::cycle);
}

TEST(Topics, IdentityKeepsNamesAndSeesCyclesOnlyInHeartbeats) {
  auto rules = a_to_b();
  rules.naming = NamingPolicy::identity;
  const TopicPolicy policy(rules);
  EXPECT_EQ(policy.remote_name("orders"), "orders");
  EXPECT_EQ(policy.remote_name("heartbeats"), "A.heartbeats");
  EXPECT_EQ(policy.select("B.orders"), Selection::copied);
  EXPECT_EQ(policy.select("B.heartbeats"), Selection::cycle);
}

TEST(Topics, IdentityWithEqualAliasesCopiesNothing) {
  EXPECT_EQ(TopicPolicy(TopicRules{.naming = NamingPolicy::identity}).select("orders"), Selection::cycle);
}

TEST(Patterns, AreAcceptedWhereJavaReadsThemTheSame) {
  for (const auto* pattern : {"", R"(.*[\-\.]internal)", "a{2}", "3}", R"(\Qa{\E)", "[{*+]", R"(a\++)", "[]a]",
                              R"(\p{L}+)", "(?i)A", "(?<n>a)b", R"(\d+?)"}) {
    EXPECT_EQ(pattern_problem(pattern), std::nullopt) << pattern;
  }
}

TEST(Patterns, JavaOnlySyntaxIsNamedAsSuch) {
  for (const auto* pattern :
       {"(?!x).*", "(?<!x)a", "a*+", R"((a)\1)", "[a-z&&[^b]]", "[[:alpha:]]", R"(\p{Alpha}+)", "(?x)a", "(?>a)"}) {
    EXPECT_THAT(pattern_problem(pattern).value_or(""),
                testing::AllOf(HasSubstr("valid in Java but not supported"), HasSubstr("topics.exclude")))
        << pattern;
  }
}

TEST(Patterns, WhatJavaRefusesIsRefusedWithoutLogging) {
  testing::internal::CaptureStderr();
  for (const auto* pattern : {"*", "a{1", "(a", "[a", "(?P<n>a)", "a\\"}) {
    EXPECT_THAT(pattern_problem(pattern).value_or(""), HasSubstr("not a valid regular expression")) << pattern;
  }
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  EXPECT_THAT(pattern_problem("*").value_or(""), HasSubstr(".* matches any name"));
}

std::vector<std::string> order_of(const std::vector<SourceTopic>& topics) {
  std::vector<std::string> names;
  const auto tasks = deal_partitions(topics, 1);
  for (const auto& dealt : tasks.at(0)) names.push_back(topics.at(static_cast<std::size_t>(dealt.topic)).name);
  return names;
}

TEST(Dealing, TopicsComeInTheOrderOfJavasHashMap) {
  EXPECT_THAT(order_of({{"orders", 1}, {"payments", 1}, {"audit", 1}}), ElementsAre("orders", "audit", "payments"));
  EXPECT_THAT(order_of({{"orders", 1}, {"payments", 1}, {"audit", 1}, {"clicks", 1}, {"users", 1}, {"invoices", 1}}),
              ElementsAre("clicks", "orders", "invoices", "audit", "users", "payments"));
}

TEST(Dealing, TheOrderHoldsAcrossTheMapsResizes) {
  const std::vector<std::pair<int, std::uint32_t>> digests{
      {2, 1},           {5, 31810},       {12, 1624238390},  {13, 2512293122},
      {24, 2046902306}, {48, 2189056750}, {100, 1488968574}, {1000, 119933634}};
  for (const auto& [count, expected] : digests) {
    std::vector<SourceTopic> topics;
    for (int number = 1; number <= count; ++number) topics.push_back({"events-" + std::to_string(number), 1});
    const auto tasks = deal_partitions(topics, 1);
    std::uint32_t digest = 0;
    for (const auto& dealt : tasks.at(0)) digest = 31 * digest + static_cast<std::uint32_t>(dealt.topic);
    EXPECT_EQ(digest, expected) << count << " topics";
  }
}

TEST(Dealing, GoesInTurnOrInRanges) {
  using Tasks = std::vector<std::vector<DealtPartition>>;
  const std::vector<SourceTopic> topics{{"events-2", 2}, {"events-1", 3}};
  EXPECT_EQ(deal_partitions(topics, 3), (Tasks{{{1, 0}, {0, 0}}, {{1, 1}, {0, 1}}, {{1, 2}}}));
  EXPECT_EQ(deal_partitions(topics, 3, true), (Tasks{{{1, 0}, {1, 1}}, {{1, 2}, {0, 0}}, {{0, 1}}}));
  EXPECT_EQ(deal_partitions(topics, 100).size(), 5U);
  EXPECT_EQ(deal_partitions({}, 4), Tasks{});
}

}  // namespace
}  // namespace mirrorlab::core
