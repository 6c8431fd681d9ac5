#pragma once

#include <string>
#include <string_view>

namespace mirrorlab::report {

// What a stream can show.
struct Style {
  bool colour = false;
  bool unicode = false;
};

// From whether the stream is a terminal, NO_COLOR, TERM and the locale's variables.
Style style_of(int descriptor);

enum class Tone { plain, heading, good, caution, bad };

std::string paint(std::string_view text, Tone tone, Style style);

// Spells out, as \x1b or \u202e, all that could steer a terminal or that it cannot show.
std::string printable(std::string_view text, Style style);

// The columns that printable text takes, and the longest start of it that fits in so many.
int width_of(std::string_view text);
std::string_view fitting(std::string_view text, int width);

}  // namespace mirrorlab::report
