#include <gmock/gmock.h>

#include "settings/aerospike/conf.hpp"
#include "settings/aerospike/statistics.hpp"
#include "settings/aerospike/xdr_config.hpp"
#include "settings/file_kind.hpp"

namespace mirrorlab::settings::aerospike {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

std::string with_xdr(const std::string& lines) {
  return "xdr {\nenable-xdr true\nxdr-digestlog-path /log 100G\n" + lines + "\n}\n";
}

XdrConfig resolved(const std::string& text, const Entries& loose = {}, std::optional<Version> version = {}) {
  Warnings warnings;
  return resolve_xdr(read_conf(text, "f", version), true, loose, 8, warnings);
}

std::vector<std::string> problems_of(const std::string& text) {
  std::vector<std::string> lines;
  for (const Problem& problem : read_conf(text, "f").problems) lines.push_back(problem.diagnostic.text());
  return lines;
}

TEST(XdrBehaviour, B14TheReaderHasTheServersUnitsAndRanges) {
  const XdrConfig config = resolved(with_xdr("xdr-max-ship-throughput 10k\nxdr-write-timeout 10m"));
  EXPECT_EQ(config.digestlog_size, 107'374'182'400);
  EXPECT_EQ(config.max_ship_throughput, 10'240);
  EXPECT_EQ(config.write_timeout, 10'485'760ms);
  EXPECT_THAT([] { resolved(with_xdr("xdr-client-threads 65")); }, ThrowsMessage<InputError>(HasSubstr("f:4")));
  EXPECT_THAT([] { resolved(with_xdr("xdr-hotkey-time-ms 100ms")); },
              ThrowsMessage<InputError>(HasSubstr("write 100")));
  EXPECT_THAT([] { resolved("xdr {\ndc far {\nnamespace a {\n}\n}\n}\n"); },
              ThrowsMessage<InputError>(HasSubstr("f:2: XDR 5.0 or later: no digest log or read threads")));
}

TEST(AerospikeConf, NotesEveryProblemOnce) {
  EXPECT_THAT(problems_of("service {\nproto-fd-max lots\nxdr {\nxdr-read-thread 8\nmystery {\nenable-xdr "
                          "maybe\n}\nenable-xdr=true\n}\n}\n"),
              ElementsAre(HasSubstr("f:1: this `service` block is never closed"), HasSubstr("f:2: proto-fd-max"),
                          HasSubstr("f:4: `xdr-read-thread`"), HasSubstr("f:5"), HasSubstr("f:8: the `=`"),
                          HasSubstr("f:10: this } closes no block")));
}

TEST(AerospikeConf, BareCarriageReturnsAreNamedWhereverTheyStand) {
  const std::string old_mac = "# east\rxdr {\renable-xdr true\r}\r";
  EXPECT_EQ(tell_kind(old_mac, "f"), FileKind::aerospike);
  EXPECT_EQ(tell_kind("# job\rspark.task.cpus 2\r", "f"), FileKind::spark);
  EXPECT_THAT(problems_of(old_mac), ElementsAre(HasSubstr("f:1: lines end in a bare carriage return")));
  EXPECT_THAT(problems_of("service {\n}\n" + old_mac + "\n"), ElementsAre(HasSubstr("f:3: lines end in a bare")));
}

TEST(AerospikeConf, ReadsFilesAsPeopleSaveThem) {
  const std::string text =
      "xdr # main\r\n{\r\n\tenable-xdr  YES#on\r\n\r\n xdr-digestlog-path\t/log 1g \r\nxdr-read-threads 6\r\n}";
  EXPECT_THAT(problems_of(text), IsEmpty());
  EXPECT_EQ(resolved(text).read_threads, 6);
  EXPECT_EQ(resolved(text).digestlog_size, GiB);
  EXPECT_THAT(problems_of("\xEF\xBB\xBF" + text), ElementsAre(HasSubstr("byte-order mark")));
  EXPECT_THAT(problems_of(std::string("x\0d\0r\0", 6)), ElementsAre(HasSubstr("UTF-16")));
  EXPECT_THAT(problems_of("#" + std::string(254, 'x') + "\r\n" + text), IsEmpty());
  EXPECT_THAT(problems_of("#" + std::string(255, 'x') + "\r\n" + text), ElementsAre(HasSubstr("255 characters")));
}

TEST(AerospikeConf, AnyCutOfAFileIsReadWithoutHarm) {
  const std::string text = with_xdr("datacenter far {\ntls-node host name 4333\n}") +
                           "namespace a {\nstorage-engine device {\nfile /a\n}\n}\n";
  for (std::size_t cut = 1; cut + 1 < text.size(); ++cut) {
    const bool between_blocks =
        text.substr(cut - 1).starts_with("}\nnamespace") || text.substr(cut).starts_with("namespace");
    EXPECT_EQ(problems_of(text.substr(0, cut)).empty(), between_blocks) << text.substr(0, cut);
    EXPECT_LE(problems_of(text.substr(cut)).size(), 10);
  }
}

TEST(AerospikeConf, LocalReadsHaveTheThreadsOfTheirRelease) {
  const std::string on_disk = with_xdr("") + "namespace a {\nstorage-engine device {\n}\n}\n";
  EXPECT_EQ(resolved(with_xdr("")).local_read_threads, 8);
  EXPECT_EQ(resolved(on_disk).local_read_threads, 40);
  EXPECT_EQ(resolved(with_xdr(""), {}, Version{4, 6, 0}).local_read_threads, 16);
  EXPECT_EQ(resolved(on_disk, {}, Version{4, 6, 0}).local_read_threads, 32);
}

TEST(AerospikeConf, LooseKeysBeatTheFile) {
  const auto config = resolved(with_xdr("xdr-read-threads 6\ndatacenter far {\ndc-connections 8\n}"),
                               {{"xdr-read-threads", "12", {"s", 3}}, {"dc-connections", "2", {"s", 4}}});
  EXPECT_EQ(config.read_threads, 12);
  EXPECT_EQ(config.origins.at("xdr-read-threads").where.line, 3);
  EXPECT_EQ(config.datacenter("far").connections, 2);
}

TEST(AerospikeConf, ALaterFileIsReadAsTheReleaseThatItFits) {
  const std::string xdr = "xdr {\ndc far {\n}\n}\n";
  EXPECT_EQ(read_conf(xdr, "f").version, newest_known);
  EXPECT_EQ(read_conf(xdr + "namespace a {\nmemory-size 1G\n}\n", "f").version.text(), "6.4");
  EXPECT_EQ(parse_release("4.5.3.22", {}), (Version{4, 5, 3}));
}

TEST(AerospikeStatistics, ReadsBothLayoutsAndSeveralSamples) {
  const auto statistics = read_statistics(
      "requested value  statistics/xdr\r\nvalue is  "
      "dlog_relogged=5;xdr_read_txnq_used_pct=0.25;novel=x;\r\n\r\nxdr_timelag=oops\r\ndlog_relogged=12\r\n",
      "f");
  EXPECT_EQ(statistics.change("dlog_relogged"), 7);
  EXPECT_EQ(statistics.latest("xdr_read_txnq_used_pct"), 0.25);
  EXPECT_EQ(statistics.change("xdr_read_txnq_used_pct"), std::nullopt);
  EXPECT_EQ(statistics.find("dlog_relogged")->where.line, 5);
  EXPECT_THAT(statistics.unreadable, testing::SizeIs(1));
}

}  // namespace
}  // namespace mirrorlab::settings::aerospike
